package baseline_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/baseline"
)

func TestHandlerServesOnlyWhatABaselineCan(t *testing.T) {
	l, err := baseline.Open(t.Context(), baseline.NoOp, baseline.Config{PoolSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	handler := l.Handler()
	for _, c := range []struct {
		method, path, body string
		status             int
	}{
		{"POST", "/v1/accounts", `{"id":"a","opening_balance":5}`, 201},
		{"POST", "/v1/accounts/a/debits", `{"amount":1}`, 201},
		{"GET", "/v1/accounts/a", "", 200},
		{"POST", "/v1/batch", `{"atomic":true,"operations":[{"type":"debit","account":"a","key":"b","amount":1}]}`, 400},
		{"GET", "/v1/accounts/a?at=2026-01-05T09:30:00Z", "", 404},
		{"PATCH", "/v1/accounts/a", `{"overdraft":1}`, 404},
		{"GET", "/v1/status", "", 404},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(
			c.method,
			"http://localhost"+c.path,
			strings.NewReader(c.body),
		)
		r.Header.Set("Idempotency-Key", "k")
		if handler.ServeHTTP(w, r); w.Code != c.status {
			t.Errorf("%s %s: got %d %s, want %d", c.method, c.path, w.Code, w.Body, c.status)
		}
	}
}
