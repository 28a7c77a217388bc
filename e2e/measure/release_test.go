package measure

import (
	"cmp"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
)

// traffic is one of the loads that users send, and what this tree must make of it against the
// release. A target that is left out has no row.
type traffic struct {
	name     string
	load     bench.Load
	accounts int
	// batch and single are for the operations a second, and redisCPU for the cost of one in a batch.
	batch, single, redisCPU target
}

var (
	cheaperInRedis = target{floor: 0.45, aim: 0.25, less: true}
	noWorse        = target{floor: 1, less: true}
	// serviceMemory is in megabytes.
	serviceMemory = target{floor: 200, less: true, absolute: true}

	debit = traffic{
		name: "debit", load: bench.Debits, accounts: 1,
		batch: target{floor: 0.9, aim: 1.2}, single: target{floor: 1, aim: 1.3},
	}
	billing = traffic{
		name: "billing", load: bench.Billing, accounts: 10_000,
		batch: target{floor: 2.2, aim: 4}, single: target{floor: 1.4, aim: 2}, redisCPU: cheaperInRedis,
	}
	restricted = traffic{name: "restricted", load: bench.Restricted, accounts: billing.accounts}
	clearing   = traffic{
		name: "clearing", load: bench.Clearing, accounts: 10_000,
		batch: target{floor: 1.7, aim: 3.5}, single: target{floor: 1.2, aim: 1.6}, redisCPU: cheaperInRedis,
	}
	payments   = traffic{name: "payments", load: bench.Payments, accounts: 10_000}
	allTraffic = []traffic{
		debit,
		{name: "credit", load: bench.Credits, accounts: 1, batch: target{floor: 2, aim: 3}},
		{name: "holds", load: bench.Holds, accounts: 1, batch: target{floor: 1.7, aim: 3.5}},
		{name: "spread", load: bench.Debits, accounts: 10_000, batch: target{floor: 1.2, aim: 2}},
		clearing,
		{
			name: "wins", load: bench.Wins, accounts: 1000,
			batch: target{floor: 1.7, aim: 3.5}, single: target{floor: 1.2, aim: 1.6}, redisCPU: cheaperInRedis,
		},
		billing,
		{
			name: "calls", load: bench.Calls, accounts: 10_000,
			batch: target{floor: 2.2, aim: 4}, single: target{floor: 1.4, aim: 2}, redisCPU: cheaperInRedis,
		},
	}
)

func (t traffic) options(batch int) bench.Options {
	return bench.Options{Load: t.load, Accounts: scaled(t.accounts), Batch: batch}
}

// build is one of the binaries that take turns.
type build struct{ name, binary string }

// comparison is the builds that take turns, with this tree's last.
type comparison struct {
	builds   []build
	postgres *testbed.PostgresServer
}

// BenchmarkRelease sets this tree against an earlier commit, under one load generator.
// Every row is named GROUP/NAME, so that a pattern can pick by either.
func BenchmarkRelease(b *testing.B) {
	c := comparison{postgres: startPostgres(b)}
	if against != noRelease {
		c.builds = append(c.builds, build{against, testbed.Release(b, against)})
	}
	c.builds = append(c.builds, build{"this tree", testbed.Binary(b)})

	var card scorecard
	for _, t := range allTraffic {
		card.run(b, "batch/"+t.name, c.speed(t.options(batchSize), t.batch, t.redisCPU))
	}
	card.run(b, "batch/restricted", c.relative(restricted, billing, 0.7))
	card.run(b, "batch/payments", c.relative(payments, clearing, 0.65))
	for _, t := range allTraffic {
		if t.single != (target{}) {
			card.run(b, "single/"+t.name, c.speed(t.options(1), t.single, target{}))
		}
	}
	card.run(b, "latency/debit", c.latency)
	card.run(b, "embedded/billing", c.embedded)

	card.run(b, "bytes/batches", c.sqlBytes(bench.Options{Batch: batchSize}))
	card.run(b, "bytes/singles", c.sqlBytes(bench.Options{}))
	card.run(b, "bytes/random", c.sqlBytes(bench.Options{Batch: batchSize, Keys: bench.RandomKeys}))

	card.run(b, "reads/history", c.reads)

	card.run(b, "soak/singles", c.soakSingles)
	card.run(b, "soak/batches", c.soakBatches)
	card.run(b, "soak/embedded", soakEmbedded)

	say("\n== All rows")
	card.print(0)
}

