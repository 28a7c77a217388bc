package stories

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

// capped is the caps setting, from words such as "day:100" and "hour:60:paced".
func capped(caps ...string) string {
	objects := make([]string, len(caps))
	for i, words := range caps {
		parts := strings.Split(words, ":")
		objects[i] = fmt.Sprintf(`{"period":%q,"amount":%s,"paced":%t}`, parts[0], parts[1], len(parts) > 2)
	}
	return `"caps":[` + strings.Join(objects, ",") + "]"
}

func zone(name string) string { return `"timezone":` + strconv.Quote(name) }

func TestACapBoundsAllSpending(t *testing.T) {
	play(t, []step{
		{open("a", 1000, capped("day:100")), shows("caps.0.spent=0 caps.0.resets_at=2030-01-16T00:00:00Z")},
		{open("b", 0), ok},
		{batch(debit("d1", 40), hold("h1", 30), transfer("t1", "b", 20), credit("c1", 500)), ok},
		{debit("d2", 11), refused("cap_exceeded", "account=a period=day remaining=10 retry_at=2030-01-15T12:15:00Z")},
		{hold("h2", 11), refused("cap_exceeded")},
		{transfer("t2", "b", 11), refused("cap_exceeded")},
		{capture("k1", "h1", 41), refused("cap_exceeded")},
		{capture("k1", "h1", 25), ok},
		{debit("d2", 99).partial(), shows("amount=15")},
		{debit("d3", 1).partial(), refused("cap_exceeded", "remaining=0")},
		{debit("d3", 7).force(), ok},
		{read("a"), shows("caps.0.spent=107")},
		{debit("d4", 1), refused("cap_exceeded", "remaining=0")},
	})
}

func TestACapKnowsWhatWasSpentBeforeIt(t *testing.T) {
	play(t, []step{
		{open("a", 1000), ok},
		{debit("d1", 40), ok},
		{wait(time.Hour), ok},
		{change("a", capped("hour:50", "day:50")), shows("caps.0.spent=0 caps.1.spent=40")},
		{debit("d2", 11), refused("cap_exceeded", "period=day remaining=10")},
		{change("a", capped("day:30")), shows("caps.0.spent=40")},
		{debit("d2", 1), refused("cap_exceeded", "remaining=0")},
		{change("a", `"caps":null`), ok},
		{debit("d2", 20), ok},
		{change("a", capped("day:61")), shows("caps.0.spent=60")},
		{debit("d3", 1), ok},
	})
}

func TestEachCapResetsAtTheEndOfItsOwnPeriod(t *testing.T) {
	play(t, []step{
		{at("2032-02-28T23:59:59.999-05:00"), ok},
		{open("a", 1000, zone("America/New_York"), capped("hour:10", "day:20", "week:25", "month:25")), ok},
		{debit("d1", 10), ok},
		{debit("d2", 1), refused("cap_exceeded", "period=hour retry_at=2032-02-29T05:00:00Z")},
		{wait(time.Millisecond), ok},
		{
			read("a"),
			shows(
				"caps.0.spent=0 caps.1.spent=0 caps.2.spent=10 caps.3.spent=10 caps.3.resets_at=2032-03-01T05:00:00Z",
			),
		},
		{debit("d2", 10), ok},
		// Of the caps in the way, the refusal names the last to make room.
		{debit("d3", 6), refused("cap_exceeded", "remaining=5 retry_at=2032-03-01T05:00:00Z")},
		// The leap day is a Sunday, so all four periods end with it.
		{at("2032-03-01T00:00:00-05:00"), ok},
		{debit("d3", 10), ok},
		{read("a"), shows("caps.0.spent=10 caps.1.spent=10 caps.2.spent=10 caps.3.spent=10")},
		{at("2032-03-31T23:00:00-04:00"), ok},
		{debit("d4", 10), ok},
		{at("2032-04-01T00:00:00-04:00"), ok},
		{debit("d5", 10), ok},
		{read("a"), shows("caps.2.spent=20 caps.2.resets_at=2032-04-05T04:00:00Z caps.3.spent=10")},
		{at("2033-04-01T00:00:00-04:00"), ok},
		{debit("d6", 1), ok},
		{read("a"), shows("caps.0.spent=1 caps.1.spent=1 caps.2.spent=1 caps.3.spent=1")},
	})
}

