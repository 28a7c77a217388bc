package measure

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

func (s *stack) newClient(tb testing.TB) *client.Client {
	return inprocess.Client(tb, s.service.URL, client.Config{})
}

func BenchmarkLeaseSpend(b *testing.B) {
	rate := leaseRate(b, func(lease *client.Lease, _ int) bool { return lease.Spend(1) })
	atLeast("local spends on one core", rate/1e6, 5, " million a second")
}

// BenchmarkLeaseBid keeps 1,000 bids open. Each new one takes the place of the oldest, of which one in twenty wins.
func BenchmarkLeaseBid(b *testing.B) {
	var open [1000]client.Bid
	rate := leaseRate(b, func(lease *client.Lease, i int) (ok bool) {
		oldest := &open[i%len(open)]
		if i%20 == 0 {
			// The first round has no bids to settle. The account's balance checks all the others.
			_, _ = oldest.Win(7)
		} else {
			oldest.Lose()
		}
		*oldest, ok = lease.Reserve(10)
		return ok
	})
	atLeast("reserves with their win or loss on one core", rate/1e6, 3, " million a second")
}

// leaseRate says how many times a second a use of a lease succeeds. The renewals share its core.
func leaseRate(b *testing.B, use func(lease *client.Lease, i int) bool) float64 {
	begin(b)
	s := startLedger(b, startPostgres(b))
	s.create(b, ledger.NewAccount{ID: "line"})
	runtime.GOMAXPROCS(1)
	config := client.LeaseConfig{Least: 10_000_000, BidTimeout: time.Second}
	lease, err := s.newClient(b).Lease(b.Context(), "line", config)
	testbed.Must(b, err)
	var passed, tries int
	began := time.Now()
	for time.Since(began) < duration {
		for range 10_000 {
			if use(lease, tries) {
				passed++
			}
			tries++
		}
	}
	took := time.Since(began)
	testbed.Must(b, lease.Close(b.Context()))
	if got := s.account(b, "line"); lease.Spent() == 0 || plenty-got.Balance != lease.Spent() || got.Held != 0 {
		b.Fatalf("after spending %d the account is %+v", lease.Spent(), got)
	}
	say("%d of %d passed", passed, tries)
	return float64(passed) / took.Seconds()
}

// BenchmarkLeaseShare has twenty clients, each of which wants about 1,000 a second, go on for three seconds after a budget should be gone.
func BenchmarkLeaseShare(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	s.create(b, ledger.NewAccount{ID: "acme"})
	results := newTable("budget|limit|delivered|least and most of a bidder, against an even share")
	for _, lasts := range []time.Duration{duration / 3, 3 * duration} {
		budget := 20 * lasts.Milliseconds()
		for limit, account := range map[string]ledger.NewAccount{
			"funds": {OpeningBalance: budget},
			"cap":   {Kind: ledger.Unfunded, Settings: ledger.Settings{Caps: []ledger.Cap{{Period: ledger.Month, Amount: budget}}}},
		} {
			account.ID, account.Parent = fmt.Sprint("acme~", limit, budget), "acme"
			s.call(b, http.MethodPost, "/v1/accounts", account, &struct{}{})
			spent, total := s.bid(b, account.ID, lasts+scaled(3*time.Second))
			if charged := account.OpeningBalance - s.account(
				b,
				account.ID,
			).Balance; charged != total ||
				total > budget {
				b.Fatalf("of %d, %d was spent and %d charged", budget, total, charged)
			}
			share := func(n int64) float64 { return 100 * float64(n) / float64(budget) }
			results.row(
				"%d|%s|%.2f%%|%.0f%%, %.0f%%",
				budget,
				limit,
				share(total),
				share(20*slices.Min(spent)),
				share(20*slices.Max(spent)),
			)
		}
	}
	results.print()
}

func (s *stack) bid(tb testing.TB, account string, length time.Duration) (spent []int64, total int64) {
	leases, random := make([]*client.Lease, 20), rand.New(rand.NewPCG(1, 2))
	for i := range leases {
		var err error
		leases[i], err = s.newClient(tb).Lease(tb.Context(), account, client.LeaseConfig{})
		testbed.Must(tb, err)
	}
	auctions := time.NewTicker(10 * time.Millisecond)
	defer auctions.Stop()
	for end := time.Now().Add(length); (<-auctions.C).Before(end); {
		for _, lease := range leases {
			lease.Spend(5 + random.Int64N(11))
		}
	}
	for _, lease := range leases {
		testbed.Must(tb, lease.Close(tb.Context()))
		spent, total = append(spent, lease.Spent()), total+lease.Spent()
	}
	return spent, total
}

// createLines makes a wallet, and line items under it. Each has its own paced cap and a schedule, and none is blocked.
func (s *stack) createLines(tb testing.TB, wallet string, count int) (ids []string) {
	s.create(tb, ledger.NewAccount{ID: wallet})
	accounts := make([]ledger.NewAccount, count)
	for i := range accounts {
		ids = append(ids, fmt.Sprint(wallet, "~line", i))
		accounts[i] = ledger.NewAccount{ID: ids[i], Parent: wallet, Kind: ledger.Unfunded, Settings: ledger.Settings{
			Timezone: "Europe/Berlin",
			Caps:     []ledger.Cap{{Period: ledger.Day, Amount: plenty + rand.Int64N(plenty), Paced: true}},
			Schedule: &ledger.Schedule{EndsAt: time.Now().Add(30 * day)},
		}}
	}
	c := s.newClient(tb)
	for some := range slices.Chunk(accounts, 250) {
		for _, created := range c.CreateAccounts(tb.Context(), some) {
			testbed.Must(tb, created.Err)
		}
	}
	return ids
}

