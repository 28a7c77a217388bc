package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/files"
)

const leftOut = "left out as neither in nor out"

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

func (f *statementFlags) statementOptions(minorUnits bool, bar *rowBar) files.StatementOptions {
	return files.StatementOptions{
		Options: f.options(minorUnits, bar), Currency: f.Currency, BankAccount: f.BankAccount,
		Columns: files.Columns{
			Key: f.KeyColumn, Amount: f.AmountColumn, Debit: f.DebitColumn, Credit: f.CreditColumn, Direction: f.DirectionColumn,
			In: f.In, Out: f.Out, Date: f.DateColumn, CurrencyColumn: f.CurrencyColumn, Gross: f.Gross,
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
	return `It reads camt.053, MT940, OFX and CSV. The exports of Stripe, PayPal, Adyen, Alipay and WeChat Pay, and plain Debit and Credit columns, need no column flags.

    hotledger statement march.xml
    hotledger statement giro.csv --amount-column Betrag --date-column Buchungstag --currency EUR`
}

func (c *statementCommand) Run(ctx context.Context) error {
	return c.read(ctx, func(source io.ReadSeeker) error {
		options := c.statementOptions(c.MinorUnits, nil)
		options.Scale = c.Scale
		// A first reading keeps a fault near the end from leaving half an answer.
		var rows int64
		statement, err := files.ReadStatement(ctx, source, options, func(files.Row) error { rows++; return nil })
		if err != nil {
			return err
		}
		options.Note = nil
		eachRow := func(visit func(files.Row) error) error {
			_, err := files.ReadStatement(ctx, source, options, visit)
			return err
		}
		if c.JSON {
			return printStatementJSON(statement, eachRow)
		}
		scale := func(currency string) int { return c.shown(options.ScaleOf(currency)) }
		return printStatement(statement, rows, eachRow, scale)
	})
}

func printStatementJSON(statement files.Statement, eachRow func(func(files.Row) error) error) error {
	out := bufio.NewWriter(os.Stdout)
	fmt.Fprint(out, `{"rows":[`)
	before := ""
	err := eachRow(func(r files.Row) error {
		text, _ := json.Marshal(r)
		_, err := fmt.Fprintf(out, "%s\n%s", before, text)
		before = ","
		return err
	})
	if err != nil {
		return err
	}
	rest, _ := json.Marshal(statement)
	fmt.Fprintf(out, "],%s\n", rest[1:])
	return out.Flush()
}

func printStatement(statement files.Statement, rows int64, eachRow func(func(files.Row) error) error, scale func(string) int) error {
	out := newTable("line", "date", "amount", "currency", "key")
	err := eachRow(func(r files.Row) error {
		return out.add(strconv.Itoa(r.Line), r.Date, files.FormatAmount(r.Amount, scale(r.Currency)), r.Currency, r.Key)
	})
	if err != nil {
		return err
	}
	if err := out.flush(); err != nil {
		return err
	}
	var columns []string
	for _, part := range slices.Sorted(maps.Keys(statement.Columns)) {
		columns = append(columns, fmt.Sprintf(", %s from %q", part, statement.Columns[part]))
	}
	fmt.Printf("\nread as %s%s\n", statement.Format, strings.Join(columns, ""))
	fmt.Printf("%d read%s\n", rows, ifAny(statement.LeftOut, leftOut))
	for _, currency := range slices.Sorted(maps.Keys(statement.Totals)) {
		fmt.Printf("total %s %s\n", printable(currency), files.FormatAmount(statement.Totals[currency], scale(currency)))
	}
	for _, closing := range statement.Closings {
		fmt.Println(printable(closing.Describe(scale(closing.Currency))))
	}
	return nil
}
