package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/persist"
)

// checkPostingSettings names each account that has a posting from or to a budget. An earlier
// release could store one, and it posts nothing now.
func (a *audit) checkPostingSettings(ctx context.Context) error {
	return a.DB.Scan(ctx, persist.Query{
		SQL: "SELECT t.id, t.posting_to FROM accounts t WHERE t.status <> 'closed' AND " +
			persist.PostsWithBudget + " ORDER BY t.id",
		Scan: func(row persist.Row) error {
			var id, target string
			if err := row.Scan(&id, &target); err != nil {
				return err
			}
			a.find(BrokenRule, id, 0, "its posting to %q is from or to a budget, and posts nothing; clear it", target)
			return nil
		},
	})
}
