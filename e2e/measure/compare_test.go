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

// contender is hotledger or a baseline, with one way to send it a load.
type contender struct {
	label string
	// baseline is empty for hotledger.
	baseline string
	batch    int
	ack      ledger.Ack
	// pools are the sizes of a baseline's pool that are worth trying, and pool is the best of them.
	pools []int
	pool  int
}

var sqlPools = []int{2, 4, 16, 32}

// headline has the contenders of the chart.
var headline = []contender{
	{label: "SQL, singly", baseline: baseline.Update, batch: 1, pools: sqlPools},
	{label: "hotledger, singly", batch: 1},
	{label: "SQL, in batches", baseline: baseline.Update, batch: batchSize, pools: sqlPools[:2]},
	{label: "hotledger, in batches", batch: batchSize},
}

func (c contender) start(b *testing.B, postgres *testbed.PostgresServer, t traffic) *load {
	options := t.options(c.batch)
	options.Keys = bench.OrderedKeys
	options.Ack = c.ack
	if c.baseline == "" {
		return startLedger(b, postgres, flagsFor(options)...).load(b, c.label, options)
	}
	return startBaseline(b, postgres, c.baseline, c.pool).load(b, c.label, options)
}

func (c *contender) choosePool(b *testing.B, postgres *testbed.PostgresServer, t traffic) {
	c.pool = poolSize
	if c.pool > 0 || len(c.pools) == 0 {
		return
	}
	rates := make([]float64, len(c.pools))
	tried := ""
	for i, pool := range c.pools {
		c.pool = pool
		l := c.start(b, postgres, t)
		// Each size gets two turns, so that one slow moment cannot hide the best.
		rates[i] = max(l.run(b, duration/4).Throughput, l.run(b, duration/4).Throughput)
		l.discard(b)
		tried += english.Sprintf(" %d: %.0f/s;", pool, rates[i])
	}
	c.pool = c.pools[slices.Index(rates, slices.Max(rates))]
	say("pool of %s:%s so %d", c.label, tried, c.pool)
}

// compete has contenders take turns on one load.
func compete(b *testing.B, postgres *testbed.PostgresServer, t traffic, contenders []contender) []series {
	var starts []func() *load
	for _, c := range contenders {
		c.choosePool(b, postgres, t)
		starts = append(starts, func() *load { return c.start(b, postgres, t) })
	}
	return afresh(b, starts...)
}

// BenchmarkCompare sets hotledger against plain SQL on three loads, and draws the README's chart.
func BenchmarkCompare(b *testing.B) {
	begin(b)
	postgres := startPostgres(b)
	var bars []bar
	for _, each := range []struct{ traffic, title string }{
		{"debit", "A hot budget: debits of one account"},
		{"clearing", "A clearing account: transfers from 10,000 payers into one account"},
		{"billing", "Billing: debits with metadata on 10,000 customers, each with an allowance and a pack"},
	} {
		say("\n%s", each.title)
		t := allTraffic[slices.IndexFunc(allTraffic, func(t traffic) bool { return t.name == each.traffic })]
		all := compete(b, postgres, t, headline)
		say("=> %s against SQL: %.1f× singly, %.1f× in batches",
			t.name, all[1].percentOf(all[0])/100, all[3].percentOf(all[2])/100)
		bars = append(bars, bar{label: each.title})
		for i, c := range headline {
			bars = append(bars, bar{label: c.label, value: all[i].throughput(), ours: c.baseline == ""})
		}
	}
	if scale == 1 {
		const form = "Median of %d rounds, on %d cores shared with Redis, Postgres and the load generator"
		testbed.Must(b, os.WriteFile(chartFile, chart(fmt.Sprintf(form, rounds, runtime.NumCPU()), bars), 0o644))
		say("drew docs/throughput.svg")
	}
}

// BenchmarkOtherWays sends single debits of one account to the other baselines, and under each ack.
func BenchmarkOtherWays(b *testing.B) {
	begin(b)
	compete(b, startPostgres(b), debit, []contender{
		{label: "SELECT FOR UPDATE", baseline: baseline.ForUpdate, batch: 1, pools: sqlPools[:2]},
		{label: "one Lua call each", baseline: baseline.Lua, batch: 1, pools: []int{16, 64, 256}},
		{label: "no-op handler", baseline: baseline.NoOp, batch: 1},
		{label: "database ack", batch: 1, ack: ledger.AckDatabase},
		{label: "journal ack", batch: 1, ack: ledger.AckJournal},
	})
}
