package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func (o op) starting(when string) op { o.StartsAt = moment(when); return o }

func (o op) onlyFor(models ...string) op { o.AppliesTo = ledger.AppliesTo{"model": models}; return o }

func readFor(id, model string) deed {
	return deed{"read " + id + " for " + model, func(s *stage) (any, error) {
		return s.AccountFor(s.ctx, id, ledger.Metadata{"model": model})
	}}
}

func TestACreditWithALifetimeIsAReplayLater(t *testing.T) {
	const twoYears = 730 * day
	play(t, []step{
		{open("a", 0), ok},
		{credit("pack", 10).lasting(twoYears), shows("expires_at=2032-01-15T12:00:00Z" + parts("pack:10"))},
		{wait(time.Hour), ok},
		{credit("pack", 10).lasting(twoYears), shows("replayed=true expires_at=2032-01-15T12:00:00Z")},
		{credit("next", 5).starting("2030-02-01T00:00:00Z").lasting(day), shows("expires_at=2030-02-02T00:00:00Z")},
		{credit("late", 5).starting("2030-01-15T00:00:00Z").lasting(day), shows("balance=15")},
		{credit("over", 5).starting("2030-01-14T00:00:00Z").lasting(day), refused(ledger.InvalidRequest)},
	})
}

func TestAGrantIsNotInTheBalanceUntilItStarts(t *testing.T) {
	const start = "2030-01-20T00:00:00Z"
	play(t, []step{
		{open("a", 0), ok},
		{credit("g", 100).starting(start).noting("deal", "q1"), shows("amount=100 balance=0 starts_at=" + start)},
		{batch(credit("gone", 7).starting(start), revoke("v", "gone")), shows("data.1.amount=7 data.1.balance=0")},
		{grants("a"), lists("grant=g amount=100 remaining=100 starts_at=" + start)},
		{debit("d1", 1), refused(ledger.InsufficientFunds, "available=0 retry_at="+start)},
		{change("a", `"status": "closed"`), refused(ledger.AccountNotEmpty)},
		{debit("d2", 30).force(), shows("balance=-30" + parts())},
		{usageOf("a", ""), lists("credited=0 spent=30")},
		{at("2030-01-19T23:59:59.999Z"), ok},
		{read("a"), shows("balance=-30 spendable=0")},
		{at(start), ok},
		{read("a"), shows("balance=70 spendable=70")},
		{grants("a"), lists("grant=g remaining=70 starts_at=")},
		{wait(time.Hour), ok},
		{scheduledJob, ok},
		{latest("a", 1), lists("type=activation ref=g delta=100 grants.0.repaid=30 occurred_at=" + start)},
		{grantsAt("a", "2030-01-16T00:00:00Z"), lists("grant=g remaining=100 starts_at=" + start)},
		{usageOf("a", "metadata.deal"), lists("group= spent=30", "group=q1 count=1 credited=100 repaid=30")},
	})
}

func TestActivationsAndAllowancesPayADebtInTheirOrder(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"allowance": {"amount": 60, "every": "week"}`), ok},
		{debit("d", 160).force(), shows("balance=-100")},
		{credit("g", 100).starting("2030-01-25T00:00:00Z").lasting(day), ok},
		{credit("h", 5).starting("2030-02-01T00:00:00Z"), ok},
		// The allowance of 22 January pays 60 of the debt, and g the other 40.
		{at("2030-02-10T00:00:00Z"), ok},
		{debit("last", 1), shows("balance=64")},
		{
			usage(ledger.UsageQuery{Account: "a", GroupBy: "grant", From: curtain}),
			shows("data.1.group=g data.1.repaid=40 data.1.lapsed=60 data.2.group=h data.2.repaid=0"),
		},
	})
}

func TestARestrictedGrantPaysOnlyForItsOperations(t *testing.T) {
	const seat = "a~seat"
	play(t, []step{
		{open("a", 10), ok},
		{open(seat, 0, underA, `"kind":"unfunded"`), ok},
		{credit("promo", 100).onlyFor("large", `vi"sion/é`), shows("balance=110")},
		{grants("a"), lists("grant=promo applies_to.model.0=large")},
		{read("a"), shows("available=110 restricted=100 spendable=10")},
		{read(seat), shows("spendable=10")},
		{readFor(seat, "small"), shows("spendable=10")},
		{readFor(seat, `vi"sion/é`), shows("spendable=110")},
		{debit("d1", 11).noting("model", "small"), refused(ledger.InsufficientFunds, "available=10")},
		{debit("d2", 11).noting("other", "large"), refused(ledger.InsufficientFunds)},
		{
			batch(
				debit("d3", 20).noting("model", "large").on(seat),
				debit("d4", 20).partial().on(seat),
				debit("d5", 5).noting("model", `vi"sion/é`),
				debit("d6", 75).noting("model", `vi"sion/é`),
			),
			lists("grants.0.amount=20", "amount=10 grants=", "grants.0.amount=5", "balance=0"),
		},
		// The grant comes back with its restriction, and pays no debt.
		{debit("d7", 30).force(), shows("balance=-30")},
		{refund("r1", "d6", rest), shows("balance=45 grants.0.repaid=")},
		{credit("more", 10).onlyFor("large"), shows("grants.0.repaid=")},
		{grants("a"), lists("grant=promo remaining=75 applies_to.model.0=large", "grant=more remaining=10")},
		{read("a"), shows("spendable=0 blocked_by.code=insufficient_funds")},
		{credit("paid", 40), ok},
		{adjust("out", -11), refused(ledger.InsufficientFunds)},
		{readFor("a", "large"), shows("spendable=95")},
	})
}

func TestTheMetadataOfAHoldDecidesForItsCaptures(t *testing.T) {
	play(t, []step{
		{open("a", 20), ok},
		{batch(hold("large", 5).noting("model", "large"), hold("bare", 5)), ok},
		{credit("promo", 100).onlyFor("large"), ok},
		{capture("c1", "bare", 16).noting("model", "large"), refused(ledger.InsufficientFunds, "available=10")},
		{capture("c2", "large", 30).noting("model", "small"), shows(parts("promo:25"))},
		{
			batch(hold("lease", 10).noting("model", "large"), renew("n1", "lease", 15).reserving(40)),
			lists("grants.0.held=10", "grants.0.amount=15 reserved=40"),
		},
		{renew("n2", "lease", 15).reserving(65), ok},
		{grants("a"), lists("grant=promo remaining=60 held=60")},
	})
}
