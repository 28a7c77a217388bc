// Package statement reads the statements of banks and payment providers: camt.053, MT940, OFX,
// and CSV in many layouts. Whatever the format, it gives rows, totals and closing balances.
package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// maxTotal leaves room to add balances and totals without overflow.
const maxTotal = 1 << 61

// Options says how to read a statement, where the file itself does not.
type Options struct {
	sheet.Options
	Layout
	// Currency is that of the rows which name none.
	Currency string
	// Scale replaces the decimals that ISO 4217 gives Currency.
	Scale *int
	// Account, if set, is the denomination of the ledger's account that the statement is about.
	// Rows in its currency are read at its scale.
	Account *sheet.Denomination
	// BankAccount picks one account out of a file that has several.
	BankAccount string
}

// DefaultCurrency is the code of the rows that name none.
func (o Options) DefaultCurrency() string {
	return cmp.Or(strings.ToUpper(o.Currency), ledger.DefaultCurrency)
}

// sign is -1 if the amounts are to be inverted, and otherwise 1.
func (o Options) sign() int64 {
	if o.Invert != nil && *o.Invert {
		return -1
	}
	return 1
}

// ownScale gives the denomination whose scale the user has set, or nil.
func (o Options) ownScale() *sheet.Denomination {
	if o.Account == nil && o.Scale != nil {
		return &sheet.Denomination{Currency: o.DefaultCurrency(), Scale: *o.Scale}
	}
	return o.Account
}

// Denomination gives what the amounts of a currency are counted in. A scale that the user has set
// for no currency in particular holds for all.
func (o Options) Denomination(currency string) sheet.Denomination {
	currency = cmp.Or(strings.ToUpper(strings.TrimSpace(currency)), o.DefaultCurrency())
	own := o.ownScale()
	if own != nil && (own.Currency == currency || own.Currency == ledger.DefaultCurrency) {
		return sheet.Denomination{Currency: currency, Scale: own.Scale}
	}
	return sheet.Denomination{Currency: currency, Scale: ledger.ScaleOf(currency)}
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
	// EntryType is set on the rows of one of our own exports.
	EntryType ledger.Type `json:"-"`
}

// Omission is a row that is left out.
type Omission struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

func (o Omission) String() string { return fmt.Sprintf("left out line %d: %s", o.Line, o.Reason) }

// Statement is what a whole file says, apart from its rows.
type Statement struct {
	Format string `json:"format"`
	// Columns gives the title that was read for each part of a CSV row.
	Columns map[string]string `json:"columns,omitempty"`
	Totals  map[string]int64  `json:"totals"`
	// LeftOut counts LeftOutRows.
	LeftOut     int        `json:"left_out"`
	LeftOutRows []Omission `json:"left_out_rows,omitempty"`
	Closings    []Closing  `json:"closing_balances,omitempty"`
	// BankAccounts gives, by currency, the accounts at the bank for which the file has rows or a balance.
	BankAccounts map[string][]string `json:"-"`
}

// reader gathers what the reader of each format finds.
type reader struct {
	file    *sheet.File
	options Options
	visit   func(Row) error
	result  Statement
	// exactKeys says that a reference is a key even if it reads "NONREF".
	exactKeys bool
	// bankAccount is the account of the part being read, and bankAccounts has all that were met.
	bankAccount  string
	bankAccounts map[string]bool
	books        map[bookKey]*book
}

// Read visits the rows of a statement in camt, MT940, OFX or CSV. It stops at a row that it cannot
// read, since a total without it would mislead.
func Read(ctx context.Context, source io.ReadSeeker, options Options, visit func(Row) error) (Statement, error) {
	s := &reader{
		file:         sheet.NewFile(source, options.Options),
		options:      options,
		visit:        visit,
		result:       Statement{Totals: map[string]int64{}, BankAccounts: map[string][]string{}},
		bankAccounts: map[string]bool{},
		books:        map[bookKey]*book{},
	}
	err := s.read(ctx)
	s.closeBooks()
	return s.result, err
}