// start gives a build's load on empty stores, which are embedded if postgres is nil.
// The keys are UUIDv7 unless the options name others.
func (of build) start(b *testing.B, postgres *testbed.PostgresServer, o bench.Options) *load {
	o.Keys = cmp.Or(o.Keys, bench.OrderedKeys)
	return startBinary(b, of.binary, postgres).load(b, of.name, o)
}

// turns gives a series for each build.
func (c comparison) turns(b *testing.B, o bench.Options) []series {
	var starts []func() *load
	for _, of := range c.builds {
		starts = append(starts, func() *load { return of.start(b, c.postgres, o) })
	}
	return afresh(b, starts...)
}

func (c comparison) speed(o bench.Options, rate, cpu target) func(*testing.B) []score {
	return func(b *testing.B) []score {
		all := c.turns(b, o)
		speed := scoreOf("a second", all, throughput, rate)
		speed.series = all
		scores := []score{speed}
		if cpu != (target{}) {
			scores = append(scores, scoreOf("Redis µs", all, redisCPU, cpu))
		}
		memory := score{what: "service MB", target: serviceMemory}
		for _, s := range all {
			memory.figures = append(memory.figures, s.peakMB())
		}
		return append(scores, memory)
	}
}

// relative sets a load that the last release cannot take against a simpler one. Both run on this tree.
func (c comparison) relative(measured, simpler traffic, floor float64) func(*testing.B) []score {
	return func(b *testing.B) []score {
		latest := c.builds[len(c.builds)-1]
		var starts []func() *load
		for _, t := range []traffic{simpler, measured} {
			named := build{name: t.name, binary: latest.binary}
			starts = append(starts, func() *load { return named.start(b, c.postgres, t.options(batchSize)) })
		}
		all := afresh(b, starts...)
		speed := scoreOf("a second, against this tree's "+simpler.name, all, throughput, target{floor: floor})
		speed.series = all
		return []score{speed}
	}
}

func (c comparison) latency(b *testing.B) []score {
	all := c.turns(b, bench.Options{Rate: 5000})
	middle := scoreOf("p50 ms", all, p50, target{floor: 1, aim: 0.6, less: true})
	middle.series = all
	return []score{middle, scoreOf("p99 ms", all, p99, target{})}
}

// embedded sets each build up only once. That is slow on these stores, and they have no vacuum
// that could fall into the other build's turn.
func (c comparison) embedded(b *testing.B) []score {
	o := billing.options(batchSize)
	o.Connections = 2 // More batches in flight would outwait the request timeout.
	var loads []*load
	for _, of := range c.builds {
		loads = append(loads, of.start(b, nil, o))
	}
	all := inTurn(b, loads...)
	speed := scoreOf("a second", all, throughput, target{floor: 1.5, aim: 3})
	speed.series = all
	return []score{speed}
}

// Only the benchmarks send these loads, and CI runs no benchmark.
func TestEachLoadMovesWhatItSays(t *testing.T) {
	s := startEmbedded(t)
	for _, each := range append([]traffic{restricted, payments}, allTraffic...) {
		for _, batch := range []int{1, 5} {
			l := s.load(t, each.name, bench.Options{
				Load:        each.load,
				Accounts:    min(each.accounts, 12),
				Batch:       batch,
				Connections: 4,
				Keys:        bench.OrderedKeys,
			})
			l.run(t, shortestRound/4)
			l.check(t)
		}
	}
}
