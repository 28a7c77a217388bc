package stories

import (
	"testing"
	"time"
)

const underA = `"parent":"a"`

func TestABudgetSpendsFromItselfAndItsParent(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("a~x", 70, underA), ok},
		{open("a~y", 70, underA), ok},
		{debit("d1", 71).on("a~x"), refused("insufficient_funds", "account=a~x available=70")},
		{debit("d1", 60).on("a~x"), balance(10)},
		{debit("d1", 41).on("a~y"), refused("insufficient_funds", "account=a available=40")},
		{debit("d1", 70).on("a~y").partial(), shows("amount=40 balance=30")},
		{credit("c1", 5).on("a~x"), balance(15)},
		{refund("r1", "d1", 20).on("a~x"), balance(35)},
		// The budget's keys mean nothing on the parent.
		{refund("r2", "d1", 1), refused("operation_not_found")},
		{debit("d1", 5), balance(15)},
		{
			entries("a"),
			lists("type=opening", "type=debit key=d1 delta=-60 counterparty=a~x", "key=d1 delta=-40 counterparty=a~y",
				"type=refund delta=20", "delta=-5 counterparty="),
		},
	})
}

func TestABudgetsHoldsReserveOnItsParent(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("a~x", 500, underA), ok},
		{batch(hold("h1", 50).on("a~x"), hold("h2", 20).on("a~x"), hold("h3", 10).on("a~x")), ok},
		{debit("d1", 21), refused("insufficient_funds", "available=20")},
		{release("x1", "h1"), refused("operation_not_found")},
		{capture("k1", "h1", 71).on("a~x"), refused("insufficient_funds", "account=a")},
		{capture("k1", "h1", 30).on("a~x"), shows("balance=470 held=30")},
		{release("x1", "h2").on("a~x"), ok},
		{read("a"), shows("balance=70 held=10")},
		{capture("k2", "h3", rest).on("a~x").final(false), ok},
		{debit("d1", 60), shows("balance=0 held=0")},
		{change("a", closed), refused("account_not_empty")},
		{wait(time.Hour), ok},
		{claimsJob, ok},
		{adjust("j1", -460).on("a~x"), balance(0)},
		{change("a~x", closed), ok},
		{change("a", closed), ok},
	})
}

func TestABudgetMustPassItsParentsLimits(t *testing.T) {
	play(t, []step{
		{open("a", 1000, `"timezone":"Asia/Tokyo","caps":[{"period":"day","amount":50}]`), ok},
		{open("a~x", 1000, underA, zone("UTC"), `"caps":[{"period":"day","amount":80}]`), ok},
		{debit("d1", 51).on("a~x"), refused("cap_exceeded", "account=a remaining=50 retry_at=2030-01-15T15:00:00Z")},
		{debit("d1", 70).on("a~x").partial(), shows("amount=50")},
		{read("a~x"), shows("caps.0.spent=50")},
		{at("2030-01-15T15:00:00Z"), ok},
		{debit("d2", 31).on("a~x"), refused("cap_exceeded", "account=a~x remaining=30")},
		{change("a", `"rate_limit":1`), ok},
		{debit("d2", 10).on("a~x"), ok},
		{debit("d3", 1).on("a~x"), refused("rate_limited", "account=a")},
		// The first debit was on the parent's yesterday, but on the budget's today.
		{refund("r1", "d1", 5).on("a~x"), ok},
		{accounts("a"), lists("caps.0.spent=10", "caps.0.spent=55")},
		{change("a", frozen), ok},
		{debit("d3", 1).on("a~x"), refused("account_frozen", "account=a")},
		{debit("d3", 1).on("a~x").force(), balance(944)},
	})
}

func TestWhatCanBeABudget(t *testing.T) {
	play(t, []step{
		{open("a~x", 0, underA), refused("account_not_found", "account=a")},
		{open("a", 100), ok},
		{open("b~x", 0, underA), refused("invalid_request")},
		{open("a~x", 0, underA, `"currency":"EUR"`), refused("currency_mismatch")},
		{open("a~x", 10, underA), shows("parent=a")},
		{open("a~r", 0, register), ok},
		{open("a~r~y", 0, `"parent":"a~r"`), refused("invalid_request")},
		{transfer("t1", "a~x", 1), refused("invalid_request", "account=a~x")},
		{transfer("t1", "a", 1).on("a~x"), refused("invalid_request", "account=a~x")},
	})
}
