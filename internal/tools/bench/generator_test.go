package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// mishap is what the fake service does with one debit.
type mishap int

const (
	none mishap = iota
	refuse
	timeOutBefore
	timeOutAfter
	hangUpAfter
	lose
	double
	forbid
	stall
)

const stallFor = 300 * time.Millisecond

// fake is a service whose first debits, resent ones included, meet the mishaps in turn.
type fake struct {
	mutex    sync.Mutex
	mishaps  []mishap
	balances map[string]int64
	keys     map[string]bool
	header   http.Header
	held     int64
}

func (f *fake) debit(account, key string) *ledger.Problem {
	next := none
	if len(f.mishaps) > 0 {
		next, f.mishaps = f.mishaps[0], f.mishaps[1:]
	}
	switch next {
	case refuse:
		return ledger.Refuse(ledger.Unavailable, "busy")
	case forbid:
		return ledger.Refuse(ledger.Forbidden, "this key may only read")
	case timeOutBefore:
		return ledger.Refuse(ledger.OutcomeUnknown, "late")
	case lose:
		return nil
	case double:
		f.balances[account]--
	case stall:
		time.Sleep(stallFor)
	}
	if !f.keys[key] {
		f.keys[key] = true
		f.balances[account]--
	}
	switch next {
	case timeOutAfter:
		return ledger.Refuse(ledger.OutcomeUnknown, "late")
	case hangUpAfter:
		panic(http.ErrAbortHandler)
	}
	return nil
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.header = r.Header
	var request struct {
		Accounts   []ledger.NewAccount
		Operations []ledger.Operation
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	type result struct {
		Padding string          `json:"padding"`
		Error   *ledger.Problem `json:"error,omitempty"`
	}
	results := []result{}
	for _, account := range request.Accounts {
		f.balances[account.ID] = account.OpeningBalance
	}
	for _, op := range request.Operations {
		// The padding makes net/http send a batch's reply in chunks.
		results = append(results, result{strings.Repeat("x", 1000), f.debit(op.Account, op.Key)})
	}
	id, single := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/v1/accounts/"), "/debits")
	var reply any = map[string]any{"results": results, "balance": f.balances[id], "held": f.held}
	if single {
		status := http.StatusCreated
		if problem := f.debit(id, r.Header.Get("Idempotency-Key")); problem != nil {
			reply, status = problem, problem.Status
			w.Header().Set("Connection", "close")
		}
		w.WriteHeader(status)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func start(t *testing.T, o Options, mishaps ...mishap) (*Generator, *fake) {
	t.Helper()
	f := &fake{mishaps: mishaps, balances: map[string]int64{}, keys: map[string]bool{}}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	o.URL, o.Keys = server.URL, RandomKeys
	o.Connections, o.Accounts, o.Batch = cmp.Or(o.Connections, 1), cmp.Or(o.Accounts, 1), cmp.Or(o.Batch, 1)
	g, err := New(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return g, f
}

// runUntil runs until so many operations are acknowledged, however slow the machine.
func runUntil(t *testing.T, g *Generator, acknowledged int64) Result {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	report, err := g.Run(ctx, time.Minute, func(p Progress) {
		if p.Acknowledged >= acknowledged {
			stop()
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	check, err := g.Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Result{report, check}
}

func TestEveryDebitIsAccountedFor(t *testing.T) {
	for name, c := range map[string]struct {
		options             Options
		mishaps             []mishap
		unavailable, resent int64
	}{
		"many accounts":           {options: Options{Connections: 8, Accounts: 600, Skew: 1}},
		"batches":                 {options: Options{Connections: 3, Accounts: 5, Batch: 7}},
		"503s":                    {mishaps: []mishap{refuse, none, refuse}, unavailable: 2},
		"504s":                    {mishaps: []mishap{timeOutBefore, none, timeOutAfter}, resent: 2},
		"lost reply":              {mishaps: []mishap{hangUpAfter}, resent: 1},
		"a 503 ends no doubt":     {mishaps: []mishap{timeOutAfter, refuse}, resent: 2},
		"503 in a batch":          {options: Options{Batch: 3}, mishaps: []mishap{none, refuse, none}, unavailable: 1},
		"batch lost halfway":      {options: Options{Batch: 3}, mishaps: []mishap{none, hangUpAfter}, resent: 1},
		"resent batch, other 503": {options: Options{Batch: 3}, mishaps: []mishap{none, refuse, timeOutAfter, refuse, none, none}, resent: 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g, f := start(t, c.options, c.mishaps...)
			got := runUntil(t, g, 20)
			want := int64(len(f.keys))
			if got.Acknowledged != want || got.Check.Moved != want || got.Check.Differing != 0 {
				t.Errorf("the service applied %d: %+v", want, got)
			}
			if got.Unavailable != c.unavailable || got.Resent != c.resent {
				t.Errorf(
					"%d unavailable and %d resent, want %d and %d",
					got.Unavailable,
					got.Resent,
					c.unavailable,
					c.resent,
				)
			}
		})
	}
}

func TestCheckCatchesALostOrDoubledDebit(t *testing.T) {
	for fault, excess := range map[mishap]int64{lose: -1, double: 1} {
		g, _ := start(t, Options{}, fault)
		got := runUntil(t, g, 1)
		var table bytes.Buffer
		if err := got.WriteTable(&table); err != nil {
			t.Fatal(err)
		}
		if got.Check.Differing != 1 || got.Check.Moved-got.Acknowledged != excess ||
			!strings.Contains(table.String(), "FAILED") {
			t.Errorf("with %d too many applied:\n%s", excess, &table)
		}
	}
}

// The fake takes every operation for a debit, so it neither pays a receiver nor charges a parent.
func TestCheckCatchesAWrongReceiverOrAncestor(t *testing.T) {
	for load, wrong := range map[Load]int{Clearing: 1, Wins: 2} {
		g, _ := start(t, Options{Load: load, Batch: 2})
		got := runUntil(t, g, 1).Check
		if got.Moved != got.Acknowledged || got.Differing != wrong {
			t.Errorf("%s: want %d wrong accounts, got %+v", load, wrong, got)
		}
	}
}

func TestCheckCatchesAHoldThatStaysOpen(t *testing.T) {
	g, f := start(t, Options{})
	f.held = 2
	if got := runUntil(t, g, 1).Check; got.Differing != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestARefusalEndsTheRunAndSaysWhy(t *testing.T) {
	for _, batch := range []int{1, 2} {
		g, f := start(t, Options{Batch: batch, APIKey: "secret", Ack: ledger.AckJournal}, forbid)
		if _, err := g.Run(t.Context(), time.Minute, nil); !errors.Is(err, ledger.Forbidden) {
			t.Errorf("batch %d: got %v", batch, err)
		}
		if f.header.Get("Authorization") != "Bearer secret" || f.header.Get("Hotledger-Ack") != "journal" {
			t.Errorf("batch %d: sent %v", batch, f.header)
		}
	}
}

// One stalled request in thirty would leave the median untouched, if latency
// counted from the moment of sending.
func TestFixedRateCountsLatencyFromTheSchedule(t *testing.T) {
	g, _ := start(t, Options{Rate: 100}, stall)
	report, err := g.Run(t.Context(), stallFor, nil)
	if err != nil {
		t.Fatal(err)
	}
	if scheduled := report.Acknowledged + report.Unsent; scheduled != 30 {
		t.Errorf("scheduled %d requests, want 30", scheduled)
	}
	if report.Latency.P50 < 100 {
		t.Errorf("the stall is missing from %v", report.Latency)
	}
}

func TestFixedRateSendsNothingEarly(t *testing.T) {
	g, _ := start(t, Options{Rate: 200, Batch: 2, Connections: 4})
	if got := runUntil(t, g, 10); float64(got.Acknowledged) > 200*got.Seconds+2 {
		t.Errorf("sent %d in %.3f s", got.Acknowledged, got.Seconds)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		"url must":         func(o *Options) { o.URL = "localhost:8080" },
		"line break":       func(o *Options) { o.APIKey = "secret\n" },
		"connections must": func(o *Options) { o.Connections = 0 },
		"accounts must":    func(o *Options) { o.Accounts = -1 },
		"batch must":       func(o *Options) { o.Batch = ledger.MaxBatch + 1 },
		"rate must":        func(o *Options) { o.Rate = -1 },
		"skew must":        func(o *Options) { o.Skew = -1 },
		`ack "disk"`:       func(o *Options) { o.Ack = "disk" },
		`keys "v9"`:        func(o *Options) { o.Keys = "v9" },
		`load "sales"`:     func(o *Options) { o.Load = "sales" },
		"status 404":       func(*Options) {},
	} {
		other := httptest.NewServer(http.NotFoundHandler())
		o := Options{URL: other.URL, Connections: 1, Accounts: 1, Batch: 1, Keys: RandomKeys}
		spoil(&o)
		if _, err := New(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
		other.Close()
	}
}
