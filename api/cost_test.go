package api

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// nothing is a ledger and a reply writer that cost next to nothing.
type nothing struct {
	Ledger
	header http.Header
}

func (nothing) Apply(_ context.Context, operations []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	outcomes := make([]ledger.Outcome, len(operations))
	for i, op := range operations {
		outcomes[i] = applied(op, ack)
	}
	return outcomes
}
func (n nothing) Header() http.Header            { return n.header }
func (nothing) WriteHeader(int)                  {}
func (nothing) Write(b []byte) (int, error)      { return len(b), nil }
func (nothing) SetReadDeadline(time.Time) error  { return nil }
func (nothing) SetWriteDeadline(time.Time) error { return nil }

// repeatable returns a function that serves the same request each time, without net/http's share of the work.
func repeatable(t testing.TB, line, body string) func() {
	server := New(nothing{}, Config{})
	reader := strings.NewReader(body)
	r := request(line, body, keyHeader, "k")
	r.Body = io.NopCloser(reader)
	first := httptest.NewRecorder()
	server.ServeHTTP(first, r)
	if first.Code > http.StatusCreated {
		t.Fatal(first.Body)
	}
	var w http.ResponseWriter = nothing{header: http.Header{}}
	return func() {
		reader.Reset(body)
		server.ServeHTTP(w, r)
	}
}

// Four are chi's, two are the request's id, one is the operation, and one the ledger's outcome.
func TestADebitAllocatesLittle(t *testing.T) {
	debit := repeatable(t, "POST /v1/accounts/a/debits", `{"amount":25}`)
	// The race detector makes a sync.Pool drop a share of its items, so the best run counts.
	least := testing.AllocsPerRun(1, debit)
	for range 100 {
		least = min(least, testing.AllocsPerRun(1, debit))
	}
	if least > 8 {
		t.Errorf("a debit takes %v allocations", least)
	}
}

func BenchmarkHandler(b *testing.B) {
	for _, sample := range []struct{ name, line, body string }{
		{"debit", "POST /v1/accounts/a/debits", `{"amount":25}`},
		{"batch of 1000", "POST /v1/batch", debits(1000, false)},
	} {
		b.Run(sample.name, func(b *testing.B) {
			serve := repeatable(b, sample.line, sample.body)
			b.ReportAllocs()
			for b.Loop() {
				serve()
			}
		})
	}
}
