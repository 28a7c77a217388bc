package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/admin/mend"
)

type mendTimeCommand struct {
	storeFlags `embed:""`
}

func (*mendTimeCommand) Help() string {
	return `Entries that carry a future time get the present one; no amount, version or key changes. Check this host's
clock first. It is one transaction, and so safe to interrupt. Example:

    hotledger mend-time --redis redis://localhost:6379 --postgres postgres://owner@localhost/hotledger`
}

func (c *mendTimeCommand) Run(ctx context.Context) error {
	stores, partitions, err := c.openExisting(ctx, true)
	if err != nil {
		return err
	}
	defer stores.close()
	mended, err := mend.Time(ctx, stores.db, stores.redis, stores.toolSyncer(partitions))
	switch {
	case err != nil:
		return err
	case mended.Was.IsZero():
		fmt.Println("The ledger's time is not ahead.")
	default:
		fmt.Printf("The ledger's time stood at %s. %d entries have been given the time %s.\n",
			mended.Was.Format(time.RFC3339), mended.Entries, mended.Now.Format(time.RFC3339))
	}
	for _, id := range mended.Early {
		fmt.Printf("%s has had the allowance of a later period, which now stands for the present one.\n", id)
	}
	return nil
}
