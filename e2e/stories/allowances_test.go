package stories

import (
	"testing"
	"time"
)

func TestAnAllowanceCarriesOverUpToItsLimit(t *testing.T) {
	play(t, []step{
		{
			open("a", 0, `"allowance":{"amount":500,"every":"day","rollover_max":1080}`),
			shows("balance=500 allowance.anchor=2030-01-15T12:00:00Z"),
		},
		{wait(4 * day), ok},
		{read("a"), shows("spendable=1580 version=2 allowance.priority=50 allowance.renews_at=2030-01-20T12:00:00Z")},
		{grants("a"), lists("amount=1080 expires_at=2030-01-20T12:00:00Z", "amount=500")},
		{scheduledJob, ok},
		{
			entries("a"),
			lists(
				"type=opening",
				"type=allowance delta=500",
				"type=rollover amount=500 delta=0",
				"type=allowance delta=1500 occurred_at=2030-01-16T12:00:00Z",
				"type=lapse delta=-500",
				"type=lapse delta=-420",
				"type=rollover amount=1080",
				"type=allowance delta=500 balance=1580 occurred_at=2030-01-19T12:00:00Z",
			),
		},
		{debit("d1", 1580), balance(0)},
	})
}

func TestAnAllowanceLeavesOtherMoneyAlone(t *testing.T) {
	play(t, []step{
		{open("a", 50, `"overdraft":300`), ok},
		{change("a", `"allowance":{"amount":100,"every":"month"}`), shows("balance=150")},
		{debit("d1", 120), balance(30)},
		{at("2030-02-15T12:00:00Z"), ok},
		{read("a"), shows("balance=130")},
		{debit("d2", 380), balance(-250)},
		{debit("d3", 51), refused("insufficient_funds", "retry_at=2030-03-15T12:00:00Z")},
		// Two periods go to the debt, and half of a third.
		{at("2030-05-15T12:00:00Z"), ok},
		{grants("a"), lists("amount=100 remaining=50")},
		{at("2030-06-15T12:00:00Z"), ok},
		{debit("d3", 1), balance(99)},
	})
}

func TestAnAllowanceIsGivenOnceInAPeriod(t *testing.T) {
	const monthly = `"allowance":{"amount":100,"every":"month"}`
	play(t, []step{
		{open("a", 0, monthly), ok},
		{wait(time.Second), ok},
		{open("a", 0, monthly), shows("replayed=true balance=100 allowance.anchor=2030-01-15T12:00:00Z")},
		{change("a", monthly), shows("balance=100 allowance.anchor=2030-01-15T12:00:00Z")},
		{change("a", `"allowance":null`), shows("balance=100 allowance=")},
		{
			change("a", `"allowance":{"amount":7,"every":"week"}`),
			shows("balance=100 allowance.anchor=2030-02-15T12:00:00Z"),
		},
		{at("2030-02-15T11:59:59Z"), ok},
		{read("a"), shows("balance=100")},
		{wait(time.Second), ok},
		{grants("a"), lists("amount=7 expires_at=2030-02-22T12:00:00Z")},
		{change("a", `"allowance":null`), shows("balance=7")},
		{wait(30 * day), ok},
		{scheduledJob, ok},
		{latest("a", 1), lists("type=lapse balance=0")},
		// The caller's clock, from which it took the anchor, is ahead of the ledger's.
		{open("b", 0, `"allowance":{"amount":100,"every":"month","anchor":"2030-03-17T12:00:02Z"}`), ok},
		{wait(time.Minute), ok},
		{debit("d1", 100).on("b"), shows("balance=0 version=3")},
	})
}

func TestAllowancesFollowTheCalendar(t *testing.T) {
	play(t, []step{
		{at("2030-01-31T00:00:00Z"), ok},
		{open("a", 0, `"allowance":{"amount":1,"every":"month","rollover_max":9}`), ok},
		{at("2030-02-28T00:00:00Z"), ok},
		{debit("d1", 2), balance(0)},
		{read("a"), shows("blocked_by.retry_at=2030-03-31T00:00:00Z")},
		{at("2030-03-30T12:00:00Z"), ok},
		{
			open(
				"b",
				0,
				`"timezone":"Europe/Berlin","allowance":{"amount":1,"every":"day","rollover_max":999,"anchor":"2030-01-01T02:30:00+01:00"}`,
			),
			ok,
		},
		// There is no 02:30 on 31 March, and there are two on 27 October.
		{read("b"), shows("allowance.renews_at=2030-03-31T01:30:00Z")},
		{at("2030-03-31T01:30:00Z"), ok},
		{read("b"), shows("balance=2 allowance.renews_at=2030-04-01T00:30:00Z")},
		{at("2030-10-27T00:30:00Z"), ok},
		{debit("d1", 212).on("b"), balance(0)},
		{read("b"), shows("allowance.renews_at=2030-10-28T01:30:00Z")},
	})
}

func TestWhatAHoldFreesAfterTheTurnRollsOver(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"allowance":{"amount":100,"every":"1m","rollover_max":30}`), ok},
		{batch(debit("d1", 40), hold("h1", 50)), ok},
		{wait(time.Minute), ok},
		{capture("k1", "h1", 5), shows("lapsed=25 balance=130")},
		{grants("a"), lists("amount=30 remaining=30", "amount=100")},
		{refund("r1", "d1", rest), shows("lapsed=40 balance=130")},
		// Short periods wait for an hour to be written.
		{wait(59 * time.Minute), ok},
		{scheduledJob, ok},
		{latest("a", 1), lists("type=lapse at=2030-01-15T12:01:00Z")},
		{wait(time.Minute), ok},
		{scheduledJob, ok},
		{latest("a", 1), lists("type=allowance balance=130 at=2030-01-15T13:01:00Z")},
	})
}

func TestTheTurnOfAPeriodRaisesNoAlarm(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"allowance":{"amount":100,"every":"day"},"low_available":{"amount":50}`), ok},
		{wait(day), ok},
		{scheduledJob, ok},
		{events, lists("type=grant.lapsed")},
	})
}
