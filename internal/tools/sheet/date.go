package sheet

import (
	"cmp"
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

const secondsPerDay = 24 * 60 * 60

var (
	clockTime = regexp.MustCompile(`(T|,? +)\d{1,2}:\d\d.*$`)
	yearLast  = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})$`)
	// serialDay is a spreadsheet's count of days, with the time as a fraction.
	serialDay = regexp.MustCompile(`^(\d{5})([.,]\d+)?$`)

	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006", "2006年1月2日",
	}
	clockLayouts = []string{
		"15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00",
		"15:04:05", "15:04", "3:04:05PM", "3:04PM",
	}
)

// DateStyle is how one file writes its dates.
type DateStyle struct {
	// order is the one that the user gave, if any.
	order DateOrder
	// These say which orders the file's dates have shown, and whether any could be read in both.
	sawDayFirst, sawMonthFirst, sawUnclear bool
}

// readings gives a date as it reads day first and month first. A reading that is no date
// is empty.
func readings(text string) (dayFirst, monthFirst string) {
	text = clockTime.ReplaceAllString(text, "")
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		text = strings.Join(parts[1:], " ")
		return ParseDate(text, "2 1 2006", "2 1 06"), ParseDate(text, "1 2 2006", "1 2 06")
	}
	date := ParseDate(text, dateLayouts...)
	if parts := serialDay.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		date = time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return date, date
}

// ParseDate gives a date as 2026-03-04, or "" if the text has none of the layouts.
func ParseDate(text string, layouts ...string) string {
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date.Format(time.DateOnly)
		}
	}
	return ""
}

// Learn notes what a date of the file shows about the order of day and month.
func (s *DateStyle) Learn(text string) {
	if text == "" {
		return
	}
	dayFirst, monthFirst := readings(text)
	s.sawDayFirst = s.sawDayFirst || (dayFirst != "" && monthFirst == "")
	s.sawMonthFirst = s.sawMonthFirst || (monthFirst != "" && dayFirst == "")
	s.sawUnclear = s.sawUnclear || (dayFirst != "" && monthFirst != "" && dayFirst != monthFirst)
}

// Doubtful reports whether some date will turn out to be ambiguous.
func (s *DateStyle) Doubtful() bool {
	return s.sawUnclear && s.order == "" && s.sawDayFirst == s.sawMonthFirst
}

// ReadTime takes a time with no offset as one on the clock of a zone, and a
// bare date as the start of that day.
func (s *DateStyle) ReadTime(text string, zone *time.Location) (time.Time, error) {
	date, err := s.Read(text)
	if err != nil {
		return time.Time{}, err
	}
	clock := strings.ToUpper(strings.TrimLeft(clockTime.FindString(text), "T, "))
	if parts := serialDay.FindStringSubmatch(text); parts != nil && parts[2] != "" {
		share, _ := strconv.ParseFloat("0."+parts[2][1:], 64)
		second := min(int64(share*secondsPerDay+0.5), secondsPerDay-1)
		clock = time.Unix(second, 0).UTC().Format(time.TimeOnly)
	}
	if clock == "" {
		start, err := StartOfDay(date, zone)
		return start.UTC(), err
	}
	clock = strings.NewReplacer(" ", "", "UTC", "Z").Replace(clock)
	for _, layout := range clockLayouts {
		if at, err := time.ParseInLocation("2006-01-02 "+layout, date+" "+clock, zone); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("time %.40q is not a time such as 2026-03-04T09:30:00Z", text)
}

// StartOfDay gives the first instant of a date such as 2026-03-04 in a zone.
func StartOfDay(date string, zone *time.Location) (time.Time, error) {
	// Noon exists on every date, which midnight does not.
	noon, err := time.ParseInLocation(time.DateTime, date+" 12:00:00", zone)
	if err != nil {
		return time.Time{}, err
	}
	start, _ := ledger.Day.Window(noon, zone)
	return start, nil
}

// Read gives a date as 2026-03-04. An empty cell stays empty.
func (s *DateStyle) Read(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	dayFirst, monthFirst := readings(text)
	var date string
	switch {
	case s.order == DayFirst:
		date = dayFirst
	case s.order == MonthFirst:
		date = monthFirst
	case dayFirst == monthFirst, dayFirst == "", monthFirst == "":
		date = cmp.Or(dayFirst, monthFirst)
	case s.sawDayFirst && !s.sawMonthFirst:
		date = dayFirst
	case s.sawMonthFirst && !s.sawDayFirst:
		date = monthFirst
	default:
		return "", fmt.Errorf("date %.40q %w: it is %s with --date-order dmy, and %s with --date-order mdy",
			text, ErrAmbiguous, dayFirst, monthFirst)
	}
	if date == "" && s.order != "" {
		return "", fmt.Errorf("date %.40q is not a date in the order %s", text, s.order)
	}
	if date == "" {
		return "", fmt.Errorf("date %.40q is not a date such as 2026-03-04", text)
	}
	return date, nil
}
