package stories

import (
	"testing"
	"time"
)

func TestSpendingAppliesToFiveLevelsOrNone(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("a~2", 90, underA), ok},
		{open("a~3", 0, `"parent":"a~2","kind":"unfunded","caps":[{"period":"day","amount":60}]`), ok},
		{open("a~4", 80, `"parent":"a~3"`), ok},
		{open("a~5", 0, `"parent":"a~4","kind":"unfunded"`), ok},
		{open("a~6", 0, `"parent":"a~5"`), refused("invalid_request")},
		{read("a~5"), shows("spendable=60 blocked_by=")},
		{debit("d1", 61).on("a~5"), refused("cap_exceeded", "account=a~3")},
		{hold("h1", 10).on("a~5").lasting(2 * time.Second), ok},
		{debit("d1", 70).on("a~5").partial(), shows("amount=50 balance=-50")},
		{
			accounts("a"),
			lists(
				"balance=50 held=10 spendable=40",
				"balance=40",
				"balance=-50",
				"balance=30",
				"spendable=0 blocked_by.account=a~3 blocked_by.code=cap_exceeded blocked_by.retry_at=2030-01-15T12:00:02Z",
			),
		},
		{debit("d2", 11).on("a~5"), refused("cap_exceeded", "retry_at=2030-01-16T00:00:00Z")},
		{release("x1", "h1").on("a~5"), ok},
		{change("a", frozen), ok},
		{
			read("a~5"),
			shows("status=active spendable=0 blocked_by.account=a blocked_by.code=account_frozen blocked_by.retry_at="),
		},
		{change("a~5", closed), shows("balance=-50 blocked_by.code=account_closed")},
	})
}

func TestAnUnfundedBudgetHasNoMoneyOfItsOwn(t *testing.T) {
	const unfunded = `"kind":"unfunded"`
	play(t, []step{
		{open("a", 100), ok},
		{open("a~x", 0, unfunded), refused("invalid_request")},
		{open("a~x", 1, unfunded, underA), refused("invalid_request")},
		{open("a~x", 0, unfunded, underA), ok},
		{read("a~x"), shows("kind=unfunded unfunded=")},
		{credit("c1", 1).on("a~x"), refused("invalid_request")},
		{adjust("j1", 1).on("a~x"), refused("invalid_request")},
		{change("a~x", `"allowance":{"amount":1,"every":"day"}`), refused("invalid_request")},
		{change("a~x", `"schedule":{"ends_at":"2031-01-01T00:00:00Z","paced":true}`), refused("invalid_request")},
		{open("till", 0, posting("a~x", "1h", "summary")), refused("invalid_request")},
		{open("r", 0, register), ok},
		{adjust("j1", 1).on("r"), refused("invalid_request")},
		{read("r"), shows("spendable= blocked_by=")},
		{readAt("a", "2030-01-15T12:00:00Z"), shows("balance=100 spendable=")},
	})
}

func TestAnAdjustmentChangesOneAccountAlone(t *testing.T) {
	play(t, []step{
		{open("a", 1000), ok},
		{open("a~x", 100, underA, `"caps":[{"period":"day","amount":50}]`), ok},
		{open("a~y", 100, underA), ok},
		{hold("h1", 30).on("a~x"), ok},
		{change("a~x", frozen), ok},
		{
			atomically(adjust("j1", 71).on("a~y"), adjust("j1", -71).on("a~x")),
			refused("insufficient_funds", "index=1 available=70"),
		},
		{
			atomically(adjust("j1", 60).on("a~y"), adjust("j1", -60).on("a~x").partial()),
			refused("invalid_request", "index=1"),
		},
		{
			atomically(adjust("j1", 60).on("a~y"), adjust("j1", -60).on("a~x")),
			lists("balance=160", "balance=40 amount=60 delta=-60"),
		},
		{adjustTo("j2", 0).on("a~x").partial(), shows("delta=-10 requested=40 balance=30")},
		{adjustTo("j2", 0).on("a~y"), balance(0)},
		{adjustTo("j3", 0).on("a~y"), shows("delta=0")},
		{adjust("j4", 0), refused("invalid_request")},
		{accounts("a"), lists("balance=1000", "caps.0.spent=30", "balance=0")},
	})
}

func TestAChangeCanNameTheSettingsThatItRead(t *testing.T) {
	play(t, []step{
		{open("a", 100), shows("settings_version=1")},
		{debit("d1", 1), ok},
		{change("a", `"overdraft":5,"rate_limit":1,"settings_version":1`), shows("settings_version=3")},
		{change("a", `"overdraft":6,"settings_version":1`), refused("settings_changed")},
		{change("a", `"overdraft":5,"settings_version":2`), refused("settings_changed")},
		{change("a", `"overdraft":5,"rate_limit":null,"settings_version":3`), shows("settings_version=4")},
		{
			latest("a", 2),
			lists("changes.overdraft.from=0 changes.overdraft.to=5 changes.rate_limit.from= changes.rate_limit.to=1",
				"changes.overdraft= changes.rate_limit.from=1 changes.rate_limit.to="),
		},
	})
}

func TestAForcedCostCountsWhenItOccurred(t *testing.T) {
	const yesterday = "2030-01-14T23:00:00Z"
	play(t, []step{
		{open("a", 1000, `"caps":[{"period":"day","amount":50},{"period":"month","amount":500}]`), ok},
		{debit("d1", 100).occurred(yesterday), refused("cap_exceeded", "period=day")},
		{debit("d1", 100).occurred(yesterday).force(), shows("at=2030-01-15T12:00:00Z occurred_at=" + yesterday)},
		{debit("d2", 10).occurred(yesterday), ok},
		{batch(hold("h1", 20), capture("k1", "h1", 25).occurred(yesterday).force()), ok},
		{read("a"), shows("caps.0.spent=10 caps.1.spent=135")},
		{batch(refund("r1", "d1", 40), refund("r2", "d2", 4), refund("r3", "k1", rest)), ok},
		{read("a"), shows("caps.0.spent=6 caps.1.spent=66")},
		{credit("c1", 1).occurred("2029-12-11T11:59:59Z"), refused("invalid_request")},
		{credit("c1", 1).occurred("2030-01-15T12:02:00Z"), refused("invalid_request")},
		{wait(40 * day), ok},
		{debit("d1", 100).occurred(yesterday).force(), replayed},
	})
}

func TestBothSidesOfATransferHaveTheTimeThatItOccurred(t *testing.T) {
	const yesterday = "2030-01-14T23:00:00Z"
	story := []step{{open("a", 100), ok}}
	// Some of these are in a's partition, and some in the other.
	for _, to := range []string{"a~near", "b", "c", "d", "e"} {
		story = append(story, step{open(to, 0), ok},
			step{transfer(to, to, 1).occurred(yesterday), shows("occurred_at=" + yesterday)},
			step{latest(to, 1), lists("type=transfer_in occurred_at=" + yesterday)})
	}
	playAcross(t, 2, story)
}

func TestThereIsNoVerdictWhileRedisIsAway(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 100), shows("balance=100")}, {read("a"), shows("spendable=100")}})
		s.redis.Kill()
		s.play([]step{{read("a"), shows("balance=100 settings_version=1 spendable= blocked_by=")}})
		s.redis.Start()
	}, servers)
}
