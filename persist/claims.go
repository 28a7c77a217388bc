package persist

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// OpenClaims returns an account's open claims of one kind, oldest first, after the given one.
func (db *DB) OpenClaims(ctx context.Context, account, kind string, afterAt int64, afterName string, limit int) ([]journal.Claim, error) {
	return Collect(db.From(ctx, "claims", ClaimColumns).
		Where("t.state = 'open' AND t.account = ? AND t.kind = ? AND (t.at, t.name) > (?, ?)", account, kind, db.At(afterAt), afterName).
		Order("t.at, t.name").Limit(limit), ScanClaim)
}

// DueClaims returns open claims whose time has come, earliest first, after the given one.
func (db *DB) DueClaims(ctx context.Context, after journal.Claim, now int64, limit int) ([]journal.Claim, error) {
	return Collect(db.From(ctx, "claims", ClaimColumns).
		Where("t.state = 'open' AND t.expires_at >= ? AND t.expires_at <= ?", db.At(after.ExpiresAt), db.At(now)).
		Where("(t.expires_at, t.account, t.name) > (?, ?, ?)", db.At(after.ExpiresAt), after.Account, after.Name).
		Order("t.expires_at, t.account, t.name").Limit(limit), ScanClaim)
}

// SweepClaims deletes the obsolete claims that format 1 kept, among so many after
// the given one. It returns where to go on, or nil at the end.
func (db *DB) SweepClaims(ctx context.Context, after journal.ClaimID, limit int) (*journal.ClaimID, error) {
	const later = "(account, kind, name) > (?, ?, ?)"
	if !db.oldKeys {
		return nil, nil
	}
	ids, err := Collect(db.From(ctx, "claims", "account, kind, name").Where(later, after.Account, after.Kind, after.Name).
		Order("account, kind, name").Limit(limit), func(r Row, id *journal.ClaimID) error { return r.Scan(&id.Account, &id.Kind, &id.Name) })
	if len(ids) == 0 {
		return nil, err
	}
	last := &ids[len(ids)-1]
	_, err = db.Exec(ctx, "DELETE FROM claims WHERE "+later+" AND (account, kind, name) <= (?, ?, ?) AND state = 'closed' AND kind IN ('hold', 'flight')",
		after.Account, after.Kind, after.Name, last.Account, last.Kind, last.Name)
	return last, err
}
