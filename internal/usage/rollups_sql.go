package usage

import (
	"context"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/persist"
)

// rollupRange is the runs of one account after one place, up to and including another.
type rollupRange struct {
	account     string
	after, last persist.Place
}

// rollup is what a range adds to reports of one grouping.
type rollup struct {
	rollupRange
	groupBy string
	// sums is a JSON array of rollupRow. It is empty if the rows were not worth keeping.
	sums string
}

const rollupColumns = "t.account, t.after_at, t.after_version, t.at, t.version, t.group_by, t.sums"

func scanRollup(row persist.Row, r *rollup) error {
	return row.Scan(&r.account, (*persist.Moment)(&r.after.At), &r.after.Version,
		(*persist.Moment)(&r.last.At), &r.last.Version, &r.groupBy, &r.sums)
}

// rollupsQuery asks for an account's next rollups that may serve a report.
type rollupsQuery struct {
	account   string
	groupings []string
	// fromVersion leaves out the ranges that start before it.
	fromVersion int64
	// from and to leave out the ranges that have no run between these times.
	from, to int64
}

// run returns rollups in the order of their ranges. If a range has several, the one by a name of
// the metadata comes before the one by absent names.
func (q rollupsQuery) run(ctx context.Context, db *persist.DB) ([]rollup, error) {
	query := db.From(ctx, "rollups", rollupColumns).
		Where("t.account = ? AND t.after_version >= ? AND t.group_by IN ?", q.account, q.fromVersion, q.groupings).
		Where("t.at >= ? AND t.after_at < ?", db.At(q.from), db.At(q.to)).
		Order("t.after_version, t.group_by DESC").
		Limit(rollupsPerQuery)
	return persist.Collect(query, scanRollup)
}

// rollupsAfter returns all the rollups of the next range that has any sums, of whichever account.
func rollupsAfter(ctx context.Context, db *persist.DB, previous rollupRange) ([]rollup, error) {
	const isNextRange = `(t.account, t.after_version) = (
		SELECT account, after_version FROM rollups
		WHERE (account, after_version) > (?, ?) AND sums <> ''
		ORDER BY account, after_version LIMIT 1)`
	query := db.From(ctx, "rollups", rollupColumns).Where(isNextRange, previous.account, previous.after.Version)
	return persist.Collect(query, scanRollup)
}

// accountsPerQuery bounds one search for accounts that need rollups.
const accountsPerQuery = 1000

// accountsToRollUp finds the accounts after an id that have at least so many entries past their
// last rollup. Each comes as a range that starts there, and has no end yet.
func accountsToRollUp(ctx context.Context, db *persist.DB, after string, entries int) ([]rollupRange, error) {
	const lastRollup = " FROM rollups s WHERE s.account = t.id ORDER BY s.after_version DESC LIMIT 1"
	const lastAt = "(SELECT s.at" + lastRollup + ")"
	const lastVersion = "COALESCE((SELECT s.version" + lastRollup + "), 0)"
	query := db.From(ctx, "accounts", "t.id, "+lastAt+", "+lastVersion).
		Where("t.id > ? AND t.version >= ?", after, entries).
		Where("t.version - "+lastVersion+" >= ?", entries).
		Order("t.id").
		Limit(accountsPerQuery)
	return persist.Collect(query, func(row persist.Row, r *rollupRange) error {
		return row.Scan(&r.account, (*persist.Moment)(&r.after.At), &r.after.Version)
	})
}

// runSpan describes some consecutive runs by their number, and the places of the first and the last.
type runSpan struct {
	count       int
	first, last persist.Place
}

// nextRuns describes up to so many of the runs with which a range starts.
func nextRuns(ctx context.Context, db *persist.DB, r rollupRange, limit int) (runs runSpan, err error) {
	after := db.At(r.after.At)
	places := db.From(ctx, "runs", "t.at, t.version").
		Where("t.account = ? AND t.at >= ? AND (t.at, t.version) > (?, ?)", r.account, after, after, r.after.Version).
		Order("t.at, t.version").
		Limit(limit)
	const sql = "SELECT count(*), min(at), COALESCE(min(version), 0), max(at), COALESCE(max(version), 0) FROM (?) t"
	err = db.Raw(ctx, sql, places).Row().Scan(&runs.count,
		(*persist.Moment)(&runs.first.At), &runs.first.Version,
		(*persist.Moment)(&runs.last.At), &runs.last.Version)
	return runs, err
}

// storeRollups stores those of one range, and reports whether it did. It does not if a failover
// has taken the range's last run back, or if another instance has stored a range with the same
// start. That shows as a conflict, because every range begins with the same grouping.
func storeRollups(ctx context.Context, db *persist.DB, rollups []rollup) (stored bool, err error) {
	const insert = `INSERT INTO rollups (account, after_at, after_version, at, version, group_by, sums)
		SELECT t.account, ?, ?, t.at, t.version, ?, ? FROM runs t
		WHERE t.account = ? AND t.at = ? AND t.version = ?
		ON CONFLICT DO NOTHING`
	err = db.Write(ctx, func(tx *gorm.DB) error {
		for _, r := range rollups {
			result := tx.Exec(insert, db.At(r.after.At), r.after.Version, r.groupBy, r.sums,
				r.account, db.At(r.last.At), r.last.Version)
			stored = result.RowsAffected > 0
			if !stored {
				return result.Error
			}
		}
		return nil
	})
	return stored, err
}

// DropRollups deletes all the rollups of an account. The job then makes them again.
func DropRollups(ctx context.Context, db *persist.DB, account string) error {
	_, err := db.Exec(ctx, "DELETE FROM rollups WHERE account = ?", account)
	return err
}
