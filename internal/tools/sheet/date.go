package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

var (
	clockTime   = regexp.MustCompile(`(T|,? +)\d{1,2}:\d\d.*$`)
	numbersOnly = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})$`)
	// serialDay is a spreadsheet's count of days, with the time as a fraction.
	serialDay = regexp.MustCompile(`^(\d{5})([.,]\d+)?$`)

	// dateOrders are the orders of day, month and year that a date may have.
	dateOrders  = [3]string{"dmy", "mdy", "ymd"}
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
	// Order is the one that the user gave, if any.
	Order string
	// ruledOut marks the orders that some date of the file does not fit.
	ruledOut [3]bool
	// previous has the readings of the last date. sawUnclear says that some date had several.
	previous   [3]string
	sawUnclear bool
}

// readings gives a date as it reads in each order. A reading that is no date is empty.
func readings(text string) [3]string {
	text = clockTime.ReplaceAllString(text, "")
	if parts := numbersOnly.FindStringSubmatch(text); parts != nil {
		text = strings.Join(parts[1:], " ")
		dmy, mdy := ParseDate(text, "2 1 2006", "2 1 06"), ParseDate(text, "1 2 2006", "1 2 06")
		return [3]string{dmy, mdy, ParseDate(text, "06 01 02")}
	}
	date := ParseDate(text, dateLayouts...)
	if parts := serialDay.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		date = time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	return [3]string{date, date, date}
}

// distinct gives the different dates among some readings, without those of the orders ruled out.
func distinct(dates [3]string, ruledOut [3]bool) (left []string) {
	for i, date := range dates {
		if date != "" && !ruledOut[i] && !slices.Contains(left, date) {
			left = append(left, date)
		}
	}
	return left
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

// Learn notes what a date of the file shows about its order.
func (s *DateStyle) Learn(text string) {
	dates := readings(text)
	if dates == [3]string{} {
		return
	}
	for i, date := range dates {
		s.ruledOut[i] = s.ruledOut[i] || date == ""
	}
	s.sawUnclear = s.sawUnclear || len(distinct(dates, [3]bool{})) > 1
	// Two rows that would be a year or more apart, on the same day of the month, have their year last.
	// Only December and January may be so by chance.
	a, b := min(s.previous[2], dates[2]), max(s.previous[2], dates[2])
	if a != "" && a[:4] != b[:4] && a[8:] == b[8:] && a[5:7]+b[5:7] != "1201" {
		s.ruledOut[2] = true
	}
	s.previous = dates
}

// Doubtful reports whether some date may turn out to be ambiguous.
func (s *DateStyle) Doubtful() bool { return s.sawUnclear && s.Order == "" }

// ReadTime takes a time with no offset as one on the clock of a zone, and a
// bare date as the start of that day.
func (s *DateStyle) ReadTime(text string, zone *time.Location) (time.Time, error) {
	date, err := s.Read(text)
	if err != nil {
		return time.Time{}, err
	}
	clock := strings.ToUpper(strings.TrimLeft(clockTime.FindString(text), "T, "))
	if parts := serialDay.FindStringSubmatch(text); parts != nil && parts[2] != "" {
		const secondsPerDay = 24 * 60 * 60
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
	dates := readings(text)
	all, left := distinct(dates, [3]bool{}), distinct(dates, s.ruledOut)
	switch given := slices.Index(dateOrders[:], s.Order); {
	case text == "":
		return "", nil
	case given >= 0 && dates[given] == "":
		return "", fmt.Errorf("date %.40q is not a date in the order %s", text, s.Order)
	case given >= 0:
		return dates[given], nil
	case len(all) == 0:
		return "", fmt.Errorf("date %.40q is not a date such as 2026-03-04", text)
	case len(all) == 1:
		return all[0], nil
	case len(left) == 1:
		return left[0], nil
	default:
		return "", fmt.Errorf("date %.40q %w: it may be %s; name the order with --date-order dmy, mdy or ymd",
			text, ErrAmbiguous, strings.Join(all, " or "))
	}
}
