package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/hotledger/hotledger/internal/files"
)

type exportCommand struct {
	Account string `arg:"" optional:"" help:"The account's id, unless there is --all."`
	feedFlags
	rangeFlags
	remoteFlags
}

func (*exportCommand) Help() string {
	return "    hotledger export acme --from 2026-03-01 --to 2026-04-01 > march.csv\n" +
		"    hotledger export --all --json --follow --cursor ledger.cursor >> ledger.jsonl"
}

func (c *exportCommand) Run(ctx context.Context) error {
	service, err := c.client()
	switch {
	case err != nil:
		return err
	case c.All && c.Account == "" && c.rangeFlags == rangeFlags{}:
		return c.export(ctx, service)
	case c.All:
		return errors.New("--all takes no account, --from or --to; it has --prefix, --after and --cursor")
	case c.Account == "":
		return errors.New("give an account's id, or --all")
	case c.feedFlags != feedFlags{}:
		return errors.New("--prefix, --json, --follow, --after and --cursor go with --all")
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
