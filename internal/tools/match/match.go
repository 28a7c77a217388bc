// Package match compares an outside statement with an account's entries.
//
// The rows and the entries go into one list of open movements. Each pass groups that list by
// something, such as a reference or an amount, and takes out the pairs that it finds in each
// group. What is left after the last pass is the differences.
package match

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/internal/tools/spool"
	"github.com/hotledger/hotledger/internal/tools/statement"
	"github.com/hotledger/hotledger/ledger"
)

// Options says how to read a statement, and what to pair its rows by.
type Options struct {
	Statement statement.Options
	// The entries from From until To must be in the statement. A zero time leaves that end open.
	From, To time.Time
	// By is "key", "code" or "metadata.NAME": the part of an entry that holds a row's reference.
	// It is empty for a match by amount alone.
	By string
	// ByAmount pairs what is left by amount, within Days of its date.
	ByAmount bool
	Days     int64
	// Margin is how many days outside the statement's dates the entry of a reference may lie.
	Margin int64
	// IgnoreClosing leaves the closing balance unchecked.
	IgnoreClosing bool
}

// Summary counts the outcome of a match.
type Summary struct {
	// Matched counts the rows that have an entry of their amount.
	Matched     int64 `json:"matched"`
	Differences int64 `json:"differences"`
	// LeftOut counts the rows that moved no money.
	LeftOut int `json:"left_out,omitempty"`
	// OtherCurrency counts the rows that are not in the account's currency.
	OtherCurrency int64 `json:"other_currency,omitempty"`
	// LeftOutRows lists the rows of both kinds.
	LeftOutRows []statement.Omission `json:"left_out_rows,omitempty"`
	Closing     *statement.Closing   `json:"closing_balance,omitempty"`
}

// Agrees reports whether there was no difference, in the closing balance either.
func (s Summary) Agrees() bool {
	return s.Differences == 0 && (s.Closing == nil || !s.Closing.Disagrees())
}

// Run compares a statement with an account's entries, and calls differs for each difference.
// Entries within the range must be in the statement; a row may match one outside it too. The
// opening entry, and rows and entries that move no money, are left out.
func Run(
	ctx context.Context,
	service *client.Client,
	account *ledger.Account,
	source io.ReadSeeker,
	options Options,
	differs func(Difference),
) (Summary, error) {
	m := matcher{
		Options: options,
		service: service,
		account: account,
		zone:    account.Location(),
		open:    spool.New[movement](),
	}
	// Each pass replaces the list, so it is looked up when the function ends.
	defer func() { m.open.Close() }()
	if err := m.addStatement(ctx, source); err != nil {
		return Summary{}, err
	}
	m.setNearDates()
	if err := m.pair(ctx); err != nil {
		return Summary{}, err
	}
	if err := m.compareClosing(ctx); err != nil {
		return Summary{}, err
	}
	mayBeRetired, err := m.retiredTest(ctx)
	if err != nil {
		return Summary{}, err
	}
	err = m.open.Each(ctx, func(left movement) error {
		if left.Outside {
			return nil
		}
		if left.isRow() && left.Key == "" && !m.ByAmount {
			left.Kind = NoReference
		}
		difference := left.verdict()
		if difference.Kind == MissingInLedger && mayBeRetired(left) {
			difference.Kind = Retired
		}
		m.summary.Differences++
		differs(difference)
		return nil
	})
	return m.summary, err
}

type matcher struct {
	Options
	service *client.Client
	account *ledger.Account
	zone    *time.Location
	// currency is that of the rows to match. The default one stands for any.
	currency string

	// open holds the movements that have no partner yet.
	open *spool.List[movement]
	// openRows counts the rows among them that a further pass could still pair.
	openRows int64
	// rowReferences and entryReferences are the most references that any row and any entry has.
	rowReferences, entryReferences int
	// firstDate and lastDate are those of the rows.
	firstDate, lastDate string
	// An entry from nearFrom to nearTo is near the statement's dates. Either may be empty.
	nearFrom, nearTo string
	// redated is what the balance at To gains when entries count by when they happened.
	redated       int64
	rows, entries int64
	summary       Summary
}

