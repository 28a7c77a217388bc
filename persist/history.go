package persist

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
)

// Place is where an entry is in its account's history.
type Place struct{ At, Version int64 }

// Start and End are the places before and after every entry. Times are Unix milliseconds.
var (
	Start = Place{}
	End   = Place{At: 253402300799000, Version: math.MaxInt64}
)

// PlaceOf gives the place of an entry.
func PlaceOf(e *journal.Entry) Place { return Place{At: e.At, Version: e.Version} }

// Runs returns the runs that hold an account's first limit committed entries strictly between two places.
func (db *DB) Runs(
	ctx context.Context, account string, after, before Place, descending bool, limit int,
) ([]journal.Run, error) {
	return Collect(db.SelectRuns(ctx, RunColumns, account, after, before, descending, limit), ScanRun)
}

// SelectRuns is the query of Runs, for any columns of the table runs, which it calls t. They may also use
// "earlier", which counts the entries of the page before a run, and is NULL for the first.
func (db *DB) SelectRuns(
	ctx context.Context, columns, account string, after, before Place, descending bool, limit int,
) *gorm.DB {
	// A page can start in the middle of a run. pastStart counts the versions from the page's
	// start to the far end of a run, so it is less than the run's count only in that run.
	order := "t.at, t.version"
	pastStart := "t.version - ?"
	start := after.Version
	if descending {
		order = "t.at DESC, t.version DESC"
		pastStart = "? - t.version + COALESCE(t.count, 1) - 1"
		start = cmp.Or(before.Version, End.Version)
	}
	// The arrays should be read only for the runs that are returned. Postgres sees to that by
	// itself. In SQLite the candidates go without them, and are joined to their rows at the end.
	candidateColumns := "*"
	rejoin := " t"
	if db.Kind() == "sqlite" {
		candidateColumns = "t.account, t.at, t.version, t.count"
		rejoin = " p CROSS JOIN runs t ON (t.account, t.at, t.version) = (p.account, p.at, p.version)"
	}
	from, to := db.At(after.At), db.At(before.At)
	candidates := db.From(ctx, "runs", candidateColumns).
		Where("t.account = ? AND (t.at, t.version) > (?, ?)", account, from, after.Version).
		// Postgres skips months only by a plain comparison.
		Where("t.at >= ? AND t.at <= ?", from, to).
		Where("t.at < ? OR t.version - COALESCE(t.count, 1) + 1 < ?", to, before.Version).
		Order(order).
		Limit(limit)
	return db.Raw(ctx, "SELECT "+columns+` FROM (
		SELECT t.*, sum(CASE WHEN `+pastStart+" < t.count THEN "+pastStart+` ELSE COALESCE(t.count, 1) END)
			OVER (ORDER BY `+order+` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
		FROM (?) t)`+rejoin+" WHERE COALESCE(earlier, 0) < ? ORDER BY "+order, start, start, candidates, limit)
}

// Entries returns the committed entries of an account that lie strictly between two places.
func (db *DB) Entries(
	ctx context.Context, account string, after, before Place, descending bool, limit int,
) ([]journal.Entry, error) {
	runs, err := db.Runs(ctx, account, after, before, descending, limit)
	if err != nil {
		return nil, err
	}
	var entries []journal.Entry
	for i := range runs {
		run := &runs[i]
		from, to := run.First(), run.Version
		if run.At == after.At {
			from = max(from, after.Version+1)
		}
		if run.At == before.At {
			to = min(to, before.Version-1)
		}
		room := int64(limit - len(entries))
		if descending {
			from = max(from, to-room+1)
		} else {
			to = min(to, from+room-1)
		}
		some, err := run.Entries(from, to)
		if descending {
			slices.Reverse(some)
		}
		entries = append(entries, some...)
		if err != nil {
			return entries, err
		}
	}
	return entries, nil
}

// LastFigures returns the figures, but not the details, of an account's last entry before a time, or nil.
func (db *DB) LastFigures(ctx context.Context, account string, before int64) (*journal.Entry, error) {
	query := db.From(ctx, "runs", FigureColumns).
		Where("t.account = ? AND t.at < ?", account, db.At(before)).
		Order("t.at DESC, t.version DESC").
		Limit(1)
	return First(Collect(query, func(r Row, e *journal.Entry) error { return r.Scan(FigureFields(e)...) }))
}
