package main

import (
	"context"
	"io"
	"os"

	"github.com/hotledger/hotledger/internal/tools/statement"
)

// statementFlags say how to read a statement.
type statementFlags struct {
	inputFlags
	Currency         string     `placeholder:"CODE" help:"The currency of rows that name none."`
	BankAccount      string     `placeholder:"NUMBER" help:"The account to read, out of a file that has several."`
	LayoutFile       layoutFile `name:"layout" env:"-" placeholder:"FILE" help:"A YAML file of these flags, for a layout that you read often."`
	statement.Layout `group:"CSV layout"`
}

func (f *statementFlags) statementOptions(minorUnits bool, bar *progressBar) statement.Options {
	return statement.Options{
		Options:     f.options(minorUnits, bar),
		Currency:    f.Currency,
		BankAccount: f.BankAccount,
		Layout:      f.Layout,
	}
}

type statementCommand struct {
	jsonFlags
	statementFlags
	Scale *int `placeholder:"N" help:"The decimals of --currency, where they are not those of ISO 4217."`
	unitFlags
}

func (*statementCommand) Help() string {
	return `It reads camt.053, MT940, OFX and CSV. The exports of Stripe, PayPal, Adyen, Wise, Revolut, Alipay
and WeChat Pay, and plain Debit and Credit columns, need no column flags.

    hotledger statement march.xml
    hotledger statement giro.csv --amount-column Betrag --date-column Buchungstag --currency EUR`
}

func (c *statementCommand) Run(ctx context.Context) error {
	return c.read(ctx, func(source io.ReadSeeker) error {
		options := c.statementOptions(c.MinorUnits, nil)
		options.Scale = c.Scale
		agrees, err := statement.Show(ctx, source, options, os.Stdout, c.JSON)
		if err == nil && !agrees {
			return errDifferences
		}
		return err
	})
}
