// Package retire moves whole months of entries out of Postgres and into files,
// while traffic runs. Each step may be interrupted and repeated.
package retire

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Retirement retires the months before a time.
type Retirement struct {
	DB    *persist.DB
	Redis *cache.Cache
	// Before is the start of the first month that stays.
	Before time.Time
	// Dir takes a file for each month.
	Dir string
	// Now is this host's clock. RedisClock, unless it is nil, stands in for Redis's.
	Now, RedisClock func() time.Time
	// Retired is told of each month once it is dropped. One with no entries has no file.
	Retired func(month time.Time, entries int64, file string)
}

// Run retires the months, oldest first.
func (r *Retirement) Run(ctx context.Context) error {
	if r.DB.Kind() != "postgres" {
		return errors.New("the embedded stores keep all their history; move the ledger to Postgres with hotledger copy, and retire it there")
	}
	return r.DB.Exclusive(ctx, "retire", func() error {
		if err := r.check(ctx); err != nil {
			return err
		}
		// The oldest partition marks where history starts, so the first month that stays needs one.
		months, err := r.DB.Months(ctx)
		if err == nil && len(months) > 0 && months[0].Before(r.Before) {
			err = r.DB.AddMonths(ctx, r.Before, r.Before)
		}
		for i := 0; err == nil && i < len(months) && months[i].Before(r.Before); i++ {
			if err = r.retire(ctx, persist.Month{Time: months[i]}); err != nil {
				err = fmt.Errorf("%s is not retired: %w", months[i].Format("2006-01"), err)
			}
		}
		if err != nil {
			return err
		}
		return r.DB.DropCommits(ctx, r.Before)
	})
}

func (r *Retirement) retire(ctx context.Context, month persist.Month) error {
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	stored, err := r.keepRemains(ctx, month)
	if err != nil {
		return err
	}
	name, path := "", ""
	if stored.entries > 0 {
		name = month.Table() + ".jsonl.gz"
		path = filepath.Join(r.Dir, name)
		if err := archive(ctx, r.DB, month, path, stored); err != nil {
			return err
		}
	}
	if count, err := r.DB.CountMonth(ctx, month); err != nil {
		return err
	} else if count != stored.entries {
		return fmt.Errorf("it had %d entries and has %d; check the clocks with hotledger doctor", stored.entries, count)
	}
	if err := r.drop(ctx, month, stored.entries, name); err != nil {
		return err
	}
	r.Retired(month.Time, stored.entries, path)
	return nil
}

const (
	// dropFor is how long a report may keep a month from being dropped.
	dropFor = time.Minute
	// dropPause leaves writes nearly all the time between two tries.
	dropPause = 500 * time.Millisecond
)

func (r *Retirement) drop(ctx context.Context, month persist.Month, entries int64, file string) error {
	for began := time.Now(); ; {
		err := r.DB.DropMonth(ctx, month, entries, file)
		if !errors.Is(err, persist.ErrBusy) {
			return err
		}
		if time.Since(began) > dropFor {
			return fmt.Errorf("%w; let long queries and dumps end, and run this again", persist.ErrBusy)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(dropPause):
		}
	}
}

const (
	entriesPerPage = 5000
	// entriesPerRow is enough to compress well, and few enough to unpack for one key.
	entriesPerRow = 500
)

// keepRemains stores what the month's keys need, and returns the tally of its entries.
func (r *Retirement) keepRemains(ctx context.Context, month persist.Month) (*tally, error) {
	var retirer journal.Retirer
	stored := newTally()
	for after := (&journal.Run{}); ; {
		runs, err := r.DB.MonthRuns(ctx, month, after, entriesPerPage)
		if len(runs) == 0 {
			return stored, err
		}
		after = &runs[len(runs)-1]
		rows, err := rowsOf(runs)
		if err != nil {
			return nil, fmt.Errorf("%w; run hotledger reconcile", err)
		}
		described, err := r.stillDescribed(ctx, rows)
		if err != nil {
			return nil, err
		}
		remains := make([]journal.Remains, len(rows))
		for i, entries := range rows {
			remains[i] = retirer.Remains(entries, described)
			for j := range entries {
				e := &entries[j]
				stored.add(line{e.Account, e.Shown(), e.Type, e.Version, e.Delta, e.Balance, e.Held})
			}
		}
		if err := r.DB.KeepRemains(ctx, remains); err != nil {
			return nil, err
		}
	}
}

// rowsOf joins whole runs of one account that follow each other.
func rowsOf(runs []journal.Run) (rows [][]journal.Entry, err error) {
	for i := range runs {
		run := &runs[i]
		entries, err := run.Entries(run.First(), run.Version)
		if err != nil {
			return nil, err
		}
		if n := len(rows) - 1; i > 0 && runs[i-1].Account == run.Account && runs[i-1].Version == run.First()-1 && len(rows[n]) < entriesPerRow {
			rows[n] = append(rows[n], entries...)
		} else {
			rows = append(rows, entries)
		}
	}
	return rows, nil
}

// stillDescribed finds the holds that can still be captured, and the grants. Their claims have
// all that the rules need, but their metadata is read from their entries.
func (r *Retirement) stillDescribed(ctx context.Context, rows [][]journal.Entry) (func(*journal.Entry) bool, error) {
	claimOf := func(e *journal.Entry) journal.ClaimID {
		return journal.ClaimID{Account: e.Account, Kind: string(e.Type), Name: e.Key}
	}
	var wanted journal.Wanted
	for _, entries := range rows {
		for i := range entries {
			if e := &entries[i]; e.Metadata != "" && (e.Type == ledger.Hold || e.Type == ledger.Credit) {
				wanted.Claims = append(wanted.Claims, claimOf(e))
			}
		}
	}
	found, err := r.DB.Read(ctx, 0, wanted)
	return func(e *journal.Entry) bool {
		claim := found.Claims[claimOf(e)]
		return claim != nil && !claim.Obsolete()
	}, err
}
