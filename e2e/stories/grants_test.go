package stories

import (
	"fmt"
	"testing"
	"time"
)

const day = 24 * time.Hour

func TestGrantsAreSpentByPriorityExpiryAndAge(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{grant("past", 10, 0), refused("invalid_request")},
		{credit("never", 10).priority(50), shows("balance=110" + parts("never:10"))},
		{
			batch(
				grant("late", 10, 2*day).noting("pack", "s"),
				grant("old", 10, day),
				grant("young", 10, day),
				credit("first", 10).priority(0),
			),
			ok,
		},
		{
			grants("a"),
			lists(
				"grant=first priority=0 expires_at=",
				"grant=old amount=10 remaining=10 held=0 priority=50 expires_at=2030-01-16T12:00:00Z",
				"grant=young",
				"grant=late metadata.pack=s",
				"grant=never",
			),
		},
		{wait(time.Minute), ok},
		{debit("d1", 25), shows("balance=125" + parts("first:10", "old:10", "young:5"))},
		{wait(time.Minute), ok},
		{debit("d2", 30), shows("balance=95" + parts("young:5", "late:10", "never:10"))},
		{debit("d3", 1), shows(parts())},
		{grants("a"), lists()},
		{wait(time.Minute), ok},
		// Plain money paid last, and so comes back first.
		{refund("r1", "d2", 17), shows("balance=111" + parts("never:10", "late:2"))},
		{grants("a"), lists("grant=late amount=10 remaining=2 metadata.pack=s", "grant=never remaining=10")},
		{
			grantsAt("a", "2030-01-15T12:01:30Z"),
			lists("grant=young remaining=5", "grant=late remaining=10 metadata.pack=s", "grant=never"),
		},
		{grantsAt("a", "2030-01-15T12:02:30Z"), lists()},
		{grantsAt("a", "2030-01-15T12:03:00Z"), lists("grant=late remaining=2", "grant=never")},
	})
}

func TestAGrantCannotBeSpentFromItsExpiryOn(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{grant("g", 1000, time.Hour), ok},
		{wait(time.Hour - time.Millisecond), ok},
		{read("a"), shows("balance=1000 spendable=1000 blocked_by=")},
		{wait(time.Millisecond), ok},
		{debit("d1", 500), refused("insufficient_funds", "available=0")},
		{read("a"), shows("balance=0 version=2 spendable=0 blocked_by.code=insufficient_funds")},
		{grants("a"), lists()},
		{wait(time.Minute), ok},
		{scheduledJob, ok},
		{scheduledJob, ok},
		{
			entries("a"),
			lists(
				"type=opening",
				"type=credit",
				"type=lapse ref=g delta=-1000 occurred_at=2030-01-15T13:00:00Z"+parts("g:1000"),
			),
		},
		{events, lists("type=grant.lapsed version=3 data.grant=g data.amount=1000")},
	})
}

func TestALapseLeavesPlainMoneyAndCapsAlone(t *testing.T) {
	play(t, []step{
		{open("a", 500, `"caps":[{"period":"day","amount":70}]`), ok},
		{grant("g", 100, time.Hour), ok},
		{batch(debit("d1", 10), debit("d2", 20)), lists(parts("g:10"), parts("g:20"))},
		{wait(time.Hour), ok},
		{batch(debit("d3", 10), debit("d4", 30)), lists("balance=490 version=6"+parts(), "balance=460")},
		{read("a"), shows("caps.0.spent=70")},
		{refund("r1", "d2", 15), shows("amount=15 lapsed=15 balance=460 available=460" + parts("g:15"))},
		{latest("a", 2), lists("type=refund balance=475", "type=lapse delta=-15 ref=g balance=460")},
	})
}

func TestAHoldPinsItsGrants(t *testing.T) {
	play(t, []step{
		{open("a", 10), ok},
		{batch(grant("g1", 30, time.Minute), grant("g2", 20, time.Hour)), ok},
		{hold("h1", 20), shows(parts("g1:20"))},
		{hold("h2", 35), shows(parts("g1:10", "g2:20"))},
		{grants("a"), lists("remaining=30 held=30", "remaining=20 held=20")},
		{wait(2 * time.Minute), ok},
		{read("a"), shows("balance=60 held=55")},
		{capture("k1", "h1", 12), shows("amount=12 lapsed=8 balance=40 held=35" + parts("g1:12"))},
		{capture("k2", "h2", 4).final(false), shows(parts("g1:4"))},
		{wait(15 * time.Minute), ok},
		{claimsJob, ok},
		{
			latest("a", 2),
			lists(
				"type=expiry amount=31"+parts("g1:6", "g2:20"),
				"type=lapse delta=-6 occurred_at=2030-01-15T12:01:00Z",
			),
		},
		{grants("a"), lists("grant=g2 remaining=20 held=0")},
		{read("a"), shows("balance=30 held=0")},
	})
}

func TestGrantsPayOffDebtAndNeverBecomePlainMoney(t *testing.T) {
	play(t, []step{
		{open("a", 5, `"overdraft":50`), ok},
		{open("b", 0), ok},
		{debit("d1", 25), balance(-20)},
		{grant("g", 30, day), shows("balance=10 grants.0.amount=30 grants.0.repaid=20")},
		{transfer("t1", "b", 1), refused("insufficient_funds", "available=0")},
		{adjust("j1", -1), refused("insufficient_funds")},
		{hold("h1", 10), ok},
		{debit("d2", 4), shows("balance=6" + parts())},
		{release("x1", "h1"), shows("grants.0.repaid=4")},
		{refund("r1", "d1", rest), shows("balance=31" + parts("g:20"))},
		{grants("a"), lists("remaining=26")},
		{transfer("t1", "b", 6), refused("insufficient_funds", "available=5")},
		{transfer("t1", "b", 5), balance(26)},
		{debit("d3", 26), ok},
		{transfer("t2", "b", 50), balance(-50)},
	})
}

