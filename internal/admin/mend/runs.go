package mend

import (
	"context"
	"math"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// mendRuns brings back the times among the columns of an account's runs from the future.
func mendRuns(ctx context.Context, tx *persist.DB, account string, now int64) error {
	after := persist.Place{At: now, Version: math.MaxInt64}
	for {
		runs, err := runsWithTimes(ctx, tx, account, after)
		if err != nil {
			return err
		}
		for i := range runs {
			if err := mendRun(ctx, tx, &runs[i], now); err != nil {
				return err
			}
			after = persist.PlaceOf(&runs[i].Entry)
		}
		if len(runs) < page {
			return nil
		}
	}
}

func mendRun(ctx context.Context, tx *persist.DB, run *journal.Run, now int64) error {
	entries, err := run.Entries(run.First(), run.Version)
	if err != nil {
		return err
	}
	mended := make([]*journal.Entry, len(entries))
	for i := range entries {
		e := &entries[i]
		// A grant's expiry is a date that its giver chose, and a hold's is the end of a lifetime.
		ofGrant := e.Type == ledger.Credit || e.Type == ledger.Allowed || e.Type == ledger.Activation
		if !ofGrant && e.ExpiresAt > e.At {
			e.ExpiresAt -= e.At - now
		}
		e.CoveredAt = min(e.CoveredAt, now)
		e.OccurredAt = min(e.OccurredAt, now)
		mended[i] = e
	}
	return setColumns(ctx, tx, new(journal.NewRun(mended)))
}
