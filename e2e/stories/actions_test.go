package stories

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/ledger"
)

// op is an operation, on the account "a" unless it says otherwise.
type op ledger.Operation

// rest is the amount of a capture or refund that takes all that is left.
const rest = 0

func newOp(kind ledger.Type, key, ref string, amount int64) op {
	return op{Type: kind, Account: "a", Key: key, Ref: ref, Amount: amount}
}

func debit(key string, amount int64) op        { return newOp(ledger.Debit, key, "", amount) }
func credit(key string, amount int64) op       { return newOp(ledger.Credit, key, "", amount) }
func hold(key string, amount int64) op         { return newOp(ledger.Hold, key, "", amount) }
func capture(key, ref string, amount int64) op { return newOp(ledger.Capture, key, ref, amount) }
func refund(key, ref string, amount int64) op  { return newOp(ledger.Refund, key, ref, amount) }
func release(key, ref string) op               { return newOp(ledger.Release, key, ref, 0) }
func void(key, ref string) op                  { return newOp(ledger.Void, key, ref, 0) }

func transfer(key, to string, amount int64) op {
	o := newOp(ledger.Transfer, key, "", amount)
	o.To = to
	return o
}

func (o op) on(account string) op       { o.Account = account; return o }
func (o op) partial() op                { o.Partial = true; return o }
func (o op) force() op                  { o.Force = true; return o }
func (o op) final(is bool) op           { o.Final = &is; return o }
func (o op) code(code string) op        { o.Code = code; return o }
func (o op) lasting(d time.Duration) op { o.ExpiresIn = ledger.Duration(d); return o }

func (o op) noting(name, value string) op {
	metadata := ledger.Metadata{name: value}
	maps.Copy(metadata, o.Metadata)
	o.Metadata = metadata
	return o
}

// receipt is an operation that applied, and its first reply.
type receipt struct {
	operation ledger.Operation
	result    ledger.Result
}

// send does what the API does before and after it calls the engine.
func (s *stage) send(ops []op, atomic bool) (outcomes []ledger.Outcome, err error) {
	operations := make([]ledger.Operation, len(ops))
	for i := range ops {
		operations[i] = ledger.Operation(ops[i])
		if problem := operations[i].Check(); problem != nil {
			return nil, problem
		}
	}
	if atomic {
		outcomes, err = s.ApplyAtomic(s.ctx, operations, ledger.AckDatabase)
	} else {
		outcomes = s.Apply(s.ctx, operations, ledger.AckDatabase)
	}
	for i, outcome := range outcomes {
		if outcome.Problem == nil && !outcome.Result.Replayed {
			s.applied = append(s.applied, receipt{operations[i], outcome.Result})
		}
	}
	return outcomes, err
}

func (o op) do(s *stage) (any, error) {
	outcomes, err := s.send([]op{o}, false)
	if err != nil {
		return nil, err
	}
	if problem := outcomes[0].Problem; problem != nil {
		return nil, problem
	}
	return outcomes[0].Result, nil
}

// deed is any other action.
type deed struct {
	name string
	run  func(s *stage) (any, error)
}

func (d deed) do(s *stage) (any, error) { return d.run(s) }

func batch(ops ...op) deed      { return batchOf(ops, false) }
func atomically(ops ...op) deed { return batchOf(ops, true) }

func batchOf(ops []op, atomic bool) deed {
	return deed{"batch from " + ops[0].Key, func(s *stage) (any, error) {
		outcomes, err := s.send(ops, atomic)
		var page ledger.Page[any]
		for _, outcome := range outcomes {
			if outcome.Problem != nil {
				page.Data = append(page.Data, map[string]any{"error": outcome.Problem.Code})
			} else {
				page.Data = append(page.Data, outcome.Result)
			}
		}
		return page, err
	}}
}

// decode reads the members of a JSON object.
func (s *stage) decode(members string, into any) {
	decoder := json.NewDecoder(strings.NewReader("{" + members + "}"))
	decoder.DisallowUnknownFields()
	s.must(decoder.Decode(into))
}

// open creates an account. Its terms are members of the request's JSON.
func open(id string, opening int64, terms ...string) deed {
	return deed{"open " + id, func(s *stage) (any, error) {
		account := ledger.NewAccount{ID: id, OpeningBalance: opening}
		s.decode(strings.Join(terms, ","), &account)
		if problem := account.Check(); problem != nil {
			return nil, problem
		}
		created := s.CreateAccounts(s.ctx, []ledger.NewAccount{account})[0]
		if created.Error != nil {
			return nil, created.Error
		}
		return created, nil
	}}
}