var (
	ofxStart   = regexp.MustCompile(`(?m)^\s*OFXHEADER:|\A\s*(<[?!][^>]*>\s*)*<OFX>`)
	xmlStart   = regexp.MustCompile(`\A\s*(<[?!]|<([\w.-]+:)?\w+(\s+xmlns|>\s*<))`)
	mt940Start = regexp.MustCompile(`(?ms)^[ \t]*:25P?:.*^[ \t]*:6[01][FM]?:`)
)

func (s *reader) read(ctx context.Context) error {
	// The currency and the scale must be ones that an account could have.
	terms := ledger.NewAccount{ID: "statement", Currency: s.options.DefaultCurrency(), Scale: s.options.Scale}
	if problem := terms.Check(); problem != nil {
		return errors.New(problem.Detail)
	}
	top, err := s.file.Top()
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
	if err != nil {
		return err
	}
	if want := s.options.BankAccount; want != "" && !s.bankAccounts[want] {
		met := slices.Sorted(maps.Keys(s.bankAccounts))
		return fmt.Errorf("--bank-account %q is not among the file's accounts, %.40q", want, met)
	}
	return nil
}

func (s *reader) readBankFormat(ctx context.Context, format string, read func(context.Context) error) error {
	if len(s.options.titles()) > 0 || s.options.Gross || s.options.Invert != nil && format != "OFX" {
		return fmt.Errorf("the file is %s, which has no columns or signs to choose; leave those flags out", format)
	}
	s.result.Format = format
	return read(ctx)
}

// enter starts the part of the file that is about one bank account.
func (s *reader) enter(bankAccount string) {
	s.bankAccount = strings.TrimSpace(bankAccount)
	s.bankAccounts[s.bankAccount] = true
}

// wanted reports whether the user asked for the bank account that is being read.
func (s *reader) wanted() bool {
	return s.options.BankAccount == "" || s.options.BankAccount == s.bankAccount
}

// leaveOut lists a row that moved no money. It returns nil, so that it can stand where add does.
func (s *reader) leaveOut(line int, reason string) error {
	if s.wanted() {
		s.result.LeftOut++
		s.result.LeftOutRows = append(s.result.LeftOutRows, Omission{line, reason})
	}
	return nil
}

// add takes a row with its references, the likeliest first.
func (s *reader) add(r Row, references ...string) error {
	if r.Amount == 0 || !s.wanted() {
		return s.leaveOut(r.Line, "the amount is zero")
	}
	for _, reference := range references {
		reference = strings.TrimSpace(reference)
		switch {
		case !s.isReference(reference) || reference == r.Key || slices.Contains(r.OtherKeys, reference):
		case r.Key == "":
			r.Key = reference
		default:
			r.OtherKeys = append(r.OtherKeys, reference)
		}
	}
	b := s.book(r.Currency)
	b.moved += r.Amount
	s.result.Totals[r.Currency] += r.Amount
	if max(abs(b.moved), abs(s.result.Totals[r.Currency])) > maxTotal {
		return sheet.AtLine(r.Line, fmt.Errorf("the total in %s is too large to count", r.Currency))
	}
	return s.visit(r)
}

// placeholders are what banks and providers write where there is no reference.
var placeholders = []string{"/", "0", "NONREF", "NOTPROVIDED", "EREF", "KREF+", "MARF", "PREF"}

func (s *reader) isReference(text string) bool {
	return text != "" && (s.exactKeys || !slices.Contains(placeholders, text))
}

// bankAmount reads an unsigned amount of a format that fixes its decimal mark.
func bankAmount(text string, mark byte, d sheet.Denomination) (int64, error) {
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789"+string(mark)) != "" {
		return 0, fmt.Errorf("amount %.40q is not plain digits with %q as the decimal mark", text, mark)
	}
	style := sheet.AmountStyle{Mark: mark}
	return style.Read("amount", strings.TrimSuffix(text, string(mark)), d)
}

func abs(n int64) int64 { return max(n, -n) }
