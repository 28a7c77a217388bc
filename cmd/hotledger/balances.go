package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/hotledger/hotledger/internal/files"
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
	query, err := c.query()
	if err != nil {
		return err
	}
	service, err := c.client()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	lines, table := json.NewEncoder(out), csv.NewWriter(out)
	write := func(row *files.BalanceRow) error { return lines.Encode(row) }
	if !c.JSON {
		write = func(row *files.BalanceRow) error { return table.Write(c.cells(row)) }
		// The buffer keeps an error for the flush.
		_ = table.Write([]string{"row", "account", "parent", "currency", "opening", "in", "out", "closing", "age", "items"})
	}
	if err := files.Balances(ctx, service, query, write); err != nil {
		return err
	}
	table.Flush()
	return out.Flush()
}

func (c *balancesCommand) query() (query ledger.BalancesQuery, err error) {
	zone, err := ledger.Zone(c.Timezone)
	if err != nil {
		return query, fmt.Errorf("--timezone: %w", err)
	}
	within, err := (&rangeFlags{From: c.From, To: c.To}).in(zone)
	return ledger.BalancesQuery{Prefix: c.Prefix, From: within.From, To: within.To}, err
}

func (c *balancesCommand) cells(row *files.BalanceRow) []string {
	amount := func(n int64) string { return files.FormatAmount(n, c.shown(row.Scale)) }
	if row.Items > 0 {
		return []string{row.Row, row.Account, "", row.Currency, "", "", "", amount(row.Closing), row.Age, strconv.FormatInt(row.Items, 10)}
	}
	return []string{row.Row, row.Account, row.Parent, row.Currency, amount(row.Opening), amount(row.In), amount(row.Out), amount(row.Closing), "", ""}
}
