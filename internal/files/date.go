package files

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// DateOrder says which of a date's first two numbers is the day.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	clockTime = regexp.MustCompile(`(T|,? +)\d{1,2}:\d\d.*$`)
	yearLast  = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})$`)
	// serialDay is a spreadsheet's count of days, with the time as a fraction.
	serialDay = regexp.MustCompile(`^(\d{5})([.,]\d+)?$`)

	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "2006年1月2日",
	}
)

// dateStyle is how one file writes its dates.
type dateStyle struct {
	given                                  DateOrder
	sawDayFirst, sawMonthFirst, sawUnclear bool
}

// readings gives a date as it reads day first and month first. One that cannot
// be is empty.
func readings(text string) (dayFirst, monthFirst string) {
	text = clockTime.ReplaceAllString(text, "")
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		text = strings.Join(parts[1:], " ")
		return parseDate(text, "2 1 2006", "2 1 06"), parseDate(text, "1 2 2006", "1 2 06")
	}
	date := parseDate(text, dateLayouts...)
	if parts := serialDay.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		date = time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return date, date
}

func parseDate(text string, layouts ...string) string {
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date.Format(time.DateOnly)
		}
	}
	return ""
}

func (s *dateStyle) learn(text string) {
	if text == "" {
		return
	}
	dayFirst, monthFirst := readings(text)
	s.sawDayFirst = s.sawDayFirst || (dayFirst != "" && monthFirst == "")
	s.sawMonthFirst = s.sawMonthFirst || (monthFirst != "" && dayFirst == "")
	s.sawUnclear = s.sawUnclear || (dayFirst != "" && monthFirst != "" && dayFirst != monthFirst)
}

// doubtful reports whether some date will turn out to be ambiguous.
func (s *dateStyle) doubtful() bool {
	return s.sawUnclear && s.given == "" && s.sawDayFirst == s.sawMonthFirst
}

// readTime takes a time with no offset as one on the clock of a zone, and a
// bare date as the start of that day.
func (s *dateStyle) readTime(text string, zone *time.Location) (time.Time, error) {
	date, err := s.read(text)
	if err != nil {
		return time.Time{}, err
	}
	clock := strings.ToUpper(strings.TrimLeft(clockTime.FindString(text), "T, "))
	if parts := serialDay.FindStringSubmatch(text); parts != nil && parts[2] != "" {
		share, _ := strconv.ParseFloat("0."+parts[2][1:], 64)
		clock = time.Unix(min(int64(share*secondsPerDay+0.5), secondsPerDay-1), 0).UTC().Format(time.TimeOnly)
	}
	if clock == "" {
		// Noon exists on every date, which midnight does not.
		noon, _ := time.ParseInLocation(time.DateTime, date+" 12:00:00", zone)
		start, _ := ledger.Day.Window(noon, zone)
		return start.UTC(), nil
	}
	clock = strings.NewReplacer(" ", "", "UTC", "Z").Replace(clock)
	for _, layout := range []string{"15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
		if at, err := time.ParseInLocation("2006-01-02 "+layout, date+" "+clock, zone); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("time %.40q is not a time such as 2026-03-04T09:30:00Z", text)
}

// read gives a date as 2026-03-04. An empty cell stays empty.
func (s *dateStyle) read(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	date, monthFirst := readings(text)
	switch {
	case s.given == MonthFirst:
		date = monthFirst
	case s.given == DayFirst, date == monthFirst:
	case date == "":
		date = monthFirst
	case monthFirst == "", s.sawDayFirst && !s.sawMonthFirst:
	case s.sawMonthFirst && !s.sawDayFirst:
		date = monthFirst
	default:
		return "", fmt.Errorf("date %.40q %w: it is %s with --date-order dmy, and %s with --date-order mdy", text, ErrAmbiguous, date, monthFirst)
	}
	if date == "" && s.given != "" {
		return "", fmt.Errorf("date %.40q is not a date in the order %s", text, s.given)
	}
	if date == "" {
		return "", fmt.Errorf("date %.40q is not a date such as 2026-03-04", text)
	}
	return date, nil
}