func TestOnlyTheOriginalPeriodIsRestored(t *testing.T) {
	const day = 24 * time.Hour
	play(t, []step{
		{open("a", 1000, capped("day:100", "month:500")), ok},
		{batch(debit("d1", 40), hold("h1", 30).lasting(2*day), hold("h2", 20).lasting(2*day), hold("h3", 10)), ok},
		{refund("r1", "d1", 5), ok},
		{read("a"), shows("caps.0.spent=95 caps.1.spent=95")},
		{wait(day), ok},
		{debit("d2", 90), ok},
		{batch(refund("r2", "d1", 5), release("x1", "h2")), ok},
		{claimsJob, ok},
		{read("a"), shows("caps.0.spent=90 caps.1.spent=150")},
		// 30 of the capture counted yesterday, with its hold. Only the excess is today's.
		{capture("k1", "h1", 41), refused("cap_exceeded", "remaining=10")},
		{capture("k1", "h1", 38), ok},
		{read("a"), shows("caps.0.spent=98 caps.1.spent=158")},
		{refund("r3", "k1", 20), ok},
		{read("a"), shows("caps.0.spent=90 caps.1.spent=138")},
		{capture("k2", "h3", rest), ok},
		{refund("r4", "k1", rest), ok},
		{read("a"), shows("caps.0.spent=100 caps.1.spent=130")},
	})
}

func TestAPacedCapOpensByTheMinute(t *testing.T) {
	play(t, []step{
		{open("a", 1000, capped("hour:100:paced")), ok},
		{debit("d1", 2), refused("cap_exceeded", "remaining=1 retry_at=2030-01-15T12:01:00Z")},
		{debit("d1", 50), refused("cap_exceeded", "retry_at=2030-01-15T12:29:00Z")},
		{at("2030-01-15T12:28:59.999Z"), ok},
		{debit("d1", 50), refused("cap_exceeded", "remaining=48")},
		{wait(time.Millisecond), ok},
		{debit("d1", 50), ok},
		{debit("d2", 50), refused("cap_exceeded", "remaining=0 retry_at=2030-01-15T12:59:00Z")},
		{debit("d2", 51), refused("cap_exceeded", "retry_at=2030-01-15T13:00:00Z")},
		{at("2030-01-15T12:59:00Z"), ok},
		{debit("d2", 51).partial(), shows("amount=50")},
		{wait(time.Minute), ok},
		{debit("d3", 51).partial(), shows("amount=1")},
	})
}

func TestAHugePacedCapIsExact(t *testing.T) {
	const minutes, passed = 31 * 1440, 14*1440 + 721
	const share = int64(9007199254740991 * passed / minutes)
	play(t, []step{
		{open("a", most, capped("month:9007199254740991:paced")), ok},
		{
			debit("d1", share+1),
			refused("cap_exceeded", fmt.Sprint("remaining=", share), "retry_at=2030-01-15T12:01:00Z"),
		},
		{debit("d1", most).partial(), balance(most - share)},
	})
}

func TestCapsWhenTheClocksGoForward(t *testing.T) {
	play(t, []step{
		{at("2030-03-31T01:59:00+01:00"), ok},
		// The day has 23 hours, so this is one a minute.
		{
			open("a", 9000, zone("Europe/Berlin"), capped("day:1380:paced")),
			shows("caps.0.resets_at=2030-03-31T22:00:00Z"),
		},
		{debit("d1", 9000).partial(), shows("amount=120")},
		{debit("d2", 1), refused("cap_exceeded", "retry_at=2030-03-31T01:00:00Z")},
		{at("2030-03-31T03:00:00+02:00"), ok},
		{debit("d2", 9000).partial(), shows("amount=1")},
		{at("2030-03-31T23:59:00+02:00"), ok},
		{debit("d3", 9000).partial(), shows("amount=1259")},
		{wait(time.Minute), ok},
		{read("a"), shows("caps.0.spent=0 caps.0.resets_at=2030-04-01T22:00:00Z")},
	})
}

