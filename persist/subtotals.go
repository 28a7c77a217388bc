package persist

import (
	"context"

	"gorm.io/gorm"
)

// Chapter is the runs of one account after one place, up to and including another.
type Chapter struct {
	Account     string
	After, Last Place
}

// Subtotal is what a chapter adds to usage reports of one grouping. Sums is empty if they were not worth keeping.
type Subtotal struct {
	Chapter
	GroupBy, Sums string
}

// Unsummed returns the accounts after an id that have at least so many entries past their
// last chapter. Each comes as an empty chapter at that one's end.
func (db *DB) Unsummed(ctx context.Context, after string, entries int64, limit int) ([]Chapter, error) {
	last := func(column string) string {
		return "(SELECT s." + column + " FROM subtotals s WHERE s.account = t.id ORDER BY s.after_version DESC LIMIT 1)"
	}
	summed := "COALESCE(" + last("version") + ", 0)"
	return Collect(db.From(ctx, "accounts", "t.id, "+last("at")+", "+summed).
		Where("t.id > ? AND t.version >= ? AND t.version - "+summed+" >= ?", after, entries, entries).Order("t.id").Limit(limit),
		func(r Row, s *Chapter) error { return r.Scan(&s.Account, (*Moment)(&s.Last.At), &s.Last.Version) })
}

// NextChapter returns the chapter of at most so many runs that follows one, with the number of its runs and the place of the first.
func (db *DB) NextChapter(ctx context.Context, before Chapter, most int) (next Chapter, runs int, first Place, err error) {
	next = Chapter{Account: before.Account, After: before.Last}
	at := db.At(next.After.At)
	places := db.From(ctx, "runs", "t.at, t.version").
		Where("t.account = ? AND t.at >= ? AND (t.at, t.version) > (?, ?)", next.Account, at, at, next.After.Version).Order("t.at, t.version").Limit(most)
	err = db.Raw(ctx, "SELECT count(*), min(at), COALESCE(min(version), 0), max(at), COALESCE(max(version), 0) FROM (?) t", places).
		Row().Scan(&runs, (*Moment)(&first.At), &first.Version, (*Moment)(&next.Last.At), &next.Last.Version)
	return next, runs, first, err
}

// AddSubtotals stores those of one chapter, and reports whether it did. It does not if another instance has stored
// a chapter with the same start, whose first grouping must be the same, or if a failover has taken the last run back.
func (db *DB) AddSubtotals(ctx context.Context, all []Subtotal) (added bool, err error) {
	err = db.Write(ctx, func(tx *gorm.DB) error {
		for _, s := range all {
			result := tx.Exec(`INSERT INTO subtotals (account, after_at, after_version, at, version, group_by, sums)
				SELECT t.account, ?, ?, t.at, t.version, ?, ? FROM runs t WHERE t.account = ? AND t.at = ? AND t.version = ? ON CONFLICT DO NOTHING`,
				db.At(s.After.At), s.After.Version, s.GroupBy, s.Sums, s.Account, db.At(s.Last.At), s.Last.Version)
			if added = result.RowsAffected > 0; !added {
				return result.Error
			}
		}
		return nil
	})
	return added, err
}

// Subtotals returns, in order, those of an account's chapters that start at or after a version and have runs from one time
// to before another. A chapter may come under each of the groupings, and then the greatest is first.
func (db *DB) Subtotals(ctx context.Context, account string, groupings []string, version, from, to int64, limit int) ([]Subtotal, error) {
	return Collect(db.From(ctx, "subtotals", subtotalColumns).
		Where("t.account = ? AND t.after_version >= ? AND t.group_by IN ? AND t.at >= ? AND t.after_at < ?", account, version, groupings, db.At(from), db.At(to)).
		Order("t.after_version, t.group_by DESC").Limit(limit), scanSubtotal)
}

// SubtotalsAfter returns those of the first chapter after one, of any account, that has sums.
func (db *DB) SubtotalsAfter(ctx context.Context, before Chapter) ([]Subtotal, error) {
	return Collect(db.From(ctx, "subtotals", subtotalColumns).Where(`(t.account, t.after_version) = (SELECT account, after_version FROM subtotals
		WHERE (account, after_version) > (?, ?) AND sums <> '' ORDER BY account, after_version LIMIT 1)`, before.Account, before.After.Version), scanSubtotal)
}

// DropSubtotals deletes all those of an account, which the job then makes again.
func (db *DB) DropSubtotals(ctx context.Context, account string) error {
	_, err := db.Exec(ctx, "DELETE FROM subtotals WHERE account = ?", account)
	return err
}

const subtotalColumns = "t.account, t.after_at, t.after_version, t.at, t.version, t.group_by, t.sums"

func scanSubtotal(r Row, s *Subtotal) error {
	return r.Scan(&s.Account, (*Moment)(&s.After.At), &s.After.Version, (*Moment)(&s.Last.At), &s.Last.Version, &s.GroupBy, &s.Sums)
}
