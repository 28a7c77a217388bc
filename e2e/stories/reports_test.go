package stories

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// closeOf lists the balances of all accounts over a period.
func closeOf(from, to string) deed {
	return deed{"balances from " + from + " to " + to, func(s *stage) (any, error) {
		query := ledger.BalancesQuery{From: moment(from), To: moment(to), Paging: ledger.Paging{Limit: ledger.MaxPage}}
		return s.Balances(s.ctx, query)
	}}
}

func TestNoReadGivesFiguresOfTheFuture(t *testing.T) {
	const tomorrow = "2030-01-16T12:00:00Z"
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 100), ok},
			{wait(time.Minute), ok},
			{closeOf("", tomorrow), refused("invalid_request")},
			{closeOf(tomorrow, ""), refused("invalid_request")},
			{readAt("a", tomorrow), refused("invalid_request")},
			{grantsAt("a", tomorrow), refused("invalid_request")},
			{summary(ledger.Day, between("", "2030-01-20T00:00:00Z")), lists("closing=100")},
			{summary(ledger.Day, between(tomorrow, "2030-01-20T00:00:00Z")), lists()},

			// A caller's clock may be a little ahead, and so may the ledger's own time.
			{readAt("a", "2030-01-15T12:01:00.5Z"), shows("balance=100")},
			{wait(30 * time.Second), ok},
			{debit("d", 1), ok},
			{wait(-30 * time.Second), ok},
			{readAt("a", "2030-01-15T12:01:30Z"), shows("balance=99")},
		})
		if _, err := closeOf("", tomorrow).do(s); !strings.Contains(err.Error(), "in the future") {
			s.t.Errorf("the refusal does not name its cause: %v", err)
		}
	}, embedded)
}

// sendBetweenShards starts a rebalance, and leaves it on its way until the claims job runs.
func sendBetweenShards(from, to string, amount int64) deed {
	return deed{"send from " + from, func(s *stage) (any, error) {
		receiver, _, err := s.Router.State(s.ctx, to)
		if err != nil {
			return nil, err
		}
		transfer := ledger.Operation{Type: ledger.Transfer, Account: from, Key: "§loan/1", Amount: amount, To: to}
		command := journal.OwnCommand(transfer, nil)
		command.Remote = []journal.Receiver{{ID: receiver.ID, State: receiver.State}}
		verdict := s.Engine.Of(from).Send(s.ctx, []journal.Command{command}, true).Wait(s.ctx)[0]
		if verdict.Problem != nil {
			return nil, verdict.Problem
		}
		return nil, nil
	}}
}

func TestASplitAccountKeepsTheMoneyThatIsBetweenItsShards(t *testing.T) {
	const still = "opening=100 in=0 out=0 closing=100"
	whileItMoves := []step{
		{readAt("a", "2030-01-15T12:00:30Z"), shows("balance=100")},
		{readAt("a", "2030-01-15T12:01:30Z"), shows("balance=100 available=100")},
		{summary(ledger.Minute, between("", "2030-01-15T12:03:00Z")), lists("in=100 out=0 closing=100", still, still)},
		{summary(ledger.Minute, between("2030-01-15T12:02:00Z", "2030-01-15T12:03:00Z")), lists(still)},
		{closeOf("2030-01-15T12:01:00Z", "2030-01-15T12:02:00Z"), lists(still)},
		{closeOf("2030-01-15T12:01:00Z", "2030-01-15T12:02:00Z"), shows("in_flight=")},
	}
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100, `"shards":4`), ok},
			{wait(time.Minute), ok},
			{sendBetweenShards("a#0", "a#1", 20), ok},
			{wait(3 * time.Minute), ok},
		})
		s.play(whileItMoves)
		s.play([]step{
			{claimsJob, ok},
			{debit("d1", 90), ok},
			{wait(time.Minute), ok},
			{readAt("a", "2030-01-15T12:04:00Z"), shows("balance=10")},
			{summary(ledger.Minute, between("2030-01-15T12:03:00Z", "2030-01-15T12:05:00Z")),
				lists(still, "opening=100 in=0 out=90 closing=10")},
		})
		s.play(whileItMoves)
	}, embedded, servers)
}

// unchangedByRetiring fails the test unless some reads give after a retirement what they did before.
func (s *stage) unchangedByRetiring(month string, reads ...step) {
	s.t.Helper()
	s.play(reads)
	answers := func() (all []string) {
		for _, read := range reads {
			body, err := read.action.do(s)
			all = append(all, fmt.Sprint(encode(body), err))
		}
		return all
	}
	before := answers()
	s.play([]step{{retireBefore(month), ok}})
	for i, after := range answers() {
		if after != before[i] {
			s.t.Errorf(
				"retiring before %s turned %s from\n%s\ninto\n%s",
				month,
				describe(reads[i].action),
				before[i],
				after,
			)
		}
	}
}

