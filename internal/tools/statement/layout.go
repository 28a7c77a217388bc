package statement

import (
	_ "embed"
	"errors"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// Layout says how a CSV statement is laid out. Its fields are the flags of the command line, and
// the keys of layouts.yaml. A title may give alternatives with | between them. In a title or a
// word, a * stands for any text.
type Layout struct {
	KeyColumn          []string `yaml:"key-column" sep:"none" placeholder:"TITLE" help:"A column of references."`
	AmountColumn       string   `yaml:"amount-column" placeholder:"TITLE" help:"The column of amounts, negative for money out."`
	Invert             *bool    `yaml:"invert" negatable:"" help:"Amounts are positive for money out, as on many cards."`
	DebitColumn        string   `yaml:"debit-column" placeholder:"TITLE" help:"The column of money out, with --credit-column."`
	CreditColumn       string   `yaml:"credit-column" placeholder:"TITLE" help:"The column of money in."`
	DirectionColumn    string   `yaml:"direction-column" placeholder:"TITLE" help:"The column that says which way an amount goes."`
	In                 []string `yaml:"in" placeholder:"WORD" help:"Its words for money in."`
	Out                []string `yaml:"out" placeholder:"WORD" help:"Its words for money out. Rows with any other are left out."`
	StatusColumn       []string `yaml:"status-column" sep:"none" placeholder:"TITLE" help:"A column that says whether money moved."`
	Count              []string `yaml:"count" placeholder:"WORD" help:"The statuses of rows that moved money."`
	Skip               []string `yaml:"skip" placeholder:"WORD" help:"The statuses of rows that did not. TITLE=WORD looks in any column."`
	FeeColumn          []string `yaml:"fee-column" sep:"none" placeholder:"TITLE" help:"A column of fees to take off the amount."`
	FeeSign            string   `yaml:"fee-sign" enum:",plus,minus" default:"" placeholder:"SIGN" help:"How a fee that is charged is written: plus or minus."`
	FeeDirectionColumn string   `yaml:"fee-direction-column" placeholder:"TITLE" help:"The column that says which way a fee goes."`
	FeeCurrencyColumn  string   `yaml:"fee-currency-column" placeholder:"TITLE" help:"The column of fees' currencies, which must be the rows'."`
	DateColumn         string   `yaml:"date-column" placeholder:"TITLE" help:"The column of dates."`
	CurrencyColumn     string   `yaml:"currency-column" placeholder:"TITLE" help:"The column of currencies."`
	BalanceColumn      string   `yaml:"balance-column" placeholder:"TITLE" help:"The column of running balances."`
	BankAccountColumn  string   `yaml:"bank-account-column" placeholder:"TITLE" help:"The column that tells several accounts apart."`
	IgnoreColumn       []string `yaml:"ignore-column" sep:"none" placeholder:"TITLE" help:"A column that has no bearing on the money."`
	Totals             []string `yaml:"totals" placeholder:"WORD" help:"The first cell of a line of totals, or of their titles."`
	Strip              string   `yaml:"strip" placeholder:"REGEXP" help:"Text to take out of every cell."`
	Gross              bool     `yaml:"-" help:"Read a provider's amounts before fees."`
}

// knownLayout is an item of layouts.yaml.
type knownLayout struct {
	Layout  `yaml:",inline"`
	Name    string
	KnownBy []string `yaml:"known-by"`
	// Exact marks a file of our own, whose quoting is strict and whose keys are never placeholders.
	Exact      bool
	BeforeFees Layout `yaml:"before-fees"`
	Currency   string
	DateOrder  string `yaml:"date-order"`
	MinorUnits bool   `yaml:"minor-units"`
}

//go:embed layouts.yaml
var layoutsYAML []byte

var knownLayouts = func() (all []*knownLayout) {
	if err := yaml.Unmarshal(layoutsYAML, &all); err != nil {
		panic(err)
	}
	return all
}()

// plainLayout is what banks have in common. Any header fits it.
var plainLayout = knownLayouts[len(knownLayouts)-1]

// titles gives the titles that are set for each part of a row. A part is named like its flag.
func (l *Layout) titles() map[string][]string {
	titles := map[string][]string{
		"key":           l.KeyColumn,
		"amount":        {l.AmountColumn},
		"debit":         {l.DebitColumn},
		"credit":        {l.CreditColumn},
		"direction":     {l.DirectionColumn},
		"status":        l.StatusColumn,
		"fee":           l.FeeColumn,
		"fee-direction": {l.FeeDirectionColumn},
		"fee-currency":  {l.FeeCurrencyColumn},
		"date":          {l.DateColumn},
		"currency":      {l.CurrencyColumn},
		"balance":       {l.BalanceColumn},
		"bank-account":  {l.BankAccountColumn},
	}
	maps.DeleteFunc(titles, func(_ string, list []string) bool { return len(list) == 0 || list[0] == "" })
	return titles
}

func (l *Layout) check() error {
	switch {
	case (l.DebitColumn == "") != (l.CreditColumn == ""):
		return errors.New("--debit-column and --credit-column go together")
	case l.DebitColumn != "" && (l.AmountColumn != "" || l.DirectionColumn != ""):
		return errors.New("--debit-column and --credit-column stand in place of --amount-column and --direction-column")
	case (len(l.In) == 0) != (len(l.Out) == 0):
		return errors.New("--in and --out go together")
	case slices.ContainsFunc(l.In, func(word string) bool { return sheet.IsOneOf(word, l.Out...) }):
		return errors.New("--in and --out name the same word")
	default:
		return nil
	}
}

// over gives the titles of a known layout with the user's in their place, and says whether they
// are those of the amounts before fees.
func (l *Layout) over(known *knownLayout) (titles map[string][]string, gross bool) {
	titles = known.titles()
	named := plainTitle(l.AmountColumn + l.DebitColumn)
	// To name the column of gross amounts is to ask for --gross, which brings their currency too.
	gross = l.Gross || named != "" && named == plainTitle(known.BeforeFees.AmountColumn+known.BeforeFees.DebitColumn)
	drop := func(when bool, parts ...string) {
		maps.DeleteFunc(titles, func(part string, _ []string) bool { return when && slices.Contains(parts, part) })
	}
	if gross {
		maps.Copy(titles, known.BeforeFees.titles())
	}
	drop(gross, "fee", "balance")
	drop(named != "", "amount", "debit", "credit", "fee")
	drop(l.DirectionColumn != "", "debit")
	maps.Copy(titles, l.titles())
	return titles, gross
}
