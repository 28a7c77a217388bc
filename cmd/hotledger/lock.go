package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

type lockCommand struct {
	Before   string `arg:"" optional:"" help:"The first moment that stays open: an RFC 3339 time, or a date. Without it, the lock is shown."`
	Timezone string `default:"UTC" env:"-" help:"The zone in which a date begins."`
	JSON     bool   `help:"Print JSON."`
	serviceFlags
}

func (*lockCommand) Help() string {
	return `No operation can be dated before the lock. It only moves forward, so this cannot be undone.

    hotledger lock 2026-04-01 --timezone Europe/Berlin`
}

func (c *lockCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	lock, err := c.ask(ctx, service)
	switch {
	case err != nil:
		return reportRefusal(err)
	case c.JSON:
		return json.NewEncoder(os.Stdout).Encode(lock)
	case lock.Before.IsZero():
		_, err = fmt.Println("nothing is locked")
	default:
		_, err = fmt.Println("locked before", lock.Before.Format(time.RFC3339Nano))
	}
	return err
}

// ask moves the lock if a time was given, and otherwise reads it.
func (c *lockCommand) ask(ctx context.Context, service *client.Client) (*ledger.Lock, error) {
	if c.Before == "" {
		return service.Lock(ctx)
	}
	zone, err := ledger.Zone(c.Timezone)
	if err != nil {
		return nil, fmt.Errorf("--timezone: %w", err)
	}
	before, err := readRangeEnd("the lock", c.Before, zone)
	if err != nil {
		return nil, err
	}
	return service.SetLock(ctx, before)
}
