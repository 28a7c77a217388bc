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
	Currency        string   `placeholder:"CODE" help:"The currency of rows that name none."`
	BankAccount     string   `placeholder:"NUMBER" help:"The account to read, out of a file that has several."`
	KeyColumn       string   `group:"CSV columns" placeholder:"TITLE" help:"The column of references."`
	AmountColumn    string   `group:"CSV columns" placeholder:"TITLE" help:"The column of amounts, negative for money out."`
	DebitColumn     string   `group:"CSV columns" placeholder:"TITLE" help:"The column of money out, with --credit-column."`
	CreditColumn    string   `group:"CSV columns" placeholder:"TITLE" help:"The column of money in."`
	DirectionColumn string   `group:"CSV columns" placeholder:"TITLE" help:"The column that says which way an amount goes."`
	In              []string `group:"CSV columns" placeholder:"WORD" help:"Its words for money in."`
	Out             []string `group:"CSV columns" placeholder:"WORD" help:"Its words for money out. Rows with any other are left out."`
	DateColumn      string   `group:"CSV columns" placeholder:"TITLE" help:"The column of dates."`
	CurrencyColumn  string   `group:"CSV columns" placeholder:"TITLE" help:"The column of currencies."`
	Gross           bool     `group:"CSV columns" help:"Read a provider's amounts before fees."`
}

func (f *statementFlags) statementOptions(minorUnits bool, bar *progressBar) statement.Options {
	return statement.Options{
		Options:     f.options(minorUnits, bar),
		Currency:    f.Currency,
		BankAccount: f.BankAccount,
		Columns: statement.Columns{
			Key:            f.KeyColumn,
			Amount:         f.AmountColumn,
			Debit:          f.DebitColumn,
			Credit:         f.CreditColumn,
			Direction:      f.DirectionColumn,
			In:             f.In,
			Out:            f.Out,
			Date:           f.DateColumn,
			CurrencyColumn: f.CurrencyColumn,
			Gross:          f.Gross,
		},
	}
}

type statementCommand struct {
	jsonFlags
	statementFlags
	Scale *int `placeholder:"N" help:"The decimals of --currency, where they are not those of ISO 4217."`
	unitFlags
}

func (*statementCommand) Help() string {
	return `It reads camt.053, MT940, OFX and CSV. The exports of Stripe, PayPal, Adyen, Alipay and WeChat Pay,
and plain Debit and Credit columns, need no column flags.

    hotledger statement march.xml
    hotledger statement giro.csv --amount-column Betrag --date-column Buchungstag --currency EUR`
}

func (c *statementCommand) Run(ctx context.Context) error {
	return c.read(ctx, func(source io.ReadSeeker) error {
		options := c.statementOptions(c.MinorUnits, nil)
		options.Scale = c.Scale
		report, err := statement.NewReport(ctx, source, options)
		if err != nil {
			return err
		}
		if c.JSON {
			return report.WriteJSON(ctx, os.Stdout)
		}
		return report.WriteTable(ctx, os.Stdout)
	})
}
