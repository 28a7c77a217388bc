package persist

import (
	"context"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
)

// Place is where an entry is in its account's history.
type Place struct{ At, Version int64 }

// The places before and after every entry. Times are Unix milliseconds.
var (
	Start = Place{}
	End   = Place{At: 253402300799000, Version: math.MaxInt64}
)

// PlaceOf gives the place of an entry.
func PlaceOf(e *journal.Entry) Place { return Place{e.At, e.Version} }

// Runs returns the runs that hold the first so many of an account's committed
// entries that lie strictly between two places.
func (db *DB) Runs(ctx context.Context, account string, after, before Place, descending bool, limit int) ([]journal.Run, error) {
	return Collect(db.SelectRuns(ctx, RunColumns, account, after, before, descending, limit), ScanRun)
}

// SelectRuns is the query of Runs, for any columns of the table runs, which it calls t.
func (db *DB) SelectRuns(
	ctx context.Context, columns, account string, after, before Place, descending bool, limit int,
) *gorm.DB {
	// inside counts a run's entries on the near side of the place where the page starts.
	order, inside, edge := "t.at, t.version", "t.version - ?", after.Version
	if descending {
		order, inside, edge = "t.at DESC, t.version DESC", "? - t.version + COALESCE(t.count, 1) - 1", before.Version
		if edge == 0 {
			edge = End.Version
		}
	}
	// The arrays are read only of the runs that are kept. Postgres puts that off by itself.
	picked, kept := "*", " t"
	if db.Kind() == "sqlite" {
		picked, kept = "t.account, t.at, t.version, t.count", " p CROSS JOIN runs t ON (t.account, t.at, t.version) = (p.account, p.at, p.version)"
	}
	// Postgres skips months only by a plain comparison.
	from, to := db.At(after.At), db.At(before.At)
	candidates := db.From(ctx, "runs", picked).
		Where("t.account = ? AND (t.at, t.version) > (?, ?) AND t.at >= ? AND t.at <= ?", account, from, after.Version, from, to).
		Where("t.at < ? OR t.version - COALESCE(t.count, 1) + 1 < ?", to, before.Version).Order(order).Limit(limit)
	return db.Raw(ctx, "SELECT "+columns+` FROM (
		SELECT t.*, sum(CASE WHEN `+inside+" < t.count THEN "+inside+` ELSE COALESCE(t.count, 1) END)
			OVER (ORDER BY `+order+` ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
		FROM (?) t)`+kept+" WHERE COALESCE(earlier, 0) < ? ORDER BY "+order, edge, edge, candidates, limit)
}

// Entries returns the committed entries of an account that lie strictly between two places.
func (db *DB) Entries(ctx context.Context, account string, after, before Place, descending bool, limit int) ([]journal.Entry, error) {
	runs, err := db.Runs(ctx, account, after, before, descending, limit)
	var entries []journal.Entry
	for i := 0; i < len(runs) && err == nil; i++ {
		run, room := &runs[i], int64(limit-len(entries))
		from, to := run.First(), run.Version
		if run.At == after.At {
			from = max(from, after.Version+1)
		}
		if run.At == before.At {
			to = min(to, before.Version-1)
		}
		if descending {
			from = max(from, to-room+1)
		} else {
			to = min(to, from+room-1)
		}
		var some []journal.Entry
		if some, err = run.Entries(from, to); descending {
			slices.Reverse(some)
		}
		entries = append(entries, some...)
	}
	return entries, err
}

// LastFigures returns the figures, but not the details, of an account's last entry before a time, or nil.
func (db *DB) LastFigures(ctx context.Context, account string, before int64) (*journal.Entry, error) {
	return First(Collect(db.From(ctx, "runs", FigureColumns).Where("t.account = ? AND t.at < ?", account, db.At(before)).
		Order("t.at DESC, t.version DESC").Limit(1), func(r Row, e *journal.Entry) error { return r.Scan(FigureFields(e)...) }))
}
