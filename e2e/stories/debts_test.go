package stories

import (
	"fmt"
	"testing"
	"time"
)

func TestARefundGoesBackToTheGrantThatPaidItsDebt(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"overdraft":50`), ok},
		{open("b", 0), ok},
		{debit("d", 50), balance(-50)},
		{grant("promotion", 50, day), shows("balance=0 grants.0.repaid=50")},
		{refund("r", "d", rest), shows("balance=50" + parts("promotion:50"))},
		{transfer("t", "b", 50), refused("insufficient_funds", "available=0")},
		{grants("a"), lists("grant=promotion remaining=50")},
	})
}

func TestARefundCancelsDebtThenRepaysGrantsThenGivesPlainMoney(t *testing.T) {
	play(t, []step{
		{open("a", 20, `"overdraft":100`), ok},
		{debit("d", 120), balance(-100)},
		{batch(grant("short", 30, time.Hour), grant("revoked", 10, day), grant("long", 40, day)), ok},
		{revoke("v", "revoked"), shows("amount=0 balance=-20")},
		{wait(time.Hour), ok},
		{refund("r1", "d", 25), shows("balance=5" + parts("long:5"))},
		{refund("r2", "d", 45), shows("balance=40 lapsed=10" + parts("long:35", "revoked:10"))},
		{refund("r3", "d", rest), shows("balance=60 lapsed=30" + parts("short:30"))},
		{grants("a"), lists("grant=long remaining=40")},
	})
}

func TestSpendingThatPlainMoneyPaidIsRefundedAsPlainMoney(t *testing.T) {
	play(t, []step{
		{open("a", 10, `"overdraft":100`), ok},
		{batch(debit("before", 10), debit("topped-up", 20)), ok},
		{credit("c1", 20), balance(0)},
		{debit("promoted", 30), ok},
		{grant("g", 30, day), balance(0)},
		{credit("c2", 5), ok},
		{batch(debit("after", 5), debit("unpaid", 7)), ok},
		{refund("r1", "promoted", 10), shows("balance=3 grants.0.amount=10 grants.0.repaid=7")},
		{refund("r2", "before", rest), shows(parts())},
		{refund("r3", "topped-up", rest), shows(parts())},
		{refund("r4", "after", rest), shows(parts())},
		{refund("r5", "unpaid", rest), shows(parts("g:7"))},
		{refund("r6", "promoted", rest), shows("balance=65" + parts("g:20"))},
		{grants("a"), lists("remaining=30")},
	})
}

func TestHoldsThatMadeDebtGoBackToTheGrantThatPaidIt(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"overdraft":100`), ok},
		{batch(hold("h1", 10), hold("h2", 20), hold("h3", 40).chargedOnExpiry().lasting(time.Second)), ok},
		{capture("captured", "h1", 15), ok},
		{renew("renewed", "h2", 20).reserving(0), balance(-35)},
		{wait(time.Minute), ok},
		{claimsJob, ok},
		{grant("g", 75, day), balance(0)},
		{refund("r1", "captured", rest), shows(parts("g:15"))},
		{refund("r2", "renewed", rest), shows(parts("g:20"))},
		{capture("late", "h3", 10), shows("balance=65" + parts("g:30"))},
		{refund("r3", "late", rest), shows(parts("g:10"))},
		{grants("a"), lists("remaining=75")},
	})
}

func TestEachLevelOfATreeRefundsTheGrantThatPaidItsOwnDebt(t *testing.T) {
	play(t, []step{
		{open("a", 10), ok},
		{open("a~seat", 25, underA), ok},
		{debit("d", 30).on("a~seat").force(), balance(-5)},
		{batch(grant("wallet", 20, day), grant("seat", 5, day).on("a~seat")), ok},
		{refund("r", "d", rest).on("a~seat"), shows(parts("seat:5", "a/wallet:20"))},
		{grants("a"), lists("remaining=20")},
	})
}

func TestARefundOfDebtThatPastAllowancesPaidLapses(t *testing.T) {
	steps := []step{
		{open("a", 0, `"overdraft":100,"allowance":{"amount":1,"every":"1h"}`), ok},
		{debit("d", 21), balance(-20)},
	}
	// More allowances pay than a debt remembers by name.
	for hour := range 20 {
		steps = append(steps, step{wait(time.Hour), ok}, step{void(fmt.Sprint("v", hour), "none"), ok})
	}
	play(t, append(steps,
		step{read("a"), shows("balance=0")},
		step{refund("r", "d", rest), shows("balance=1 lapsed=20 grants.15.grant=§repaid grants.15.amount=5")},
		step{grants("a"), lists("remaining=1")},
	))
}

func TestGrantsDoNotPayDebtThatSpendingDidNotMake(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"overdraft":100`), ok},
		{open("b", 0), ok},
		{credit("c", 10), ok},
		{transfer("t", "b", 30), balance(-20)},
		{adjust("j", -15), ok},
		{revoke("v", "c"), balance(-45)},
		{debit("d1", 5), ok},
		{grant("g1", 60, time.Hour), shows("balance=10 grants.0.repaid=5")},
		{wait(time.Hour), ok},
		{read("a"), shows("balance=-45")},
		// A top-up pays what was withdrawn, and leaves what was spent to the next grant.
		{debit("d2", 8), ok},
		{credit("top-up", 45), balance(-8)},
		{grant("g2", 60, day), shows("grants.0.repaid=8")},
	})
}

func TestARefundToAGrantLapsesOnceItsAccountPosts(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{open("b", 0), ok},
		{batch(grant("g", 50, day), debit("d", 50)), ok},
		{change("a", `"posting":{"to":"b","every":"1h"}`), ok},
		{refund("r", "d", rest), shows("balance=0 lapsed=50")},
	})
}

func TestAGrantThatOffsetsDebtDoesNotLetAnAccountClose(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"overdraft":50`), ok},
		{open("b", 0), ok},
		{transfer("t", "b", 50), ok},
		{grant("g", 50, day), balance(0)},
		{change("a", `"status":"closed"`), refused("account_not_empty")},
		{revoke("v", "g"), ok},
		{credit("c", 50), balance(0)},
		{change("a", `"status":"closed"`), ok},
	})
}
