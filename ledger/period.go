package ledger

import "time"

// Period is a span of the calendar.
type Period string

// The periods. Weeks start on Monday.
const (
	Minute Period = "minute"
	Hour   Period = "hour"
	Day    Period = "day"
	Week   Period = "week"
	Month  Period = "month"
)

// CapPeriods lists the periods that a cap can have.
var CapPeriods = [4]Period{Hour, Day, Week, Month}

// Window returns the start and end of the period that holds t, in UTC.
func (p Period) Window(t time.Time, zone *time.Location) (start, end time.Time) {
	t = t.In(zone)
	year, month, day := t.Date()
	switch p {
	case Minute:
		start = t.Truncate(time.Minute)
		end = start.Add(time.Minute)
	case Hour:
		start, end = hourWindow(t)
	case Day:
		start, end = dayStart(year, month, day, zone), dayStart(year, month, day+1, zone)
	case Week:
		monday := day - (int(t.Weekday())+6)%7
		start, end = dayStart(year, month, monday, zone), dayStart(year, month, monday+7, zone)
	default:
		start, end = dayStart(year, month, 1, zone), dayStart(year, month+1, 1, zone)
	}
	return start.UTC(), end.UTC()
}

// hourWindow ends an hour early where the clocks change inside it, so an hour
// that is repeated counts as two.
func hourWindow(t time.Time) (start, end time.Time) {
	_, minute, second := t.Clock()
	start = t.Add(-onTheClock(0, minute, second) - time.Duration(t.Nanosecond()))
	end = start.Add(time.Hour)
	since, until := t.ZoneBounds()
	if since.After(start) {
		start = since
	}
	if until.After(t) && until.Before(end) {
		end = until
	}
	return start, end
}

// dayStart is the first instant of a date. Some zones skip midnight or repeat
// it, and time.Date may then answer with either side of the change.
func dayStart(year int, month time.Month, day int, zone *time.Location) time.Time {
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day()
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	since, until := t.ZoneBounds()
	if t.Day() != date && t.Hour() > 12 {
		// Midnight was skipped, and t is on the day before.
		return until
	}
	beforeChange := since.Add(-time.Second)
	if t.Sub(since) < 2*time.Hour && beforeChange.Day() == date {
		// Midnight came twice, and t is the second.
		return beforeChange.Add(-onTheClock(beforeChange.Clock()))
	}
	return t
}

// onTheClock gives a time of day as the time since midnight on a day with no change of the clocks.
func onTheClock(hour, minute, second int) time.Duration {
	return time.Duration(hour*3600+minute*60+second) * time.Second
}

// LastDue is the latest time, at or before now, at which the posting falls due.
// It follows the clock on the wall, so "6h" stays at 06:00 when the clocks change.
func (p *Posting) LastDue(now time.Time, zone *time.Location) time.Time {
	every := time.Duration(p.Every)
	midnight, _ := Day.Window(now, zone)
	if every <= time.Hour {
		return midnight.Add(now.Sub(midnight).Truncate(every))
	}
	local := now.In(zone)
	year, month, day := local.Date()
	for wall := onTheClock(local.Clock()).Truncate(every); wall > 0; wall -= every {
		due := time.Date(year, month, day, 0, 0, int(wall.Seconds()), 0, zone)
		if !due.After(now) {
			return due.UTC()
		}
	}
	return midnight
}
