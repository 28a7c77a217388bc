package api

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var noon = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

// fakeLedger records what the routes ask of it. A call that a test did not
// expect reaches the nil Ledger and panics.
type fakeLedger struct {
	Ledger
	// decide, if set, gives the outcome of each operation.
	decide func(context.Context, ledger.Operation) ledger.Outcome

	mutex    sync.Mutex
	applied  []ledger.Operation
	created  []ledger.NewAccount
	changed  []string
	query    ledger.HistoryQuery
	accounts map[string]ledger.Account
	failure  error
	polls    int
}

func newFake() *fakeLedger {
	return &fakeLedger{accounts: map[string]ledger.Account{"a": {ID: "a"}, "b": {ID: "b"}}}
}

// with gives a test the fake's fields while a server is using them.
func (f *fakeLedger) with(use func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	use()
}

// applied is the outcome of an operation that succeeds.
func applied(op ledger.Operation, ack ledger.Ack) ledger.Outcome {
	result := ledger.Result{Account: op.Account, Key: op.Key, Type: op.Type, Amount: op.Amount, At: noon}
	return ledger.Outcome{Ack: ack, Result: result}
}

func (f *fakeLedger) Apply(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	f.with(func() { f.applied = append(f.applied, operations...) })
	outcomes := make([]ledger.Outcome, len(operations))
	for i, op := range operations {
		outcomes[i] = applied(op, ack)
		if f.decide != nil {
			outcomes[i] = f.decide(ctx, op)
		}
	}
	return outcomes
}

func (f *fakeLedger) ApplyAtomic(
	ctx context.Context, operations []ledger.Operation, ack ledger.Ack,
) ([]ledger.Outcome, error) {
	return f.Apply(ctx, operations, ack), nil
}

func (f *fakeLedger) CreateAccounts(_ context.Context, accounts []ledger.NewAccount) (created []ledger.Created) {
	f.with(func() { f.created = append(f.created, accounts...) })
	for _, a := range accounts {
		created = append(created, ledger.Created{Account: &ledger.Account{ID: a.ID, Terms: a.Terms()}})
	}
	return created
}

func (f *fakeLedger) Change(
	_ context.Context, id string, names []string, to ledger.AccountChange,
) (*ledger.Account, error) {
	f.with(func() { f.changed = names })
	return &ledger.Account{ID: id, Terms: ledger.Terms{Settings: to.Settings}}, nil
}

func (f *fakeLedger) Account(_ context.Context, id string) (*ledger.Account, error) {
	return &ledger.Account{ID: id}, f.failure
}

func (f *fakeLedger) Live(_ context.Context, ids []string) (accounts []*ledger.Account, err error) {
	accounts = make([]*ledger.Account, len(ids))
	f.with(func() {
		f.polls++
		err = f.failure
		for i, id := range ids {
			if account, ok := f.accounts[id]; ok {
				accounts[i] = &account
			}
		}
	})
	return accounts, err
}

func (f *fakeLedger) Entries(_ context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error) {
	f.query = query
	return ledger.Page[ledger.Entry]{}, nil
}

func (f *fakeLedger) Status(context.Context) ledger.Status {
	return ledger.Status{Partitions: []ledger.PartitionStatus{{Backlog: 7, LagMS: 1500, Generation: 2, Writable: true}}}
}

func (f *fakeLedger) Load(context.Context) (ledger.Load, error) {
	return ledger.Load{Events: 3}, f.failure
}

// patient is a configuration under which a loaded machine times nothing out.
var patient = Config{RequestTimeout: time.Minute, Log: slog.New(slog.DiscardHandler)}

// request builds a request to localhost; headers are names and values in turn.
func request(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Host = "localhost:8080"
	for i := 0; i < len(headers); i += 2 {
		if headers[i] == "Host" {
			r.Host = headers[i+1]
		} else {
			r.Header.Add(headers[i], headers[i+1])
		}
	}
	return r
}

func do(h http.Handler, line, body string, headers ...string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, request(line, body, headers...))
	return w
}

func decode[T any](t testing.TB, body io.Reader) (value T) {
	t.Helper()
	if err := json.NewDecoder(body).Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func wantStatus(t testing.TB, w *httptest.ResponseRecorder, status int) {
	t.Helper()
	if w.Code != status {
		t.Fatalf("got %d %.300s, want %d", w.Code, w.Body, status)
	}
}

// wantProblem checks a refusal's code, and that its detail names the cause.
func wantProblem(t testing.TB, w *httptest.ResponseRecorder, code ledger.Code, cause string) ledger.Problem {
	t.Helper()
	wantStatus(t, w, code.Status())
	if got := w.Header().Get("Content-Type"); got != "application/problem+json" {
		t.Errorf("the content type is %q", got)
	}
	problem := decode[ledger.Problem](t, w.Body)
	if problem.Code != code || !strings.Contains(problem.Detail, cause) {
		t.Errorf("got %v, want %s naming %q", &problem, code, cause)
	}
	return problem
}

type results struct {
	Results []struct {
		ledger.Result
		ID    string
		Error *ledger.Problem
	}
}

// summary gives each result as its key or id, or else its error's code.
func (r results) summary() string {
	var words []string
	for _, result := range r.Results {
		if result.Error != nil {
			words = append(words, string(result.Error.Code))
		} else {
			words = append(words, result.Key+result.ID)
		}
	}
	return strings.Join(words, " ")
}

// debits is the body of a batch of n sound debits.
func debits(n int, atomic bool) string {
	operations := make([]ledger.Operation, n)
	for i := range operations {
		const key = "0194f1c2-7a3b-7c1d-9e2f-3a4b5c6d7e8f"
		operations[i] = ledger.Operation{Type: ledger.Debit, Account: "a", Key: key, Amount: 25}
	}
	body, _ := json.Marshal(map[string]any{"operations": operations, "atomic": atomic})
	return string(body)
}
