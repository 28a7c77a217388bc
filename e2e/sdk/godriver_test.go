package sdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// goDriver is the driver of the Go client.
type goDriver struct {
	*client.Client
	next    func() (any, bool)
	stop    func()
	cancel  func()
	started sync.WaitGroup
	answers []any
}

func (d *goDriver) do(t *testing.T, command string, argument any) []byte {
	var answer any
	switch command {
	case "connect":
		c := argument.(config)
		d.Client = testbed.MustGet(
			client.New(c.URL, client.Config{APIKey: c.APIKey, Ack: c.Ack, Attempts: c.Attempts, Merge: c.Merge,
				Timeout: time.Duration(c.TimeoutMS) * time.Millisecond, Backoff: 2 * time.Millisecond}),
		)
		t.Cleanup(d.Close)
	case "call":
		answer = d.call(t.Context(), argument.(call))
	case "start":
		d.start(t.Context(), argument.([]call))
	case "cancel":
		d.cancel()
	case "finish":
		d.started.Wait()
		answer = d.answers
	case "open":
		if d.stop != nil {
			d.stop()
		}
		if c, ok := argument.(call); ok {
			d.next, d.stop = iter.Pull(d.open(t.Context(), c))
		}
	case "next":
		answer, _ = d.next()
	default:
		t.Fatalf("the Go client has no %s", command)
	}
	return testbed.MustGet(json.Marshal(answer))
}

func (d *goDriver) start(ctx context.Context, calls []call) {
	ctx, d.cancel = context.WithCancel(ctx)
	d.answers = make([]any, len(calls))
	for i, c := range calls {
		d.started.Go(func() { d.answers[i] = d.call(ctx, c) })
	}
}

func as[T any](text []byte) (value T) {
	if text != nil {
		testbed.MustGet(0, json.Unmarshal(text, &value))
	}
	return value
}

func shown[T any](value T, err error) any {
	if doubt, ok := errors.AsType[*client.DoubtError](err); ok {
		return map[string]string{
			"error":      "doubt",
			"account":    doubt.Account,
			"key":        doubt.Key,
			"message":    err.Error(),
			"request_id": client.RequestID(err),
		}
	}
	if problem, ok := errors.AsType[*ledger.Problem](err); ok {
		return struct {
			*ledger.Problem
			Error     ledger.Code `json:"error"`
			RequestID string      `json:"request_id"`
		}{problem, problem.Code, client.RequestID(err)}
	}
	if err != nil {
		return map[string]string{"error": "transport", "message": err.Error()}
	}
	return value
}

func (c call) text(i int) string { return as[string](c.Args[i]) }

