package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type usageCommand struct {
	Account  string `arg:"" optional:"" help:"The account's id. Without it, the report is of all accounts, or of --prefix."`
	Prefix   string `env:"-" help:"Report on the accounts whose ids start with this."`
	From     string `placeholder:"TIME" help:"Start of the range: an RFC 3339 time, or a date. By default the start of the month."`
	To       string `placeholder:"TIME" help:"End of the range, which is not included. By default the present."`
	Period   string `env:"-" help:"Give rows for each minute, hour, day, week or month."`
	GroupBy  string `env:"-" placeholder:"A[,B]" help:"Up to two of account, type, grant, metadata.NAME and grant.metadata.NAME."`
	Timezone string `env:"-" help:"The zone in which dates and periods begin. By default the account's, or UTC."`
	JSON     bool   `help:"Write a line of JSON for each row, with amounts in minor units, and not CSV."`
	remoteFlags
}

func (*usageCommand) Help() string {
	return "    hotledger usage acme --from 2026-03-01 --to 2026-04-01 --group-by metadata.model > invoice.csv"
}

func (c *usageCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	zone, err := c.zone(ctx, service)
	if err != nil {
		return reportRefusal(err)
	}
	period := rangeFlags{From: c.From, To: c.To}
	from, to, err := period.rangeIn(zone)
	if err != nil {
		return err
	}
	return reportRefusal(export.WriteUsage(ctx, service, os.Stdout, export.UsageOptions{
		Query: ledger.UsageQuery{
			Account:  c.Account,
			Prefix:   c.Prefix,
			From:     from,
			To:       to,
			Period:   ledger.Period(c.Period),
			Timezone: c.Timezone,
			GroupBy:  c.GroupBy,
		},
		Zone:       zone,
		JSON:       c.JSON,
		MinorUnits: c.MinorUnits,
	}))
}

// zone is the one that the service will take for the report's periods.
func (c *usageCommand) zone(ctx context.Context, service *client.Client) (*time.Location, error) {
	switch {
	case c.Timezone != "":
		zone, err := ledger.Zone(c.Timezone)
		if err != nil {
			return nil, fmt.Errorf("--timezone: %w", err)
		}
		return zone, nil
	case c.Account != "":
		account, err := service.Account(ctx, c.Account)
		if err != nil {
			return nil, err
		}
		return account.Location(), nil
	default:
		return time.UTC, nil
	}
}
