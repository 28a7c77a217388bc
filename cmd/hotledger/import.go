package main

import (
	"context"
	"fmt"
	"io"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/importer"
	"github.com/hotledger/hotledger/internal/tools/sheet"
)

type importCommand struct {
	Accounts   importAccountsCommand   `cmd:"" help:"Create an account for each row of a CSV file."`
	Changes    importChangesCommand    `cmd:"" help:"Change the settings of an account for each row of a CSV file."`
	Operations importOperationsCommand `cmd:"" help:"Apply each row of a CSV file as an operation, in order."`
}

type importFlags struct {
	inputFlags
	remoteFlags
}

type importAccountsCommand struct{ importFlags }

func (*importAccountsCommand) Help() string {
	return `The columns are the API's field names, and only id is required. It is safe to run again.

    id,currency,opening_balance
    acme,USD,100.00

    hotledger import accounts accounts.csv`
}

func (c *importAccountsCommand) Run(ctx context.Context) error {
	return c.run(ctx, "created", importer.Accounts)
}

type importChangesCommand struct{ importFlags }

func (*importChangesCommand) Help() string {
	return `The columns are id and the API's settings. A cell replaces its setting whole, and an empty one leaves it.

    id,status,caps
    acme~line3,active,"period=day,amount=50.00"

    hotledger import changes lines.csv`
}

func (c *importChangesCommand) Run(ctx context.Context) error {
	return c.run(ctx, "changed", importer.Changes)
}

type importOperationsCommand struct{ importFlags }

func (*importOperationsCommand) Help() string {
	return `The columns are the API's field names. Each row needs a key, which makes it safe to run again.

    type,account,key,amount
    debit,acme,invoice-17,12.50

    hotledger import operations day.csv`
}

func (c *importOperationsCommand) Run(ctx context.Context) error {
	return c.run(ctx, "applied", importer.Operations)
}

type importFunc func(
	context.Context, *client.Client, io.ReadSeeker, sheet.Options, func(importer.Refusal),
) (importer.Counts, error)

func (f *importFlags) run(ctx context.Context, verb string, importRows importFunc) error {
	service, err := f.client()
	if err != nil {
		return err
	}
	return f.read(ctx, func(source io.ReadSeeker) error {
		bar := newProgressBar("importing")
		count, err := importRows(ctx, service, source, f.options(f.MinorUnits, bar), func(refusal importer.Refusal) {
			bar.clear()
			fmt.Println(refusal)
		})
		bar.clear()
		if err == nil || count != (importer.Counts{}) {
			fmt.Printf("%d %s, %d already there, %d refused\n", count.Applied, verb, count.Replayed, count.Refused)
		}
		if err == nil && count.Refused > 0 {
			return errDifferences
		}
		return err
	})
}
