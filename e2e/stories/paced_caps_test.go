package stories

import (
	"testing"
	"time"
)

// openDaily is a schedule with the same hours on every day.
func openDaily(from, to string) string {
	return `"schedule":{"hours":[{"from":"` + from + `","to":"` + to + `"}]}`
}

func TestAPacedCapSpreadsWhatIsLeftWhenAnAncestorClearsItsHours(t *testing.T) {
	play(t, []step{
		{open("a", 999999, openDaily("20:00", "21:00")), ok},
		{open("a~x", 999999, underA, capped("day:60000:paced")), ok},
		{at("2030-01-15T19:00:00Z"), ok},
		{change("a", `"schedule":null`), ok},
		// The day has 300 minutes left.
		{read("a~x"), shows("spendable=200")},
		{debit("d1", 150).on("a~x"), ok},
		// More changes in the same minute do not open it again.
		{change("a", openDaily("19:00", "24:00")), ok},
		{change("a", `"schedule":null`), ok},
		{read("a~x"), shows("spendable=50")},
		{debit("d2", 451).on("a~x"), refused("cap_exceeded", "remaining=50 retry_at=2030-01-15T19:03:00Z")},
		// The new plan makes up its own shortfall.
		{at("2030-01-15T19:09:00Z"), ok},
		{read("a~x"), shows("spendable=1850 caps.0.planned=2000")},
		{at("2030-01-15T23:59:00Z"), ok},
		{debit("d2", 99999).partial().on("a~x"), shows("amount=59850")},
		// The next day has all its 1,440 minutes.
		{wait(time.Minute), ok},
		{read("a~x"), shows("spendable=41")},
	})
}

func TestPacedCapsOfEachPeriodSpreadWhatIsLeftOfThem(t *testing.T) {
	play(t, []step{
		{open("a", 999999, openDaily("12:00", "14:00")), ok},
		{open("a~x", 999999, underA), ok},
		{open("a~x~y", 999999, `"parent":"a~x"`, capped("hour:600:paced", "day:3100:paced", "month:48400:paced")), ok},
		{at("2030-01-15T12:20:00Z"), ok},
		{debit("d1", 100).on("a~x~y"), ok},
		{at("2030-01-15T12:30:00Z"), ok},
		{change("a", openDaily("12:00", "13:00")), ok},
		// The hour spreads 500 over 30 minutes, the day 3,000 over 30, and the month 48,300 over 30 + 16 * 60.
		{read("a~x~y"), shows("caps.0.remaining=16 caps.1.remaining=100 caps.2.remaining=48 caps.1.planned=200")},
		// A forced cost is the first that the budget hears of the change, and counts in the new plan.
		{at("2030-01-15T12:35:00Z"), ok},
		{debit("d2", 60).force().on("a~x~y"), ok},
		{read("a~x~y"), shows("caps.0.remaining=40 caps.1.remaining=540 caps.2.remaining=232")},
		// A refund from before the plan is spread with the rest: 600, 3,100 and 48,400.
		{refund("r1", "d1", 100).on("a~x~y"), ok},
		{read("a~x~y"), shows("caps.0.remaining=60 caps.1.remaining=560 caps.2.remaining=233")},
		// Only the month still follows that plan, of whose 990 minutes 31 have begun.
		{at("2030-01-16T12:00:00Z"), ok},
		{read("a~x~y"), shows("caps.0.remaining=10 caps.1.remaining=51 caps.2.remaining=1455")},
	})
}

func TestAPacedCapFollowsTheAccountsOwnScheduleAndZone(t *testing.T) {
	play(t, []step{
		{open("a", 99999, openDaily("12:00", "22:00"), capped("day:6000:paced")), ok},
		{debit("d1", 10), ok},
		// The 120 minutes that are left get 50 each, and this one has spent 10.
		{change("a", `"schedule":{"ends_at":"2030-01-15T14:00:00Z"}`), shows("spendable=40")},
		{debit("d2", 7000).force(), ok},
		{wait(time.Minute), ok},
		{change("a", `"schedule":null`), shows("spendable=0 caps.0.planned=6000")},

		{open("b", 99999, openDaily("13:00", "23:00")), ok},
		{open("b~x", 99999, `"parent":"b"`, capped("day:6000:paced")), ok},
		{at("2030-01-15T13:00:00Z"), ok},
		// In Tokyo it is 22:00, so 60 open minutes are left.
		{change("b", zone("Asia/Tokyo")), ok},
		{read("b~x"), shows("spendable=100")},
	})
}

func TestAPacedCapSpreadsWhatIsLeftWhenAnAnchorShortensItsPeriod(t *testing.T) {
	const anchored = `"caps":[{"period":"day","amount":14400,"paced":true,"anchor":"2030-01-01T13:00:00Z"}]`
	play(t, []step{
		{open("a", 99999, capped("day:14400:paced")), ok},
		{debit("d1", 7200), ok},
		{at("2030-01-15T12:30:00Z"), ok},
		// The period now ends at 13:00, so the other 7,200 are spread over 30 minutes.
		{change("a", anchored), shows("spendable=240")},
		{at("2030-01-15T13:00:00Z"), ok},
		{read("a"), shows("spendable=10")},
	})
}

func TestAChangeThatKeepsTheOpenMinutesKeepsThePlans(t *testing.T) {
	const inTwoParts = `"schedule":{"hours":[{"from":"13:00","to":"14:00"},{"from":"12:00","to":"13:00"}]}`
	play(t, []step{
		{open("a", 99999, openDaily("12:00", "14:00")), ok},
		{open("a~x", 99999, underA, capped("day:1200:paced")), ok},
		{open("a~y", 1200, underA, `"schedule":{"ends_at":"2030-01-16T00:00:00Z","paced":true}`), ok},
		{at("2030-01-15T12:59:00Z"), ok},
		{change("a", `"metadata":{"k":"v"}`), ok},
		{change("a", inTwoParts), ok},
		{credit("c1", 5).on("a~x"), ok},
		{change("a~x", openDaily("00:00", "24:00")), shows("spendable=600")},
		{read("a~y"), shows("spendable=600")},
	})
}

func TestAPacedCapAndAPacedScheduleKeepTheirOwnPlans(t *testing.T) {
	const paced = `"schedule":{"ends_at":"2030-01-16T00:00:00Z","paced":true}`
	play(t, []step{
		{open("a", 999999, openDaily("20:00", "21:00")), ok},
		{open("a~x", 90000, underA, paced, capped("day:60000:paced")), ok},
		{at("2030-01-15T19:00:00Z"), ok},
		{change("a", `"schedule":null`), ok},
		{debit("d1", 200).on("a~x"), ok},
		{at("2030-01-15T19:10:00Z"), ok},
		// New funds start only the schedule's plan anew: 116,000 over 290 minutes.
		{credit("c1", 26200).on("a~x"), ok},
		{read("a~x"), shows("schedule.planned=400 caps.0.remaining=2000")},
	})
}
