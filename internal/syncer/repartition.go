package syncer

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// ErrWroteMeanwhile is for a command that finds a cursor moved after DrainStopped.
var ErrWroteMeanwhile = errors.New("an instance wrote meanwhile; stop every instance, and run this again")

// DrainStopped drains every journal of a ledger that no instance serves, and returns the cursors.
func DrainStopped(ctx context.Context, db *persist.DB, redis *cache.Cache, config Config) ([]journal.Cursor, error) {
	// On the embedded stores, the lock of the data directory keeps instances out.
	if !redis.Embedded() {
		id, err := db.RunningInstance(ctx)
		if err != nil {
			return nil, err
		}
		if id != "" {
			return nil, fmt.Errorf("instance %s is running; stop every instance first", id)
		}
	}
	cursors := make([]journal.Cursor, config.Partitions)
	group, ctx := errgroup.WithContext(ctx)
	for partition := range cursors {
		group.Go(func() (err error) {
			cursors[partition], err = New(db, redis, partition, config).Drain(ctx)
			return err
		})
	}
	return cursors, group.Wait()
}

// Repartition drains every journal, and changes the partition count from
// config's in one transaction. If it is interrupted before that, nothing changed.
func Repartition(ctx context.Context, db *persist.DB, redis *cache.Cache, config Config, partitions int) error {
	cursors, err := DrainStopped(ctx, db, redis, config)
	if err != nil {
		return err
	}
	err = db.Repartition(ctx, cursors, partitions)
	if errors.Is(err, persist.ErrMoved) {
		return ErrWroteMeanwhile
	}
	if err != nil {
		return err
	}
	for partition := range cursors {
		if err := redis.Partition(partition, config.Partitions).Drop(ctx); err != nil {
			config.Log.Warn("cannot delete an old partition's keys, which are no longer used",
				"partition", partition, "error", err.Error())
		}
	}
	return nil
}