func (m *matcher) addStatement(ctx context.Context, source io.ReadSeeker) error {
	options := m.Statement
	options.Currency = cmp.Or(options.Currency, m.account.Currency)
	m.currency = m.account.Currency
	if m.currency == ledger.DefaultCurrency {
		m.currency = options.DefaultCurrency()
	}
	options.Account = &sheet.Denomination{Currency: m.currency, Scale: m.account.Scale}

	read, err := statement.Read(ctx, source, options, m.addRow)
	if err != nil {
		return err
	}
	m.summary.LeftOut = read.LeftOut
	m.summary.LeftOutRows = append(m.summary.LeftOutRows, read.LeftOutRows...)
	slices.SortStableFunc(m.summary.LeftOutRows, func(a, b statement.Omission) int { return a.Line - b.Line })
	for _, closing := range read.Closings {
		switch {
		case !m.takes(closing.Currency) || m.summary.Closing != nil:
		case !m.IgnoreClosing:
			m.summary.Closing = &closing
		case closing.Disagrees():
			m.Statement.Notef("warning: %s", closing.Describe(m.account.Scale))
		}
	}
	return m.checkStatement(read)
}

// checkStatement refuses a file that cannot be set against one account as it is.
func (m *matcher) checkStatement(read statement.Statement) error {
	var bankAccounts []string
	for currency, numbers := range read.BankAccounts {
		if m.takes(currency) {
			bankAccounts = append(bankAccounts, numbers...)
		}
	}
	slices.Sort(bankAccounts)
	bankAccounts = slices.Compact(bankAccounts)
	delete(read.Totals, ledger.DefaultCurrency)
	switch {
	case len(bankAccounts) > 1:
		return fmt.Errorf("the file has statements of the accounts %.40q; choose one with --bank-account", bankAccounts)
	case m.currency == ledger.DefaultCurrency && len(read.Totals) > 1:
		return errors.New("the file has several currencies and the account has none; choose one with --currency")
	case m.rows == 0 && m.summary.OtherCurrency > 0:
		return fmt.Errorf("no row of the file is in the account's currency, %s", m.currency)
	case m.rows > 0 && m.rowReferences == 0 && !m.ByAmount:
		return errors.New("no row has a reference; name its column with --key-column, or match --by amount")
	default:
		return nil
	}
}

func (m *matcher) takes(currency string) bool {
	return m.currency == currency || m.currency == ledger.DefaultCurrency
}

// compareClosing takes the ledger's balance at the end of the range, since the statement must list
// every entry up to there.
func (m *matcher) compareClosing(ctx context.Context) error {
	closing := m.summary.Closing
	if closing == nil {
		return nil
	}
	balance := m.account.Balance
	if !m.To.IsZero() && !m.To.After(m.account.UpdatedAt) {
		then, err := m.service.AccountAt(ctx, m.account.ID, m.To.Add(-time.Nanosecond))
		switch {
		case errors.Is(err, ledger.AccountNotFound):
			// The account was opened later.
			balance = 0
		case err != nil:
			return fmt.Errorf("reading the balance at --to: %w", err)
		default:
			balance = then.Balance
		}
	}
	balance += m.redated
	closing.LedgerBalance = &balance
	closing.LedgerAgrees = new(balance == closing.Balance)
	return nil
}

func (m *matcher) addRow(r statement.Row) error {
	switch {
	case m.ignores(r.EntryType, r.Key):
		return nil
	case !m.takes(r.Currency):
		m.summary.OtherCurrency++
		omission := statement.Omission{Line: r.Line, Reason: "in " + sheet.Printable(r.Currency)}
		m.summary.LeftOutRows = append(m.summary.LeftOutRows, omission)
		return nil
	case m.ByAmount && r.Date == "":
		return sheet.AtLine(r.Line,
			errors.New("the row has no date, which --by amount needs; name its column with --date-column"))
	}
	row := movement{Difference: Difference{Key: r.Key, Date: r.Date, Line: r.Line, StatementAmount: r.Amount}}
	if r.Key != "" {
		row.References = append([]string{r.Key}, r.OtherKeys...)
	}
	m.rows++
	m.rowReferences = max(m.rowReferences, len(row.References))
	m.firstDate = min(cmp.Or(m.firstDate, r.Date), cmp.Or(r.Date, m.firstDate))
	m.lastDate = max(m.lastDate, r.Date)
	return m.keepOpen(row)
}

func (m *matcher) keepOpen(left movement) error {
	if left.isRow() && left.Kind == "" && (m.ByAmount || left.Key != "") {
		m.openRows++
	}
	return m.open.Add(left)
}
