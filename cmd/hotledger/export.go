package main

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/hotledger/hotledger/internal/files"
)

type exportCommand struct {
	Account string `arg:"" help:"The account's id."`
	rangeFlags
	remoteFlags
}

func (*exportCommand) Help() string {
	return "    hotledger export acme --from 2026-03-01 --to 2026-04-01 > march.csv"
}

func (c *exportCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	account, within, err := c.resolve(ctx, service, c.Account)
	if err != nil {
		return err
	}
	var bar *rowBar
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		bar = newRowBar("exporting")
	}
	defer bar.clear()
	return files.Export(ctx, service, account, os.Stdout, files.ExportOptions{Range: within, MinorUnits: c.MinorUnits, Progress: bar.show})
}