// listen opens eligibility streams, and returns when all are ready. heard gets each later event.
func (s *stack) listen(b *testing.B, streams int, prefix string, heard func(client.EligibilityEvent)) (stop func()) {
	ctx, cancel := context.WithCancel(b.Context())
	c := s.newClient(b)
	var starting, readers sync.WaitGroup
	starting.Add(streams)
	for range streams {
		readers.Go(func() {
			ready, started := false, sync.OnceFunc(starting.Done)
			defer started()
			for event, err := range c.Eligibility(ctx, prefix) {
				switch {
				case ctx.Err() != nil:
				case err != nil || ready && event.Ready:
					b.Error("a stream ended early:", err)
				case ready:
					heard(event)
				case event.Ready:
					ready = true
					started()
				}
			}
		})
	}
	starting.Wait()
	return func() {
		cancel()
		readers.Wait()
	}
}

// BenchmarkEligibilityCost spreads the debits over all the line items, so that each round of the watcher finds many changed.
func BenchmarkEligibilityCost(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	for name, batch := range map[string]int{"single requests": 1, "batches": batchSize} {
		ignored, watched := fmt.Sprint("ignored", batch), fmt.Sprint("watched", batch)
		with := s.load(b, "100 streams", bench.Options{Batch: batch, Existing: s.createLines(b, watched, scaled(5000))})
		with.beside = func() func() {
			return s.listen(
				b,
				100,
				watched+"~",
				func(e client.EligibilityEvent) { b.Errorf("%s was said to have changed", e.Account) },
			)
		}
		all := inTurn(
			b,
			s.load(b, "no stream", bench.Options{Batch: batch, Existing: s.createLines(b, ignored, scaled(5000))}),
			with,
		)
		atLeast("speed of "+name+" with 100 streams against none", all[1].percentOf(all[0]), 90, "%")
	}
}

// BenchmarkEligibilityDelay times from a cause until a reader on another instance has had all its events.
func BenchmarkEligibilityDelay(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	lines, c := s.createLines(b, "acme", scaled(5000)), s.newClient(b)
	events := make(chan client.EligibilityEvent, 2*len(lines))
	other := &stack{service: s.serve(b, s.storeFlags()...)}
	defer other.listen(b, 1, "acme~", func(e client.EligibilityEvent) { events <- e })()
	await := func(count int, blocked bool) {
		for range count {
			select {
			case e := <-events:
				if e.Blocked() != blocked {
					b.Fatalf("got %+v", e)
				}
			case <-time.After(testbed.Patience):
				b.Fatal("an event did not come")
			}
		}
	}
	change := func(id string, to ledger.Settings, name string) {
		_, err := c.Change(b.Context(), id, to, name)
		testbed.Must(b, err)
	}
	random, delays := rand.New(rand.NewPCG(1, 2)), map[string][]float64{}
	for range max(scaled(10), 1) {
		for cause, id := range map[string]string{"one line item": lines[0], "the wallet of all": "acme"} {
			for _, status := range []ledger.AccountStatus{ledger.Frozen, ledger.Active} {
				// An even pace could fall in step with the watcher's own.
				time.Sleep(time.Duration(random.Int64N(int64(400 * time.Millisecond))))
				delays[cause] = append(delays[cause], milliseconds(func() {
					change(id, ledger.Settings{Status: status}, "status")
					await(map[string]int{lines[0]: 1, "acme": len(lines)}[id], status == ledger.Frozen)
				}))
			}
		}
		opens := time.Now().Add(3 * time.Second)
		change("acme", ledger.Settings{Schedule: &ledger.Schedule{StartsAt: opens}}, "schedule")
		await(len(lines), true)
		await(len(lines), false)
		delays["a schedule that opens for all"] = append(
			delays["a schedule that opens for all"],
			float64(time.Since(opens).Milliseconds()),
		)
	}
	for cause, all := range delays {
		say("%s: median delay %.0f ms", cause, median(all))
		atMost("longest delay", slices.Max(all), 1000, " ms")
	}
}

// BenchmarkSearch looks for the last one of 100,000 line items, whose settings all differ.
func BenchmarkSearch(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	for i := range 20 {
		s.createLines(b, fmt.Sprint("acme", i), scaled(5000))
	}
	s.create(b, ledger.NewAccount{ID: "zz-Needle", Settings: ledger.Settings{Status: ledger.Frozen}})
	testbed.Exec(b, s.database, "VACUUM ANALYZE accounts")
	for _, query := range []string{"contains=needle", "attention=true"} {
		var times []float64
		for range 2*rounds + 1 {
			var found []ledger.Account
			times = append(times, milliseconds(func() { found = s.search(b, query) }))
			if len(found) != 1 || found[0].ID != "zz-Needle" {
				b.Fatalf("%s gave %+v", query, found)
			}
		}
		atMost(query+", slowest", slices.Max(times), 1000, " ms")
	}
}

// search follows a list of accounts to its end, since a long search comes in pages even if it finds little.
func (s *stack) search(tb testing.TB, query string) (found []ledger.Account) {
	for {
		var page ledger.Page[ledger.Account]
		s.call(tb, http.MethodGet, "/v1/accounts?"+query, nil, &page)
		found = append(found, page.Data...)
		if page.Next == nil {
			return found
		}
		query = "after=" + *page.Next
	}
}
