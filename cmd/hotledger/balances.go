package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type balancesCommand struct {
	From     string `placeholder:"TIME" help:"Start of the period: an RFC 3339 time, or a date. By default the first entry."`
	To       string `placeholder:"TIME" help:"End of the period, which is not included. By default the present."`
	Timezone string `default:"UTC" env:"-" help:"The zone in which a date begins."`
	Prefix   string `env:"-" help:"Only accounts whose ids start with this."`
	JSON     bool   `help:"Write a line of JSON for each row, with amounts in minor units, and not CSV."`
	remoteFlags
}

func (*balancesCommand) Help() string {
	return "    hotledger balances --from 2026-03-01 --to 2026-04-01 > march.csv"
}

func (c *balancesCommand) Run(ctx context.Context) error {
	zone, err := ledger.Zone(c.Timezone)
	if err != nil {
		return fmt.Errorf("--timezone: %w", err)
	}
	period := rangeFlags{From: c.From, To: c.To}
	from, to, err := period.rangeIn(zone)
	if err != nil {
		return err
	}
	service, err := c.client()
	if err != nil {
		return err
	}
	return export.WriteBalances(ctx, service, os.Stdout, export.BalancesOptions{
		Query:      ledger.BalancesQuery{Prefix: c.Prefix, From: from, To: to},
		JSON:       c.JSON,
		MinorUnits: c.MinorUnits,
	})
}
