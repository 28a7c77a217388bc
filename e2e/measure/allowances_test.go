package measure

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// BenchmarkAllowances has quiet accounts whose periods all end at one instant. It
// compares callers while the job catches up with the same callers before or after, whichever was faster.
func BenchmarkAllowances(b *testing.B) {
	begin(b)
	const amount, rollover = 1000, 300
	s, accounts := startLedger(b, startPostgres(b)), scaled(1_000_000)
	callers := s.load(b, "single debits", bench.Options{Keys: bench.OrderedKeys})
	measure := func(name string) series {
		all := series{name: name}
		callers.warmUp(b)
		for range rounds {
			all.samples = append(all.samples, callers.round(b))
		}
		return all
	}
	due := func() float64 { return s.number(b, "SELECT count(*) FROM accounts WHERE due_at <= now()") }
	before := measure("before")

	// The service is stopped before the template's day ends, and started after that of all its copies has.
	midnight := time.Now().Add(5 * time.Second)
	s.create(b, ledger.NewAccount{ID: "template", Settings: ledger.Settings{
		Allowance: &ledger.Allowance{Amount: amount, Every: "day", Anchor: midnight.Add(-day), RolloverMax: rollover}}})
	s.service.Stop()
	testbed.Exec(b, s.database, `INSERT INTO accounts SELECT copy.* FROM accounts a, generate_series(1, $1::bigint) n,
		jsonb_populate_record(a, jsonb_build_object('id', 'seeded-' || n)) copy WHERE a.id = 'template'`, accounts)
	testbed.Exec(b, s.database, "VACUUM ANALYZE accounts")
	testbed.Exec(b, s.database, "CHECKPOINT")
	time.Sleep(time.Until(midnight))
	if got := due(); got != float64(accounts+1) {
		b.Fatalf("%.0f accounts are due, want %d", got, accounts+1)
	}
	s.service.Start()

	during := measure("while they turn")
	for n := accounts; n > max(0, accounts-20); n-- {
		if got := s.debit(b, seededAccount(n)); got.Balance != plenty+rollover+amount-1 {
			b.Fatalf("the first debit after the turn gave %+v", got)
		}
	}
	left, quiet := due(), time.Now()
	for was := left; was > 0; {
		time.Sleep(max(duration, time.Second))
		now := due()
		if now == was {
			b.Fatalf("the job is stuck with %.0f accounts due", now)
		}
		was = now
	}
	say(
		"the job turned %.0f accounts beside the callers, and the other %.0f alone in %.0f s",
		float64(accounts+1)-left,
		left,
		time.Since(quiet).Seconds(),
	)
	// Each has its opening and first grant, and then a lapse, a rollover and a new grant.
	if turned := s.number(
		b,
		"SELECT count(*) FROM accounts WHERE id LIKE 'seeded-%' AND version = 5",
	); turned != float64(
		max(0, accounts-20),
	) {
		b.Fatalf("%.0f of %d accounts turned once", turned, accounts-20)
	}
	after := measure("after")
	callers.check(b)
	printSeries([]series{before, during, after})
	if left == 0 {
		say("the job ended before the rounds did, so they understate its cost")
	}
	atMost(english.Sprintf("callers slowed by the turn of %d allowances", accounts),
		100-100*during.throughput()/max(before.throughput(), after.throughput()), 20, "%")
}
