package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/export"
)

type exportCommand struct {
	Account string `arg:"" optional:"" help:"The account's id, unless there is --all."`
	feedFlags
	rangeFlags
	remoteFlags
}

// feedFlags are those of an export of the whole ledger.
type feedFlags struct {
	All    bool   `env:"-" help:"Write every entry of the ledger once, with amounts in minor units."`
	Prefix string `env:"-" help:"With --all: only accounts whose ids start with this."`
	JSON   bool   `env:"-" help:"With --all: write a line of JSON for each entry, and not CSV."`
	Follow bool   `env:"-" help:"With --all: wait for new entries, until interrupted."`
	After  string `env:"-" placeholder:"CURSOR" help:"With --all: start after this cursor of the feed, or at its end with now."`
	Cursor string `env:"-" placeholder:"FILE" help:"With --all: keep the place in this file, and resume from it. Append the output with >>."`
}

func (*exportCommand) Help() string {
	return `    hotledger export acme --from 2026-03-01 --to 2026-04-01 > march.csv
    hotledger export --all --json --follow --cursor ledger.cursor >> ledger.jsonl`
}

func (c *exportCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	switch {
	case c.All && (c.Account != "" || c.rangeFlags != rangeFlags{}):
		return errors.New("--all takes no account, --from or --to; it has --prefix, --after and --cursor")
	case c.All:
		return c.exportFeed(ctx, service)
	case c.Account == "":
		return errors.New("give an account's id, or --all")
	case c.feedFlags != feedFlags{}:
		return errors.New("--prefix, --json, --follow, --after and --cursor go with --all")
	default:
		return c.exportAccount(ctx, service)
	}
}

func (c *exportCommand) exportFeed(ctx context.Context, service *client.Client) error {
	next, err := export.Feed(ctx, service, export.FeedOptions{
		Prefix:     c.Prefix,
		After:      c.After,
		CursorFile: c.Cursor,
		JSON:       c.JSON,
		Follow:     c.Follow,
	})
	if c.Cursor == "" && next != c.After {
		warn("to go on from here, add --after " + next)
	}
	return err
}

func (c *exportCommand) exportAccount(ctx context.Context, service *client.Client) error {
	account, err := service.Account(ctx, c.Account)
	if err != nil {
		return err
	}
	from, to, err := c.rangeIn(account.Location())
	if err != nil {
		return err
	}
	// A bar would get in the way of rows that go to the same terminal.
	var bar *progressBar
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		bar = newProgressBar("exporting")
	}
	defer bar.clear()
	return export.History(ctx, service, account, os.Stdout, export.HistoryOptions{
		From:       from,
		To:         to,
		MinorUnits: c.MinorUnits,
		Progress:   bar.show,
	})
}