func TestCapsWhenTheClocksGoBack(t *testing.T) {
	play(t, []step{
		{at("2030-10-27T02:30:00+02:00"), ok},
		// The day has 25 hours, so this is one a minute.
		{open("a", 9000, zone("Europe/Berlin"), capped("hour:150", "day:1500:paced")), ok},
		{debit("d1", 9000).partial(), shows("amount=150")},
		{debit("d2", 1), refused("cap_exceeded", "period=hour retry_at=2030-10-27T01:00:00Z")},
		{at("2030-10-27T02:30:00+01:00"), ok},
		{debit("d2", 9000).partial(), shows("amount=61")},
		{at("2030-10-27T23:30:00+01:00"), ok},
		{read("a"), shows("caps.1.spent=211 caps.1.resets_at=2030-10-27T23:00:00Z")},
	})
}

func TestCapsInAZoneThatIsOffByThreeQuartersOfAnHour(t *testing.T) {
	play(t, []step{
		{at("2030-01-31T17:59:00Z"), ok},
		{open("a", 1000, zone("Asia/Kathmandu"), capped("hour:60:paced", "month:100")), ok},
		{open("b", 1000, capped("hour:10")), ok},
		{batch(debit("d1", 99).partial(), debit("d1", 99).partial().on("b")), lists("amount=45", "amount=10")},
		{at("2030-01-31T18:00:00Z"), ok},
		{batch(debit("d2", 99).partial(), debit("d2", 99).partial().on("b")), lists("amount=1", "amount=10")},
		{debit("d3", 55), refused("cap_exceeded", "retry_at=2030-01-31T18:15:00Z")},
		{at("2030-01-31T18:15:00Z"), ok},
		{batch(debit("d3", 99).partial(), debit("d3", 99).partial().on("b")), lists("amount=1", "error=cap_exceeded")},
		{
			read("a"),
			shows("caps.0.resets_at=2030-01-31T19:15:00Z caps.1.spent=1 caps.1.resets_at=2030-02-28T18:15:00Z"),
		},
	})
}

func TestARequestCannotSetWhatACapHasSpent(t *testing.T) {
	const caps = `"caps":[{"period":"day","amount":50,"spent":45,"resets_at":"2031-01-01T00:00:00Z"}]`
	play(t, []step{
		{open("a", 100, caps), shows("caps.0.spent=0 caps.0.resets_at=2030-01-16T00:00:00Z")},
		{debit("d1", 10), ok},
		{change("a", caps), shows("caps.0.spent=10 spendable=40")},
	})
}

func TestRetryAtAllowsForShortHolds(t *testing.T) {
	play(t, []step{
		{open("a", 1000, capped("day:60")), ok},
		{open("b", 100), ok},
		{
			batch(
				debit("d1", 10),
				hold("long", 20).lasting(2*day),
				hold("short", 30).lasting(2*time.Second),
				hold("h", 90).lasting(time.Minute).on("b"),
			),
			ok,
		},
		{debit("d2", 30), refused("cap_exceeded", "retry_at=2030-01-15T12:00:02Z")},
		{debit("d2", 51), refused("cap_exceeded", "retry_at=2030-01-16T00:00:00Z")},
		{debit("d2", 100).on("b"), refused("insufficient_funds", "retry_at=2030-01-15T12:01:00Z")},
		{debit("d2", 101).on("b"), refused("insufficient_funds", "retry_at=")},
		{wait(2 * time.Second), ok},
		{claimsJob, ok},
		{debit("d2", 30), ok},
	})
}
