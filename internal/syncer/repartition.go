package syncer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Instances report in every ReportEvery. One that is silent for Silence counts as gone.
const (
	ReportEvery = time.Second
	Silence     = 3 * ReportEvery
)

// Repartition drains every journal, and changes the partition count from
// config's in one transaction. If it is interrupted before that, nothing changed.
func Repartition(ctx context.Context, db *persist.DB, redis *cache.Cache, config Config, partitions int) error {
	if !redis.Embedded() {
		if err := refuseInstances(ctx, db, config.Now); err != nil {
			return err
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

// refuseInstances waits until every instance has been silent for long enough,
// and fails if one reports in meanwhile.
func refuseInstances(ctx context.Context, db *persist.DB, now func() time.Time) error {
	seen := map[string]int64{}
	for {
		instances, err := db.Instances(ctx, now().Add(-Silence))
		if len(instances) == 0 {
			return err
		}
		for _, instance := range instances {
			if at, ok := seen[instance.ID]; ok && at != instance.SeenAt {
				return fmt.Errorf("instance %s is running; stop every instance first", instance.ID)
			}
			seen[instance.ID] = instance.SeenAt
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(ReportEvery / 5):
		}
	}
}
