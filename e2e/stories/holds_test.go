package stories

import (
	"testing"
	"time"
)

func TestAHoldReservesFunds(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{hold("h1", 60), shows("type=hold amount=60 balance=100 held=60 available=40 expires_at=2030-01-15T12:15:00Z")},
		{hold("h1", 60).lasting(15 * time.Minute), replayed},
		{hold("h1", 60).lasting(time.Hour), refused("key_reused")},
		{debit("d1", 41), refused("insufficient_funds", "available=40")},
		{hold("h2", 41), refused("insufficient_funds")},
		{hold("h2", 41).partial(), shows("amount=40 requested=41 available=0")},
		{holds("a"), lists("key=h1 remaining=60", "key=h2 amount=40")},
		{release("x1", "h1"), shows("type=release ref=h1 amount=60 balance=100 held=40")},
		{release("x2", "h1"), refused("hold_closed")},
		{capture("k1", "h1", 1), refused("hold_closed")},
		{capture("k1", "h2", rest), shows("type=capture ref=h2 amount=40 balance=60 held=0")},
		{capture("k1", "h2", rest).final(true), replayed},
		{release("x2", "h2"), refused("hold_closed")},
		{release("x2", "unknown"), refused("operation_not_found")},
		{capture("k2", "k1", 1), refused("operation_not_found")},
		{holds("a"), lists()},
		{holds("nobody"), refused("account_not_found")},
	})
}

func TestCaptureInParts(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{hold("h1", 60), ok},
		{capture("k1", "h1", 10).final(false), shows("balance=90 held=50")},
		{capture("k1", "h1", 10), refused("key_reused")},
		{capture("k2", "h1", 15).final(false), shows("balance=75 held=35")},
		{holds("a"), lists("amount=60 remaining=35")},
		{capture("k3", "h1", 5), shows("amount=5 balance=70 held=0 available=70")},
		{capture("k4", "h1", 1), refused("hold_closed")},
		{hold("h2", 20), ok},
		{capture("k4", "h2", 8).final(false), ok},
		{release("x1", "h2"), shows("amount=12 balance=62 held=0")},
	})
}

func TestCaptureAboveTheHold(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{batch(hold("h1", 30), hold("h2", 30), hold("h3", 10), hold("h4", 10)), ok},
		{capture("k1", "h1", 51), refused("insufficient_funds", "available=20")},
		{capture("k1", "h1", 45), shows("amount=45 balance=55 held=50")},
		{capture("k2", "h2", 100).partial(), shows("amount=35 requested=100 balance=20 held=20")},
		// With no funds for the excess, a partial capture still gets its hold.
		{capture("k3", "h3", 100).partial(), shows("amount=10 requested=100 balance=10 held=10")},
		{capture("k4", "h4", 25).force().final(false), shows("amount=25 balance=-15 held=0")},
		{capture("k5", "h4", 1), refused("insufficient_funds")},
		{release("x1", "h4"), shows("amount=0 held=0")},
	})
}

func TestCaptureWithinALiveHoldAlwaysSucceeds(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{hold("h1", 100), ok},
		{debit("d1", 500).force(), balance(-400)},
		{change("a", frozen+`,"rate_limit":1,"caps":[{"period":"day","amount":1}]`), ok},
		{capture("k1", "h1", 101), refused("account_frozen")},
		{capture("k1", "h1", 40).final(false), balance(-440)},
		{capture("k2", "h1", rest), shows("amount=60 balance=-500 held=0")},
	})
}

func TestAHoldPastItsTimeExpiresBeforeTheJobComes(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{batch(hold("h1", 60).lasting(time.Minute), hold("h2", 40).lasting(time.Minute)), ok},
		{debit("d1", 50).force(), balance(50)},
		{wait(time.Minute - time.Millisecond), ok},
		{capture("k1", "h1", 10).final(false), shows("balance=40 held=90")},
		{wait(time.Millisecond), ok},
		{release("x1", "h2"), shows("amount=0 held=50")},
		{capture("k2", "h1", rest), refused("insufficient_funds", "available=40")},
		{capture("k2", "h1", rest).partial(), shows("amount=40 requested=50 balance=0 held=0")},
		{claimsJob, ok},
		{
			entries("a"),
			lists(
				"type=opening",
				"type=hold",
				"type=hold",
				"type=debit",
				"type=capture",
				"type=expiry ref=h2 amount=40 delta=0",
				"type=release",
				"type=expiry ref=h1 amount=50 held=0",
				"type=capture delta=-40",
			),
		},
	})
}

func TestTheJobExpiresHolds(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{
			batch(
				hold("h1", 30).lasting(time.Minute),
				hold("h2", 20).lasting(time.Hour),
				hold("h3", 5).lasting(time.Minute),
			),
			ok,
		},
		{release("x1", "h3"), ok},
		{wait(time.Minute - time.Millisecond), ok},
		{claimsJob, ok},
		{read("a"), shows("held=50 version=5")},
		{wait(time.Millisecond), ok},
		{claimsJob, ok},
		{claimsJob, ok},
		{read("a"), shows("balance=100 held=20 version=6")},
		{holds("a"), lists("key=h2")},
		// A late capture is a debit.
		{capture("k1", "h1", 81), refused("insufficient_funds", "available=80")},
		{capture("k1", "h1", rest), shows("amount=30 balance=70 held=20")},
		{capture("k2", "h1", 1), refused("hold_closed")},
		{refund("r1", "k1", rest), balance(100)},
	})
}

func TestTheJobExpiresMoreThanAPageOfHolds(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 5000), ok},
			{batch(many(1100, func(key string, _ int) op { return hold(key, 2) })...), shows("data.1099.held=2200")},
			{wait(time.Hour), ok},
		})
		s.repeatUntil(claimsJob, step{read("a"), shows("balance=5000 held=0 version=2201")})
		s.audit()
	}, embedded, servers)
}