func TestRetiringLeavesRebalancesOutOfASplitAccountsBalances(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100, `"shards":4`), ok},
			{debit("d1", 60), ok},
			{at("2030-02-02T00:00:00Z"), ok},
			{debit("d2", 30), ok},
			{at("2030-02-03T00:00:00Z"), ok},
		})
		s.unchangedByRetiring("2030-02",
			step{closeOf("", "2030-02-02T12:00:00Z"), lists("opening=0 in=100 out=90 closing=10")},
			step{closeOf("", "2030-02-01T00:00:00Z"), lists("opening=0 in=100 out=60 closing=40")},
			step{closeOf("2030-02-01T00:00:00Z", "2030-02-02T12:00:00Z"), lists("opening=40 in=0 out=30 closing=10")},
			step{readAt("a", "2030-02-01T12:00:00Z"), shows("balance=40")},
		)
		s.play([]step{{history(between("2030-01-01T00:00:00Z", "")), refused("invalid_request")}})
	}, servers)
}

func TestRetiringChangesNoLaterGrantsOrFigures(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 0), ok},
			{open("quiet", 0), ok},
			{grant("pack", 100, 300*day).noting("price", "9"), ok},
			{grant("pack", 7, 300*day).on("quiet"), ok},
			{at("2030-02-10T00:00:00Z"), ok},
			{debit("d1", 10), ok},
			{at("2030-02-28T23:30:00Z"), ok},
			{hold("h", 30).lasting(2 * time.Hour), ok},
			{at("2030-03-01T00:30:00Z"), ok},
			{capture("c", "h", 20), ok},
			{at("2030-03-05T00:00:00Z"), ok},
			{debit("d2", 70), ok},
			{at("2030-03-06T00:00:00Z"), ok},
		})
		for _, month := range []string{"2030-02", "2030-03"} {
			s.unchangedByRetiring(month,
				step{grantsAt("quiet", "2030-03-05T23:59:59Z"), lists("remaining=7")},
				step{grantsAt("a", "2030-03-01T00:10:00Z"), lists("remaining=90 held=30 metadata.price=9")},
				step{grantsAt("a", "2030-03-02T00:00:00Z"), lists("remaining=70 held=0")},
				step{readAt("a", "2030-03-01T00:10:00Z"), shows("balance=90 held=30 updated_at=2030-02-28T23:30:00Z")},
			)
		}
	}, servers)
}

func TestRetiringChangesNoLaterUsageByMetadata(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 1000), ok},
			{debit("d", 100).noting("model", "large"), ok},
			{debit("alone", 1).noting("model", "secret"), ok},
			{at("2030-01-31T23:30:00Z"), ok},
			{hold("h", 50).noting("model", "small").lasting(2 * time.Hour), ok},
			{at("2030-02-01T00:30:00Z"), ok},
			{capture("c", "h", 50), ok},
			{at("2030-03-02T00:00:00Z"), ok},
			{refund("r1", "d", 30), ok},
			{refund("r2", "c", 5), ok},
		})
		since := func(from string) deed {
			return usage(ledger.UsageQuery{Account: "a", From: moment(from), GroupBy: "metadata.model"})
		}
		march := step{since("2030-03-01T00:00:00Z"), lists("group=large refunded=30", "group=small refunded=5")}
		s.unchangedByRetiring("2030-02", march,
			step{since("2030-02-01T00:00:00Z"), lists("group=large refunded=30", "group=small spent=50 refunded=5")})
		s.unchangedByRetiring("2030-03", march)
		s.play([]step{
			{counts("SELECT count(*) FROM retired_metadata WHERE metadata LIKE '%secret%'"), shows("n=0")},
			{at("2030-05-02T00:00:00Z"), ok},
			{retireBefore("2030-05"), ok},
			{counts("SELECT count(*) FROM retired_metadata"), shows("n=0")},
		})
	}, servers)
}

func TestRetiringKeepsTheUsageThatIsDatedInALaterMonth(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 1000), ok},
			{hold("h", 50).noting("model", "small").lasting(20 * 24 * time.Hour), ok},
			{at("2030-01-31T23:59:30Z"), ok},
			{debit("january", 1), ok},
			{debit("early", 100).noting("model", "large").occurred("2030-02-01T00:00:10Z"), ok},
			{capture("c", "h", 20).occurred("2030-02-01T00:00:20Z"), ok},
			{at("2030-03-02T00:00:00Z"), ok},
		})
		february := ledger.UsageQuery{From: moment("2030-02-01T00:00:00Z"), GroupBy: "metadata.model"}
		ofOneAccount := february
		ofOneAccount.Account = "a"
		spent := lists("group=large spent=100", "group=small spent=20")
		s.unchangedByRetiring("2030-02", step{usage(february), spent}, step{usage(ofOneAccount), spent})
		s.play([]step{
			{counts("SELECT count(*) FROM retired_runs"), shows("n=2")},
			{retireBefore("2030-03"), ok},
			{counts("SELECT count(*) FROM retired_runs"), shows("n=0")},
		})
	}, servers)
}

