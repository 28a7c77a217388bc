package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/persist"
)

type migrateCommand struct {
	storeFlags `embed:""`
	Grant      string `placeholder:"ROLE" help:"Give this Postgres role the rights that the service needs."`
}

func (*migrateCommand) Help() string {
	return `Brings the schema up to date, and makes the coming months. It needs no Redis, and is safe to repeat.
Stop every instance of an earlier release first. Example:

    hotledger migrate --postgres postgres://owner@localhost/hotledger --grant hotledger`
}

func (c *migrateCommand) open(ctx context.Context) (*persist.DB, error) {
	switch {
	case c.Postgres != "" && c.DataDir != "":
		return nil, errors.New("give --postgres or --data-dir, not both")
	case c.Postgres != "":
		return persist.Open(ctx, c.Postgres, c.PoolSize)
	case c.DataDir == "" || c.Grant != "":
		return nil, errors.New("give --postgres, as a role that may create tables")
	default:
		return persist.OpenEmbedded(ctx, c.DataDir)
	}
}

func (c *migrateCommand) Run(ctx context.Context) error {
	db, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	fmt.Printf("The database has schema %d.\n", persist.Schema)
	now := time.Now()
	if err := db.AddComingMonths(ctx, now); err != nil {
		return fmt.Errorf("cannot add the coming months: %w", err)
	}
	end, err := db.MonthsEnd(ctx, now)
	if err != nil {
		return err
	}
	if !end.IsZero() {
		fmt.Printf("It has partitions until %s.\n", end.Format(time.DateOnly))
	}
	if c.Grant == "" {
		return nil
	}
	if err := db.Grant(ctx, c.Grant); err != nil {
		return fmt.Errorf("cannot grant the rights: %w", err)
	}
	fmt.Printf("The role %s can serve it.\n", c.Grant)
	return nil
}
