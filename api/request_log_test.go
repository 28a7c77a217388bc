package api

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func TestEveryReplyHasARequestIDWhichIsTheCallersIfThatIsSane(t *testing.T) {
	server := New(newFake(), patient)
	seen := map[string]bool{}
	for _, line := range []string{"GET /healthz", "GET /", "GET /nowhere", "POST /v1/accounts/a/debits"} {
		const own = "Root=1-5759e988;Sampled=1"
		if got := do(server, line, "", callersIDHeader, own).Header().Get(requestIDHeader); got != own {
			t.Errorf("%s: got %q, want the caller's", line, got)
		}
		for _, unfit := range []string{"", "two words", "é", strings.Repeat("x", 129)} {
			got := do(server, line, "", callersIDHeader, unfit).Header().Get(requestIDHeader)
			if !strings.HasPrefix(got, "req_") || seen[got] {
				t.Errorf("%s with %q: got %q, want a new one", line, unfit, got)
			}
			seen[got] = true
		}
	}
}

func TestTheLogHasEachFailureAndAtDebugEachRequest(t *testing.T) {
	fake := newFake()
	fake.decide = func(_ context.Context, op ledger.Operation) ledger.Outcome {
		if code := ledger.Code(op.Key); code == ledger.Unavailable || code == ledger.InsufficientFunds {
			return ledger.Outcome{Problem: ledger.Refuse(code, "no")}
		}
		return applied(op, ledger.AckDatabase)
	}
	const batch = `{"operations":[{"type":"debit","account":"a","key":"k","amount":1},
		{"type":"debit","account":"b","key":"unavailable","amount":1}]}`
	const single = " method=POST path=/v1/accounts/a/debits status="
	failed := "request_id=r3" + single + "503 account=a key=unavailable outcome=unavailable detail=no\n"
	failedInBatch := "request_id=r4 index=1 account=b key=unavailable outcome=unavailable detail=no\n"
	for level, want := range map[slog.Level]string{
		slog.LevelInfo: failed + failedInBatch,
		slog.LevelDebug: "request_id=r1" + single + "201 account=a key=k outcome=ok\n" +
			"request_id=r2" + single + "402 account=a key=insufficient_funds outcome=insufficient_funds detail=no\n" +
			failed +
			"request_id=r4 index=0 account=a key=k outcome=ok\n" +
			failedInBatch +
			"request_id=r4 method=POST path=/v1/batch status=200 outcome=ok\n",
	} {
		var log strings.Builder
		config := patient
		config.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: level, ReplaceAttr: onlyTheFacts}))
		server := New(fake, config)
		for i, key := range []string{"k", "insufficient_funds", "unavailable"} {
			do(server, "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, key, callersIDHeader, "r"+"123"[i:i+1])
		}
		do(server, "POST /v1/batch", batch, callersIDHeader, "r4")
		if log.String() != want {
			t.Errorf("at %s the log has\n%swant\n%s", level, &log, want)
		}
	}
}

func onlyTheFacts(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey || a.Key == slog.LevelKey || a.Key == slog.MessageKey || a.Key == "ms" {
		return slog.Attr{}
	}
	return a
}
