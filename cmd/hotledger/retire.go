package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/admin/retire"
)

type retireCommand struct {
	Before     string `required:"" env:"-" placeholder:"YYYY-MM" help:"The first month that stays, in UTC."`
	To         string `required:"" env:"-" placeholder:"DIR" help:"Folder that takes a file for each month."`
	storeFlags `embed:""`
}

func (*retireCommand) Help() string {
	return `Writes each month as gzipped JSON Lines, reads it back, and then drops it. Its keys still never apply twice.
It is safe beside running instances, and safe to interrupt and repeat. Example:

    hotledger retire --before 2026-01 --to /archive --redis redis://localhost:6379 --postgres postgres://owner@localhost/hotledger`
}

func (c *retireCommand) Run(ctx context.Context) error {
	before, err := time.Parse("2006-01", c.Before)
	if err != nil {
		return fmt.Errorf("--before must be a year and a month, such as 2026-01, not %q", c.Before)
	}
	stores, _, err := c.openExisting(ctx, false)
	if err != nil {
		return err
	}
	defer stores.close()
	retirement := retire.Retirement{
		DB:      stores.db,
		Redis:   stores.redis,
		Before:  before,
		Dir:     c.To,
		Now:     time.Now,
		Retired: printRetired,
	}
	if err := retirement.Run(ctx); err != nil {
		return err
	}
	keptFrom, err := stores.db.KeptFrom(ctx)
	if err != nil {
		return err
	}
	start := c.Before
	if keptFrom < before.UnixMilli() {
		// An earlier release gave the next table a wrong bound.
		start = time.UnixMilli(keptFrom).UTC().Format(time.RFC3339)
	}
	fmt.Printf("The ledger has no entries from before %s.\n", start)
	return nil
}

func printRetired(month time.Time, entries int64, file string) {
	if file != "" {
		file = " to " + file
	}
	fmt.Printf("Retired %s: %d entries%s\n", month.Format("2006-01"), entries, file)
}
