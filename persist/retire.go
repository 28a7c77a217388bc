package persist

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
)

// Retiring reads in short pages, since a long snapshot would bloat the hot rows. It is for Postgres only.

// Month is the start of a month in UTC.
type Month struct{ time.Time }

// Table is the name of the month's partition of runs.
func (m Month) Table() string { return m.UTC().Format("entries_2006_01") }

// End is the start of the next month.
func (m Month) End() time.Time { return m.AddDate(0, 1, 0) }

const inMonth = "t.at >= ? AND t.at < ?"

// OwnsRuns reports whether the role may drop months.
func (db *DB) OwnsRuns(ctx context.Context) (owns bool, err error) {
	err = db.From(ctx, "pg_class", "pg_has_role(t.relowner, 'USAGE')").Where("t.oid = 'runs'::regclass").Row().Scan(&owns)
	return owns, err
}

// FlightBefore returns a flight that began before a time and has not ended, or nil.
func (db *DB) FlightBefore(ctx context.Context, before time.Time) (*journal.Claim, error) {
	return First(Collect(db.From(ctx, "claims", ClaimColumns).Where("t.state = 'open' AND t.kind = ? AND t.at < ?", journal.ClaimFlight, before).Limit(1), ScanClaim))
}

// MonthRuns returns the runs of a month that come after one, by account and in order:
// at least one if there is one, and then more until they have so many entries.
func (db *DB) MonthRuns(ctx context.Context, m Month, after *journal.Run, entries int) ([]journal.Run, error) {
	const order = "t.account, t.at, t.version"
	candidates := db.From(ctx, "runs", "*").Where(inMonth, m.Time, m.End()).
		Where("("+order+") > (?, ?, ?)", after.Account, db.At(after.At), after.Version).Order(order).Limit(entries)
	return Collect(db.Raw(ctx, "SELECT "+RunColumns+` FROM (
		SELECT t.*, sum(COALESCE(t.count, 1)) OVER (ORDER BY `+order+` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
		FROM (?) t) t WHERE COALESCE(earlier, 0) < ? ORDER BY `+order, candidates, entries), ScanRun)
}

// KeepRemains stores what stays of runs that are about to be dropped. It may be repeated.
func (db *DB) KeepRemains(ctx context.Context, all []journal.Remains) error {
	accounts, versions, lines := make([]string, len(all)), make([]int64, len(all)), make([][]byte, len(all))
	for i, r := range all {
		accounts[i], versions[i], lines[i] = r.Account, r.Version, r.Lines
	}
	return db.dialect.durably(ctx, Query{
		SQL: `INSERT INTO retired_keys (account, version, lines) SELECT * FROM unnest($1::text[], $2::bigint[], $3::bytea[])
			ON CONFLICT (account, version) DO UPDATE SET lines = excluded.lines`,
		Args: []any{accounts, versions, lines},
	})
}

// runsPerRead bounds one read of the view entries, unless that many runs have one account and time.
const runsPerRead = 500

// MonthEntries visits each row that the view entries has for a month, as a JSON
// object of all its columns, by account and in order.
func (db *DB) MonthEntries(ctx context.Context, m Month, visit func(object []byte) error) error {
	type edge struct {
		account string
		at      int64
	}
	for after := (&edge{}); after != nil; {
		later := func(table, columns string) *gorm.DB {
			return db.From(ctx, table, columns).Where(inMonth, m.Time, m.End()).Where("(t.account, t.at) > (?, ?)", after.account, db.At(after.at))
		}
		last, err := First(Collect(later("runs", "t.account, t.at").Order("t.account, t.at").Offset(runsPerRead).Limit(1),
			func(r Row, e *edge) error { return r.Scan(&e.account, (*Moment)(&e.at)) }))
		if err != nil {
			return err
		}
		page := later("entries", "to_json(t)::text").Order("t.account, t.at, t.version")
		if last != nil {
			page = page.Where("(t.account, t.at) <= (?, ?)", last.account, db.At(last.at))
		}
		err = db.Write(ctx, func(tx *gorm.DB) error {
			// The planner takes each run for a hundred rows, and would compile the query for every page.
			if err := tx.Exec("SELECT set_config('timezone', 'UTC', true), set_config('jit', 'off', true)").Error; err != nil {
				return err
			}
			_, err := Collect(tx.Raw("?", page), func(r Row, _ *struct{}) error {
				var object []byte
				if err := r.Scan(&object); err != nil {
					return err
				}
				return visit(object)
			})
			return err
		})
		if after = last; err != nil {
			return err
		}
	}
	return nil
}

// ErrBusy means that another session is using a table.
var ErrBusy = errors.New("another session is using the table runs")

// DropMonth drops a month whose remains are kept, and notes its file, in one transaction.
// Writes queue behind its wait for the lock, so after 50 ms it gives up with ErrBusy.
func (db *DB) DropMonth(ctx context.Context, m Month, entries int64, file string) error {
	err := db.Write(ctx, func(tx *gorm.DB) error {
		err := tx.Exec(`INSERT INTO retired_months (month, entries, file) VALUES (?, ?, ?)
			ON CONFLICT (month) DO UPDATE SET entries = retired_months.entries + excluded.entries`, m.Time, entries, file).Error
		if err == nil {
			err = tx.Exec("SELECT set_config('lock_timeout', '50ms', true)").Error
		}
		if err == nil {
			err = tx.Exec("DROP TABLE " + m.Table()).Error
		}
		return err
	})
	if code := codeOf(err); code == "55P03" || code == "40P01" {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return err
}

// CountMonth counts a month's entries.
func (db *DB) CountMonth(ctx context.Context, m Month) (count int64, err error) {
	err = db.From(ctx, "runs", "COALESCE(sum(COALESCE(t.count, 1)), 0)::bigint").Where(inMonth, m.Time, m.End()).Row().Scan(&count)
	return count, err
}

// commitsPerDelete keeps each transaction short.
const commitsPerDelete = 10_000

// DropCommits deletes the commits that ended before a time, oldest first, but for the last
// of each partition. So a place in the order has lost entries after it exactly if the next
// row has a first_at before KeptFrom. The flights and subtotals of that time go too.
func (db *DB) DropCommits(ctx context.Context, before time.Time) error {
	type place struct{ epoch, partition, sequence int64 }
	scan := func(r Row, p *place) error { return r.Scan(&p.epoch, &p.partition, &p.sequence) }
	const order = "epoch, partition, sequence"
	for done := (place{epoch: -1}); ; {
		oldest, err := First(Collect(db.From(ctx, "commits", order).Where("(epoch, partition) > (?, ?)", done.epoch, done.partition).Order(order).Limit(1), scan))
		if oldest == nil {
			if err == nil {
				_, err = db.Exec(ctx, "DELETE FROM flights WHERE slow IN (0, 1) AND ended_at < ?", before.Add(-time.Minute))
			}
			if err == nil {
				_, err = db.Exec(ctx, "DELETE FROM subtotals WHERE at < ?", before)
			}
			return err
		}
		const same = "epoch = @epoch AND partition = @partition"
		deleted, err := db.Exec(ctx, "DELETE FROM commits WHERE "+same+` AND sequence < (SELECT max(sequence) FROM (
			SELECT sequence, at FROM commits WHERE `+same+" ORDER BY sequence LIMIT @page) t WHERE at < @before)",
			map[string]any{"epoch": oldest.epoch, "partition": oldest.partition, "page": commitsPerDelete, "before": before})
		if err != nil {
			return err
		}
		if deleted == 0 {
			done = *oldest
		}
	}
}
