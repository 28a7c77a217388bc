package match

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// History is listed by when entries were booked. One may be booked up to 35 days after it occurred,
// and as much before as a caller's clock may be ahead.
const (
	bookedLate  = 36 * 24 * time.Hour
	bookedEarly = 5 * time.Minute
)

// happened is the time that a bank goes by: when the money moved, and not when we wrote it down.
func happened(e *ledger.Entry) time.Time {
	if e.OccurredAt.IsZero() {
		return e.At
	}
	return e.OccurredAt
}

func (m *matcher) beforeEnd(at time.Time) bool { return m.To.IsZero() || at.Before(m.To) }

func (m *matcher) inRange(e *ledger.Entry) bool {
	return !happened(e).Before(m.From) && m.beforeEnd(happened(e))
}

// addEntriesInside adds the entries that the statement must list.
func (m *matcher) addEntriesInside(ctx context.Context) error {
	visit := func(e *ledger.Entry) error {
		if m.beforeEnd(e.At) {
			m.redated -= e.Delta
		}
		if m.beforeEnd(happened(e)) {
			m.redated += e.Delta
		}
		if !m.inRange(e) {
			return nil
		}
		return m.addEntry(e)
	}
	if !m.From.IsZero() {
		if err := m.eachEntry(ctx, m.From.Add(-bookedEarly), m.From, visit); err != nil && !isRetired(err) {
			return err
		}
	}
	var until time.Time
	if !m.To.IsZero() {
		until = m.To.Add(bookedLate)
	}
	return m.eachEntry(ctx, m.From, until, visit)
}

// addEntriesOutside adds the rest of the history or, in a match by amount alone, as much of it as
// is near a row.
func (m *matcher) addEntriesOutside(ctx context.Context) error {
	var from, until time.Time
	if m.By == "" {
		// A further day on each side covers any time zone.
		from, _ = time.Parse(time.DateOnly, addDays(m.firstDate, -m.Days-1))
		until, _ = time.Parse(time.DateOnly, addDays(m.lastDate, m.Days+2))
		until = until.Add(bookedLate)
	}
	visit := func(e *ledger.Entry) error {
		if m.inRange(e) {
			return nil
		}
		return m.addEntry(e)
	}
	err := m.eachEntry(ctx, from, until, visit)
	if isRetired(err) {
		// An open start asks for whatever is kept.
		err = m.eachEntry(ctx, time.Time{}, until, visit)
	}
	if err != nil && !isRetired(err) {
		return fmt.Errorf("looking outside the range for the rows with no entry in it: %w", err)
	}
	return nil
}

// eachEntry visits the entries that were booked in a span. A zero time leaves that end open.
func (m *matcher) eachEntry(ctx context.Context, from, to time.Time, visit func(*ledger.Entry) error) error {
	for e, err := range m.service.Entries(ctx, ledger.HistoryQuery{Account: m.account.ID, From: from, To: to}) {
		if err != nil {
			return err
		}
		m.entries++
		m.Statement.Progress.Report(m.entries, m.account.Version)
		if err := visit(&e); err != nil {
			return err
		}
	}
	return nil
}

// ignores leaves out the opening, and money that only moves between the shards of one account.
func (m *matcher) ignores(t ledger.Type, key string) bool {
	return t == ledger.Opening || m.account.Shards > 0 && strings.Contains(key, "§loan/")
}

func (m *matcher) addEntry(e *ledger.Entry) error {
	if e.Delta == 0 || m.ignores(e.Type, e.Key) {
		return nil
	}
	key := e.Key
	if e.Type == ledger.Posted && e.Ref != "" {
		key = e.Ref
	}
	date := m.dateOf(happened(e))
	entry := movement{
		Difference: Difference{Key: key, Date: date, Version: e.Version, LedgerAmount: e.Delta},
		References: m.references(e),
		Outside:    !m.inRange(e),
		Far:        date < m.nearFrom || m.nearTo != "" && date > m.nearTo,
	}
	m.entryReferences = max(m.entryReferences, len(entry.References))
	return m.keepOpen(entry)
}

func (m *matcher) dateOf(at time.Time) string { return at.In(m.zone).Format(time.DateOnly) }

func addDays(date string, days int64) string {
	day, _ := time.Parse(time.DateOnly, date)
	return day.AddDate(0, 0, int(days)).Format(time.DateOnly)
}

// setNearDates finds the dates between which an entry is near enough to the statement to match.
// With no end to the range they have no end either, since an entry is often booked from the statement.
func (m *matcher) setNearDates() {
	first := m.firstDate
	if from := m.dateOf(m.From); !m.From.IsZero() && (first == "" || from < first) {
		first = from
	}
	if first != "" {
		m.nearFrom = addDays(first, -m.Margin)
	}
	if !m.To.IsZero() {
		m.nearTo = addDays(max(m.lastDate, m.dateOf(m.To.Add(-time.Nanosecond))), m.Margin)
	}
}

func (m *matcher) references(e *ledger.Entry) []string {
	name, inMetadata := strings.CutPrefix(m.By, "metadata.")
	switch {
	case inMetadata:
		return []string{e.Metadata[name]}
	case m.By == "code":
		return []string{e.Code}
	case e.Ref != "":
		// A statement lists a refund, a capture or a posting under the key of what it follows from.
		return []string{e.Key, e.Ref}
	default:
		return []string{e.Key}
	}
}

// isRetired reports whether a read of history was refused for reaching into a retired month, which
// is the only way in which our ranges can be invalid.
func isRetired(err error) bool { return errors.Is(err, ledger.InvalidRequest) }

// firstEntry gives the first entry of a span, or the zero entry.
func (m *matcher) firstEntry(ctx context.Context, from, to time.Time) (ledger.Entry, error) {
	query := ledger.HistoryQuery{Account: m.account.ID, From: from, To: to, Paging: ledger.Paging{Limit: 1}}
	for e, err := range m.service.Entries(ctx, query) {
		return e, err
	}
	return ledger.Entry{}, nil
}

// retiredTest returns a function that reports whether a row with no entry may have a retired one:
// one of its references is a retired key, or its date is in a retired month.
func (m *matcher) retiredTest(ctx context.Context) (func(row movement) bool, error) {
	first, err := m.firstEntry(ctx, time.Time{}, time.Time{})
	if err != nil || first.Version == 1 {
		return func(movement) bool { return false }, err
	}
	retiredDates := map[string]bool{"": false}
	return func(row movement) bool {
		if _, asked := retiredDates[row.Date]; !asked {
			day, _ := time.ParseInLocation(time.DateOnly, row.Date, m.zone)
			_, err := m.firstEntry(ctx, day, day.AddDate(0, 0, 1))
			retiredDates[row.Date] = isRetired(err)
		}
		retired := retiredDates[row.Date]
		for i := 0; i < len(row.References) && !retired && m.By == "key"; i++ {
			_, err := m.service.Operation(ctx, m.account.ID, row.References[i])
			retired = errors.Is(err, ledger.AlreadyApplied)
		}
		return retired
	}, nil
}
