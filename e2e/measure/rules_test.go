package measure

import (
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

func BenchmarkOpenHolds(b *testing.B) {
	begin(b)
	s, holds := startLedger(b, startPostgres(b)), scaled(100_000)
	for _, id := range []string{"none", "many", "other"} {
		s.create(b, ledger.NewAccount{ID: id})
	}
	s.hold(b, "many", holds, func(int) time.Duration { return time.Hour })
	if held := s.account(b, "many").Held; held != int64(holds) {
		b.Fatalf("%d is held, want %d", held, holds)
	}

	first := map[string][]float64{}
	for i := range 2 * (2*rounds + 1) {
		s.redis.Do("FLUSHALL")
		// This debit pays for the recovery, which leaves only the load to the next.
		s.debit(b, "other")
		id := []string{"none", "many"}[i%2]
		first[id] = append(first[id], milliseconds(func() { s.debit(b, id) }))
	}
	say("=> first debit of an account that Redis lacks: %.2f ms with no hold, %.2f ms with %d",
		median(first["none"]), median(first["many"]), holds)

	all := inTurn(b,
		s.load(b, "no hold", bench.Options{Existing: []string{"none"}}),
		s.load(b, english.Sprintf("%d open holds", holds), bench.Options{Existing: []string{"many"}}))
	atLeast("debits beside open holds against none", all[1].percentOf(all[0]), 90, "%")
}

// BenchmarkExpiry takes the delay from the ledger itself: the time of each
// expiry entry, less the time at which its hold was due.
func BenchmarkExpiry(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	for _, c := range []struct {
		id     string
		holds  int
		spread time.Duration
	}{{"steady", scaled(5000), duration}, {"burst", scaled(10_000), 0}} {
		s.create(b, ledger.NewAccount{ID: c.id})
		s.hold(b, c.id, c.holds, func(i int) time.Duration {
			return (time.Second + c.spread*time.Duration(i)/time.Duration(c.holds)).Round(time.Millisecond)
		})
		testbed.Eventually(b, "the holds expire", func() bool { return s.account(b, c.id).Held == 0 })
		s.drain(b)

		due := map[string]time.Time{}
		var delays []float64
		for _, entry := range list[ledger.Entry](b, s, "/v1/accounts/"+c.id+"/entries?limit=1000") {
			switch entry.Type {
			case ledger.Hold:
				due[entry.Key] = entry.ExpiresAt
			case ledger.Expiry:
				delays = append(delays, entry.At.Sub(due[entry.Ref]).Seconds())
			}
		}
		if len(delays) != c.holds || slices.Min(delays) < 0 {
			b.Fatalf("%d of %d holds have an expiry entry, or one came early", len(delays), c.holds)
		}
		say("%s: %d holds, median delay %.2f s", c.id, c.holds, median(delays))
		atMost("longest delay, "+c.id, slices.Max(delays), 2, " s")
	}
}

func BenchmarkBudget(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	s.create(b, ledger.NewAccount{ID: "wallet"})
	s.create(b, ledger.NewAccount{ID: "wallet~campaign", Parent: "wallet", Settings: ledger.Settings{
		Timezone: "Europe/Berlin",
		Caps:     []ledger.Cap{{Period: "day", Amount: plenty, Paced: true}, {Period: "month", Amount: plenty}},
	}})
	s.againstPlain(b, "capped, under a parent", 50, "wallet~campaign")
	if wallet, campaign := s.account(b, "wallet"), s.account(b, "wallet~campaign"); wallet.Balance != campaign.Balance {
		b.Fatalf("the wallet holds %d and the campaign %d", wallet.Balance, campaign.Balance)
	}
}

// againstPlain shows what a rule costs. It spreads debits evenly over accounts that
// the caller has set up, in turn with one plain account, singly and then in batches.
func (s *stack) againstPlain(b *testing.B, name string, floorPercent float64, accounts ...string) {
	for _, way := range []struct {
		name  string
		batch int
	}{{"singly", 1}, {"in batches", batchSize}} {
		plain := bench.Options{Batch: way.batch, Keys: bench.OrderedKeys}
		ruled := plain
		ruled.Existing = accounts
		all := inTurn(b, s.load(b, "plain, "+way.name, plain), s.load(b, name+", "+way.name, ruled))
		atLeast(all[1].name+", against plain", all[1].percentOf(all[0]), floorPercent, "%")
	}
}
