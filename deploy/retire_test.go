package deploy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestManualsCommandsRetireAMonth(t *testing.T) {
	redis, database, ctx := testbed.Redis(t), testbed.Database(t), t.Context()
	stores := []string{"--redis", redis.URL, "--postgres", database}
	server := testbed.Serve(t, stores...)
	c, err := client.New(server.URL, client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	expect := func(what string, err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Fatalf("%s: got %v, want %v", what, err, want)
		}
	}
	shell := func(script string) {
		t.Helper()
		command := exec.Command("sh", "-ec", script)
		command.Dir = t.TempDir()
		command.Env = append(os.Environ(), "POSTGRES="+database, "PATH="+filepath.Dir(testbed.Need(t, "pg_dump"))+":"+os.Getenv("PATH"))
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
	}

	_, err = c.CreateAccount(ctx, ledger.NewAccount{ID: "acme", OpeningBalance: 100})
	expect("create", err, nil)
	_, err = c.Debit(ctx, "acme", 10, client.Key("old"))
	expect("the old debit", err, nil)
	_, err = c.Debit(ctx, "acme", 1, client.Key("new"))
	expect("the new debit", err, nil)

	server.Stop()
	redis.Do("FLUSHALL")
	shell(`psql "$POSTGRES" -c "SELECT add_entries_month('2025-01-15'); UPDATE accounts SET created_at = '2025-01-15';
		UPDATE entries SET at = '2025-01-15' WHERE version < 3; UPDATE operations SET at = '2025-01-15' WHERE version < 3"`)
	server.Start()
	shell(find(t, "(?s)## Retiring.*?```sh\n(.*?)```", read(t, "../docs/operations.md"))[0])

	_, err = c.Debit(ctx, "acme", 10, client.Key("old"))
	expect("resending a retired key", err, ledger.AlreadyApplied)
	_, err = c.RefundAll(ctx, "acme", "old")
	expect("refunding a retired debit", err, ledger.OperationNotFound)
	_, err = c.AccountAt(ctx, "acme", time.Date(2025, time.February, 1, 0, 0, 0, 0, time.UTC))
	expect("a retired balance", err, ledger.InvalidRequest)
	if result, err := c.Debit(ctx, "acme", 1); err != nil || result.Balance != 88 {
		t.Errorf("a later debit: %+v, %v", result, err)
	}
	if audit := testbed.Run(t, append([]string{"reconcile"}, stores...)...); audit.Code != 0 {
		t.Errorf("reconcile: %+v", audit)
	}
}
