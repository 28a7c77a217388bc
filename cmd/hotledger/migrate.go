package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/persist"
)

type migrateCommand struct {
	Postgres string `required:"" placeholder:"URL" help:"Postgres, as a role that may create tables."`
}

func (*migrateCommand) Help() string {
	return `serve does this by itself if its role may. Instances of an earlier release take no writes afterwards.

Example:

    hotledger migrate --postgres postgres://owner@localhost/hotledger`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	db, err := persist.Open(ctx, c.Postgres, persist.MinPoolSize)
	if err != nil {
		return err
	}
	defer db.Close()
	now := time.Now().UTC()
	last := now.AddDate(0, persist.MonthsAhead, 0)
	if err := db.AddMonths(ctx, now, last); err != nil {
		return err
	}
	fmt.Printf("The database has schema %d, and its months up to %s.\n", persist.Schema, last.Format("2006-01"))
	return nil
}
