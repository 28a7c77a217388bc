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

// Repartition drains every journal, and changes the partition count from
// config's in one transaction. If it is interrupted before that, nothing changed.
func Repartition(ctx context.Context, db *persist.DB, redis *cache.Cache, config Config, partitions int) error {
	if !redis.Embedded() {
		if id, err := db.RunningInstance(ctx, config.Now); err != nil {
			return err
		} else if id != "" {
			return fmt.Errorf("instance %s is running; stop every instance first", id)
		}
	}
	cursors := make([]journal.Cursor, config.Partitions)
	group, draining := errgroup.WithContext(ctx)
	for partition := range cursors {
		group.Go(func() (err error) {
			cursors[partition], err = New(db, redis, partition, config).Drain(draining)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := db.Repartition(ctx, cursors, partitions); errors.Is(err, persist.ErrMoved) {
		return errors.New("an instance wrote meanwhile; stop every instance, and run this again")
	} else if err != nil {
		return err
	}
	for partition := range cursors {
		if err := redis.Partition(partition, config.Partitions).Drop(ctx); err != nil {
			config.Log.Warn("cannot delete an old partition's keys, which are no longer used", "partition", partition, "error", err.Error())
		}
	}
	return nil
}
