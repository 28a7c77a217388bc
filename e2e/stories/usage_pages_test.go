package stories

import (
	"fmt"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// usageInPages reads a report in pages of each small size, and wants the rows of the report in one page.
func usageInPages(query ledger.UsageQuery) deed {
	return deed{"usage in pages " + encode(query), func(s *stage) (any, error) {
		q := query
		whole, err := s.Usage(s.ctx, q)
		for _, limit := range []int{1, 2, 5} {
			var rows []ledger.Usage
			for q.Paging = (ledger.Paging{Limit: limit}); ; {
				page, err := s.Usage(s.ctx, q)
				if err != nil || len(page.Data) > limit {
					return page, fmt.Errorf("a page of %d has %d rows: %w", limit, len(page.Data), err)
				}
				rows = append(rows, page.Data...)
				if page.Next == nil {
					break
				}
				q.After = *page.Next
			}
			if encode(rows) != encode(whole.Data) {
				return nil, fmt.Errorf(
					"pages of %d give\n%s\nand one page\n%s",
					limit,
					encode(rows),
					encode(whole.Data),
				)
			}
		}
		return whole, err
	}}
}

func TestUsageInheritsMetadataNameByName(t *testing.T) {
	play(t, []step{
		{open("a", 1000), ok},
		{hold("h", 50).noting("model", "large").noting("team", "red").lasting(48 * time.Hour), ok},
		{debit("d", 10).noting("model", "small"), ok},
		{wait(day), ok},
		{capture("c", "h", 40).noting("team", "blue").noting("tokens", "9"), ok},
		{batch(refund("r1", "c", 4).noting("ticket", "7"), refund("r2", "d", 1).noting("ticket", "8")), ok},
		{refund("r3", "c", 2).noting("model", "gift"), ok},
		{
			usageOf("a", "metadata.model,metadata.team"),
			lists(
				"group=gift groups.0=gift groups.1=blue spent=0 refunded=2",
				"groups.0=large groups.1=blue spent=40 refunded=4",
				"groups.0=small groups.1= spent=10 refunded=1",
			),
		},
		{
			usage(ledger.UsageQuery{Account: "a", GroupBy: "metadata.model", From: moment("2030-01-16T00:00:00Z")}),
			lists("group=gift groups= refunded=2", "group=large spent=40 refunded=4", "group=small refunded=1"),
		},
		{usageOf("a", "type,type"), refused(ledger.InvalidRequest)},
		{usageOf("a", "type,account,grant"), refused(ledger.InvalidRequest)},
		{usageOf("a", "type,"), refused(ledger.InvalidRequest)},
		{usageOf("a", "grant.metadata."), refused(ledger.InvalidRequest)},
	})
}

func TestUsageByTheMetadataOfGrants(t *testing.T) {
	const seat = "a~seat"
	january16 := moment("2030-01-16T00:00:00Z")
	play(t, []step{
		{open("a", 5), ok},
		{open(seat, 0, underA, `"kind":"unfunded"`), ok},
		{grant("promo", 10, 2*day).noting("price", "0"), ok},
		{batch(grant("p1", 20, 3*day).noting("price", "8"), grant("p2", 20, 4*day).noting("price", "8")), ok},
		{wait(day), ok},
		{debit("d", 53).on(seat).noting("price", "own").noting("model", "large"), ok},
		{
			usageOf("a", "grant.metadata.price"),
			lists("group= spent=3", "group=0 credited=10 spent=10 count=2", "group=8 credited=40 spent=40 count=2"),
		},
		{
			usage(ledger.UsageQuery{Account: seat, From: january16, GroupBy: "metadata.model,grant.metadata.price"}),
			lists("groups.0=large groups.1= spent=3", "groups.1=0 spent=10", "groups.1=8 spent=40"),
		},
		{rollupsJob(2), ok},
		{
			usage(ledger.UsageQuery{Prefix: "a", From: january16, GroupBy: "grant.metadata.price"}),
			lists("group= spent=3", "group=0 spent=10", "group=8 spent=40"),
		},
	})
}

func TestUsageAccountsForAllOfAGrantAndLapsesItInItsOwnMonth(t *testing.T) {
	const plan = `"allowance": {"amount": 100, "every": "month", "anchor": "2030-01-01T00:00:00Z", "rollover_max": 30}`
	months := ledger.UsageQuery{
		Account: "a", From: moment("2030-01-01T00:00:00Z"), To: moment("2030-03-01T00:00:00Z"), Period: ledger.Month,
	}
	byGrant := months
	byGrant.GroupBy = "grant"
	totals := step{usage(months), lists("credited=100 spent=20 repaid=20 lapsed=50", "credited=100 lapsed=0 carried=0")}
	grants := step{
		usageInPages(byGrant),
		lists(
			"start=2030-01-01T00:00:00Z group= spent=20 repaid=0",
			"start=2030-01-01T00:00:00Z credited=100 repaid=20 lapsed=50 carried=0",
			"start=2030-02-01T00:00:00Z credited=0 carried=-30 count=0",
			"start=2030-02-01T00:00:00Z credited=100 carried=0",
			"start=2030-02-01T00:00:00Z credited=0 carried=30",
		),
	}
	play(t, []step{
		{open("a", 0, `"overdraft": 20`), ok},
		{debit("d", 20), ok},
		{change("a", plan), shows("balance=80")},
		{at("2030-02-02T00:00:00Z"), ok},
		{scheduledJob, ok},
		totals, grants,
		{rollupsJob(2), ok},
		totals, grants,
	})
}

func TestUsageByPrefixAddsUpItsRoots(t *testing.T) {
	byAccount := ledger.UsageQuery{Prefix: "c", GroupBy: "account,grant"}
	rows := step{
		usageInPages(byAccount),
		lists(
			"groups.0=c1 groups.1= spent=2",
			"groups.0=c1 groups.1=pack credited=50 spent=1",
			"groups.0=c10 groups.1= credited=2 spent=4",
			"groups.0=c1~t groups.1=pack spent=3",
			"groups.0=c1~t2 groups.1=pack spent=5",
			"groups.0=c2 groups.1= spent=6",
		),
	}
	playAcross(t, 2, []step{
		{open("c1", 100), ok},
		{open("c10", 100), ok},
		{open("c2", 100, `"shards": 2`), ok},
		{open("c1~t", 0, `"parent": "c1"`), ok},
		{open("c1~u", 100, `"parent": "c1~t"`), ok},
		{open("c1~t2", 100, `"parent": "c1~u"`), ok},
		// What a budget is given is a limit, and no money.
		{batch(grant("pack", 50, day).on("c1"), grant("limit", 20, day).on("c1~t")), ok},
		{batch(debit("1", 1).on("c1"), debit("2", 3).on("c1~t"), debit("3", 5).on("c1~t2")), ok},
		{batch(debit("4", 4).on("c10"), debit("5", 6).on("c2"), transfer("t", "c10", 2).on("c1")), ok},
		rows,
		{usage(ledger.UsageQuery{Prefix: "c"}), lists("count=8 credited=52 spent=21")},
		// c1~t2 is under c1~t, although the budget between them is not in the report.
		{usage(ledger.UsageQuery{Prefix: "c1~t", GroupBy: "grant"}), lists("group=limit credited=20 spent=8")},
		{rollupsJob(3), ok},
		rows,
		{usage(ledger.UsageQuery{Prefix: "c"}), lists("count=8 credited=52 spent=21")},
		{wait(time.Hour), ok},
		{debit("6", 1).on("c10"), ok},
		{usageInPages(ledger.UsageQuery{Prefix: "c", GroupBy: "account", Period: ledger.Hour}), shows("data.#=6")},
		{usage(ledger.UsageQuery{Prefix: "c", Paging: ledger.Paging{After: "e30"}}), refused(ledger.InvalidRequest)},
	})
}

func TestUsageOfManyAccountsComesInPages(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		const count = 230
		var customers []ledger.NewAccount
		var debits []op
		for n := range count {
			customers = append(customers, ledger.NewAccount{ID: fmt.Sprint("c", n), OpeningBalance: 1000})
			debits = append(debits, debit("d", int64(1+n)).on(fmt.Sprint("c", n)))
		}
		s.CreateAccounts(s.ctx, customers)
		s.play([]step{{batch(debits...), ok}})

		q := ledger.UsageQuery{Prefix: "c", GroupBy: "account", Paging: ledger.Paging{Limit: 60}}
		spent := map[string]int64{}
		for more := true; more; {
			page, err := s.Usage(s.ctx, q)
			s.must(err)
			for _, row := range page.Data {
				spent[row.Group] += row.Spent
			}
			if more = page.Next != nil; more {
				q.After = *page.Next
			}
		}
		for n := range count {
			if got := spent[fmt.Sprint("c", n)]; got != int64(1+n) {
				s.t.Errorf("the pages say that c%d spent %d", n, got)
			}
		}
	}, servers)
}
