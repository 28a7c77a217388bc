package persist

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/ledger"
)

// MonthsAhead is how many months after the present one get their partition of runs early.
const MonthsAhead = 3

// Months returns the start of each UTC month that has a partition of runs, in
// order. SQLite has none.
func (db *DB) Months(ctx context.Context) ([]time.Time, error) {
	if db.Kind() != "postgres" {
		return nil, nil
	}
	return Collect(db.From(ctx, "pg_inherits", "c.relname").Joins("JOIN pg_class c ON c.oid = t.inhrelid").
		Where(`t.inhparent = 'runs'::regclass AND c.relname ~ '^entries_\d{4}_\d\d$'`).Order("c.relname"),
		func(r Row, month *time.Time) error {
			var name string
			err := r.Scan(&name)
			if err == nil {
				*month, err = time.Parse("entries_2006_01", name)
			}
			return err
		})
}

// AddMonths makes a partition of runs for each month from one time to another that lacks one.
func (db *DB) AddMonths(ctx context.Context, from, to time.Time) error {
	months, err := db.Months(ctx)
	if err != nil || db.Kind() != "postgres" {
		return err
	}
	made := map[int64]bool{}
	for _, month := range months {
		made[month.Unix()] = true
	}
	month, _ := ledger.Month.Window(from, time.UTC)
	for ; !month.After(to) && err == nil; month = month.AddDate(0, 1, 0) {
		if !made[month.Unix()] {
			err = db.Write(ctx, func(tx *gorm.DB) error {
				return tx.Exec("SELECT set_config('lock_timeout', '5s', true), add_entries_month(?)", month).Error
			})
		}
	}
	return err
}

// KeptFrom returns the start of the oldest month of entries that has not been
// retired. It is zero where all are kept.
func (db *DB) KeptFrom(ctx context.Context) (int64, error) {
	months, err := db.Months(ctx)
	if len(months) == 0 {
		return 0, err
	}
	return months[0].UnixMilli(), err
}
