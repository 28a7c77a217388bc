package persist

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// OpenClaims returns an account's open claims of one kind, oldest first, after the given one.
func (db *DB) OpenClaims(
	ctx context.Context,
	account, kind string,
	afterAt int64,
	afterName string,
	limit int,
) ([]journal.Claim, error) {
	return Collect(db.From(ctx, "claims", ClaimColumns).
		Where("t.state = 'open' AND t.account = ? AND t.kind = ? AND (t.at, t.name) > (?, ?)", account, kind, db.At(afterAt), afterName).
		Order("t.at, t.name").Limit(limit), ScanClaim)
}
