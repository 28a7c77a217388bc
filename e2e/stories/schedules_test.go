package stories

import (
	"testing"
	"time"
)

func TestNewSpendingKeepsToTheSchedule(t *testing.T) {
	play(t, []step{
		{
			open(
				"a",
				100,
				`"timezone":"America/New_York","schedule":{"starts_at":"2030-01-16T00:00:00Z","ends_at":"2030-01-22T15:00:00Z",
			"hours":[{"days":["tue","wed"],"from":"09:00","to":"17:00"},{"days":["sun"],"from":"22:00","to":"02:00"}]}`,
			),
			ok,
		},
		{open("a~x", 100, underA), ok},
		{debit("d1", 1).on("a~x"), refused("outside_schedule", "account=a retry_at=2030-01-16T14:00:00Z")},
		{at("2030-01-16T21:59:59Z"), ok},
		{hold("h1", 10), ok},
		{wait(time.Second), ok},
		{read("a~x"), shows("spendable=0 blocked_by.code=outside_schedule blocked_by.retry_at=2030-01-21T03:00:00Z")},
		{capture("k1", "h1", 11), refused("outside_schedule")},
		{
			batch(capture("k1", "h1", 10), credit("c1", 1), debit("d1", 1).force(), refund("r1", "d1", 1)),
			lists("balance=90", "balance=91", "balance=90", "balance=91"),
		},
		{at("2030-01-21T06:59:00Z"), ok},
		{debit("d2", 1), ok},
		{wait(time.Minute), ok},
		{debit("d3", 1), refused("outside_schedule", "retry_at=2030-01-22T14:00:00Z")},
		{at("2030-01-22T15:00:00Z"), ok},
		{debit("d3", 1), refused("outside_schedule", "retry_at=")},
	})
}

func TestAPacedScheduleSpreadsTheFunds(t *testing.T) {
	play(t, []step{
		{open("a", 0, `"schedule":{"paced":true}`), refused("invalid_request")},
		// Three days of 100 minutes.
		{
			open(
				"a",
				3000,
				`"schedule":{"ends_at":"2030-01-18T00:00:00Z","hours":[{"from":"12:00","to":"13:40"}],"paced":true}`,
			),
			ok,
		},
		{debit("d1", 11), refused("cap_exceeded", "period=schedule remaining=10 retry_at=2030-01-15T12:01:00Z")},
		{debit("d1", 10), ok},
		{change("a", `"metadata":{"k":"v"}`), shows("spendable=0 blocked_by.code=cap_exceeded")},
		// A shortfall is made up within the day.
		{wait(50 * time.Minute), ok},
		{read("a"), shows("spendable=500")},
		{debit("d2", 190), ok},
		// What is left of it at midnight is spread over the other two.
		{at("2030-01-16T12:00:00Z"), ok},
		{read("a"), shows("spendable=14")},
		{debit("d3", 14), ok},
		{credit("c1", 200), ok},
		{read("a"), shows("spendable=1")},
		{debit("d4", 400).force().occurred("2030-01-15T13:00:00Z"), ok},
		{wait(time.Minute), ok},
		{read("a"), shows("spendable=12")},
		{at("2030-01-17T13:39:00Z"), ok},
		{debit("d5", 2586), balance(0)},
	})
}

func TestPacingPlansFromALapseHoweverLateItIsWritten(t *testing.T) {
	play(t, []step{
		{open("a", 900, `"schedule":{"ends_at":"2030-01-15T13:40:00Z","paced":true}`), ok},
		{grant("g", 1000, 10*time.Minute), ok},
		{hold("h1", 9).lasting(time.Hour), ok},
		{wait(20 * time.Minute), ok},
		// 900 over the 90 minutes from 12:10, of which 11 have begun.
		{read("a"), shows("spendable=110")},
		{scheduledJob, ok},
		{read("a"), shows("spendable=110")},
		// What the hold frees lapses now: 900 over 80 minutes.
		{release("x1", "h1"), shows("lapsed=9")},
		{read("a"), shows("spendable=11")},
	})
}

func TestPacingCountsTheMinutesOfAClockChange(t *testing.T) {
	const nights = `"timezone":"Europe/Berlin","schedule":{"hours":[{"from":"01:00","to":"04:00"}],"paced":true,"ends_at":`
	play(t, []step{
		// The night of 31 March has 120 of these minutes, and that of 27 October 240.
		{at("2030-03-30T00:00:00Z"), ok},
		{open("a", 3000, nights+`"2030-03-31T12:00:00Z"}`), ok},
		{debit("d1", 11), refused("cap_exceeded", "remaining=10")},
		{at("2030-03-31T00:59:00Z"), ok},
		{debit("d1", 1501), refused("cap_exceeded", "remaining=1500 retry_at=2030-03-31T01:00:00Z")},
		{at("2030-10-26T23:00:00Z"), ok},
		{open("b", 2400, nights+`"2030-10-27T12:00:00Z"}`), ok},
		{debit("d1", 2400).on("b"), refused("cap_exceeded", "remaining=10 retry_at=2030-10-27T02:59:00Z")},
	})
}

func TestAPacedCapCountsOnlyOpenMinutes(t *testing.T) {
	play(t, []step{
		{
			open(
				"a",
				9999,
				`"schedule":{"starts_at":"2030-01-15T18:00:00Z"},"caps":[{"period":"day","amount":1440,"paced":true}]`,
			),
			ok,
		},
		{at("2030-01-15T18:00:00Z"), ok},
		{debit("d1", 9), refused("cap_exceeded", "period=day remaining=4 retry_at=2030-01-15T18:02:00Z")},
		{at("2030-01-16T00:00:00Z"), ok},
		{read("a"), shows("spendable=1")},
	})
}

