package cache

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// The script knows no calendar. It asks, and Go answers in JSON with milliseconds.
// A question's words are split by tabs:
//
//	ZONE                                the windows of the cap periods
//	shifts ZONE                         the zone's offsets, and the times between them
//	allowance ZONE EVERY ANCHOR SINCE   the period that holds now, and how many lie between SINCE and it
//
// A SINCE of 0 is for an allowance that has given nothing yet.

func answer(question string, now time.Time) string {
	words := strings.Split(question, "\t")
	zone := (&ledger.Settings{Timezone: words[min(1, len(words)-1)]}).Location()
	switch len(words) {
	case 1:
		var windows []string
		for _, period := range ledger.CapPeriods {
			windows = append(windows, window(period, now, zone))
		}
		return "{" + strings.Join(windows, ",") + "}"
	case 2:
		return "{" + window(ledger.Hour, now, zone) + `,"shifts":[` + shifts(now, zone) + "]}"
	default:
		anchor, _ := strconv.ParseInt(words[3], 10, 64)
		since, _ := strconv.ParseInt(words[4], 10, 64)
		start, end, between := allowancePeriod(words[2], zone, anchor, since, now.UnixMilli())
		return fmt.Sprintf(`{"period":[%d,%d],"between":%d}`, start, end, between)
	}
}

func window(period ledger.Period, now time.Time, zone *time.Location) string {
	start, end := period.Window(now, zone)
	return fmt.Sprintf("%q:[%d,%d]", period, start.UnixMilli(), end.UnixMilli())
}

// shifts reaches back past the start of any cap period, and ten years ahead. A
// schedule that runs for longer counts its far minutes at the last offset.
func shifts(now time.Time, zone *time.Location) string {
	t, last := now.AddDate(0, -3, 0).In(zone), now.AddDate(10, 0, 0)
	_, offset := t.Zone()
	text := strconv.Itoa(offset * 1000)
	for {
		_, end := t.ZoneBounds()
		if end.IsZero() || end.After(last) {
			return text
		}
		// Past its table of changes, a zone also has bounds at the turns of years, where the next may be no later.
		if !end.After(t) {
			end = t.Add(24 * time.Hour)
		}
		if _, next := end.Zone(); next != offset {
			text, offset = text+fmt.Sprintf(",%d,%d", end.UnixMilli(), next*1000), next
		}
		t = end
	}
}

func allowancePeriod(every string, zone *time.Location, anchor, since, now int64) (start, end, between int64) {
	c := cycle{every, time.UnixMilli(anchor).In(zone)}
	// An anchor that is meant as now may come from a clock that is a little ahead.
	if since == 0 && anchor > now && anchor-now <= MaxSkew.Milliseconds() {
		return now, c.start(1), 0
	}
	n := c.holding(now)
	if since != 0 {
		between = int64(n - c.holding(since))
	}
	return c.start(n), c.start(n + 1), between
}

// cycle is the periods of an allowance that follows the calendar. Period 0 starts at the anchor.
type cycle struct {
	every  string
	anchor time.Time
}

// start counts from the anchor each time, so that a short month does not shorten the later ones.
func (c cycle) start(n int) int64 {
	if n == 0 {
		return c.anchor.UnixMilli()
	}
	year, month, day := c.anchor.Date()
	switch c.every {
	case "day":
		day += n
	case "week":
		day += 7 * n
	default:
		if c.every == "year" {
			n *= 12
		}
		month += time.Month(n)
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	}
	hour, minute, second := c.anchor.Clock()
	return instant(
		time.Date(year, month, day, hour, minute, second, c.anchor.Nanosecond(), time.UTC),
		c.anchor.Location(),
	)
}

// holding returns the number of the period that holds a time.
func (c cycle) holding(t int64) int {
	days := map[string]float64{"day": 1, "week": 7, "month": 365.2425 / 12, "year": 365.2425}[c.every]
	n := int(float64(t-c.anchor.UnixMilli()) / float64(24*time.Hour/time.Millisecond) / days)
	for c.start(n) > t {
		n--
	}
	for c.start(n+1) <= t {
		n++
	}
	return n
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
