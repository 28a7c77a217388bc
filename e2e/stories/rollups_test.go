package stories

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/ledger"
)

func rollupsJob(rangeSize int) deed {
	return deed{"the job for rollups", func(s *stage) (any, error) { return nil, s.RollupJob(rangeSize).Step(s.ctx) }}
}

// reportsOn asks for reports whose bounds fall on quarter hours and between them, as each account's own key and as an admin.
func (s *stage) reportsOn(ids []string, start time.Time) (reports []string) {
	start = start.Truncate(time.Hour)
	spans := []ledger.UsageQuery{
		{From: start.Add(-40 * day)},
		{From: start.Add(-day), Period: ledger.Hour, Timezone: "Asia/Kathmandu"},
		{
			From:   start.Add(3*time.Hour + 7*time.Minute),
			To:     start.Add(20*time.Hour + 52*time.Minute),
			Period: ledger.Day,
		},
		{From: start, To: start.Add(day), Period: ledger.Minute},
	}
	for i, id := range ids {
		own := access.With(s.ctx, &access.Principal{Scope: access.Scope{{Prefix: id}}})
		for j, by := range []string{"", "account", "type", "grant", "metadata.model", "metadata.rare", "metadata.none"} {
			q := spans[(i+j)%len(spans)]
			q.Account, q.GroupBy = id, by
			for _, ctx := range []context.Context{s.ctx, own} {
				page, err := s.Usage(ctx, q)
				s.must(err)
				reports = append(reports, encode(q)+encode(page))
			}
		}
	}
	return reports
}

func TestRollupsChangeNoReport(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		for seed := range uint64(3) {
			g, start := &grove{Rand: rand.New(rand.NewPCG(15, seed))}, s.Engine.Now()
			s.play(g.plant(fmt.Sprint("t", seed), start))
			for range 40 {
				ops := g.operations(s.Engine.Now())
				for i := range ops {
					if name := oneOf(
						g,
						"",
						"model",
						"model",
						"model",
						"rare",
					); name != "" && ops[i].Type != ledger.Capture &&
						ops[i].Type != ledger.Refund {
						ops[i] = ops[i].noting(name, oneOf(g, "a", "b"))
					}
				}
				s.play([]step{{batch(ops...), ok}, {wait(g.pause() / 2), ok}})
			}
			plain, kept := s.reportsOn(g.ids, start), s.count("rollups WHERE sums <> ''")
			var instances sync.WaitGroup
			for range 2 {
				instances.Go(func() {
					if err := s.RollupJob(3 + int(seed)).Step(s.ctx); err != nil {
						s.t.Error(err)
					}
				})
			}
			if instances.Wait(); s.count("rollups WHERE sums <> ''") < kept+20 {
				s.t.Fatalf("seed %d: the job kept too few rollups", seed)
			}
			s.audit()
			for i, summed := range s.reportsOn(g.ids, start) {
				if summed != plain[i] {
					s.t.Fatalf("seed %d: rollups turned\n%s\ninto\n%s", seed, plain[i], summed)
				}
			}
		}
	}, embedded, servers)
}

func TestAReportReadsNoRunThatARollupCovers(t *testing.T) {
	manyNames := debit("d4", 8)
	for i := range ledger.MaxMetadataPairs {
		manyNames = manyNames.noting(fmt.Sprint("name", i), "x")
	}
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 1000), ok},
			{hold("h", 1).noting("model", "large"), ok},
			{wait(time.Minute), ok},
			{capture("d1", "h", 1), ok},
			{debit("d2", 2), ok},
			{debit("d3", 4).noting("model", "small"), ok},
			{manyNames, ok},
			{rollupsJob(2), ok},
			{debit("d5", 16), ok},
			{usageOf("a", "metadata.model"), lists("group= spent=26", "group=large spent=1", "group=small spent=4")},
			// What is read from the runs now shows by its size.
			{sql("UPDATE runs SET delta = delta * 100 WHERE type IN ('debit', 'capture')"), ok},
			{usageOf("a", ""), lists("count=5 spent=1615")},
			{usageOf("a", "metadata.model"), lists("group= spent=1610", "group=large spent=1", "group=small spent=4")},
			{usageOf("a", "metadata.other"), lists("spent=2803")},
			{usage(ledger.UsageQuery{Account: "a", From: curtain.Add(time.Second)}), lists("spent=3100")},
			{usage(ledger.UsageQuery{Prefix: "a"}), lists("spent=1615")},
			{sql("DELETE FROM rollups"), ok},
			{usageOf("a", ""), lists("spent=3100")},
		})
	}, servers)
}

func TestReconcileFindsAWrongRollupAndRepairsIt(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 1000), ok},
			{debit("d1", 1).noting("model", "large"), ok},
			{debit("d2", 2).noting("model", "small"), ok},
			{debit("d3", 4), ok},
		})
		for _, damage := range []string{
			`UPDATE rollups SET sums = replace(sums, '"s":6', '"s":7') WHERE group_by = 'type'`,
			"UPDATE rollups SET sums = replace(sums, 'small', 'large')",
			"UPDATE rollups SET sums = 'nonsense' WHERE group_by = 'grant' AND after_version > 0",
			"DELETE FROM rollups WHERE group_by = 'metadata.model' AND after_version > 0",
			"UPDATE rollups SET version = version - 1 WHERE group_by = 'account' AND after_version > 0",
		} {
			s.play([]step{{rollupsJob(2), ok}})
			s.audit()
			s.play([]step{{sql(damage), ok}})
			report, err := s.auditor().Repair(s.ctx, false)
			s.must(err)
			if found := report.Repaired; len(report.Findings) > 0 || len(found) != 1 ||
				found[0].Kind != reconcile.BadRollup ||
				found[0].Version != 3 {
				s.t.Fatalf("after %s: repaired %+v, and left %+v", damage, found, report.Findings)
			}
			s.play(
				[]step{
					{
						usageOf("a", "metadata.model"),
						lists("group= spent=4", "group=large spent=1", "group=small spent=2"),
					},
				},
			)
		}
	}, servers)
}

func TestRetiringMakesNoRollupWrong(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 1000), ok},
			{debit("d1", 10).noting("model", "large"), ok},
			{debit("d2", 2), ok},
			{wait(150 * day), ok},
			{debit("d3", 4), ok},
			{refund("r", "d1", 10), ok},
			{debit("d4", 8), ok},
			{rollupsJob(2), ok},
			{retireBefore(curtain.AddDate(0, 2, 0).Format("2006-01")), ok},
			{counts("SELECT count(DISTINCT after_version) FROM rollups"), shows("n=2")},
		})
		s.audit()
	}, servers)
}
