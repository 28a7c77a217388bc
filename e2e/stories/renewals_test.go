package stories

import (
	"testing"
	"time"
)

func TestARenewalBooksWhatIsUsedAndReservesAnew(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{hold("h", 40).lasting(time.Minute), ok},
		{wait(30 * time.Second), ok},
		{
			renew("n1", "h", 10),
			shows("amount=10 used=10 reserved=30 balance=90 held=30 expires_at=2030-01-15T12:01:30Z"),
		},
		{renew("n2", "h", 5).reserving(50).lasting(time.Hour), shows("amount=0 used=10 reserved=50 balance=90")},
		{holds("a"), lists("key=h remaining=50 expires_at=2030-01-15T13:00:30Z")},
		{capture("k1", "h", 5).final(false), ok},
		{renew("n3", "h", 20).reserving(81), refused("insufficient_funds", "available=80")},
		{
			renew("n3", "h", 70).reserving(81).partial(),
			shows("amount=55 reserved=30 requested=81 balance=30 expires_at=2030-01-15T12:01:30Z"),
		},
		{renew("n3", "h", 70).partial(), refused("key_reused")},
		{renew("n4", "h", 71).reserving(0), shows("amount=1 reserved=0 balance=29 held=0")},
		{renew("n4", "h", 71), refused("key_reused")},
		{renew("n5", "h", 72), refused("hold_closed")},
		{refund("r1", "n3", rest), balance(84)},
	})
}

func TestNoLeaseOutlastsAFreezeOrADaysCap(t *testing.T) {
	play(t, []step{
		{open("a", 1000, `"caps":[{"period":"day","amount":50}]`), ok},
		{at("2030-01-15T23:59:00Z"), ok},
		{hold("h", 50), ok},
		{wait(2 * time.Minute), ok},
		{debit("d1", 30), ok},
		{renew("n1", "h", 10), refused("cap_exceeded", "remaining=20")},
		{renew("n1", "h", 10).partial(), shows("amount=10 reserved=20")},
		{read("a"), shows("caps.0.spent=50")},
		{change("a", frozen), ok},
		{renew("n2", "h", 15), refused("account_frozen")},
		{renew("n2", "h", 15).partial(), shows("amount=5 reserved=0 held=0")},
		{holds("a"), lists("amount=20 remaining=0")},
		{change("a", active), shows("caps.0.spent=35")},
		{renew("n3", "h", 15).reserving(15), shows("reserved=15")},
		{wait(time.Hour), ok},
		{renew("n4", "h", 20).partial(), refused("hold_closed")},
		{renew("n4", "h", 20).reserving(0), shows("amount=5 balance=950 held=0")},
	})
}

func TestARenewalReservesOnlyLiveGrants(t *testing.T) {
	play(t, []step{
		{open("a", 5), ok},
		{batch(grant("g1", 30, time.Minute), grant("g2", 10, day), hold("h", 30)), ok},
		{wait(time.Minute), ok},
		{renew("n1", "h", 10), refused("insufficient_funds", "available=15")},
		{renew("n1", "h", 10).partial(), shows("amount=10 reserved=15 lapsed=20 balance=15 held=15")},
		{grants("a"), lists("grant=g2 held=10")},
		{renew("n2", "h", 22).reserving(0), shows("balance=3" + parts("g2:10"))},
	})
}

func TestAHoldThatIsChargedOnExpiryIsCorrectedOnce(t *testing.T) {
	play(t, []step{
		{open("a", 280, `"caps":[{"period":"day","amount":1000}]`), ok},
		{grant("g", 20, day), ok},
		{
			batch(
				hold("h1", 100).chargedOnExpiry(),
				hold("h2", 100).chargedOnExpiry(),
				hold("h3", 100).chargedOnExpiry(),
			),
			ok,
		},
		{read("a"), shows("blocked_by.code=insufficient_funds blocked_by.retry_at=")},
		{renew("n1", "h2", 30), ok},
		{wait(time.Hour), ok},
		{claimsJob, ok},
		{read("a"), shows("balance=0 held=0 caps.0.spent=300")},
		{capture("k1", "h1", 15).final(false), shows("amount=15 balance=0")},
		{renew("n2", "h1", 15).reserving(10).partial(), refused("hold_closed")},
		{release("x1", "h1"), shows("amount=85 balance=85" + parts("g:5"))},
		{release("x2", "h1"), refused("hold_closed")},
		{refund("r1", "k1", rest), shows("balance=100" + parts("g:15"))},
		{renew("n2", "h2", 10).reserving(0), shows("amount=0 used=30 balance=170")},
		{capture("k2", "h3", 110), shows("amount=110 balance=160" + parts("g:10"))},
		{read("a"), shows("caps.0.spent=140")},
	})
}

func TestARenewalKeepsToTheScheduleOfAnAncestor(t *testing.T) {
	play(t, []step{
		{open("a", 100, `"schedule":{"ends_at":"2030-01-15T12:01:00Z"}`), ok},
		{open("a~x", 100, underA), ok},
		{hold("h", 40).on("a~x"), ok},
		{wait(time.Minute), ok},
		{renew("n1", "h", 10).on("a~x"), refused("outside_schedule", "account=a")},
		{renew("n1", "h", 10).on("a~x").partial(), shows("amount=10 reserved=0")},
		{accounts("a"), lists("balance=90 held=0", "balance=90 held=0")},
	})
}
