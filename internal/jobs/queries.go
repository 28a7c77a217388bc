package jobs

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// unposted returns a page of the accounts that have money to post, in the order of target and id.
// It leaves out postings from or to a budget, which earlier releases stored and the script refuses.
func unposted(ctx context.Context, db *persist.DB, afterTarget, afterID string) ([]journal.State, error) {
	query := db.From(ctx, "accounts", persist.StateColumns).
		Where("t.posting_to IS NOT NULL AND (t.posting_to, t.id) > (?, ?) AND t.unposted", afterTarget, afterID).
		Where("NOT " + persist.PostsWithBudget).
		Order("t.posting_to, t.id").
		Limit(page)
	return persist.Collect(query, persist.ScanState)
}