func TestAnAccountThatMovesTooMuchAffectsOnlyItsOwnRows(t *testing.T) {
	var churn []op
	for i := range 1100 {
		churn = append(churn, credit(fmt.Sprint("c", i), most), debit(fmt.Sprint("d", i), most))
	}
	greatest := fmt.Sprint(int64(math.MaxInt64))
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 0), ok},
			{open("b", 50), ok},
			{batch(churn...), ok},
			{batch(credit("c", 3), debit("d", 20).on("b")), ok},
			{wait(time.Minute), ok},
			{
				closeOf("", "2030-01-15T12:00:30Z"),
				lists(
					"account=a overflow=true in="+greatest+" closing=3",
					"account=b overflow= in=50 out=20 closing=30",
				),
			},
			{usage(ledger.UsageQuery{GroupBy: "account"}),
				lists("group=a overflow=true count=2201 spent="+greatest, "group=b overflow= spent=20")},
			{usageOf("a", ""), refused("balance_overflow")},
			{summary(ledger.Day, between("", "")), refused("balance_overflow")},
		})
	}, servers)
}

func TestPagesOfLargeEntriesAreCutByTheirBytesAndMissNothing(t *testing.T) {
	const holds, limit = 60, 100
	var longGrants []op
	for i := range 100 {
		longGrants = append(longGrants, grant(fmt.Sprintf("%0250d", i), 1, 300*day))
	}
	onEach(t, 1, func(s *stage) {
		s.play(
			[]step{
				{open("a", 0), ok},
				{open("b", 5), ok},
				{batch(longGrants...), shows("data.0.error= data.99.balance=100")},
			},
		)
		for round := range holds / 10 {
			var ops []op
			for i := round * 10; i < round*10+10; i++ {
				ops = append(ops, hold(fmt.Sprint("h", i), 100), release(fmt.Sprint("r", i), fmt.Sprint("h", i)))
			}
			s.play([]step{{batch(append(ops, credit(fmt.Sprint("c", round), 1).on("b"))...), ok}})
		}

		// check holds a page to the memory that the API sets aside for it, and to the order of versions.
		var versions map[string]int64
		check := func(page []ledger.Entry) {
			if size := len(encode(page)); size > limit*(2<<10)*5/4 {
				s.t.Fatalf("a page of %d entries has %d bytes", len(page), size)
			}
			for _, entry := range page {
				versions[entry.Account]++
				if entry.Version != versions[entry.Account] {
					s.t.Fatalf(
						"version %d of %s came in place of %d",
						entry.Version,
						entry.Account,
						versions[entry.Account],
					)
				}
			}
		}

		versions = map[string]int64{}
		for query := (ledger.HistoryQuery{Account: "a", Paging: ledger.Paging{Limit: limit}}); ; {
			page, err := s.Entries(s.ctx, query)
			s.must(err)
			check(page.Data)
			if page.Next == nil {
				break
			}
			query.After = *page.Next
		}
		if versions["a"] != 101+2*holds {
			s.t.Errorf("the history ended at version %d", versions["a"])
		}

		versions = map[string]int64{}
		for page := (ledger.FeedPage{More: true}); page.More; {
			var err error
			page, err = s.Feed(s.ctx, ledger.FeedQuery{Paging: ledger.Paging{Limit: limit, After: page.Next}})
			s.must(err)
			check(page.Data)
		}
		if versions["a"] != 101+2*holds || versions["b"] != 1+holds/10 {
			s.t.Errorf("the feed ended at %v", versions)
		}
	}, embedded, servers)
}

func TestASplitAccountsPagesOfLargeEntriesMissNothing(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{{open("a", 4000, `"shards":4`), ok}})
		const debits = 40
		for i := range debits {
			large := debit(fmt.Sprint("d", i), 1)
			for pair := range ledger.MaxMetadataPairs {
				large = large.noting(fmt.Sprint("name", pair), strings.Repeat("x", 110))
			}
			s.play([]step{{large, ok}, {wait(time.Duration(i%2) * time.Second), ok}})
		}
		for _, descending := range []bool{false, true} {
			var all []ledger.Entry
			pages := 1
			query := ledger.HistoryQuery{Account: "a", Descending: descending, Paging: ledger.Paging{Limit: debits + 1}}
			for ; ; pages++ {
				page, err := s.Entries(s.ctx, query)
				s.must(err)
				all = append(all, page.Data...)
				if page.Next == nil {
					break
				}
				query.After = *page.Next
			}
			if descending {
				slices.Reverse(all)
			}
			if len(all) != debits+1 || pages == 1 {
				s.t.Fatalf("%d entries came in %d pages", len(all), pages)
			}
			for i, entry := range all {
				if entry.Version != int64(i+1) || entry.Balance != int64(4000-i) {
					s.t.Fatalf("entry %d has version %d and balance %d", i, entry.Version, entry.Balance)
				}
			}
		}
	}, servers)
}