const (
	frozen   = `"status":"frozen"`
	active   = `"status":"active"`
	closed   = `"status":"closed"`
	register = `"kind":"suspense"`
)

func change(id, members string) deed {
	return deed{"change " + id + " " + members, func(s *stage) (any, error) {
		var settings ledger.AccountChange
		var named map[string]any
		s.decode(members, &settings)
		s.decode(members, &named)
		return s.Change(s.ctx, id, slices.Collect(maps.Keys(named)), settings)
	}}
}

func read(id string) deed {
	return deed{"read " + id, func(s *stage) (any, error) { return s.Reader.Account(s.ctx, id) }}
}

func readAt(id, when string) deed {
	return deed{
		"read " + id + " at " + when,
		func(s *stage) (any, error) { return s.Reader.AccountAt(s.ctx, id, moment(when)) },
	}
}

func lookUp(id, key string) deed {
	return deed{"look up " + key, func(s *stage) (any, error) { return s.Reader.Operation(s.ctx, id, key) }}
}

// everyPage follows a list to its end, in pages so small that most lists have several.
func everyPage[T any](list func(ledger.Paging) (ledger.Page[T], error)) (any, error) {
	all := ledger.Page[T]{Data: []T{}}
	for paging := (ledger.Paging{Limit: 2}); ; {
		page, err := list(paging)
		all.Data = append(all.Data, page.Data...)
		if err != nil || page.Next == nil {
			return all, err
		}
		paging.After = *page.Next
	}
}

func entries(id string) deed { return history(ledger.HistoryQuery{Account: id}) }

func history(q ledger.HistoryQuery) deed {
	return deed{"entries of " + q.Account, func(s *stage) (any, error) {
		return everyPage(func(p ledger.Paging) (ledger.Page[ledger.Entry], error) {
			paged := q
			paged.Paging = p
			return s.Reader.Entries(s.ctx, paged)
		})
	}}
}

func between(from, to string) ledger.HistoryQuery {
	return ledger.HistoryQuery{Account: "a", From: moment(from), To: moment(to)}
}

func summary(period ledger.Period, q ledger.HistoryQuery) deed {
	q.Period = period
	return deed{fmt.Sprint("summary by ", period), func(s *stage) (any, error) {
		return everyPage(func(p ledger.Paging) (ledger.Page[ledger.Summary], error) {
			paged := q
			paged.Paging = p
			return s.Reader.Summaries(s.ctx, paged)
		})
	}}
}

func holds(id string) deed {
	return deed{"holds of " + id, func(s *stage) (any, error) {
		return everyPage(func(p ledger.Paging) (ledger.Page[ledger.OpenHold], error) {
			return s.Reader.Holds(s.ctx, ledger.HoldQuery{Account: id, Paging: p})
		})
	}}
}

func items(id string) deed {
	return deed{"items of " + id, func(s *stage) (any, error) {
		return everyPage(
			func(p ledger.Paging) (ledger.Page[ledger.OpenItem], error) { return s.Reader.Items(s.ctx, id, p) },
		)
	}}
}

func accounts(prefix string) deed {
	return deed{"accounts from " + prefix, func(s *stage) (any, error) {
		return everyPage(func(p ledger.Paging) (ledger.Page[ledger.Account], error) {
			return s.Reader.Accounts(s.ctx, ledger.AccountQuery{Prefix: prefix, Paging: p})
		})
	}}
}

// moment reads an RFC 3339 time. No text is the zero time.
func moment(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		panic(err)
	}
	return t
}

func at(when string) deed {
	return deed{"at " + when, func(s *stage) (any, error) { s.clock.Store(moment(when).UnixMilli()); return nil, nil }}
}

func wait(d time.Duration) deed {
	return deed{"wait", func(s *stage) (any, error) { s.clock.Add(d.Milliseconds()); return nil, nil }}
}

var (
	claimsJob  = deed{"the claims job", func(s *stage) (any, error) { return nil, jobs.NewClaims(s.Jobs).Step(s.ctx) }}
	postingJob = deed{"the posting job", func(s *stage) (any, error) { return nil, s.posting.Step(s.ctx) }}
)
