package baseline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// open gives a baseline with the account "acme", and checks at the end that
// closing it leaves its store empty.
func open(t *testing.T, name string, balance int64) *Ledger {
	t.Helper()
	config := Config{PoolSize: 4}
	leftovers := func() int64 { return 0 }
	switch name {
	case Lua:
		server := testbed.Redis(t)
		config.Redis = server.URL
		leftovers = func() int64 { return server.Do("DBSIZE").(int64) }
	case ForUpdate, Update:
		config.Postgres = testbed.Database(t)
		leftovers = func() int64 { return tables(t, config.Postgres) }
	}
	l, err := Open(t.Context(), name, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(context.Background()); err != nil || leftovers() != 0 {
			t.Errorf("closing left %d tables or keys: %v", leftovers(), err)
		}
	})
	created := l.CreateAccounts(t.Context(), []ledger.NewAccount{{ID: "acme", OpeningBalance: balance}, {ID: "acme"}})
	if created[0].Error != nil || created[1].Error == nil || created[1].Error.Code != ledger.AccountExists {
		t.Fatalf("creating one account twice gave %v, then %v", created[0].Error, created[1].Error)
	}
	return l
}

func tables(t *testing.T, url string) (n int64) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if err := conn.QueryRow(ctx, "SELECT count(*) FROM pg_stat_user_tables").Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func debit(t *testing.T, l *Ledger, account, key string, amount int64) ledger.Outcome {
	return l.Apply(t.Context(), []ledger.Operation{{Type: ledger.Debit, Account: account, Key: key, Amount: amount}}, ledger.AckDatabase)[0]
}

func TestNoBaselineOverspends(t *testing.T) {
	for _, name := range []string{NoOp, ForUpdate, Update, Lua} {
		t.Run(name, func(t *testing.T) {
			l := open(t, name, 100)
			var applied atomic.Int64
			var callers sync.WaitGroup
			for i := range 150 {
				callers.Go(func() {
					if p := debit(t, l, "acme", fmt.Sprint(i), 1).Problem; p == nil {
						applied.Add(1)
					} else if p.Code != ledger.InsufficientFunds {
						t.Error(p)
					}
				})
			}
			callers.Wait()
			a, err := l.Account(t.Context(), "acme")
			if err != nil || applied.Load() != 100 || a.Balance != 0 || a.Version != 101 {
				t.Errorf("%d applied, leaving %+v, %v", applied.Load(), a, err)
			}
			if _, err := l.Account(t.Context(), "nobody"); !errors.Is(err, ledger.AccountNotFound) {
				t.Errorf("reading an unknown account: %v", err)
			}
			if p := debit(t, l, "nobody", "k", 1).Problem; p == nil || p.Code != ledger.AccountNotFound {
				t.Errorf("debiting an unknown account: %v", p)
			}
		})
	}
}

func TestAKeyAppliesOnce(t *testing.T) {
	for _, name := range []string{ForUpdate, Update, Lua} {
		t.Run(name, func(t *testing.T) {
			l := open(t, name, ledger.MaxAmount)
			// The second key is replayed on an empty account.
			for _, amount := range []int64{10, ledger.MaxAmount - 10} {
				key := fmt.Sprint(amount)
				first, again := debit(t, l, "acme", key, amount), debit(t, l, "acme", key, amount)
				want := first
				want.Result.Replayed = true
				if first.Problem != nil || first.Result.Replayed || !reflect.DeepEqual(again, want) {
					t.Errorf("first %+v, again %+v", first, again)
				}
				if p := debit(t, l, "acme", key, 1).Problem; p == nil || p.Code != ledger.KeyReused {
					t.Errorf("another amount under the same key: %v", p)
				}
			}
			if a, err := l.Account(t.Context(), "acme"); err != nil || a.Balance != 0 || a.Version != 3 {
				t.Errorf("left %+v, %v", a, err)
			}
		})
	}
}

func TestSQLTakesTransfersAndBatches(t *testing.T) {
	l := open(t, Update, 100)
	l.CreateAccounts(t.Context(), []ledger.NewAccount{{ID: "shop"}})
	pay := func(key, to string, amount int64) ledger.Operation {
		return ledger.Operation{Type: ledger.Transfer, Account: "acme", To: to, Key: key, Amount: amount}
	}
	send := func(operations ...ledger.Operation) (outcomes []string) {
		for _, outcome := range l.Apply(t.Context(), operations, ledger.AckDatabase) {
			if outcome.Problem != nil {
				outcomes = append(outcomes, string(outcome.Problem.Code))
			} else {
				outcomes = append(outcomes, fmt.Sprint(outcome.Result.Balance, outcome.Result.Replayed))
			}
		}
		return outcomes
	}
	got := [][]string{
		send(pay("a", "shop", 10)),
		send(pay("b", "shop", 20), pay("c", "shop", 71), pay("d", "nobody", 1), pay("e", "shop", 30)),
		send(pay("b", "shop", 20), pay("f", "shop", 5)),
	}
	want := [][]string{
		{"90 false"},
		{"70 false", "insufficient_funds", "account_not_found", "40 false"},
		{"70 true", "35 false"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if shop, err := l.Account(t.Context(), "shop"); err != nil || shop.Balance != 65 {
		t.Errorf("the shop has %+v, %v", shop, err)
	}
}
