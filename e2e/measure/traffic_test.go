package measure

import (
	"testing"

	"github.com/hotledger/hotledger/internal/baseline"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// BenchmarkLatency includes the no-op handler, to show how much is the machine's.
func BenchmarkLatency(b *testing.B) {
	begin(b)
	const rate = 5000
	postgres := startPostgres(b)
	underJournalAck := bench.Options{Rate: rate, Ack: ledger.AckJournal}
	s := startLedger(b, postgres, flagsFor(underJournalAck)...)
	all := inTurn(b,
		s.load(b, "database", bench.Options{Rate: rate}),
		s.load(b, "journal", underJournalAck),
		startBaseline(b, postgres, baseline.NoOp, 0).load(b, "noop", bench.Options{Rate: rate}))
	for _, one := range all {
		say("%s: p99 of the wait before sending %.2f ms; %.0f never sent", one.name,
			one.median(func(s sample) float64 { return s.SendDelay.P99 }),
			one.median(func(s sample) float64 { return float64(s.Unsent) }))
	}
	atMost("p99 at 5,000 a second, database ack", all[0].median(p99), 10, " ms")
}

func BenchmarkSkew(b *testing.B) {
	begin(b)
	s, accounts := startLedger(b, startPostgres(b)), scaled(100_000)
	all := inTurn(b,
		s.load(b, "one account", bench.Options{}),
		s.load(b, english.Sprintf("%d accounts", accounts), bench.Options{Accounts: accounts, Skew: 1}))
	atLeast("skewed accounts against one", all[1].percentOf(all[0]), 60, "%")
}

// BenchmarkInstances spreads single requests over four instances, which share the machine's cores.
func BenchmarkInstances(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	one, four := startLedger(b, postgres), startLedger(b, postgres)
	for range 3 {
		four.peers = append(four.peers, four.serve(b, four.storeFlags()...))
	}
	o := bench.Options{Keys: bench.OrderedKeys}
	all := inTurn(b, one.load(b, "1 instance", o), four.load(b, "4 instances", o))
	atLeast("four instances against one", all[1].percentOf(all[0]), 75, "%")
}

// BenchmarkPartitions puts all partitions on one Redis, so it shows what they
// cost, and not what more machines would give.
func BenchmarkPartitions(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	one, four := startLedger(b, postgres), startLedger(b, postgres, "--partitions", "4")
	spread := bench.Options{Accounts: 1000}
	all := inTurn(b,
		one.load(b, "1 partition, hot account", bench.Options{}),
		four.load(b, "4 partitions, hot account", bench.Options{}),
		one.load(b, "1 partition, 1,000 accounts", spread),
		four.load(b, "4 partitions, 1,000 accounts", spread))
	say("=> four partitions against one: %.0f%% on a hot account, %.0f%% on 1,000 accounts",
		all[1].percentOf(all[0]), all[3].percentOf(all[2]))
}

// BenchmarkSaturation finds the capacity, then schedules twice as much over
// enough connections for the excess to reach the service.
func BenchmarkSaturation(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	for _, c := range []struct {
		name               string
		batch, connections int
	}{{"single", 1, 8192}, {"batches", batchSize, 512}} {
		s := startLedger(b, postgres)
		calm := s.load(b, c.name+", at capacity", bench.Options{Batch: c.batch})
		calm.warmUp(b)
		capacity := calm.round(b).Throughput
		flood := s.load(
			b,
			c.name,
			bench.Options{Batch: c.batch, Connections: max(scaled(c.connections), 32), Rate: int(2 * capacity)},
		)
		got := flood.run(b, 3*duration)
		flood.check(b)
		say("%s: scheduled %d/s over %d connections for %v", c.name, got.Rate, got.Connections, 3*duration)
		say("  acknowledged %9d   %v", got.Acknowledged, got.Latency)
		say("  503          %9d   %v", got.Unavailable, got.UnavailableLatency)
		say("  never sent   %9d   wait before sending: %v", got.Unsent, got.SendDelay)
		say("  resent after a 504: %d; peak memory %.0f MB", got.Resent, got.peakMB)
		say("=> %s past saturation: %.0f/s, %.0f%% of capacity", c.name, got.Throughput, 100*got.Throughput/capacity)
		s.discard(b)
	}
}