func TestARevocationTakesACreditBackOnce(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{batch(credit("c", 40), grant("g", 100, day), debit("d1", 30), hold("h1", 20)), ok},
		{revoke("v0", "d1"), refused("operation_not_found")},
		{revoke("v0", "nothing"), refused("operation_not_found")},
		{revoke("v1", "g"), shows("amount=50 balance=60" + parts("g:50"))},
		{revoke("v2", "g"), refused("exceeds_remaining")},
		{grants("a"), lists()},
		{grantsAt("a", "2030-01-15T12:00:00Z"), lists()},
		{capture("k1", "h1", 5), shows("lapsed=15 balance=40")},
		{refund("r1", "d1", rest), shows("lapsed=30 balance=40")},
		{debit("d2", 1), ok},
		{revoke("v2", "c"), refused("insufficient_funds", "available=39")},
		{revoke("v2", "c").force(), shows("amount=40 balance=-1")},
		{revoke("v3", "c").force(), refused("exceeds_remaining")},
	})
}

func TestEachLevelOfATreeDrawsOnItsOwnGrants(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("a~team", 100, underA), ok},
		{open("a~team~seat", 0, `"parent":"a~team","kind":"unfunded"`), ok},
		{batch(grant("g", 10, time.Hour), grant("t", 4, day).on("a~team")), ok},
		{grants("a~team"), lists("grant=t remaining=4")},
		{batch(debit("d1", 3).on("a~team~seat"), debit("d2", 2).on("a~team"), debit("d3", 6).on("a~team~seat")),
			lists(parts("a~team/t:3", "a/g:3"), parts("t:1", "a/g:2"), parts("a/g:5"))},
		{latest("a", 1), lists("key=d3 counterparty=a~team~seat" + parts("g:5"))},
		{refund("r1", "d3", 3).on("a~team~seat"), shows(parts("a/g:2"))},
		{hold("h1", 2).on("a~team~seat"), shows(parts("a/g:2"))},
		{wait(time.Hour), ok},
		{refund("r2", "d1", rest).on("a~team~seat"), shows("balance=-3 lapsed=" + parts("a~team/t:3", "a/g:3"))},
		{release("x1", "h1").on("a~team~seat"), ok},
		{accounts("a"), lists("balance=100 held=0", "balance=99", "balance=-3 spendable=99")},
	})
}

func TestWhatTakesNoGrants(t *testing.T) {
	var many []op
	for i := range 99 {
		many = append(many, grant(fmt.Sprint("g", i), 1, day))
	}
	playAcross(t, 2, []step{
		{open("a", 0), ok},
		{open("register", 0, register), ok},
		{open("split", 0, `"shards":2`), shows("id=split")},
		{read("split"), shows("spendable=0 blocked_by.code=insufficient_funds")},
		{open("poster", 0, `"posting":{"to":"a","every":"1h"}`), ok},
		{grant("g", 1, day).on("register"), refused("invalid_request")},
		{grant("g", 1, day).on("split"), refused("invalid_request")},
		{grant("g", 1, day).on("poster"), refused("invalid_request")},
		{change("poster", `"allowance":{"amount":1,"every":"day"}`), refused("invalid_request")},
		{batch(many...), ok},
		{change("a", `"posting":{"to":"register","every":"1h"}`), refused("invalid_request")},
		{grant("last", 1, day), balance(100)},
		{grant("over", 1, day), refused("too_many_grants")},
		{change("a", `"allowance":{"amount":5,"every":"week"}`), shows("balance=105")},
		{debit("d1", 1), shows(parts("g0:1"))},
		{grant("over", 1, day), balance(105)},
	})
}

func TestPastGrantsAreFoundFarIntoALongHistory(t *testing.T) {
	debits := func(prefix string) deed {
		return batch(many(700, func(key string, _ int) op { return debit(prefix+key, 1) })...)
	}
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 0), ok},
			{batch(grant("g1", 900, day), grant("g2", 5000, 2*day), hold("h", 50).lasting(day)), ok},
			{debits("x"), ok},
			{wait(time.Minute), ok},
			{debits("y"), ok},
			{wait(time.Minute), ok},
			{debits("z"), ok},
			{wait(time.Minute), ok},
			{debit("later", 1), ok},
			{grantsAt("a", "2030-01-15T12:00:30Z"), lists("grant=g1 remaining=200 held=50", "grant=g2 remaining=5000")},
			{grantsAt("a", "2030-01-15T12:01:30Z"), lists("grant=g1 remaining=50 held=50", "grant=g2 remaining=4450")},
			{grantsAt("a", "2030-01-15T12:02:30Z"), lists("grant=g1 remaining=50 held=50", "grant=g2 remaining=3750")},
		})
		s.audit()
	}, embedded, servers)
}

func TestABudgetsReplySaysWhatLapsedOnItsWallet(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{open("a~x", 0, underA, `"kind":"unfunded"`), ok},
		{grant("g", 100, time.Hour), ok},
		{debit("d1", 40).on("a~x"), ok},
		{hold("h1", 30).lasting(day).on("a~x"), ok},
		{wait(2 * time.Hour), ok},
		{refund("r1", "d1", 0).on("a~x"), shows("lapsed_above=40 balance=0")},
		{release("r2", "h1").on("a~x"), shows("lapsed_above=30 balance=0")},
		{read("a"), shows("balance=0")},
	})
}
