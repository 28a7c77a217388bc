package cache

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// The script knows no calendar. It asks, and Go answers in JSON with milliseconds.
// A question's words are split by tabs:
//
//	ZONE                           the windows of the cap periods
//	shifts ZONE                    the zone's offsets, and the times between them
//	cycle ZONE EVERY ANCHOR TIME   the period that holds TIME, and its number from the anchor
//
// A TIME of 0 is now. The answer for any other is lasting.

// IsZone reports whether a question is of the first kind.
func IsZone(question string) bool { return !strings.Contains(question, "\t") }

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
		at, _ := strconv.ParseInt(words[4], 10, 64)
		cycle := journal.Cycle{Every: words[2], Anchor: time.UnixMilli(anchor).In(zone)}
		n := cycle.Holding(cmp.Or(at, now.UnixMilli()))
		return fmt.Sprintf(`{"period":[%d,%d],"number":%d,"is_lasting":%t}`,
			cycle.Start(n), cycle.Start(n+1), n, at != 0)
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
