package retire

import (
	"context"
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/reads"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const (
	entriesPerPage = 5000
	// entriesPerRow is enough to compress well, and few enough to unpack for one key.
	entriesPerRow = 500
)

// keepRemains stores what the month's keys and the reads of later times need, and returns the
// tally of its entries.
func (r *Retirement) keepRemains(ctx context.Context, month persist.Month) (*tally, error) {
	var retirer journal.Retirer
	stored := newTally()
	after := &journal.Run{}
	for {
		runs, err := runsAfter(ctx, r.DB, month, after)
		if len(runs) == 0 {
			return stored, err
		}
		after = &runs[len(runs)-1]
		rows, err := rowsOf(runs)
		if err != nil {
			return nil, fmt.Errorf("%w; run hotledger reconcile", err)
		}
		keepsMetadata, err := r.findLiveClaims(ctx, rows)
		if err != nil {
			return nil, err
		}
		remains := make([]journal.Remains, len(rows))
		for i, entries := range rows {
			remains[i] = retirer.Remains(entries, keepsMetadata)
			for j := range entries {
				stored.add(lineOf(&entries[j]))
			}
		}
		if err := storeRemains(ctx, r.DB, remains); err != nil {
			return nil, err
		}
		if err := reads.KeepCheckpoints(ctx, r.DB, month.FirstDay, rows); err != nil {
			return nil, err
		}
	}
}

// rowsOf groups the entries of some runs into rows of remains. A row has whole runs of one
// account that follow each other.
func rowsOf(runs []journal.Run) ([][]journal.Entry, error) {
	var rows [][]journal.Entry
	for i := range runs {
		run := &runs[i]
		entries, err := run.Entries(run.First(), run.Version)
		if err != nil {
			return nil, err
		}
		last := len(rows) - 1
		follows := i > 0 && runs[i-1].Account == run.Account && runs[i-1].Version == run.First()-1
		if follows && len(rows[last]) < entriesPerRow {
			rows[last] = append(rows[last], entries...)
		} else {
			rows = append(rows, entries)
		}
	}
	return rows, nil
}

// findLiveClaims returns a test for the entries that made a grant, or a hold that can still be
// captured. Their claims have all that the rules need, but their metadata is read from the entries.
func (r *Retirement) findLiveClaims(ctx context.Context, rows [][]journal.Entry) (func(*journal.Entry) bool, error) {
	claimOf := func(e *journal.Entry) journal.ClaimID {
		return journal.ClaimID{Account: e.Account, Kind: string(e.Type), Name: e.Key}
	}
	var wanted journal.Wanted
	for _, entries := range rows {
		for i := range entries {
			e := &entries[i]
			if e.Metadata != "" && (e.Type == ledger.Hold || e.Type == ledger.Credit) {
				wanted.Claims = append(wanted.Claims, claimOf(e))
			}
		}
	}
	found, err := r.DB.Read(ctx, 0, wanted)
	hasLiveClaim := func(e *journal.Entry) bool {
		claim := found.Claims[claimOf(e)]
		return claim != nil && !claim.Obsolete()
	}
	return hasLiveClaim, err
}
