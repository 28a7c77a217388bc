// Package copier takes a stopped embedded ledger to Postgres.
package copier

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/admin/disk"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Copy is the move of one ledger.
type Copy struct {
	// Source is the ledger in the data directory Dir.
	Source *persist.DB
	Dir    string
	// Target is the Postgres database.
	Target *persist.DB
	// Redis is the one that will serve the copy.
	Redis *cache.Cache
	// Copied is told of each table.
	Copied func(table string, rows int64)
}

// Run gives Postgres all of the source or nothing, and returns the partition count. It copies
// nothing where the copy is there already. The directory can no longer be served afterwards.
func (c *Copy) Run(ctx context.Context) (partitions int, err error) {
	cursors, err := c.Source.Cursors(ctx)
	if err != nil {
		return 0, err
	}
	if len(cursors) == 0 {
		return 0, errors.New("the data directory holds no ledger yet")
	}
	there, err := c.Target.Cursors(ctx)
	switch {
	case err != nil:
		return 0, err
	case len(there) == 0 || there[0].Database != cursors[0].Database:
		return len(cursors), c.copyWhole(ctx, cursors)
	case slices.EqualFunc(there, cursors, sameEntries):
		return len(cursors), c.markMoved()
	default:
		return 0, errors.New("that Postgres database has a copy of this ledger, and one of the two has " +
			"taken writes since; go on with that one, or give an empty database")
	}
}

func sameEntries(a, b journal.Cursor) bool {
	return a.Epoch == b.Epoch && a.Sequence == b.Sequence && a.At == b.At && a.Operations == b.Operations
}

func (c *Copy) copyWhole(ctx context.Context, cursors []journal.Cursor) error {
	if err := c.refuseSecondCopy(); err != nil {
		return err
	}
	if err := c.refuseUsedRedis(ctx, cursors); err != nil {
		return err
	}
	if err := c.reserveTarget(ctx, cursors[0].Database); err != nil {
		return err
	}
	if err := c.addMonths(ctx); err != nil {
		return err
	}
	return c.copyTables(ctx)
}

func (c *Copy) refuseSecondCopy() error {
	place, err := persist.MovedTo(c.Dir)
	if place != "" && place != c.Target.Place() {
		return fmt.Errorf("this ledger has moved to the Postgres database %s, and a second copy could spend "+
			"its money twice; if that one will never be served, delete %s", place, persist.MovedFile(c.Dir))
	}
	return err
}

func (c *Copy) refuseUsedRedis(ctx context.Context, cursors []journal.Cursor) error {
	for i := range cursors {
		head, err := c.Redis.Partition(i, len(cursors)).Inspect(ctx, &cursors[i])
		if err != nil {
			return err
		}
		if head.Relation != cache.Empty {
			return fmt.Errorf("that Redis holds partition %d of a ledger; give an empty one", i)
		}
	}
	return nil
}

func (c *Copy) addMonths(ctx context.Context) error {
	used, err := c.monthsUsed(ctx)
	if err != nil {
		return err
	}
	for _, at := range used {
		if err := c.Target.AddMonths(ctx, journal.Time(at), journal.Time(at)); err != nil {
			return err
		}
	}
	return c.Target.AddComingMonths(ctx, time.Now())
}

// markMoved leaves the file that keeps the directory from being served.
func (c *Copy) markMoved() error {
	path := persist.MovedFile(c.Dir)
	unfinished := path + ".part"
	if err := os.WriteFile(unfinished, []byte(c.Target.Place()+"\n"), 0o600); err != nil {
		return err
	}
	return disk.Publish(unfinished, path)
}
