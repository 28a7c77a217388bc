package stories

import (
	"testing"
	"time"
)

func TestOpeningAnAccount(t *testing.T) {
	play(t, []step{
		{read("a"), refused("account_not_found")},
		{
			open("a", 100),
			shows("id=a currency=XXX scale=2 status=active kind=standard timezone=UTC balance=100 version=1 replayed="),
		},
		{debit("d1", 40), ok},
		{change("a", `"overdraft":5`), ok},
		{open("a", 100), shows("replayed=true balance=100 version=1")},
		{open("a", 100, `"currency":"XXX","scale":2,"status":"active","timezone":"UTC","shards":1`), replayed},
		{open("a", 101), refused("account_exists")},
		{open("a", 100, `"overdraft":5`), refused("account_exists")},
		{read("a"), shows("balance=60 overdraft=5")},
		{open("A", -7, `"currency":"JPY","scale":0`), shows("balance=-7 currency=JPY scale=0")},
		{entries("A"), lists("type=opening version=1 delta=-7 balance=-7")},
		{open("a_1", 0), ok},
		{open("ab", 0), ok},
		{accounts(""), lists("id=A", "id=a balance=60", "id=a_1", "id=ab")},
		{accounts("a_"), lists("id=a_1")},
	})
}

func TestAChangeReplacesOnlyTheNamedSettings(t *testing.T) {
	play(t, []step{
		{change("a", frozen), refused("account_not_found")},
		{
			open(
				"a",
				0,
				`"overdraft":100,"rate_limit":7,"metadata":{"x":"1","y":"2"},"caps":[{"period":"day","amount":500}]`,
			),
			ok,
		},
		{debit("d1", 80), ok},
		{
			change("a", `"metadata":{"y":"3"}`),
			shows("metadata.x= metadata.y=3 overdraft=100 rate_limit=7 caps.0.amount=500 version=3"),
		},
		{
			change("a", `"overdraft":10,"rate_limit":null,"caps":null`),
			shows("overdraft=10 rate_limit= caps= balance=-80"),
		},
		{debit("d2", 1), refused("insufficient_funds")},
		{change("a", `"timezone":"Mars/Olympus"`), refused("invalid_request")},
		{change("a", `"overdraft":-1`), refused("invalid_request")},
		{entries("a"), lists("type=opening", "type=debit", "type=settings delta=0 balance=-80", "type=settings")},
	})
}

func TestAFreezeStopsOnlyNewSpending(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("b", 0), ok},
		{batch(debit("d1", 10), hold("h1", 10)), ok},
		{change("a", frozen), shows("status=frozen")},
		{debit("d2", 1), refused("account_frozen")},
		{debit("d2", 1).partial(), refused("account_frozen")},
		{hold("h2", 1), refused("account_frozen")},
		{transfer("t1", "b", 1), refused("account_frozen")},
		{batch(debit("d1", 10), credit("c1", 5), refund("r1", "d1", rest), release("x1", "h1"), debit("d2", 5).force()),
			lists("replayed=true", "balance=95", "balance=105", "held=0", "balance=100")},
		{change("a", active), ok},
		{debit("d3", 1), balance(99)},
	})
}

func TestClosingNeedsAnEmptyAccountAndIsFinal(t *testing.T) {
	play(t, []step{
		{open("a", 10, `"overdraft":50`), ok},
		{change("a", closed), refused("account_not_empty")},
		{debit("d1", 11), ok},
		{change("a", closed), refused("account_not_empty")},
		{batch(refund("r1", "d1", 1), hold("h1", 5)), lists("balance=0", "held=5")},
		{change("a", closed), refused("account_not_empty")},
		// A hold that is used up stays open until it is ended.
		{batch(capture("k1", "h1", 5).final(false), credit("c1", 5)), lists("held=0", "balance=0")},
		{change("a", closed), refused("account_not_empty")},
		{wait(time.Hour), ok},
		{claimsJob, ok},
		{change("a", closed), shows("status=closed")},
		{credit("c2", 1), refused("account_closed")},
		{debit("d2", 1).force(), refused("account_closed")},
		{refund("r2", "d1", 1), refused("account_closed")},
		{capture("k2", "h1", 1), refused("account_closed")},
		{change("a", active), refused("account_closed")},
		{open("a", 0), refused("account_exists")},
	})
}

func TestTheRateLimitCountsSpendingInEachSecond(t *testing.T) {
	play(t, []step{
		{open("a", 100, `"rate_limit":3`), ok},
		{open("b", 0), ok},
		{wait(400 * time.Millisecond), ok},
		{debit("d1", 101), refused("insufficient_funds")},
		{batch(debit("d1", 1), debit("d1", 1), credit("c1", 1), hold("h1", 5), transfer("t1", "b", 1), debit("d2", 1)),
			lists("error=", "error=", "error=", "error=", "error=", "error=rate_limited")},
		{wait(599 * time.Millisecond), ok},
		{debit("d2", 1), refused("rate_limited", "retry_at=2030-01-15T12:00:01Z")},
		{batch(capture("k1", "h1", rest), debit("d2", 1).force()), lists("balance=94", "balance=93")},
		{wait(time.Millisecond), ok},
		{
			atomically(debit("d3", 1), debit("d4", 1), debit("d5", 1), debit("d6", 1)),
			refused("rate_limited", "index=3"),
		},
		{atomically(debit("d3", 1), debit("d4", 1), debit("d5", 1)), ok},
	})
}

func TestTheOrderOfRefusals(t *testing.T) {
	play(t, []step{
		{open("a", 10, `"rate_limit":1,"caps":[{"period":"day","amount":5}]`), ok},
		{debit("d1", 5), ok},
		{change("a", frozen), ok},
		{debit("d2", 6), refused("account_frozen")},
		{change("a", active), ok},
		{debit("d2", 6), refused("rate_limited")},
		{wait(time.Second), ok},
		{debit("d2", 6), refused("insufficient_funds")},
		{debit("d2", 5), refused("cap_exceeded")},
	})
}

func TestTimeNeverGoesBack(t *testing.T) {
	play(t, []step{
		{open("a", 100, `"caps":[{"period":"hour","amount":10}]`), ok},
		{debit("d1", 10), ok},
		{at("2030-01-15T11:30:00Z"), ok},
		{debit("d2", 1), refused("cap_exceeded", "retry_at=2030-01-15T13:00:00Z")},
		{credit("c1", 1), shows("at=2030-01-15T12:00:00Z")},
		{read("a"), shows("caps.0.spent=10")},
	})
}
