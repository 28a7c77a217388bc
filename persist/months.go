package persist

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// MonthsAhead is how many months after the present one get their table early.
const MonthsAhead = 3

// Month is one of the tables among which Postgres divides the runs. SQLite has none.
type Month struct {
	Table string
	// FirstDay is the start of the UTC month that the table is named after.
	FirstDay time.Time
	// The table takes the times from From to before To. An earlier release could set these
	// some hours off the month's own.
	From, To time.Time
}

// IsExact reports whether the table takes just its month.
func (m Month) IsExact() bool {
	return m.From.Equal(m.FirstDay) && m.To.Equal(m.FirstDay.AddDate(0, 1, 0))
}

// Months returns the tables of the months, oldest first. It works on any schema.
func (db *DB) Months(ctx context.Context) ([]Month, error) {
	if db.Kind() != "postgres" {
		return nil, nil
	}
	query := db.Raw(ctx, `
		SELECT c.relname, bounds[1]::timestamptz, bounds[2]::timestamptz
		FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid,
			regexp_match(pg_get_expr(c.relpartbound, 0), 'FROM \(''(.*)''\) TO \(''(.*)''\)') bounds
		WHERE i.inhparent IN (to_regclass('runs'), to_regclass('entries')) AND c.relname ~ '^entries_\d{4}_\d\d$'
		ORDER BY c.relname`)
	return Collect(query, func(r Row, m *Month) (err error) {
		if err := r.Scan(&m.Table, &m.From, &m.To); err != nil {
			return err
		}
		m.From, m.To = m.From.UTC(), m.To.UTC()
		m.FirstDay, err = time.Parse("entries_2006_01", m.Table)
		return err
	})
}

func firstDayOf(t time.Time) time.Time {
	day, _ := ledger.Month.Window(t, time.UTC)
	return day
}

func hasMonth(months []Month, firstDay time.Time) bool {
	return slices.ContainsFunc(months, func(m Month) bool { return m.FirstDay.Equal(firstDay) })
}

// AddMonths makes a table for each month from one time to another that lacks one.
func (db *DB) AddMonths(ctx context.Context, from, to time.Time) error {
	months, err := db.Months(ctx)
	if err != nil || db.Kind() != "postgres" {
		return err
	}
	for day := firstDayOf(from); !day.After(to); day = day.AddDate(0, 1, 0) {
		if hasMonth(months, day) {
			continue
		}
		_, err := db.Exec(ctx, "SELECT set_config('lock_timeout', '5s', true), add_entries_month(?)", day)
		if err != nil {
			return err
		}
	}
	return nil
}

// AddComingMonths makes the tables of the present month and of MonthsAhead more.
func (db *DB) AddComingMonths(ctx context.Context, now time.Time) error {
	return db.AddMonths(ctx, now, firstDayOf(now).AddDate(0, MonthsAhead, 0))
}

// MonthsEnd returns the start of the first month from now on that has no table.
// SQLite needs none, and gives zero.
func (db *DB) MonthsEnd(ctx context.Context, now time.Time) (time.Time, error) {
	if db.Kind() != "postgres" {
		return time.Time{}, nil
	}
	months, err := db.Months(ctx)
	end := firstDayOf(now)
	for hasMonth(months, end) {
		end = end.AddDate(0, 1, 0)
	}
	return end, err
}

// KeptFrom returns the time from which the ledger has all its entries. Earlier ones may have
// been retired. That is recorded, so no table that is made later can move the time back.
func (db *DB) KeptFrom(ctx context.Context) (int64, error) {
	keptFrom, err := db.recordedStart(ctx)
	if err != nil {
		return 0, err
	}
	// The oldest months may also have been dropped by hand, which leaves no record.
	months, err := db.Months(ctx)
	if len(months) > 0 {
		keptFrom = max(keptFrom, months[0].From.UnixMilli())
	}
	return keptFrom, err
}

// recordedStart returns the time before which entries are known to have been dropped, or zero.
func (db *DB) recordedStart(ctx context.Context) (at int64, err error) {
	if db.Kind() == "postgres" {
		err = db.From(ctx, "history_starts", "max(at)").Row().Scan((*Moment)(&at))
	}
	return at, err
}

// droppedTimes returns a test for the times whose runs are gone: those that were retired, and
// those of any month that was dropped by hand.
func (db *DB) droppedTimes(ctx context.Context) (func(at int64) bool, error) {
	start, err := db.recordedStart(ctx)
	if err != nil {
		return nil, err
	}
	months, err := db.Months(ctx)
	var tables timeRanges
	for _, month := range months {
		tables = append(tables, timeRange{from: month.From.UnixMilli(), to: month.To.UnixMilli()})
	}
	isDropped := func(at int64) bool { return at < start || db.Kind() == "postgres" && !tables.hold(at) }
	return isDropped, err
}
