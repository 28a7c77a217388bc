package stories

import (
	"fmt"
	"testing"
	"time"
)

func posting(to, every, mode string) string {
	return fmt.Sprintf(`"posting":{"to":%q,"every":%q,"mode":%q}`, to, every, mode)
}

func TestPostingASummary(t *testing.T) {
	play(t, []step{
		{open("bank", 0, frozen), ok},
		{open("a", 500, posting("bank", "1h", "summary")), shows("posting.posted_version=1")},
		{batch(credit("c1", 30), debit("d1", 100), hold("h1", 5)), ok},
		{wait(time.Hour - time.Millisecond), ok},
		{postingJob, ok},
		{read("bank"), shows("version=1")},
		{wait(time.Millisecond), ok},
		// This belongs to the hour that has just begun.
		{credit("c2", 7), ok},
		{postingJob, ok},
		{postingJob, ok},
		{read("a"), shows("balance=507 posting.posted_version=4")},
		{wait(5 * time.Hour), ok},
		{postingJob, ok},
		{wait(time.Hour), ok},
		{postingJob, ok},
		{read("a"), shows("balance=500 posting.posted_version=6")},
		{
			entries("bank"),
			lists(
				"type=opening",
				"type=posting delta=-70 counterparty=a from_version=2 to_version=4 occurred_at=2030-01-15T12:59:59.999Z",
				"type=posting delta=7 from_version=5 to_version=6",
			),
		},
	})
}

func TestPostingEachEntry(t *testing.T) {
	story := []step{
		{open("bank", 0), ok},
		{open("a", 0), ok},
		{credit("before", 500), ok},
		{change("a", posting("bank", "1m", "each")), shows("posting.posted_version=3")},
		{batch(credit("c1", 30), hold("h1", 50), capture("k1", "h1", 40)), ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{refund("r1", "k1", 1), ok},
		{postingJob, ok},
		{read("a"), shows("balance=501 posting.posted_version=6")},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{read("a"), balance(500)},
		{entries("bank"), lists("type=opening", "type=posting delta=30 ref=c1 from_version=4 to_version=4",
			"delta=-40 ref=k1 from_version=6 to_version=6", "delta=1 ref=r1 balance=-9")},
	}
	t.Run("in one partition", func(t *testing.T) { play(t, story) })
	t.Run("across partitions", func(t *testing.T) { playAcross(t, 4, story) })
}

func TestPostingMoreThanAPageOfEntries(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("bank", 0), ok},
			{open("a", 0, posting("bank", "1m", "each")), ok},
			{batch(many(1100, func(key string, _ int) op { return credit(key, 2) })...), ok},
			{wait(time.Minute), ok},
		})
		s.repeatUntil(postingJob, step{read("bank"), shows("balance=2200 version=1101")})
		s.play([]step{{read("a"), shows("balance=0 posting.posted_version=1101")}})
		s.audit()
	}, embedded, servers)
}

func TestChangingAPostingLosesAndRepeatsNothing(t *testing.T) {
	play(t, []step{
		{open("bank", 0), ok},
		{open("b", 0), ok},
		{open("a", 0, posting("bank", "1m", "summary")), ok},
		{credit("c1", 1), ok},
		{wait(time.Minute), ok},
		{credit("c2", 20), ok},
		{postingJob, ok},
		{change("a", posting("bank", "1m", "each")), ok},
		{wait(time.Minute), ok},
		{credit("c3", 300), ok},
		{postingJob, ok},
		{change("a", posting("b", "1m", "summary")), ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{credit("c4", 4000), ok},
		{change("a", `"posting":null`), ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{accounts(""), lists("id=a balance=4000", "id=b balance=300", "id=bank balance=21")},
	})
}

func TestPostingFollowsAChain(t *testing.T) {
	playAcross(t, 4, []step{
		{open("bank", 0), ok},
		{open("b", 0, posting("bank", "1m", "each")), ok},
		{open("a", 0, posting("b", "1m", "summary")), ok},
		{batch(credit("c1", 30), credit("c2", 12)), ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{accounts(""), lists("balance=0", "balance=42", "balance=0")},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{accounts(""), lists("balance=0", "balance=0", "balance=42 version=2")},
	})
}

func TestSeveralRegistersPostToOneTarget(t *testing.T) {
	daily := posting("bank", "24h", "summary")
	playAcross(t, 4, []step{
		{open("bank", 0), ok},
		{open("a", 0, register, daily), ok},
		{open("bank~r", 0, register, daily), ok},
		{open("r", 0, register, daily, zone("Asia/Kathmandu")), ok},
		{
			batch(
				credit("c1", 100).code("P1"),
				debit("d1", 30).code("P1"),
				credit("c1", 5).on("bank~r"),
				credit("c1", 1000).on("r"),
			),
			ok,
		},
		{at("2030-01-16T00:00:00+05:45"), ok},
		{postingJob, ok},
		{read("bank"), balance(1000)},
		{at("2030-01-16T00:00:00Z"), ok},
		{postingJob, ok},
		{read("bank"), shows("balance=1075 version=4")},
		// Posting moves the money, and the items stay to be paid out.
		{items("a"), lists("code=P1 remaining=70")},
		{debit("d2", 70).code("P1"), balance(-70)},
		{wait(24 * time.Hour), ok},
		{postingJob, ok},
		{read("bank"), balance(1005)},
		{change("a", closed), ok},
	})
}

func TestAPostingThatTheTargetCannotTakeIsTriedAgain(t *testing.T) {
	story := []step{
		{open("full", most), ok},
		{open("a", 0, posting("full", "1m", "summary")), ok},
		{credit("c1", 10), ok},
		{wait(time.Minute), ok},
		{postingJob, rejected("balance_overflow")},
		{read("a"), balance(10)},
		{debit("d1", 15).on("full"), ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{accounts(""), lists("balance=0", "balance=9007199254740986")},
	}
	t.Run("in one partition", func(t *testing.T) { play(t, story) })
	t.Run("across partitions", func(t *testing.T) { playAcross(t, 4, story) })
}

func TestWhatCanBePostedToAndClosed(t *testing.T) {
	toBank := posting("bank", "1m", "summary")
	play(t, []step{
		{open("a", 0, toBank), refused("account_not_found", "account=bank")},
		{open("bank", 0), ok},
		{open("a", 0, toBank, `"currency":"EUR"`), refused("currency_mismatch")},
		{open("a", 0, toBank), ok},
		{open("b", 0, posting("a", "1m", "each")), ok},
		{change("bank", posting("b", "1m", "each")), refused("invalid_request")},
		{change("bank", closed), refused("account_not_empty")},
		{change("b", closed), ok},
		{change("a", posting("b", "1m", "each")), refused("account_closed", "account=b")},
		{batch(credit("c1", 5), debit("d1", 5)), ok},
		{change("a", closed), refused("account_not_empty")},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{change("a", closed), ok},
		{change("bank", closed), ok},
		{open("a", 0, toBank), refused("account_closed")},
	})
}
