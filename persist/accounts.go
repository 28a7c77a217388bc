package persist

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
)

func scanID(r row, id *string) error { return r.Scan(id) }

// AccountIDs returns the ids that have a prefix, in order, after the given one.
// The shards of split accounts are left out.
func (db *DB) AccountIDs(ctx context.Context, prefix, after string, limit int) ([]string, error) {
	// No character of an id is as high as DEL, or as low as "!".
	return collect(ctx, db.reads, scanID, "SELECT id FROM accounts WHERE id >= ? AND id < ? AND id NOT LIKE '%#%' ORDER BY id LIMIT ?",
		max(prefix, after+"!"), prefix+"\x7f", limit)
}

// Unposted returns accounts that have money to post, after the given one in
// the order of target and id.
func (db *DB) Unposted(ctx context.Context, afterTarget, afterID string, limit int) ([]journal.State, error) {
	return collect(ctx, db.reads, scanState, "SELECT "+stateColumns+` FROM accounts t
		WHERE t.posting_to IS NOT NULL AND (t.posting_to, t.id) > (?, ?) AND t.unposted ORDER BY t.posting_to, t.id LIMIT ?`,
		afterTarget, afterID, limit)
}

// PostingSource returns an account that posts to the target and is not closed, or nil.
func (db *DB) PostingSource(ctx context.Context, target string) (*string, error) {
	return first(collect(ctx, db.reads, scanID, "SELECT id FROM accounts WHERE posting_to = ? AND status <> 'closed' LIMIT 1", target))
}
