package main

import (
	"context"
	"os"

	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type holdsCommand struct {
	accountFlags
	Budgets bool `env:"-" help:"Also list those of the budgets under the account."`
	Charged bool `env:"-" help:"List the holds that were charged when they expired, and that nobody has corrected."`
}

func (*holdsCommand) Help() string {
	return `With --charged it finds what a bidder that has died was charged. A closing renewal
with the total that the bidder really spent from a hold gives the rest back.

    hotledger holds acme --budgets --charged
    hotledger renewal acme~line3 0 --ref KEY --used 4.50 --occurred-at DATED`
}

func (c *holdsCommand) Run(ctx context.Context) error {
	service, account, err := c.open(ctx, c.Account)
	if err != nil {
		return reportRefusal(err)
	}
	return export.Holds(ctx, service, os.Stdout, export.HoldsOptions{
		Query: ledger.HoldQuery{Account: c.Account, Budgets: c.Budgets, Charged: c.Charged},
		JSON:  c.JSON,
		Scale: c.shown(account.Scale),
		Zone:  account.Location(),
		Note:  warn,
	})
}
