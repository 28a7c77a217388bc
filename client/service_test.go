package client_test

import (
	"errors"
	"flag"
	"iter"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const exampleURL = "HOTLEDGER_EXAMPLE_URL"

func TestMain(m *testing.M) {
	if os.Getenv(exampleURL) == "" {
		// An example cannot start a server, so TestExamples runs them against its own.
		flag.Parse()
		_ = flag.Set("test.skip", strings.TrimSuffix("^Example|"+flag.Lookup("test.skip").Value.String(), "|"))
	}
	testbed.Main(m)
}

func TestExamples(t *testing.T) {
	examples := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^Example", "-test.v", "-test.timeout=2m")
	examples.Env = append(os.Environ(), exampleURL+"="+testbed.Serve(t).URL)
	output, err := examples.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: Example") {
		t.Fatalf("%v\n%s", err, output)
	}
}

func all[T any](t *testing.T, list iter.Seq2[T, error]) (rows []T) {
	t.Helper()
	for row, err := range list {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEveryCallAgainstTheService(t *testing.T) {
	ctx := t.Context()
	c := connect(t, testbed.Serve(t).URL, client.Config{Ack: ledger.AckDatabase})
	accounts := []ledger.NewAccount{
		{ID: "acme", OpeningBalance: 100},
		{ID: "register", Kind: ledger.Suspense},
		{ID: "acme"},
	}
	created := c.CreateAccounts(ctx, accounts)
	if created[0].Err != nil || created[1].Err != nil || !errors.Is(created[2].Err, ledger.AccountExists) {
		t.Fatalf("got %+v", created)
	}
	leaves := func(available int64) func(*ledger.Result, error) {
		return func(result *ledger.Result, err error) {
			t.Helper()
			if err != nil || result.Available != available {
				t.Fatalf("got %+v, %v; want %d available", result, err, available)
			}
		}
	}
	const odd = `"a&b=/ %"`
	leaves(110)(c.Credit(ctx, "acme", 10, client.Key(odd)))
	leaves(110)(c.Operation(ctx, "acme", odd))
	leaves(80)(c.Hold(ctx, "acme", 30, client.Key("h1"), client.ExpiresIn(time.Hour)))
	leaves(80)(c.Capture(ctx, "acme", "h1", 10, client.KeepHold()))
	holds := all(t, c.Holds(ctx, "acme"))
	if len(holds) != 1 || holds[0].Remaining != 20 || holds[0].ExpiresAt.Sub(holds[0].At) != time.Hour {
		t.Errorf("got %+v", holds)
	}
	leaves(80)(c.CaptureAll(ctx, "acme", "h1", client.Key("c1")))
	leaves(85)(c.Refund(ctx, "acme", "c1", 5))
	leaves(100)(c.RefundAll(ctx, "acme", "c1"))
	leaves(0)(c.Hold(ctx, "acme", 500, client.Key("h2"), client.Partial()))
	leaves(100)(c.Release(ctx, "acme", "h2"))
	leaves(60)(c.Transfer(ctx, "acme", "register", 40, client.Code("w1")))
	if items := all(t, c.Items(ctx, "register")); len(items) != 1 || items[0].Code != "w1" {
		t.Errorf("got %+v", items)
	}

	batch := debits("", "")
	batch[1].Amount = 60
	_, err := c.Atomic(ctx, batch)
	problem, ok := errors.AsType[*ledger.Problem](err)
	if !ok || problem.Code != ledger.InsufficientFunds || *problem.Index != 1 {
		t.Fatalf("got %v", err)
	}
	batch[1].Amount = 9
	if results, err := c.Atomic(ctx, batch); err != nil || results[1].Balance != 50 {
		t.Fatalf("got %+v, %v", results, err)
	}

	a, err := c.Change(
		ctx,
		"acme",
		ledger.Settings{Status: ledger.Frozen, RateLimit: 5, Overdraft: 7},
		"status",
		"rate_limit",
	)
	if err != nil || a.RateLimit != 5 || a.Overdraft != 0 {
		t.Fatalf("got %+v, %v", a, err)
	}
	a, err = c.Change(ctx, "acme", ledger.Settings{}, "rate_limit")
	if err != nil || a.RateLimit != 0 || a.Status != ledger.Frozen {
		t.Fatalf("got %+v, %v", a, err)
	}
	leaves(-10)(c.Debit(ctx, "acme", 60, client.Force()))

	entries := all(
		t,
		c.Entries(ctx, ledger.HistoryQuery{Account: "acme", Descending: true, Paging: ledger.Paging{Limit: 4}}),
	)
	if len(entries) != 15 || entries[0].Version != 15 {
		t.Fatalf("got %+v", entries)
	}
	if a, err := c.AccountAt(ctx, "acme", entries[0].At.Add(time.Millisecond)); err != nil || a.Balance != -10 {
		t.Errorf("got %+v, %v", a, err)
	}
	months := all(t, c.Summaries(ctx, ledger.HistoryQuery{Account: "acme", Period: ledger.Month}))
	if len(months) == 0 || months[len(months)-1].Closing != -10 {
		t.Errorf("got %+v", months)
	}
	if found := all(t, c.Accounts(ctx, "reg")); len(found) != 1 || found[0].Balance != 40 {
		t.Errorf("got %+v", found)
	}
	if status, err := c.Status(ctx); errors.Join(err, c.Alive(ctx), c.Ready(ctx)) != nil || !status.Writable {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestMergedDebitsNeverOverspend(t *testing.T) {
	ctx := t.Context()
	c := connect(t, testbed.Serve(t).URL, client.Config{Merge: true})
	if _, err := c.CreateAccount(ctx, ledger.NewAccount{ID: "acme", OpeningBalance: 100}); err != nil {
		t.Fatal(err)
	}
	var paid atomic.Int64
	var callers sync.WaitGroup
	for range 300 {
		callers.Go(func() {
			if _, err := c.Debit(ctx, "acme", 1); err == nil {
				paid.Add(1)
			} else if !errors.Is(err, ledger.InsufficientFunds) {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if a, err := c.Account(ctx, "acme"); err != nil || a.Balance != 0 || paid.Load() != 100 {
		t.Fatalf("%d paid, leaving %+v, %v", paid.Load(), a, err)
	}
}
