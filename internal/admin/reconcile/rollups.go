package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/usage"
)

// checkRollups holds the rollups that usage reports add up against the runs that they stand for.
func (a *audit) checkRollups(ctx context.Context) error {
	return usage.CheckRollups(ctx, a.DB, a.retiredBefore, func(wrong usage.WrongRollup) error {
		a.find(BadRollup, wrong.Account, wrong.FirstVersion,
			"the usage by %s that is kept for the entries up to version %d is not their sum",
			wrong.GroupBy, wrong.LastVersion)
		if !a.repair {
			return nil
		}
		return usage.DropRollups(ctx, a.DB, wrong.Account)
	})
}
