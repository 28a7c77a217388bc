package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type itemsCommand struct{ accountFlags }

func (*itemsCommand) Help() string { return "    hotledger items unknown-payers" }

func (c *itemsCommand) Run(ctx context.Context) error {
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return reportRefusal(err)
	}
	if account.Kind != ledger.Suspense {
		return fmt.Errorf("account %q is not a suspense register, so it has no items", c.Account)
	}
	return export.Items(service.Items(ctx, c.Account), os.Stdout, export.ItemsOptions{
		JSON:  c.JSON,
		Scale: c.shown(account.Scale),
		Note:  warn,
	})
}
