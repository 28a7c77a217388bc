package service

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// wantMetrics checks that some line starts with each of starts, and returns them all.
func (c caller) wantMetrics(starts ...string) string {
	c.t.Helper()
	text := c.send("GET /metrics", "").is(http.StatusOK).body
	for _, start := range starts {
		if !strings.Contains(text, "\n"+start) {
			c.t.Errorf("no metric %s", start)
		}
	}
	return text
}

func TestMetricsHaveTheirNamesAndNameNoAccount(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.create(`{"id":"acme","opening_balance":10}`)
	c.move("acme/debits", "k", 10)
	c.move("acme/debits", "k", 10)
	c.post("acme/debits", "more", `{"amount":1}`).refuses(ledger.InsufficientFunds, "")
	c.send("GET /acme", "").refuses(ledger.RouteNotFound, "/acme")
	c.watch("acme").until("acme", 0)

	text := c.wantMetrics(
		`hotledger_operations_total{outcome="applied",type="debit"} 1`,
		`hotledger_operations_total{outcome="replayed",type="debit"} 1`,
		`hotledger_operations_total{outcome="insufficient_funds",type="debit"} 1`,
		`hotledger_http_request_duration_seconds_count{route="POST /v1/accounts/{id}/debits"} 3`,
		`hotledger_backlog_operations{partition="0"}`, `hotledger_sync_lag_seconds{partition="0"}`,
		`hotledger_generation{partition="0"}`, `hotledger_writable{partition="0"} 1`,
		`hotledger_store_up{store="redis"} 1`, `hotledger_store_up{store="database"} 1`,
		"hotledger_streams 1", "hotledger_outbox_events 0", "hotledger_overdue_claims 0",
		"go_goroutines", "process_resident_memory_bytes",
	)
	if strings.Contains(text, "acme") {
		t.Error("a metric names the account")
	}
	t.Run("promtool", func(t *testing.T) {
		check := exec.Command(testbed.Need(t, "promtool"), "check", "metrics")
		check.Stdin = strings.NewReader(text)
		if output, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
	})
}
