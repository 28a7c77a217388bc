package sheet

import (
	"strings"
	"testing"
)

func TestDates(t *testing.T) {
	after := func(texts ...string) (s DateStyle) {
		for _, text := range texts {
			s.Learn(text)
		}
		return s
	}
	for _, c := range []struct {
		style DateStyle
		// want is the date, or part of the error.
		want  string
		texts []string
	}{
		{after(), "2026-03-25", []string{"2026-03-25", "2026-03-25T23:30:00-05:00", "2026/03/25 9:30", "20260325", "25.03.2026", "3/25/26 9:30 PM", "25 Mar 2026", "25-MAR-26", "March 25, 2026", "46106"}},
		{after(), "2026-03-03", []string{"03/03/2026"}},
		{after(), "is ambiguous", []string{"03/04/2026"}},
		{after("25/03/2026"), "2026-04-03", []string{"03/04/2026"}},
		{after("03/25/2026"), "2026-03-04", []string{"03/04/2026"}},
		{after("25/03/2026", "03/25/2026"), "is ambiguous", []string{"03/04/2026"}},
		{DateStyle{Order: "dmy"}, "2026-04-03", []string{"03/04/2026", "2026-04-03"}},
		{DateStyle{Order: "mdy"}, "2026-03-04", []string{"03/04/2026"}},
		{DateStyle{Order: "mdy"}, "not a date in the order mdy", []string{"25/03/2026"}},
		{after("26-03-14", "26-03-15"), "may be 2014-03-26 or 2026-03-14", []string{"26-03-14"}},
		{after("25-12-14", "26-01-14"), "is ambiguous", []string{"26-01-14"}},
		{after("25.03.26", "26.03.26"), "2026-03-25", []string{"25.03.26"}},
		{after("26-03-14", "26-03-15", "14-03-99"), "2014-03-26", []string{"26-03-14"}},
		{DateStyle{Order: "ymd"}, "2026-03-14", []string{"26-03-14", "26/03/14", "2026-03-14"}},
		{after(), "not a date", []string{"2026-02-30", "13/13/2026", "soon"}},
	} {
		for _, text := range c.texts {
			date, err := c.style.Read(text)
			if err == nil && date != c.want ||
				err != nil && (c.want[0] == '2' || !strings.Contains(err.Error(), c.want)) {
				t.Errorf("%q: got %q, %v; want %s", text, date, err, c.want)
			}
		}
	}
}
