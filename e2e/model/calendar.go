package model

import (
	"cmp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the host may have no zones
)

const day = 24 * time.Hour

// roughLengths are near enough to guess which period holds a time.
var roughLengths = map[string]time.Duration{
	"hour": time.Hour, "day": day, "week": 7 * day, "month": 30 * day, "year": 365 * day,
}

// around returns the ends of the period from an anchor that holds a time. The anchor is in the account's zone.
func around(anchor time.Time, every string, at time.Time) (from, to time.Time) {
	length, known := roughLengths[every]
	if !known {
		length, _ = time.ParseDuration(every)
	}
	start := func(n int) time.Time {
		year, month, date := anchor.Date()
		switch every {
		case "day", "week":
			date += n * int(length/day)
		case "month", "year":
			month += time.Month(n * int(length/(30*day)))
			date = min(date, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
		default:
			return anchor.Add(time.Duration(n) * length)
		}
		hour, minute, second := anchor.Clock()
		reading := time.Date(year, month, date, hour, minute, second, anchor.Nanosecond(), time.UTC)
		return onTheWall(reading, anchor.Location())
	}
	n := int(at.Sub(anchor) / length)
	for start(n).After(at) {
		n--
	}
	for !start(n).After(at) {
		n++
	}
	return start(n - 1), start(n)
}

// onTheWall returns when a zone's clocks first show a reading. One that they skip is read by the offset
// before the skip.
func onTheWall(reading time.Time, zone *time.Location) time.Time {
	offset := func(at time.Time) time.Duration {
		_, seconds := at.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(reading.Add(-day)), offset(reading.Add(day))
	if offset(reading.Add(-before)) != before && offset(reading.Add(-after)) == after {
		return reading.Add(-after)
	}
	return reading.Add(-before)
}

// period returns the ends of the hour, day, week or month that holds a time, in that time's zone.
func period(name string, at time.Time) (from, to time.Time) {
	year, month, date := at.Date()
	midnight := func(month time.Month, date int) time.Time {
		return onTheWall(time.Date(year, month, date, 0, 0, 0, 0, time.UTC), at.Location())
	}
	switch name {
	case "hour":
		from = at.Truncate(time.Minute).Add(-time.Duration(at.Minute()) * time.Minute)
		return from, from.Add(time.Hour)
	case "day":
		return midnight(month, date), midnight(month, date+1)
	case "week":
		monday := date - (int(at.Weekday())+6)%7
		return midnight(month, monday), midnight(month, monday+7)
	default:
		return midnight(month, 1), midnight(month+1, 1)
	}
}

func (s *Schedule) paces() bool { return s != nil && s.Paced }

// opensLike reports whether two schedules have the same start, the same end and the same minutes of the week.
func (s *Schedule) opensLike(other *Schedule) bool {
	s = cmp.Or(s, &Schedule{})
	other = cmp.Or(other, &Schedule{})
	if !s.StartsAt.Equal(other.StartsAt) || !s.EndsAt.Equal(other.EndsAt) {
		return false
	}
	ours, theirs := Schedule{Hours: s.Hours}, Schedule{Hours: other.Hours}
	for passed := time.Duration(0); passed < 7*day; passed += time.Minute {
		minute := time.Unix(0, 0).UTC().Add(passed)
		if ours.open(minute) != theirs.open(minute) {
			return false
		}
	}
	return true
}

// open reports whether the schedule takes spending at a time, which is in the account's zone.
func (s *Schedule) open(at time.Time) bool {
	if s == nil {
		return true
	}
	if at.Before(s.StartsAt) || !s.EndsAt.IsZero() && !at.Before(s.EndsAt) {
		return false
	}
	return len(s.Hours) == 0 || slices.ContainsFunc(s.Hours, func(h Hours) bool {
		on := func(weekday time.Weekday) bool {
			return slices.Contains(h.Days, strings.ToLower(weekday.String()[:3]))
		}
		today, clock := at.Weekday(), at.Format("15:04")
		if h.From < h.To {
			return on(today) && h.From <= clock && clock < h.To
		}
		return on(today) && h.From <= clock || on((today+6)%7) && clock < h.To
	})
}
