package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type lookupCommand struct {
	accountFlags
	Key   string `arg:"" help:"The operation's key."`
	Brief bool   `help:"Leave out what was refunded or captured, which reads the account's entries since the operation."`
}

func (*lookupCommand) Help() string { return "    hotledger lookup acme invoice-17" }

func (c *lookupCommand) Run(ctx context.Context) error {
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return reportRefusal(err)
	}
	result, err := service.Operation(ctx, c.Account, c.Key)
	if err != nil {
		return reportRefusal(err)
	}
	scale := c.shown(account.Scale)
	if c.Brief {
		return c.show(result, scale)
	}
	bar := newProgressBar("reading")
	after, err := export.FollowUpsOf(ctx, service, account, result, bar.show)
	bar.clear()
	if err != nil {
		return fmt.Errorf("reading what followed the operation, which --brief leaves out: %w", err)
	}
	if c.JSON {
		return c.show(struct {
			*ledger.Result
			export.FollowUps
		}{result, after}, scale)
	}
	if err := printLines(append(export.Describe(result, scale), after.Sums(result.Type, scale)...)); err != nil {
		return err
	}
	if len(after.Entries) == 0 {
		return nil
	}
	fmt.Println()
	return after.WriteEntries(os.Stdout, scale)
}
