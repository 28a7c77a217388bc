package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestASingleReplaySaysSoOnlyInItsHeader(t *testing.T) {
	fake := newFake()
	fake.decide = func(_ context.Context, op ledger.Operation) ledger.Outcome {
		result := ledger.Result{Key: op.Key, Replayed: len(fake.applied) > 1}
		return ledger.Outcome{Ack: ledger.AckDatabase, Result: result}
	}
	server := New(fake, patient)
	first := do(server, "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, "k")
	again := do(server, "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, `"k"`, ackHeader, "journal")
	wantStatus(t, again, http.StatusCreated)
	if first.Body.String() != again.Body.String() {
		t.Errorf("%s was replayed as %s", first.Body, again.Body)
	}
	if first.Header().Get(replayedHeader) != "" || again.Header().Get(replayedHeader) != "true" {
		t.Errorf("got headers %v, then %v", first.Header(), again.Header())
	}
	if got := again.Header().Get(ackHeader); got != "database" {
		t.Errorf("the reply names the ack %q, not the one given", got)
	}
}

func TestTheAckHeaderOverridesTheDefault(t *testing.T) {
	config := patient
	config.Ack = ledger.AckJournal
	server := New(newFake(), config)
	for asked, want := range map[string]string{"": "journal", "database": "database"} {
		got := do(server, "POST /v1/batch", debits(2, false), ackHeader, asked).Header().Get(ackHeader)
		if got != want {
			t.Errorf("asked for %q, got %q", asked, got)
		}
	}
}

func TestTheJournalAckIsGivenOnlyWhereItIsAllowed(t *testing.T) {
	for allowed, want := range map[bool]string{false: "database", true: "journal"} {
		config := patient
		config.AllowJournalAck = allowed
		server := New(newFake(), config)
		for _, sent := range []struct{ line, body string }{
			{"POST /v1/accounts/a/debits", `{"amount":1}`},
			{"POST /v1/batch", debits(2, false)},
			{"POST /v1/batch", debits(2, true)},
		} {
			w := do(server, sent.line, sent.body, keyHeader, "k", ackHeader, "journal")
			if got := w.Header().Get(ackHeader); got != want {
				t.Errorf("%s, with the journal ack allowed=%t: got %q", sent.line, allowed, got)
			}
		}
		if got := do(server, "POST /v1/batch", debits(2, false)).Header().Get(ackHeader); got != "database" {
			t.Errorf("a request that asked for no ack got %q", got)
		}
	}
}

func TestBadHeadersPathsAndQueries(t *testing.T) {
	const debit = "POST /v1/accounts/a/debits"
	for _, bad := range []struct {
		line    string
		headers []string
		code    ledger.Code
		cause   string
	}{
		{debit, nil, ledger.InvalidRequest, "Idempotency-Key header is required"},
		{debit, []string{keyHeader, `""`}, ledger.InvalidRequest, "is required"},
		{debit, []string{keyHeader, "1", keyHeader, "2"}, ledger.InvalidRequest, "given 2 times"},
		{debit, []string{keyHeader, "§job"}, ledger.InvalidRequest, "printable ASCII"},
		{debit, []string{keyHeader, strings.Repeat("k", 256)}, ledger.InvalidRequest, "the limit is 255"},
		{debit, []string{keyHeader, "k", ackHeader, "fast"}, ledger.InvalidRequest, `not "fast"`},
		{debit, []string{ackHeader, "journal", ackHeader, "database"}, ledger.InvalidRequest, "given 2 times"},
		{debit + "?force=true", []string{keyHeader, "k"}, ledger.InvalidRequest, `"force"; this route takes none`},
		{"POST /v1/accounts/a%2Fdebits", nil, ledger.MethodNotAllowed, "GET or PATCH"},
		{"GET /v1/accounts/a%00", nil, ledger.InvalidRequest, "must start with a letter"},
		{"GET /v1/accounts/a%2540", nil, ledger.InvalidRequest, "must start with a letter"},
		{"GET /v1/accounts/a?at=yesterday", nil, ledger.InvalidRequest, "RFC 3339"},
		{"GET /v1/accounts/a?at=", nil, ledger.InvalidRequest, "at is empty"},
		{"GET /v1/accounts/a?at=%zz", nil, ledger.InvalidRequest, "cannot be read"},
		{"GET /v1/accounts?limit=0", nil, ledger.InvalidRequest, "from 1 to 1000"},
		{"GET /v1/accounts?limit=1001", nil, ledger.InvalidRequest, "from 1 to 1000"},
		{"GET /v1/accounts?limit=1&limit=2", nil, ledger.InvalidRequest, "given 2 times"},
		{"GET /v1/accounts?after=%00", nil, ledger.InvalidRequest, "NUL"},
		{"GET /v1/accounts/a/operations", nil, ledger.InvalidRequest, "key is required"},
		{"GET /v1/accounts/a/entries?since=1", nil, ledger.InvalidRequest, `"since"; this route takes from, to`},
		{"GET /v1/accounts/a/entries?order=newest", nil, ledger.InvalidRequest, `"newest"`},
		{
			"GET /v1/accounts/a/entries?from=2026-01-02T00:00:00Z&to=2026-01-01T00:00:00Z", nil,
			ledger.InvalidRequest, "after to",
		},
		{"GET /v1/accounts/a/summary?period=year", nil, ledger.InvalidRequest, `"year"`},
		{"GET /v1/stream", nil, ledger.InvalidRequest, "account is required"},
		{"GET /v1/stream?account=a&account=nobody", nil, ledger.AccountNotFound, `"nobody"`},
		{"GET /v2/accounts", nil, ledger.RouteNotFound, "/v2/accounts"},
		{"GET /debug/pprof/", nil, ledger.RouteNotFound, "/debug/pprof/"},
		{"DELETE /v1/accounts/a", nil, ledger.MethodNotAllowed, "GET or PATCH"},
		{"BREW /v1/batch", nil, ledger.MethodNotAllowed, "takes POST"},
	} {
		t.Run(bad.line, func(t *testing.T) {
			wantProblem(t, do(New(newFake(), patient), bad.line, `{"amount":1}`, bad.headers...), bad.code, bad.cause)
		})
	}
}

func TestAQueryReachesTheLedgerParsed(t *testing.T) {
	fake := newFake()
	const query = "from=2026-01-05T14:00:00+02:00&to=9999-01-01T00:00:00Z&order=desc&shard=0"
	w := do(New(fake, patient), "GET /v1/accounts/me%40home/entries?"+query, "")
	want := ledger.HistoryQuery{
		Account:    "me@home",
		From:       noon,
		To:         latest,
		Descending: true,
		Shard:      new(0),
		Paging:     ledger.Paging{Limit: ledger.DefaultPage},
	}
	if !reflect.DeepEqual(fake.query, want) {
		t.Errorf("got  %+v\nwant %+v", fake.query, want)
	}
	if got := w.Body.String(); got != `{"data":[],"next":null}`+"\n" {
		t.Errorf("an empty page is %s", got)
	}

	// A next that is sent alone gives the same query, with the ledger's own cursor.
	first := call{route: &route{ID: "listEntries"}, account: "me@home"}
	first.query = testbed.MustGet(url.ParseQuery(query))
	do(New(fake, patient), "GET /v1/accounts/me%40home/entries?after="+*first.nextOf(new("x")), "")
	want.After = "x"
	if !reflect.DeepEqual(fake.query, want) {
		t.Errorf("from a next, got %+v\nwant %+v", fake.query, want)
	}
}

func TestPatchNamesTheSettingsThatItClears(t *testing.T) {
	fake := newFake()
	w := do(New(fake, patient), "PATCH /v1/accounts/a", `{"overdraft":5,"caps":null,"metadata":null}`)
	wantStatus(t, w, http.StatusOK)
	if want := []string{"caps", "metadata", "overdraft"}; !reflect.DeepEqual(fake.changed, want) {
		t.Errorf("got %v, want %v", fake.changed, want)
	}
}

func TestABadAccountSpoilsOnlyItsItemOfABatch(t *testing.T) {
	const caps = `[{"period":"hour","amount":1},{"period":"day","amount":1},
		{"period":"week","amount":1},{"period":"month","amount":1}]`
	const body = `{"accounts":[7,{"id":"a","caps":` + caps + `},{"id":"b","id":"c"},{"id":"d e"},{"id":"f"}]}`
	w := do(New(newFake(), patient), "POST /v1/batch/accounts", body)
	if got := decode[results](t, w.Body).summary(); got != "invalid_request a invalid_request invalid_request f" {
		t.Errorf("got %s", got)
	}
}

func TestRetryAfterGoesWithRefusalsThatPass(t *testing.T) {
	for code, want := range map[ledger.Code]string{
		ledger.RateLimited:       "1",
		ledger.Unavailable:       "1",
		ledger.InsufficientFunds: "",
		ledger.OutcomeUnknown:    "",
	} {
		fake := newFake()
		fake.decide = func(context.Context, ledger.Operation) ledger.Outcome {
			return ledger.Outcome{Problem: ledger.Refuse(code, "no")}
		}
		w := do(New(fake, patient), "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, "k")
		wantProblem(t, w, code, "no")
		if got := w.Header().Get("Retry-After"); got != want {
			t.Errorf("%s: Retry-After is %q, want %q", code, got, want)
		}
	}
}

func TestAStoresErrorIsNotShownToCallers(t *testing.T) {
	fake := newFake()
	fake.failure = errors.New("dial postgres://app:hush@db")
	problem := wantProblem(t, do(New(fake, patient), "GET /v1/accounts/a", ""), ledger.Unavailable, "log")
	if strings.Contains(problem.Detail, "hush") {
		t.Error(problem.Detail)
	}
}

func TestEveryReplyEchoesTheEchoHeader(t *testing.T) {
	server := New(newFake(), withKeys(t))
	for _, line := range []string{"GET /healthz", "POST /v1/batch", "GET /v2/nothing", "BREW /v1/batch"} {
		if got := do(server, line, "", echoHeader, "e1").Header().Get(echoHeader); got != "e1" {
			t.Errorf("%s: got %q", line, got)
		}
	}
	if got := do(server, "GET /healthz", "", echoHeader, strings.Repeat("e", 65)).Header()[echoHeader]; got != nil {
		t.Errorf("a value that is too long came back as %q", got)
	}
}

func TestDrainFailsOnlyReadiness(t *testing.T) {
	server := New(newFake(), patient)
	wantStatus(t, do(server, "GET /readyz", ""), http.StatusOK)
	server.Drain()
	wantProblem(t, do(server, "GET /readyz", ""), ledger.Unavailable, "shutting down")
	wantStatus(t, do(server, "HEAD /healthz", ""), http.StatusOK)
	wantStatus(t, do(server, "POST /v1/batch", debits(1, false)), http.StatusOK)
}

func TestReadinessGivesTheInstancesOwnReason(t *testing.T) {
	config, cause := patient, errors.New("the schema is newer")
	config.Ready = func() error { return cause }
	server := New(newFake(), config)
	wantProblem(t, do(server, "GET /readyz", ""), ledger.Unavailable, "the schema is newer")
	wantStatus(t, do(server, "GET /healthz", ""), http.StatusOK)
	cause = nil
	wantStatus(t, do(server, "GET /readyz", ""), http.StatusOK)
}

func TestMetricsCountByTypeAndOutcome(t *testing.T) {
	fake := newFake()
	server := New(fake, patient)
	do(server, "POST /v1/batch", debits(3, false))
	do(server, "POST /v1/batch", `{"operations":[{"type":"made-up"}]}`)
	do(server, "POST /v1/accounts/a/credits", `{}`, keyHeader, "k")
	text := do(server, "GET /metrics", "").Body.String()
	for _, line := range []string{
		`hotledger_operations_total{outcome="applied",type="debit"} 3`,
		`hotledger_operations_total{outcome="invalid_request",type="unknown"} 1`,
		`hotledger_operations_total{outcome="invalid_request",type="credit"} 1`,
		`hotledger_http_request_duration_seconds_count{route="POST /v1/batch"} 2`,
		`hotledger_backlog_operations{partition="0"} 7`,
		`hotledger_sync_lag_seconds{partition="0"} 1.5`,
		`hotledger_store_up{store="database"} 0`,
		`hotledger_outbox_events 3`,
	} {
		if !strings.Contains(text, line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
	fake.failure = errors.New("down")
	text = do(server, "GET /metrics", "").Body.String()
	if strings.Contains(text, "hotledger_outbox_events") || !strings.Contains(text, "hotledger_store_up") {
		t.Errorf("with the database down:\n%s", text)
	}
}
