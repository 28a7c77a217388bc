// Package retire moves whole months of entries out of Postgres and into files,
// while traffic runs. Each step may be interrupted and repeated.
package retire

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/usage"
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
		return errors.New("the embedded stores keep all their history; " +
			"move the ledger to Postgres with hotledger copy, and retire it there")
	}
	return r.DB.Exclusive(ctx, "retire", func() error {
		if err := r.check(ctx); err != nil {
			return err
		}
		if err := r.retireMonths(ctx); err != nil {
			return err
		}
		// History starts earlier than was asked if the next table does.
		keptFrom, err := r.DB.KeptFrom(ctx)
		if err != nil {
			return err
		}
		return dropDerived(ctx, r.DB, journal.Time(min(keptFrom, r.Before.UnixMilli())))
	})
}

func (r *Retirement) retireMonths(ctx context.Context) error {
	months, err := r.DB.Months(ctx)
	if err != nil {
		return err
	}
	months = slices.DeleteFunc(months, func(m persist.Month) bool { return !m.FirstDay.Before(r.Before) })
	if len(months) == 0 {
		return nil
	}
	// Months before the oldest table count as dropped, so the first that stays needs one even if it is empty.
	if err := r.DB.AddMonths(ctx, r.Before, r.Before); err != nil {
		return err
	}
	for _, month := range months {
		if err := r.retire(ctx, month); err != nil {
			return fmt.Errorf("%s is not retired: %w", month.FirstDay.Format("2006-01"), err)
		}
	}
	return nil
}

func (r *Retirement) retire(ctx context.Context, month persist.Month) error {
	if month.To.After(r.Before) {
		return fmt.Errorf("its table reaches to %s, into a month that stays; retire it together with that month",
			month.To.Format(time.RFC3339))
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return err
	}
	stored, err := r.keepRemains(ctx, month)
	if err != nil {
		return err
	}
	var name, path string
	if stored.entries > 0 {
		name = month.Table + ".jsonl.gz"
		path = filepath.Join(r.Dir, name)
		if err := archive(ctx, r.DB, month, path, stored); err != nil {
			return err
		}
	}
	count, err := countEntries(ctx, r.DB, month)
	if err != nil {
		return err
	}
	if count != stored.entries {
		return fmt.Errorf("it had %d entries and has %d; check the clocks with hotledger doctor", stored.entries, count)
	}
	// This comes last, because the month's operations can be refunded until it is dropped.
	if stored.entries > 0 {
		if err := usage.KeepForLaterMonths(ctx, r.DB, month.From, month.To); err != nil {
			return err
		}
	}
	if err := r.drop(ctx, month, stored.entries, name); err != nil {
		return err
	}
	r.Retired(month.FirstDay, stored.entries, path)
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
		err := dropMonth(ctx, r.DB, month, entries, file)
		if !errors.Is(err, errBusy) {
			return err
		}
		if time.Since(began) > dropFor {
			return fmt.Errorf("%w; let long queries and dumps end, and run this again", errBusy)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(dropPause):
		}
	}
}
