package reconcile_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/internal/testbed"
)

func TestAuditFindsAnEpisodeThatShouldHaveEndedAndAnEventThatWouldNeverCome(t *testing.T) {
	t.Parallel()
	server := inprocess.Start(t, inprocess.Options{
		Addr: testbed.FreeAddr(t), DataDir: t.TempDir(), Partitions: 1, RequestTimeout: testbed.Patience,
	})
	service, db := model.Caller{URL: server.URL}, server.Engine.DB
	low := map[string]any{"id": "a", "low_available": map[string]any{"amount": 50}}
	for _, reply := range []model.Reply{
		service.Do(http.MethodPost, "/v1/accounts", "", low),
		service.Send(model.Op{Type: "credit", Account: "a", Key: "paid", Amount: 100}),
		service.Send(model.Op{Type: "debit", Account: "a", Key: "first", Amount: 60}),
		service.Send(model.Op{Type: "debit", Account: "a", Key: "second", Amount: 1}),
	} {
		if !reply.OK() {
			t.Fatal(reply)
		}
	}
	var counters, settings string
	testbed.Must(t, db.From(t.Context(), "accounts", "counters, settings").Row().Scan(&counters, &settings))

	for says, damage := range map[string]string{
		"":                     "counters = counters",
		"has had its top-up":   `counters = replace(counters, json_extract(counters, '$[#-1].low.episode'), 'paid')`,
		"has no low_available": `settings = json_remove(settings, '$.low_available')`,
		"no job is due":        `counters = json_set(counters, '$[2]', 0)`,
	} {
		testbed.MustGet(db.Exec(t.Context(), "UPDATE accounts SET counters = ?, settings = ?", counters, settings))
		testbed.MustGet(db.Exec(t.Context(), "UPDATE accounts SET "+damage))
		auditor := reconcile.Auditor{
			DB:     db,
			Redis:  server.Cache,
			Syncer: syncer.Config{Partitions: 1, Log: slog.Default()},
		}
		var found string
		for _, finding := range testbed.MustGet(auditor.Audit(t.Context())).Findings {
			found += finding.Detail + "\n"
		}
		if !strings.Contains(found, says) || says == "" && found != "" {
			t.Errorf("after %s, want a finding that says %q, got:\n%s", damage, says, found)
		}
	}
}
