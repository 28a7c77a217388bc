package journal

import "time"

// Cycle is the periods of an allowance, or of a cap that has an anchor. Period 0 starts at the anchor.
type Cycle struct {
	// Every is hour, day, week, month or year, or a duration.
	Every string
	// Anchor is in the account's zone.
	Anchor time.Time
}

// usualLengths are exact for an hour, and otherwise near enough to guess which period holds a time.
var usualLengths = map[string]time.Duration{
	"hour":  time.Hour,
	"day":   24 * time.Hour,
	"week":  7 * 24 * time.Hour,
	"month": 2_629_746 * time.Second,
	"year":  31_556_952 * time.Second,
}

// usualLength is that of a period, in milliseconds.
func (c Cycle) usualLength() int64 {
	length, isNamed := usualLengths[c.Every]
	if !isNamed {
		// Stored terms have been checked.
		length, _ = time.ParseDuration(c.Every)
	}
	return length.Milliseconds()
}

// Start is when a period starts. It counts from the anchor each time, so that a short month does not
// shorten the later ones.
func (c Cycle) Start(n int) int64 {
	if n == 0 {
		return c.Anchor.UnixMilli()
	}
	year, month, day := c.Anchor.Date()
	switch c.Every {
	case "day":
		day += n
	case "week":
		day += 7 * n
	case "month", "year":
		if c.Every == "year" {
			n *= 12
		}
		month += time.Month(n)
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	default:
		return c.Anchor.UnixMilli() + int64(n)*c.usualLength()
	}
	hour, minute, second := c.Anchor.Clock()
	wall := time.Date(year, month, day, hour, minute, second, c.Anchor.Nanosecond(), time.UTC)
	return instant(wall, c.Anchor.Location())
}

// Holding returns the number of the period that holds a time.
func (c Cycle) Holding(t int64) int {
	n := int((t - c.Anchor.UnixMilli()) / c.usualLength())
	for c.Start(n) > t {
		n--
	}
	for c.Start(n+1) <= t {
		n++
	}
	return n
}

// Window returns the start and the end of the period that holds a time.
func (c Cycle) Window(t int64) (start, end int64) {
	n := c.Holding(t)
	return c.Start(n), c.Start(n + 1)
}

// instant is when a zone's clocks first show a wall time, which is given as if in UTC.
// One that they skip comes as much later as they jump. time.Date promises neither.
func instant(wall time.Time, zone *time.Location) int64 {
	offsetAt := func(t time.Time) time.Duration {
		_, offset := t.In(zone).Zone()
		return time.Duration(offset) * time.Second
	}
	before, after := offsetAt(wall.Add(-24*time.Hour)), offsetAt(wall.Add(24*time.Hour))
	if offsetAt(wall.Add(-before)) != before && offsetAt(wall.Add(-after)) == after {
		return wall.Add(-after).UnixMilli()
	}
	return wall.Add(-before).UnixMilli()
}
