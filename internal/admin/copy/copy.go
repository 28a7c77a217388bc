// Package copier takes a stopped embedded ledger to Postgres.
package copier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Copy gives Postgres all of the source or nothing, and returns the partition count. It does
// nothing where the copy is there already. redis is the one that will serve it. copied is told of each table.
func Copy(ctx context.Context, source, target *persist.DB, redis *cache.Cache, copied func(table string, rows int64)) (partitions int, err error) {
	cursors, err := source.Cursors(ctx)
	if err != nil {
		return 0, err
	} else if len(cursors) == 0 {
		return 0, errors.New("the data directory holds no ledger yet")
	}
	switch there, err := target.Cursors(ctx); {
	case err != nil:
		return 0, err
	case len(there) == 0 || there[0].Database != cursors[0].Database:
		return len(cursors), copyWhole(ctx, source, target, redis, cursors, copied)
	case slices.EqualFunc(there, cursors, sameEntries):
		return len(cursors), nil
	default:
		return 0, errors.New("that Postgres database has a copy of this ledger, and one of the two has taken writes since; " +
			"go on with that one, or give an empty database")
	}
}

func sameEntries(a, b journal.Cursor) bool {
	return a.Epoch == b.Epoch && a.Sequence == b.Sequence && a.At == b.At && a.Operations == b.Operations
}

func copyWhole(ctx context.Context, source, target *persist.DB, redis *cache.Cache, cursors []journal.Cursor, copied func(string, int64)) error {
	for i := range cursors {
		head, err := redis.Partition(i, len(cursors)).Inspect(ctx, &cursors[i])
		if err != nil {
			return err
		} else if head.Relation != cache.Empty {
			return fmt.Errorf("that Redis holds partition %d of a ledger; give an empty one", i)
		}
	}
	if err := target.BeginCopy(ctx, cursors[0].Database); err != nil {
		return err
	}
	months, err := source.MonthsUsed(ctx)
	for i := 0; i < len(months) && err == nil; i++ {
		err = target.AddMonths(ctx, journal.Time(months[i]), journal.Time(months[i]))
	}
	if now := time.Now(); err == nil {
		err = target.AddMonths(ctx, now, now.AddDate(0, persist.MonthsAhead, 0))
	}
	if err != nil {
		return err
	}
	return target.CopyFrom(ctx, source, copied)
}
