package reconcile

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/reads"
	"github.com/hotledger/hotledger/persist"
)

// checkSubtotals holds what usage reports add up against the runs that it stands for.
func (a *audit) checkSubtotals(ctx context.Context) error {
	for chapter := (persist.Chapter{}); ; {
		kept, err := a.DB.SubtotalsAfter(ctx, chapter)
		if err != nil || len(kept) == 0 {
			return err
		}
		chapter = kept[0].Chapter
		grouping, err := reads.WrongSubtotal(ctx, a.DB, kept, a.retiredBefore)
		// A run that cannot be read is a finding of its own.
		if err != nil && !errors.Is(err, journal.ErrDamagedRun) {
			return err
		} else if grouping == "" {
			continue
		}
		a.find(BadSubtotal, chapter.Account, chapter.After.Version+1,
			"the usage by %s that is kept for the entries up to version %d is not their sum", grouping, chapter.Last.Version)
		if a.repair {
			if err := a.DB.DropSubtotals(ctx, chapter.Account); err != nil {
				return err
			}
		}
	}
}