func TestHoursFollowTheClockOnTheWall(t *testing.T) {
	play(t, []step{
		{at("2030-03-30T12:00:00Z"), ok},
		{open("a", 100, zone("Europe/Berlin"), `"schedule":{"hours":[{"from":"02:15","to":"02:45"}]}`), ok},
		// The clocks skip these hours on 31 March, and repeat them on 27 October.
		{debit("d1", 1), refused("outside_schedule", "retry_at=2030-04-01T00:15:00Z")},
		{at("2030-10-27T00:44:59Z"), ok},
		{debit("d1", 1), ok},
		{wait(time.Second), ok},
		{debit("d2", 1), refused("outside_schedule", "retry_at=2030-10-27T01:15:00Z")},
		{at("2030-10-27T01:15:00Z"), ok},
		{debit("d2", 1), ok},
		{wait(30 * time.Minute), ok},
		{debit("d3", 1), refused("outside_schedule", "retry_at=2030-10-28T01:15:00Z")},
	})
}

func TestPacingCountsOnlyTheMinutesThatTheAncestorsLeave(t *testing.T) {
	const twoDays = `"schedule":{"ends_at":"2030-01-17T00:00:00Z","paced":true}`
	play(t, []step{
		{open("a", 99999, `"schedule":{"hours":[{"from":"13:00","to":"14:00"}]}`), ok},
		{open("a~x", 1200, underA, twoDays), ok},
		{open("a~y", 9999, underA, `"caps":[{"period":"day","amount":600,"paced":true}]`), ok},
		{read("a"), shows("schedule.open=false schedule.planned=")},
		{read("a~x"), shows("schedule.open=true schedule.planned=0 blocked_by.code=outside_schedule")},
		{debit("d1", 1).on("a~y"), refused("outside_schedule", "account=a retry_at=2030-01-15T13:00:00Z")},
		{at("2030-01-15T13:29:00Z"), ok},
		{debit("d1", 100).on("a~x"), ok},
		{read("a~x"), shows("spendable=200 schedule.planned=300 schedule.spent=100")},
		{debit("d1", 100).on("a~y"), ok},
		{read("a~y"), shows("spendable=200 caps.0.planned=300 caps.0.spent=100 caps.0.remaining=200")},
		{debit("d2", 500).on("a~y"), refused("cap_exceeded", "retry_at=2030-01-15T13:59:00Z")},
		{at("2030-01-16T13:59:00Z"), ok},
		{debit("d2", 1100).on("a~x"), balance(0)},
	})
}

func TestWiderHoursOfAnAncestorDoNotOpenTheMinutesThatHavePassed(t *testing.T) {
	play(t, []step{
		{open("a", 99999, `"schedule":{"hours":[{"from":"20:00","to":"21:00"}]}`), ok},
		{open("a~x", 60000, underA, `"schedule":{"ends_at":"2030-01-16T00:00:00Z","paced":true}`), ok},
		{at("2030-01-15T19:00:00Z"), ok},
		{change("a", `"schedule":null`), ok},
		// The funds are spread over the 300 minutes that are left.
		{read("a~x"), shows("spendable=200")},
		{debit("d1", 150).on("a~x"), ok},
		{wait(time.Minute), ok},
		{read("a~x"), shows("spendable=250")},
	})
}

func TestPacingCountsTheHoursThatLevelsInDifferentZonesShare(t *testing.T) {
	const line = `"schedule":{"ends_at":"2030-03-12T00:00:00Z","hours":[{"from":"09:00","to":"12:00"}],"paced":true}`
	play(t, []step{
		// The wallet closes at 15:00 UTC. The line opens at 14:00 UTC on the 9th, and at 13:00 from the 10th.
		{at("2030-03-09T14:00:00Z"), ok},
		{open("a", 99999, zone("Europe/Berlin"), `"schedule":{"hours":[{"from":"08:00","to":"16:00"}]}`), ok},
		{open("a~x", 3000, underA, zone("America/New_York"), line), ok},
		{read("a~x"), shows("spendable=10")},
		{debit("d1", 600).on("a~x"), refused("cap_exceeded", "retry_at=2030-03-09T14:59:00Z")},
		// The plan begins anew at midnight in New York, before the next open minute.
		{debit("d1", 601).on("a~x"), refused("cap_exceeded", "retry_at=2030-03-10T05:00:00Z")},
		// Hours that never meet leave nothing to spend.
		{change("a", `"schedule":{"hours":[{"from":"20:00","to":"21:00"}]}`), ok},
		{read("a~x"), shows("spendable=0 schedule.planned=0 blocked_by.account=a")},
	})
}

func TestAReadSaysWhatEachCapLeaves(t *testing.T) {
	const caps = `"caps":[{"period":"day","amount":50,"remaining":1},{"period":"month","amount":70}]`
	play(t, []step{
		{open("a", 100, caps, `"schedule":{"open":false,"planned":5}`), ok},
		{debit("d1", 60).force(), ok},
		{read("a"), shows("caps.0.remaining=0 caps.0.planned= caps.1.remaining=10")},
		{read("a"), shows("schedule.open=true schedule.planned=")},
		{wait(day), ok},
		{read("a"), shows("caps.0.remaining=50 caps.1.remaining=10")},
	})
}
