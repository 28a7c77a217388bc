package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hotledger/hotledger/internal/tools/export"
)

type lookupCommand struct {
	accountFlags
	Key   string `arg:"" help:"The operation's key."`
	Brief bool   `help:"Leave out what became of it, which searches the account's later entries."`
}

func (*lookupCommand) Help() string { return "    hotledger lookup acme invoice-17" }

func (c *lookupCommand) Run(ctx context.Context) error {
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return reportRefusal(err)
	}
	scale := c.shown(account.Scale)
	if c.Brief {
		result, err := service.Operation(ctx, c.Account, c.Key)
		if err != nil {
			return reportRefusal(err)
		}
		return c.show(result, scale)
	}

	state, err := service.OperationState(ctx, c.Account, c.Key)
	if err != nil {
		return reportRefusal(err)
	}
	if c.JSON {
		return c.show(state, scale)
	}
	if err := printLines(export.DescribeState(*state, scale)); err != nil {
		return err
	}
	if len(state.Entries) == 0 {
		return nil
	}
	fmt.Println()
	return export.WriteFollowUps(os.Stdout, state.Entries, scale)
}
