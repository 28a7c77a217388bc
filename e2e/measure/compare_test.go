package measure

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/hotledger/hotledger/internal/baseline"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

const chartFile = "../../docs/throughput.svg"

type contender struct {
	name, label string
	// options has an ack for hotledger, and none for a baseline.
	options bench.Options
	pools   []int
	pool    int
}

func (c contender) ours() bool { return c.options.Ack != "" }

func contenders() []contender {
	return []contender{
		{name: baseline.ForUpdate, label: "Postgres, SELECT … FOR UPDATE", pools: []int{1, 2, 4, 8, 16}},
		{name: baseline.Update, label: "Postgres, conditional UPDATE", pools: []int{1, 2, 4, 8, 16}},
		{name: baseline.Lua, label: "Redis, one Lua call each, no SQL", pools: []int{4, 16, 64, 256}},
		{name: baseline.NoOp, label: "No-op handler (the HTTP ceiling)"},
		{name: "database", label: "hotledger, database ack", options: bench.Options{Ack: ledger.AckDatabase}},
		{name: "journal", label: "hotledger, journal ack", options: bench.Options{Ack: ledger.AckJournal}},
		{
			name:    "database-batch",
			label:   "hotledger, database ack, batches of 1,000",
			options: bench.Options{Ack: ledger.AckDatabase, Batch: batchSize},
		},
		{
			name:    "journal-batch",
			label:   "hotledger, journal ack, batches of 1,000",
			options: bench.Options{Ack: ledger.AckJournal, Batch: batchSize},
		},
	}
}

func (c contender) start(b *testing.B, postgres *testbed.PostgresServer) *load {
	if c.ours() {
		return startLedger(b, postgres).load(b, c.name, c.options)
	}
	return startBaseline(b, postgres, c.name, c.pool).load(b, c.name, c.options)
}

func (c *contender) choosePool(b *testing.B, postgres *testbed.PostgresServer) {
	c.pool = poolSize
	if c.pool > 0 || len(c.pools) == 0 {
		return
	}
	// Each size gets several turns, so that one slow moment cannot hide the best.
	rates := make([]float64, len(c.pools))
	for range min(rounds, 3) {
		for i, pool := range c.pools {
			l := startBaseline(b, postgres, c.name, pool).load(b, c.name, c.options)
			rates[i] = max(rates[i], l.run(b, duration/3).Throughput)
			l.discard(b)
		}
	}
	c.pool = c.pools[slices.Index(rates, slices.Max(rates))]
	tried := ""
	for i, pool := range c.pools {
		tried += english.Sprintf("  %d: %.0f/s", pool, rates[i])
	}
	say("pool of %s: %d (%s )", c.name, c.pool, tried[1:])
}

// BenchmarkCompare sets hotledger against the baselines, on one hot account.
func BenchmarkCompare(b *testing.B) {
	begin(b)
	chosen := slices.DeleteFunc(
		contenders(),
		func(c contender) bool { return len(only) > 0 && !slices.Contains(only, c.name) },
	)
	if len(chosen) < len(only) {
		b.Fatal("BENCH_ONLY takes for-update, update, lua, noop, database, journal, database-batch and journal-batch")
	}
	postgres := startPostgres(b)
	var starts []func() *load
	for _, c := range chosen {
		c.choosePool(b, postgres)
		starts = append(starts, func() *load { return c.start(b, postgres) })
	}
	all := afresh(b, starts...)
	printRatios(all)

	if len(only) == 0 && scale == 1 {
		var bars []bar
		for i, c := range chosen {
			bars = append(bars, bar{c.label, all[i].throughput(), c.ours()})
		}
		caption := fmt.Sprintf(
			"Median of %d rounds, on %d cores shared with Redis, Postgres and the load generator",
			rounds,
			runtime.NumCPU(),
		)
		testbed.Must(b, os.WriteFile(chartFile, chart(caption, bars), 0o644))
		say("drew docs/throughput.svg")
	}
}

func printRatios(all []series) {
	rate := map[string]float64{}
	for _, s := range all {
		rate[s.name] = s.throughput()
	}
	update, ceiling, single, batch := rate[baseline.Update], rate[baseline.NoOp], rate["database"], rate["database-batch"]
	if update > 0 {
		t := newTable("|against the conditional UPDATE")
		for _, s := range all {
			t.row("%s|%.1f×", s.name, s.throughput()/update)
		}
		t.print()
	}
	if single > 0 && update > 0 {
		atLeast("single requests against the conditional UPDATE", single/update, 6, "×")
	}
	if single > 0 && ceiling > 0 {
		atLeast("single requests as a share of the ceiling", 100*single/ceiling, 45, "%")
	}
	if batch > 0 && update > 0 {
		atLeast("batches against the conditional UPDATE", batch/update, 20, "×")
	}
	if i := slices.IndexFunc(all, func(s series) bool { return s.name == "database" }); i >= 0 {
		atMost("peak memory of the service", all[i].peakMB(), 200, " MB")
	}
}
