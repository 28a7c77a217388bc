package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// maxTotal leaves room to add balances and totals without overflow.
const maxTotal = 1 << 61

// StatementOptions says how to read a statement, where the file itself does not.
type StatementOptions struct {
	Options
	Columns
	// Currency is that of the rows which name none.
	Currency string
	// Scale replaces the decimals that ISO 4217 gives Currency.
	Scale *int
	// BankAccount picks one account out of a file that has several.
	BankAccount string
}

// Row is one movement of a statement.
type Row struct {
	Line int `json:"line"`
	// Key is the first of the row's references, or empty.
	Key string `json:"key"`
	// Amount is in minor units, and negative for money out.
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
	Date     string `json:"date"`
	// OtherKeys are its further references, such as an invoice's number.
	OtherKeys []string `json:"other_keys,omitempty"`

	// entryType is set on the rows of an export.
	entryType ledger.Type
	// exact marks a row under the title "key", which is a key whatever it says.
	exact bool
}

// Statement is what a whole file says, apart from its rows.
type Statement struct {
	Format string `json:"format"`
	// Columns gives the title that was read for each part of a CSV row.
	Columns map[string]string `json:"columns,omitempty"`
	Totals  map[string]int64  `json:"totals"`
	// LeftOut counts the rows that are neither in nor out.
	LeftOut  int64     `json:"left_out"`
	Closings []Closing `json:"closing_balances,omitempty"`
}

// statementReader gathers what the reader of each format finds.
type statementReader struct {
	*file
	Statement
	options StatementOptions
	// fixed, if set, is a denomination whose scale is not ISO 4217's to say.
	fixed *denomination
	visit func(Row) error
	// bankAccount is the account of the part being read, and bankAccounts all that were met.
	bankAccount  string
	bankAccounts []string
	books        books
}

// ReadStatement visits the rows of a statement in camt, MT940, OFX or CSV. It
// stops at a row that it cannot read, since a total without it would mislead.
func ReadStatement(ctx context.Context, source io.ReadSeeker, options StatementOptions, visit func(Row) error) (Statement, error) {
	s := newStatementReader(source, options, visit)
	err := s.read(ctx)
	return s.Statement, err
}

// ScaleOf gives the decimals of a currency's amounts.
func (o StatementOptions) ScaleOf(currency string) int {
	return newStatementReader(nil, o, nil).denomination(currency).scale
}

func newStatementReader(source io.ReadSeeker, options StatementOptions, visit func(Row) error) *statementReader {
	options.Currency = cmp.Or(strings.ToUpper(options.Currency), ledger.DefaultCurrency)
	s := &statementReader{file: newFile(source, options.Options), options: options, visit: visit, books: books{}}
	s.Totals = map[string]int64{}
	if options.Scale != nil {
		s.fixed = &denomination{options.Currency, *options.Scale}
	}
	return s
}

var (
	ofxStart   = regexp.MustCompile(`(?m)^\s*OFXHEADER:|\A\s*(<[?!][^>]*>\s*)*<OFX>`)
	xmlStart   = regexp.MustCompile(`\A\s*(<[?!]|<([\w.-]+:)?\w+(\s+xmlns|>\s*<))`)
	mt940Start = regexp.MustCompile(`(?ms)^[ \t]*:25P?:.*^[ \t]*:6[01][FM]?:`)
)

func (s *statementReader) read(ctx context.Context) error {
	terms := ledger.NewAccount{ID: "statement", Currency: s.options.Currency, Scale: s.options.Scale}
	if problem := terms.Check(); problem != nil {
		return errors.New(problem.Detail)
	}
	top, err := s.top()
	if err != nil {
		return err
	}
	switch {
	case ofxStart.MatchString(top):
		err = s.readBankFormat(ctx, "OFX", s.readOFX)
	case xmlStart.MatchString(top):
		err = s.readBankFormat(ctx, "camt", s.readCamt)
	case mt940Start.MatchString(top):
		err = s.readBankFormat(ctx, "MT940", s.readMT940)
	default:
		err = s.readTable(ctx, top)
	}
	if want := s.options.BankAccount; err == nil && want != "" && !slices.Contains(s.bankAccounts, want) {
		return fmt.Errorf("--bank-account %q is not among the file's accounts, %.40q", want, s.bankAccounts)
	}
	s.Closings = s.books.closings()
	return err
}

func (s *statementReader) readBankFormat(ctx context.Context, format string, read func(context.Context, *lineFeed) error) error {
	if len(s.options.named()) > 0 || s.options.Gross {
		return fmt.Errorf("the file is %s, which has no columns to choose; leave those flags out", format)
	}
	s.Format = format
	text, err := s.rewind()
	if err != nil {
		return err
	}
	return read(ctx, text)
}

// enter starts the part of the file that is about one bank account.
func (s *statementReader) enter(bankAccount string) {
	s.bankAccount = strings.TrimSpace(bankAccount)
	if _, met := s.books[s.bankAccount]; !met {
		s.books[s.bankAccount] = map[string]*book{}
		s.bankAccounts = append(s.bankAccounts, s.bankAccount)
	}
}

func (s *statementReader) wanted() bool {
	return s.options.BankAccount == "" || s.options.BankAccount == s.bankAccount
}

func (s *statementReader) denomination(currency string) denomination {
	currency = cmp.Or(strings.ToUpper(strings.TrimSpace(currency)), s.options.Currency)
	if s.fixed != nil && (s.fixed.currency == currency || s.fixed.currency == ledger.DefaultCurrency) {
		return denomination{currency, s.fixed.scale}
	}
	return denomination{currency, ledger.ScaleOf(currency)}
}

// noReference is what banks and providers write in place of a reference.
var noReference = []string{"/", "0", "NONREF", "NOTPROVIDED", "EREF", "KREF+", "MARF", "PREF"}

// add takes a row with its references, the likeliest first.
func (s *statementReader) add(r Row, references ...string) error {
	if !s.wanted() {
		return nil
	}
	if r.Amount == 0 {
		s.LeftOut++
		return nil
	}
	for _, reference := range references {
		switch reference = strings.TrimSpace(reference); {
		case slices.Contains(noReference, reference) && !r.exact, reference == "", reference == r.Key, slices.Contains(r.OtherKeys, reference):
		case r.Key == "":
			r.Key = reference
		default:
			r.OtherKeys = append(r.OtherKeys, reference)
		}
	}
	b := s.book(r.Currency)
	b.moved += r.Amount
	s.Totals[r.Currency] += r.Amount
	if max(abs(b.moved), abs(s.Totals[r.Currency])) > maxTotal {
		return atLine(r.Line, fmt.Errorf("the total in %s is too large to count", r.Currency))
	}
	return s.visit(r)
}

// bankAmount reads an unsigned amount of a format that fixes its decimal mark.
func bankAmount(text string, mark byte, d denomination) (int64, error) {
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789"+string(mark)) != "" || strings.ContainsRune(text, rune(otherMark(mark))) {
		return 0, fmt.Errorf("amount %.40q is not plain digits with %q as the decimal mark", text, mark)
	}
	style := amountStyle{given: mark}
	return style.read("amount", strings.TrimSuffix(text, string(mark)), d)
}

func abs(n int64) int64 { return max(n, -n) }
