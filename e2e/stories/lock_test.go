package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

const (
	lastEvening  = "2030-01-15T23:00:00Z"
	nextMidnight = "2030-01-16T00:00:00Z"
)

func lockBefore(when string) deed {
	return deed{"lock before " + when, func(s *stage) (any, error) { return s.SetLock(s.ctx, moment(when)) }}
}

var theLock = deed{"the lock", func(s *stage) (any, error) { return s.Lock(s.ctx) }}

func TestNothingCanBeDatedBeforeTheLock(t *testing.T) {
	playAcross(t, 3, []step{
		{open("a", 1000), ok},
		{open("b", 1000), ok},
		{open("split", 1000, `"shards":3`), ok},
		{batch(debit("d", 100), credit("c", 50), hold("h", 30).lasting(48*time.Hour)), ok},
		{theLock, shows("before=")},
		{lockBefore(nextMidnight), refused("invalid_request")},
		{wait(24 * time.Hour), ok},
		{debit("late", 5).occurred(lastEvening), ok},
		{debit("late", 5).occurred(lastEvening).on("split"), ok},
		{lockBefore(nextMidnight), shows("before=" + nextMidnight)},
		{theLock, shows("before=" + nextMidnight)},

		{debit("x", 1).occurred(lastEvening).force(), refused("period_locked")},
		{debit("x", 1).occurred(lastEvening).on("b"), refused("period_locked")},
		{debit("x", 1).occurred(lastEvening).on("split"), refused("period_locked", "account=split")},
		{credit("x", 1).occurred(lastEvening), refused("period_locked")},
		{transfer("x", "b", 1).occurred(lastEvening), refused("period_locked")},
		{refund("x", "d", 1).occurred(lastEvening), refused("period_locked")},
		{revoke("x", "c").occurred(lastEvening), refused("period_locked")},
		{renew("x", "h", 1).occurred(lastEvening), refused("period_locked")},
		{atomically(debit("y", 1), capture("x", "h", 1).occurred(lastEvening)), refused("period_locked", "index=1")},
		{debit("late", 5).occurred(lastEvening), replayed},
		{forgetSplits, ok},
		{debit("late", 5).occurred(lastEvening).on("split"), replayed},
		{debit("x", 1).occurred(nextMidnight), ok},
		{usageOn("a", 15), lists("spent=105 credited=50")},

		{lockBefore(lastEvening), refused("period_locked")},
		{lockBefore(nextMidnight), ok},
		{lockBefore("2030-01-16T12:00:00Z"), ok},
		{debit("z", 1).occurred(nextMidnight), refused("period_locked")},
		{debit("z", 1), ok},
	})
}

func TestLockingFirstWritesAllThatFellDue(t *testing.T) {
	play(t, []step{
		{open("bank", 0), ok},
		{open("till", 0, `"posting":{"to":"bank","every":"24h","mode":"summary"}`), ok},
		{credit("sale", 9).on("till"), ok},
		{open("a", 100), ok},
		{hold("h", 30).chargedOnExpiry().lasting(time.Hour), ok},
		{grant("g", 20, 2*time.Hour), ok},
		{at("2030-01-15T23:45:00Z"), ok},
		// The job would turn these short periods only after an hour.
		{open("quick", 0, `"allowance":{"amount":5,"every":"10m"}`), ok},
		{at(nextMidnight), ok},
		{lockBefore(nextMidnight), ok},
		{usageOn("a", 15), lists("spent=30 credited=20 lapsed=20")},
		{usageOn("quick", 15), lists("credited=10 lapsed=5")},
		{latest("bank", 1), lists("type=posting delta=9 occurred_at=2030-01-15T23:59:59.999Z")},
	})
}

func TestWhatTheServiceWritesAfterTheLockCountsAfterIt(t *testing.T) {
	// inTransit sends money as a request would that then dies, before it has told the receiver.
	inTransit := deed{"send without delivering", func(s *stage) (any, error) {
		op := ledger.Operation(transfer("t", "b", 7).occurred(lastEvening))
		receiver, err := s.db.Account(s.ctx, "b")
		s.must(err)
		command := journal.NewCommand(&op, "")
		command.Remote = []journal.Receiver{{ID: "b", State: receiver}}
		return s.Engine.Of("a").Send(s.ctx, []journal.Command{command}, true).Wait(s.ctx)[0].Entry.Type, nil
	}}
	playAcross(t, 4, []step{
		{open("a", 100), ok},
		{open("b", 0), ok},
		{hold("h", 30).chargedOnExpiry().lasting(13 * time.Hour), ok},
		{at(nextMidnight), ok},
		{inTransit, ok},
		{lockBefore(nextMidnight), ok},
		{wait(2 * time.Hour), ok},
		{claimsJob, ok},
		{latest("b", 1), lists("type=transfer_in delta=7 occurred_at=")},
		{usageOn("a", 15), lists("spent=7")},
		{usageOn("a", 16), lists("spent=30")},
		{usageOn("b", 15), lists()},
	})
}

func TestTheAuditFindsAnEntryThatBrokeTheLock(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 100), ok},
			{wait(24 * time.Hour), ok},
			{debit("late", 5).occurred(lastEvening), ok},
			{lockBefore(nextMidnight), ok},
		})
		s.audit()
		_, err := s.db.Exec(s.ctx, "UPDATE locks SET enforced_at = locked_before")
		s.must(err)
		report, err := s.auditor().Audit(s.ctx)
		s.must(err)
		if found := factsOf(
			report.Findings,
		); found["#"] != "1" || found["0.account"] != "a" ||
			found["0.version"] != "2" {
			s.t.Errorf("the audit found %+v", report.Findings)
		}
	}, embedded)
}
