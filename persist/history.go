package persist

import (
	"context"
	"math"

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
func PlaceOf(line *journal.Line) Place { return Place{line.At, line.Version} }

// Lines returns the committed entries of an account that lie strictly between
// two places. Their keys are as shown, and they are not Named.
func (db *DB) Lines(ctx context.Context, account string, after, before Place, descending bool, limit int) ([]journal.Line, error) {
	order := "t.at, t.version"
	if descending {
		order = "t.at DESC, t.version DESC"
	}
	// Postgres skips months only by a plain comparison.
	from, to := db.at(after.At), db.at(before.At)
	return collect(ctx, db.reads, scanLine, "SELECT "+lineColumns+` FROM entries t WHERE t.account = ?
		AND (t.at, t.version) > (?, ?) AND (t.at, t.version) < (?, ?) AND t.at >= ? AND t.at <= ? ORDER BY `+order+" LIMIT ?",
		account, from, after.Version, to, before.Version, from, to, limit)
}

// LastLine returns an account's last entry before a time, or nil.
func (db *DB) LastLine(ctx context.Context, account string, before int64) (*journal.Line, error) {
	return first(collect(ctx, db.reads, scanLine, "SELECT "+lineColumns+
		" FROM entries t WHERE t.account = ? AND t.at < ? ORDER BY t.at DESC, t.version DESC LIMIT 1", account, db.at(before)))
}

// KeptFrom returns the start of the oldest month of entries that has not been
// retired. It is zero on SQLite, which keeps them all.
func (db *DB) KeptFrom(ctx context.Context) (int64, error) {
	if db.Kind() != "postgres" {
		return 0, nil
	}
	oldest, err := first(collect(ctx, db.reads, func(r row, at *int64) error { return r.Scan((*moment)(at)) },
		`SELECT to_date(right(inhrelid::regclass::text, 7), 'YYYY_MM')::timestamp AT TIME ZONE 'UTC'
		FROM pg_inherits WHERE inhparent = 'entries'::regclass ORDER BY 1 LIMIT 1`))
	if oldest == nil {
		return End.At, err
	}
	return *oldest, nil
}

// CreatedAt returns the time of an account's opening entry, or nil if there is no such account.
func (db *DB) CreatedAt(ctx context.Context, account string) (*int64, error) {
	return first(collect(ctx, db.reads, func(r row, at *int64) error { return r.Scan((*moment)(at)) },
		"SELECT created_at FROM accounts WHERE id = ?", account))
}

// OpenClaims returns an account's open claims of one kind, oldest first, after the given one.
func (db *DB) OpenClaims(ctx context.Context, account, kind string, afterAt int64, afterName string, limit int) ([]journal.Claim, error) {
	return collect(ctx, db.reads, scanClaim, "SELECT "+claimColumns+` FROM claims t
		WHERE t.state = 'open' AND t.account = ? AND t.kind = ? AND (t.at, t.name) > (?, ?) ORDER BY t.at, t.name LIMIT ?`,
		account, kind, db.at(afterAt), afterName, limit)
}

// DueClaims returns open claims whose time has come, earliest first, after the given one.
func (db *DB) DueClaims(ctx context.Context, after journal.Claim, now int64, limit int) ([]journal.Claim, error) {
	return collect(ctx, db.reads, scanClaim, "SELECT "+claimColumns+` FROM claims t
		WHERE t.state = 'open' AND t.expires_at >= ? AND t.expires_at <= ? AND (t.expires_at, t.account, t.name) > (?, ?, ?)
		ORDER BY t.expires_at, t.account, t.name LIMIT ?`,
		db.at(after.ExpiresAt), db.at(now), db.at(after.ExpiresAt), after.Account, after.Name, limit)
}
