package cache

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func milliseconds(t *testing.T, text string) int64 {
	t.Helper()
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.UnixMilli()
}

func TestAllowancePeriodsFollowTheCalendar(t *testing.T) {
	for name, c := range map[string]struct{ zone, every, anchor, now, start, end string }{
		"a short month": {"UTC", "month", "2026-01-31T09:00:00Z", "2026-03-01T00:00:00Z", "2026-02-28T09:00:00Z", "2026-03-31T09:00:00Z"},
		"a leap day":    {"UTC", "year", "2024-02-29T00:00:00Z", "2027-06-01T00:00:00Z", "2027-02-28T00:00:00Z", "2028-02-29T00:00:00Z"},
		"a skipped time": {"Europe/Berlin", "day", "2026-03-01T02:30:00+01:00", "2026-03-29T12:00:00Z",
			"2026-03-29T03:30:00+02:00", "2026-03-30T02:30:00+02:00"},
		"a repeated time": {"Europe/Berlin", "day", "2026-10-01T02:30:00+02:00", "2026-10-25T02:45:00+01:00",
			"2026-10-25T02:30:00+02:00", "2026-10-26T02:30:00+01:00"},
		"an anchor far ahead": {"UTC", "week", "2026-06-15T00:00:00Z", "2026-06-02T00:00:00Z", "2026-06-01T00:00:00Z", "2026-06-08T00:00:00Z"},
	} {
		question := fmt.Sprintf("cycle\t%s\t%s\t%d\t0", c.zone, c.every, milliseconds(t, c.anchor))
		want := fmt.Sprintf(`{"period":[%d,%d],`, milliseconds(t, c.start), milliseconds(t, c.end))
		if got := answer(question, time.UnixMilli(milliseconds(t, c.now))); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPeriodsAreNumberedFromTheAnchor(t *testing.T) {
	anchor, at := milliseconds(t, "2026-01-31T00:00:00Z"), milliseconds(t, "2026-07-30T00:00:00Z")
	got := answer(fmt.Sprintf("cycle\tUTC\tmonth\t%d\t%d", anchor, at), time.Time{})
	if want := `"number":5,"is_lasting":true}`; !strings.HasSuffix(got, want) {
		t.Errorf("the period from 30 June is %s, want %s", got, want)
	}
}

func TestShiftsListEachChangeOfOffsetForTenYears(t *testing.T) {
	now := time.UnixMilli(milliseconds(t, "2026-12-01T00:00:00Z"))
	for name, want := range map[string]int{"Asia/Kolkata": 0, "Europe/Berlin": 21} {
		zone, err := ledger.Zone(name)
		if err != nil {
			t.Fatal(err)
		}
		text := shifts(now, zone)
		if got := strings.Count(text, ",") / 2; got != want {
			t.Errorf("%s has %d changes, want %d", name, got, want)
		}
		if first := fmt.Sprintf(
			"7200000,%d,3600000,",
			milliseconds(t, "2026-10-25T01:00:00Z"),
		); want > 0 &&
			!strings.HasPrefix(text, first) {
			t.Errorf("%s starts with %.40s, want %s", name, text, first)
		}
	}
}