func (d *goDriver) call(ctx context.Context, c call) any {
	var each []any
	switch c.Method {
	case "create_account":
		return shown(d.CreateAccount(ctx, as[ledger.NewAccount](c.Fields)))
	case "create_accounts":
		for _, created := range d.CreateAccounts(ctx, as[[]ledger.NewAccount](c.Args[0])) {
			each = append(each, shown(created.Account, created.Err))
		}
		return each
	case "change_account":
		names := slices.Collect(maps.Keys(as[map[string]any](c.Fields)))
		return shown(d.Change(ctx, c.text(0), as[ledger.Settings](c.Fields), names...))
	case "try_account_change":
		names := slices.Collect(maps.Keys(as[map[string]any](c.Fields)))
		return shown(d.TryChange(ctx, c.text(0), as[ledger.AccountChange](c.Fields), names...))
	case "change_accounts":
		updates := as[[]ledger.AccountUpdate](c.Args[0])
		for i, given := range as[[]map[string]any](c.Args[0]) {
			delete(given, "id")
			updates[i].Names = slices.Collect(maps.Keys(given))
		}
		for _, outcome := range d.ChangeAccounts(ctx, updates) {
			each = append(each, shown(outcome.Account, outcome.Err))
		}
		return each
	case "get_account":
		return shown(d.AccountFor(ctx, c.text(0), as[ledger.Operation](c.Fields).Metadata))
	case "get_operation":
		return shown(d.Operation(ctx, c.text(0), c.text(1)))
	case "get_operation_state":
		return shown(d.OperationState(ctx, c.text(0), c.text(1)))
	case "get_clock":
		now, err := d.Clock(ctx)
		return shown(ledger.Clock{Now: now}, err)
	case "move_clock":
		now, err := d.MoveClock(ctx, as[ledger.ClockMove](c.Fields))
		return shown(ledger.Clock{Now: now}, err)
	case "resend_events":
		return shown(d.ResendEvents(ctx, as[ledger.EventFilter](c.Fields)))
	case "get_lock":
		return shown(d.Lock(ctx))
	case "set_lock":
		return shown(d.SetLock(ctx, as[ledger.NewLock](c.Fields).Before))
	case "get_status":
		return shown(d.Status(ctx))
	case "get_usage":
		query := as[ledger.UsageQuery](c.Fields)
		query.GroupBy = as[struct {
			GroupBy string `json:"group_by"`
		}](c.Fields).GroupBy
		return shown(d.Usage(ctx, query))
	case "resolve":
		return shown(d.Resolve(ctx, c.text(0), c.text(1)))
	case "atomic":
		return shown(d.Atomic(ctx, as[[]ledger.Operation](c.Args[0])))
	case "batch":
		for _, outcome := range d.Batch(ctx, as[[]ledger.Operation](c.Args[0])) {
			each = append(each, shown(outcome.Result, outcome.Err))
		}
		return each
	}
	op := as[ledger.Operation](c.Fields)
	if c.Method == "capture" && as[map[string]any](c.Fields)["amount"] != nil {
		return shown(d.Capture(ctx, c.text(0), op.Ref, op.Amount, client.Key(op.Key)))
	}
	verbs := map[string]ledger.Type{"renew": ledger.Renewal, "adjust": ledger.Adjustment, "revoke": ledger.Revocation}
	op.Type, op.Account = cmp.Or(verbs[c.Method], ledger.Type(c.Method)), c.text(0)
	return shown(d.Apply(ctx, op))
}

func showing[T any](values iter.Seq2[T, error]) iter.Seq[any] {
	return func(yield func(any) bool) {
		for value, err := range values {
			if !yield(shown(value, err)) {
				return
			}
		}
	}
}

func (d *goDriver) open(ctx context.Context, c call) iter.Seq[any] {
	query := as[struct {
		Order  string
		From   time.Time
		Limit  int
		Follow bool
	}](c.Fields)
	history := ledger.HistoryQuery{
		From:       query.From,
		Descending: query.Order == "desc",
		Paging:     ledger.Paging{Limit: query.Limit},
	}
	if len(c.Args) > 0 {
		history.Account = c.text(0)
	}
	switch c.Method {
	case "list_accounts":
		return showing(d.FindAccounts(ctx, as[ledger.AccountQuery](c.Fields)))
	case "list_entries":
		return showing(d.Entries(ctx, history))
	case "list_summaries":
		return showing(d.Summaries(ctx, history))
	case "list_events":
		return showing(d.UndeliveredEvents(ctx, as[ledger.EventFilter](c.Fields)))
	case "list_holds":
		return showing(d.Holds(ctx, history.Account))
	case "list_items":
		return showing(d.Items(ctx, history.Account))
	case "list_grants":
		return showing(func(yield func(ledger.Grant, error) bool) {
			for _, grant := range testbed.MustGet(d.Grants(ctx, history.Account)) {
				yield(grant, nil)
			}
		})
	case "list_balances":
		return showing(d.Balances(ctx, as[ledger.BalancesQuery](c.Fields)))
	case "feed":
		feed := as[ledger.FeedQuery](c.Fields)
		if query.Follow {
			feed.Wait = time.Minute
		}
		return showing(d.Feed(ctx, feed))
	case "stream_eligibility":
		return func(yield func(any) bool) {
			amount := as[struct{ Amount int64 }](c.Fields).Amount
			for event, err := range d.EligibilityFor(ctx, c.text(0), amount) {
				if !yield(shown(map[bool]any{false: event.Eligibility, true: "ready"}[event.Ready], err)) {
					return
				}
			}
		}
	case "stream":
		return showing(d.Stream(ctx, as[[]string](testbed.MustGet(json.Marshal(c.Args)))...))
	}
	panic("the Go client has no " + c.Method)
}
