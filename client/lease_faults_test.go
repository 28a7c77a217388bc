package client_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func create(t *testing.T, c *client.Client, accounts ...ledger.NewAccount) {
	t.Helper()
	for _, created := range c.CreateAccounts(t.Context(), accounts) {
		testbed.Must(t, created.Err)
	}
}

func readA(t *testing.T, c *client.Client) *ledger.Account {
	t.Helper()
	account, err := c.Account(t.Context(), "a")
	testbed.Must(t, err)
	return account
}

var brief = client.LeaseConfig{Least: 10, Every: 100 * time.Millisecond, Lifetime: 2 * time.Second}

// meddler loses replies, and holds requests back until a later one has been answered.
type meddler struct {
	random     *rand.Rand
	held       []*http.Request
	lost, late atomic.Int64
	cut        atomic.Bool
}

var errMeddled = errors.New("meddled with")

func (m *meddler) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	r = r.Clone(context.Background())
	r.Body = io.NopCloser(bytes.NewReader(body))
	fate := m.random.IntN(6)
	if m.cut.Load() || fate == 0 {
		m.held = append(m.held, r)
		return nil, errMeddled
	}
	reply, err := http.DefaultTransport.RoundTrip(r)
	if len(m.held) > 0 && m.random.IntN(3) == 0 {
		if late, err := http.DefaultTransport.RoundTrip(m.held[0]); err == nil {
			late.Body.Close()
			m.late.Add(1)
		}
		m.held = m.held[1:]
	}
	if err == nil && fate == 1 {
		reply.Body.Close()
		m.lost.Add(1)
		return nil, errMeddled
	}
	return reply, err
}

func TestLeasesAreCoveredThroughLostRepliesAndLateRequests(t *testing.T) {
	t.Parallel()
	url := testbed.Serve(t).URL
	c := connect(t, url, client.Config{})
	m := &meddler{random: rand.New(rand.NewPCG(1, 2))}
	const budget = 1 << 40
	create(t, c, ledger.NewAccount{ID: "a", OpeningBalance: budget})
	l := lease(t, connect(t, url, client.Config{Transport: m, Attempts: 100}), "a", brief)

	// Bursts take all that there is, and the pauses between them shrink the slice.
	var spent int64
	random := rand.New(rand.NewPCG(3, 4))
	burst := func() {
		for n := random.IntN(2) * 3000; n > 0 && l.Spend(3); n-- {
			spent += 3
		}
		if covered := budget - readA(t, c).Available; spent > covered {
			t.Fatalf("%d was spent, and only %d is charged or held", spent, covered)
		}
	}
	testbed.Eventually(t, "enough faults", func() bool {
		burst()
		return m.lost.Load() >= 8 && m.late.Load() >= 8 && spent > 0
	})

	m.cut.Store(true)
	testbed.Eventually(t, "the hold to be charged", func() bool { return readA(t, c).Held == 0 })
	if l.Spend(0) {
		t.Error("it spends after its hold has expired")
	}
	m.cut.Store(false)
	before := spent
	testbed.Eventually(t, "a new hold", func() bool { burst(); return spent > before })
	testbed.Must(t, l.Close(t.Context()))
	if a := readA(t, c); budget-a.Balance != spent || a.Held != 0 || l.Spent() != spent || l.Spend(1) {
		t.Errorf(
			"%d was spent, the lease says %d, and %d is charged and %d held",
			spent,
			l.Spent(),
			budget-a.Balance,
			a.Held,
		)
	}
}

func TestALeaseSaysWhyItCannotSpend(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := connect(t, testbed.Serve(t).URL, client.Config{})
	create(t, c, ledger.NewAccount{ID: "a"}, ledger.NewAccount{ID: "register", Kind: ledger.Suspense})
	refusals := map[string]ledger.Code{
		"nobody":   ledger.AccountNotFound,
		"register": ledger.InvalidRequest,
		"":         ledger.InvalidRequest,
	}
	for account, want := range refusals {
		if _, err := c.Lease(ctx, account, brief); !errors.Is(err, want) {
			t.Errorf("a lease of %q gave %v, want %s", account, err, want)
		}
	}
	_, err := c.Lease(ctx, "a", client.LeaseConfig{Lifetime: time.Second})
	if !errors.Is(err, ledger.InvalidRequest) {
		t.Errorf("a lifetime of one renewal gave %v", err)
	}
	_, err = connect(t, "http://"+testbed.FreeAddr(t), client.Config{Attempts: 2}).Lease(ctx, "a", brief)
	if err == nil {
		t.Error("a lease came from no service")
	}

	l := lease(t, c, "a", brief)
	if l.Spend(1) || !errors.Is(l.Err(), ledger.InsufficientFunds) {
		t.Fatalf("an empty account gave %v", l.Err())
	}
	_, err = c.Credit(ctx, "a", 1<<40)
	testbed.Must(t, err)
	testbed.Eventually(t, "a spend above the least slice", func() bool { return l.Spend(500) })
	_, err = c.Change(ctx, "a", ledger.Settings{Status: ledger.Frozen}, "status")
	testbed.Must(t, err)
	testbed.Eventually(t, "the freeze to take the slice", func() bool {
		a := readA(t, c)
		return errors.Is(l.Err(), ledger.AccountFrozen) && a.Held == 0 && a.Balance == 1<<40-500
	})
	if l.Spend(1) {
		t.Error("it spends from a frozen account")
	}
}

func TestConcurrentSpendsTakeExactlyTheBudget(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t).URL, client.Config{})
	const budget = 20_000
	create(t, c, ledger.NewAccount{ID: "a", OpeningBalance: budget})
	l := lease(t, c, "a", brief)
	var spent atomic.Int64
	testbed.Eventually(t, "the budget to be spent", func() bool {
		var spenders sync.WaitGroup
		for range 4 {
			spenders.Go(func() {
				for l.Spend(1) {
					spent.Add(1)
				}
			})
		}
		spenders.Wait()
		return errors.Is(l.Err(), ledger.InsufficientFunds) && readA(t, c).Balance == 0
	})
	if spent.Load() != budget {
		t.Errorf("%d was spent of %d", spent.Load(), budget)
	}
}
