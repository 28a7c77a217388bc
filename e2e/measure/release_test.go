package measure

import (
	"cmp"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
)

// side is one of the two binaries that take turns.
type side struct{ name, binary string }

// match is the release and this tree, in that order. They run on embedded stores if postgres is nil.
type match struct {
	sides    [2]side
	postgres *testbed.PostgresServer
}

// BenchmarkRelease sets this tree against an earlier commit, under one load generator.
func BenchmarkRelease(b *testing.B) {
	m := match{[2]side{{against, testbed.Release(b, against)}, {"this tree", testbed.Binary(b)}}, startPostgres(b)}
	embedded := match{sides: m.sides}
	var (
		card    scorecard
		single  = bench.Options{}
		batches = bench.Options{Batch: batchSize}
		random  = bench.Options{Batch: batchSize, Keys: bench.RandomKeys}
	)
	card.run(b, "Batches", m.speed(batches, 1.8, 3))
	card.run(b, "Metadata", m.speed(bench.Options{Batch: batchSize, Metadata: true}, 2.2, 4))
	card.run(b, "RandomKeys", m.speed(random, 1.5, 2.5))
	card.run(b, "Single", m.speed(single, 1.25, 1.8))
	card.run(b, "Merge", m.merge)
	card.run(b, "Budgets", m.speed(bench.Options{Batch: batchSize, Accounts: 50, Budgets: true}, 1.5, 3))
	card.run(b, "Capture", m.speed(bench.Options{Capture: true}, 1.2, 2))
	card.run(b, "Spread", m.speed(bench.Options{Batch: batchSize, Accounts: scaled(10_000)}, 1, 1.5))
	card.run(b, "Latency", m.latency)
	// More batches in flight would outwait the request timeout.
	card.run(b, "Embedded", embedded.speed(bench.Options{Batch: batchSize, Connections: 2}, 1.5, 3))
	b.Run("SQLBytes", func(b *testing.B) {
		card.run(b, "Batches", m.sqlBytes(batches, 60, 30))
		card.run(b, "Single", m.sqlBytes(single, 90, 45))
		card.run(b, "RandomKeys", m.sqlBytes(random, 260, 120))
	})
	card.run(b, "RedisBytes", m.redisBytes)
	card.run(b, "Instances", m.instances)
	b.Run("Reads", func(b *testing.B) {
		filled := m.fill(b)
		card.run(b, "Replay", filled.replay)
		card.run(b, "Page", filled.page)
		card.run(b, "Reconcile", filled.reconcile)
	})
	say("\n== All rows")
	printScores(card.lines)
}

// start gives one side's load on empty stores, with UUIDv7 keys unless the options name others.
func (m match) start(b *testing.B, of side, o bench.Options, instances int, flags ...string) *load {
	s, name := startBinary(b, of.binary, m.postgres, flags...), of.name
	for range instances - 1 {
		s.peers = append(s.peers, s.serve(b, append(s.storeFlags(), flags...)...))
		name = english.Sprintf("%s, %d instances", of.name, instances)
	}
	o.Keys = cmp.Or(o.Keys, bench.OrderedKeys)
	return s.load(b, name, o)
}

// turns gives the release's series for each number of instances, then this tree's.
func (m match) turns(b *testing.B, o bench.Options, instances ...int) []series {
	var starts []func() *load
	for _, of := range m.sides {
		for _, count := range instances {
			starts = append(starts, func() *load { return m.start(b, of, o, count) })
		}
	}
	return afresh(b, starts...)
}

func (m match) speed(o bench.Options, floor, aim float64) func(*testing.B) []score {
	return func(b *testing.B) []score { return speedScore(m.turns(b, o, 1), floor, aim) }
}

func speedScore(sides []series, floor, aim float64) []score {
	return []score{{"a second", sides[0].throughput(), sides[1].throughput(), target{floor: floor, aim: aim}, sides[1].cpu()}}
}

func (m match) latency(b *testing.B) []score {
	all, goal := m.turns(b, bench.Options{Rate: 5000}, 1), target{floor: 0.7, aim: 0.25, less: true}
	return []score{
		{"p50 ms", all[0].median(p50), all[1].median(p50), goal, all[1].cpu()},
		{"p99 ms", all[0].median(p99), all[1].median(p99), goal, all[1].cpu()},
	}
}

func (m match) instances(b *testing.B) []score {
	all, goal := m.turns(b, bench.Options{}, 1, 4), target{floor: 75, aim: 100, absolute: true}
	return []score{{"four, as % of one", all[1].percentOf(all[0]), all[3].percentOf(all[2]), goal, all[3].cpu()}}
}

// The benchmarks alone send these loads, and CI runs no benchmark.
func TestEachLoadMovesWhatItSays(t *testing.T) {
	s := startEmbedded(t)
	for name, o := range map[string]bench.Options{
		"metadata": {Batch: 5, Metadata: true},
		"budgets":  {Batch: 5, Accounts: 3, Budgets: true},
		"capture":  {Capture: true, Metadata: true},
	} {
		o.Connections, o.Keys = 4, bench.OrderedKeys
		l := s.load(t, name, o)
		l.run(t, shortestRound)
		l.check(t)
	}
}
