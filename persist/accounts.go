package persist

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

// Accounts returns the committed states of those of some accounts that exist, in no order.
func (db *DB) Accounts(ctx context.Context, ids []string) (states []journal.State, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var found journal.Found
	err = db.Probe(ctx, db.accountsQuery(ids, &found))
	for _, state := range found.Accounts {
		states = append(states, *state)
	}
	return states, err
}

// Account returns an account's committed state, or nil.
func (db *DB) Account(ctx context.Context, id string) (*journal.State, error) {
	var found journal.Found
	err := db.Probe(ctx, db.accountsQuery([]string{id}, &found))
	return found.Accounts[id], err
}

// Unposted returns accounts that have money to post, after the given one in
// the order of target and id.
func (db *DB) Unposted(ctx context.Context, afterTarget, afterID string, limit int) ([]journal.State, error) {
	return Collect(db.From(ctx, "accounts", StateColumns).
		Where("t.posting_to IS NOT NULL AND (t.posting_to, t.id) > (?, ?) AND t.unposted", afterTarget, afterID).
		Order("t.posting_to, t.id").Limit(limit), ScanState)
}
