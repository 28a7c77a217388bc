package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
)

type repartitionCommand struct {
	Count      int `arg:"" name:"n" help:"The new number of partitions."`
	storeFlags `embed:""`
}

func (*repartitionCommand) Help() string {
	return `Syncs every journal, and then changes the count in one transaction. It is safe to interrupt. Example:

    hotledger repartition 12 --redis redis+cluster://localhost:7000 --postgres postgres://hotledger@localhost/hotledger`
}

func (c *repartitionCommand) Run(ctx context.Context) error {
	if c.Count < 1 || c.Count > ledger.MaxPartitions {
		return fmt.Errorf("the number of partitions must be from 1 to %d, not %d", ledger.MaxPartitions, c.Count)
	}
	stores, partitions, err := c.openExisting(ctx, true)
	if err != nil {
		return err
	}
	defer stores.close()
	if partitions == c.Count {
		fmt.Printf("The ledger already has %d partitions.\n", partitions)
		return nil
	}
	if err := syncer.Repartition(ctx, stores.db, stores.redis, stores.toolSyncer(partitions), c.Count); err != nil {
		return err
	}
	fmt.Printf("The ledger now has %d partitions. Start every instance with --partitions %d.\n", c.Count, c.Count)
	return nil
}

// toolSyncer configures the syncers of an operator's command. They leave it to
// the servers to drop idle rows.
func (s stores) toolSyncer(partitions int) syncer.Config {
	const never = 100 * 365 * 24 * time.Hour
	return s.withClock(syncer.Config{
		Partitions: partitions,
		Retention:  cache.Retention{Keys: never, Claims: never, Accounts: never},
		Log:        slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
}
