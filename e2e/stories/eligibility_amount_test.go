package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// awaits listens until the last event of an account has some facts.
func (l *listener) awaits(id, facts string) {
	l.t.Helper()
	last := deed{name: "the last event", run: func(*stage) (any, error) { return l.last[id], l.hear() }}
	testbed.Eventually(l.t, id+" to show "+facts, func() bool { return l.take(step{last, shows(facts)}) == "" })
}

func TestAnAccountThatCannotSpendAnAmountIsBlockedForIt(t *testing.T) {
	const perMinute = `"caps":[{"period":"hour","amount":600,"paced":true}]`
	onEach(t, 2, func(s *stage) {
		s.play([]step{
			{open("a", 1000, ""), ok},
			{open("a~x", 100, underA), ok},
			{open("a~y", 900, underA, perMinute), ok},
			{open("b", 40, `"shards":2`), ok},
		})
		small, large := s.listenFor("", 10), s.listenFor("", 50)
		large.awaits("a~y", "spendable=10 blocked_by.code=cap_exceeded blocked_by.retry_at=2030-01-15T12:04:00Z")
		large.awaits("b", "spendable=40 blocked_by.code=insufficient_funds")

		s.play([]step{{debit("d1", 51).on("a~x"), ok}, {wait(4 * time.Minute), ok}})
		large.awaits("a~x", "spendable=49 blocked_by.account=a~x")
		large.awaits("a~y", "spendable=50 blocked_by=")
		s.play([]step{{debit("d2", 929), ok}, {open("a~z", 30, underA), ok}})
		large.awaits("a~y", "spendable=20 blocked_by.account=a")
		large.awaits("a~z", "spendable=20 blocked_by.account=a~z")
		small.awaits("a~z", "spendable=20 blocked_by=")
		if small.events != 5 {
			s.t.Errorf("the stream for 10 had %d events of 5 accounts", small.events)
		}
		s.play([]step{
			{found(ledger.AccountQuery{Attention: true, Amount: 20}), lists()},
			{
				found(ledger.AccountQuery{Attention: true, Amount: 31, Parent: "a"}),
				lists("spendable=20 blocked_by.account=a", "id=a~y", "blocked_by.account=a~z"),
			},
		})
	}, embedded)
}

func TestAnEventComesWhenSpendableHasHalved(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 2000, ""), ok},
			{open("a~io", 1500, underA), ok},
			{open("a~io~x", 1000, `"parent":"a~io"`), ok},
			{open("a~io~y", 9, `"parent":"a~io"`), ok},
		})
		l := s.listen("a~io~")
		// An event of y shows that the stream has seen all that came before it.
		s.play([]step{{debit("d1", 500).on("a~io~x"), ok}, {debit("d1", 5).on("a~io~y"), ok}})
		l.awaits("a~io~y", "spendable=4")
		l.awaits("a~io~x", "spendable=1000")

		// The order has not halved, so only the wallet shows that the line has.
		s.play([]step{{debit("d2", 996), ok}})
		l.awaits("a~io~x", "spendable=499")

		// A later stream is told more, and hears of the half of that.
		s.play([]step{{credit("c1", 5000), ok}, {credit("c1", 400).on("a~io~x"), ok}})
		later := s.listen("a~io~x")
		later.awaits("a~io~x", "spendable=900")
		s.play([]step{{debit("d3", 451).on("a~io~x"), ok}})
		later.awaits("a~io~x", "spendable=449")
	}, embedded)
}

func TestTheStreamFollowsAnAncestorsScheduleIntoPacing(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 9999, ""), ok},
			{open("a~x", 1200, underA, `"schedule":{"ends_at":"2030-01-15T14:00:00Z","paced":true}`), ok},
			{debit("d1", 10).on("a~x"), ok},
		})
		l := s.listen("a~")
		l.awaits("a~x", "blocked_by.code=cap_exceeded")
		s.play([]step{{change("a", `"schedule":{"ends_at":"2030-01-15T13:00:00Z"}`), ok}})
		l.awaits("a~x", "spendable=10 blocked_by=")
	}, embedded)
}
