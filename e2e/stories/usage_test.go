package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func usage(q ledger.UsageQuery) deed {
	return deed{"usage " + encode(q), func(s *stage) (any, error) {
		if problem := q.Check(); problem != nil {
			return nil, problem
		}
		return s.Usage(s.ctx, q)
	}}
}

func usageOf(account, groupBy string) deed {
	return usage(ledger.UsageQuery{Account: account, GroupBy: groupBy})
}

func TestUsageFollowsCapturesAndRefundsToTheirMetadata(t *testing.T) {
	play(t, []step{
		{open("a", 1000), ok},
		{hold("old", 40).noting("model", "small").lasting(48 * time.Hour), ok},
		{wait(24 * time.Hour), ok},
		{
			batch(
				debit("d1", 10).noting("model", "large"),
				debit("d2", 7).noting("model", "small"),
				debit("d3", 1),
				credit("c", 100),
				hold(
					"h",
					50,
				).noting("model", "large"),
				capture("c1", "h", 20).final(false),
				capture("c2", "h", 5).noting("model", "small"),
			),
			ok,
		},
		{capture("c3", "old", 30), ok},
		{batch(refund("r1", "d1", 2), refund("r2", "c3", 3)), ok},
		{
			usage(ledger.UsageQuery{Account: "a", GroupBy: "metadata.model", From: moment("2030-01-16T00:00:00Z")}),
			lists(
				"group= count=2 spent=1 credited=100",
				"group=large count=3 spent=30 refunded=2",
				"group=small count=4 spent=42 refunded=3",
			),
		},
		{
			usageOf("a", "type"),
			lists(
				"group=capture count=3 spent=55",
				"group=credit credited=100",
				"group=debit spent=18",
				"group=refund refunded=5",
			),
		},
		{usageOf("a", ""), lists("start=2030-01-01T00:00:00Z count=9 spent=73 refunded=5 credited=100 lapsed=0")},
	})
}

func TestUsageCountsEachOperationOnceInATreeAndAcrossPartitions(t *testing.T) {
	playAcross(t, 3, []step{
		{open("a", 1000, `"timezone": "Asia/Tokyo"`), ok},
		{open("a~x", 100, `"parent": "a"`), ok},
		{open("ab", 0), ok},
		{open("aw", 90, `"shards": 3`), ok},
		{open("ay", 50, `"currency": "JPY", "scale": 0`), ok},
		{
			batch(
				debit("1", 5),
				debit("2", 7).on("a~x"),
				hold("h", 9).on("a~x").noting("ad", "one"),
				debit("3", 80).on("aw"),
				debit("4", 2).on("ay"),
			),
			ok,
		},
		{wait(4 * time.Hour), ok},
		{batch(capture("c", "h", 8).on("a~x"), transfer("t", "ab", 30)), ok},
		{usageOf("a", "account"), lists("group=a count=2 spent=35", "group=a~x count=2 spent=15")},
		{usageOf("a", "metadata.ad"), lists("group= spent=42", "group=one spent=8")},
		{usageOf("aw", "account"), lists("group=aw count=1 spent=80 credited=0")},
		{usage(ledger.UsageQuery{Prefix: "a"}), lists("currency=JPY scale=0 spent=2", "count=6 spent=130 credited=30")},
		{usage(ledger.UsageQuery{Prefix: "a~"}), lists("count=2 spent=15")},
		{
			usage(ledger.UsageQuery{Account: "a", Period: ledger.Day}),
			lists("start=2030-01-14T15:00:00Z spent=12", "start=2030-01-15T15:00:00Z spent=38"),
		},
		{
			usage(ledger.UsageQuery{Account: "a", Period: ledger.Day, Timezone: "UTC"}),
			lists("start=2030-01-15T00:00:00Z spent=50"),
		},
		{usage(ledger.UsageQuery{Account: "a", To: moment("2030-01-15T16:00:00Z")}), lists("spent=12")},
		{usageOf("nobody", ""), refused(ledger.AccountNotFound)},
		{usageOf("a", "colour"), refused(ledger.InvalidRequest)},
		{usage(ledger.UsageQuery{Account: "a", Timezone: "Mars"}), refused(ledger.InvalidRequest)},
		{usage(ledger.UsageQuery{Account: "a", From: moment("2028-01-01T00:00:00Z")}), refused(ledger.InvalidRequest)},
		{
			usage(ledger.UsageQuery{Account: "a", From: moment("2029-11-01T00:00:00Z"), Period: ledger.Minute}),
			lists("spent=12", "spent=38"),
		},
	})
}

func TestUsageByGrant(t *testing.T) {
	const seat = "a~seat"
	play(t, []step{
		{open("a", 100), ok},
		{open(seat, 0, underA, `"kind":"unfunded"`), ok},
		{open("a~team", 50, underA), ok},
		{batch(grant("promo", 10, time.Hour), grant("pack", 30, day), grant("own", 2, day).on("a~team")), ok},
		{batch(debit("d1", 4).on(seat), debit("d2", 3).on("a~team"), hold("h", 9).on(seat)), ok},
		{renew("n1", "h", 5).reserving(40).on(seat), ok},
		{capture("k1", "h", 33).on(seat), ok},
		{wait(time.Hour), ok},
		{batch(refund("r1", "d1", rest).on(seat), refund("r2", "k1", 11).on(seat), revoke("v1", "pack")), ok},
		{
			usageOf("a", "grant"),
			lists("group= count=0 spent=5 refunded=5", "group=pack count=4 spent=30 refunded=6 credited=24",
				"group=promo count=6 spent=10 refunded=4 credited=10 lapsed=4"),
		},
		{usageOf(seat, "grant"), lists("group= spent=5", "group=pack spent=30", "group=promo spent=7")},
		// The team's debit drew on its own grant, and on its customer's.
		{usageOf("a~team", "grant"), lists("group= spent=1", "group=own spent=2 credited=2")},
		{usageOf("a", ""), lists("count=10 spent=45 refunded=15 credited=34 lapsed=4")},
	})
}

func TestUsageCountsEachEntryInOneMonth(t *testing.T) {
	month := func(from, to string) deed {
		return usage(
			ledger.UsageQuery{
				Account: "a",
				From:    moment(from + "-01T00:00:00Z"),
				To:      moment(to + "-01T00:00:00Z"),
				Period:  ledger.Month,
			},
		)
	}
	play(t, []step{
		{open("a", 100), ok},
		{batch(grant("g", 50, 16*day).noting("pack", "s"), debit("d1", 20)), ok},
		{at("2030-02-03T00:00:00Z"), ok},
		{debit("late", 7).occurred("2030-01-31T23:59:59Z"), ok},
		{month("2030-01", "2030-02"), lists("spent=27 lapsed=30")},
		{month("2030-02", "2030-03"), lists()},
		{
			usage(ledger.UsageQuery{Account: "a", To: moment("2030-02-01T00:00:00Z"), GroupBy: "metadata.pack"}),
			lists("group= spent=27", "group=s credited=50 lapsed=30"),
		},
		// This lapse carries January's expiry, but January's report is final by now.
		{at("2030-06-10T00:00:00Z"), ok},
		{refund("r1", "d1", rest), shows("lapsed=20")},
		{month("2030-06", "2030-07"), lists("refunded=20 lapsed=20")},
		{month("2030-01", "2030-07"), lists("spent=27 lapsed=30", "start=2030-06-01T00:00:00Z lapsed=20")},
	})
}
