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
	"strings"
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
	// IgnoreClosing leaves the closing balance unchecked.
	IgnoreClosing bool
}

// Summary counts the outcome of a match.
type Summary struct {
	// Matched counts the rows that have an entry of their amount.
	Matched     int64 `json:"matched"`
	Differences int64 `json:"differences"`
	// LeftOut counts the rows that are neither in nor out.
	LeftOut int64 `json:"left_out,omitempty"`
	// OtherCurrency counts the rows that are not in the account's currency.
	OtherCurrency int64              `json:"other_currency,omitempty"`
	Closing       *statement.Closing `json:"closing_balance,omitempty"`
}

// Agrees reports whether there was no difference, in the closing balance either.
func (s Summary) Agrees() bool {
	return s.Differences == 0 && (s.Closing == nil || !s.Closing.Disagrees())
}

// Run compares a statement with an account's entries, and calls differs for each difference.
// Entries within the range must be in the statement; a row may match an entry of any time. The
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
	if err := m.pair(ctx); err != nil {
		return Summary{}, err
	}
	err := m.open.Each(ctx, func(left movement) error {
		if left.isRow() && left.Key == "" && !m.ByAmount {
			left.Kind = NoReference
		}
		if !left.Outside {
			m.summary.Differences++
			differs(left.verdict())
		}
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
	rows, entries       int64
	summary             Summary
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
	if err := m.checkStatement(read); err != nil {
		return err
	}
	for _, closing := range read.Closings {
		if m.takes(closing.Currency) && !m.IgnoreClosing {
			return m.compareClosing(ctx, closing)
		}
	}
	return nil
}

// checkStatement refuses a file that cannot be set against one account as it is.
func (m *matcher) checkStatement(read statement.Statement) error {
	var bankAccounts []string
	for _, bankAccount := range read.BankAccounts {
		if slices.ContainsFunc(bankAccount.Currencies, m.takes) {
			bankAccounts = append(bankAccounts, bankAccount.Number)
		}
	}
	delete(read.Totals, ledger.DefaultCurrency)
	switch {
	case len(bankAccounts) > 1:
		return fmt.Errorf("the file has statements of the accounts %.40q; choose one with --bank-account", bankAccounts)
	case m.currency == ledger.DefaultCurrency && len(read.Totals) > 1:
		return errors.New("the file has several currencies and the account has none; choose one with --currency")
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
func (m *matcher) compareClosing(ctx context.Context, closing statement.Closing) error {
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
	closing.LedgerBalance = &balance
	closing.LedgerAgrees = new(balance == closing.Balance)
	m.summary.Closing = &closing
	return nil
}

func (m *matcher) addRow(r statement.Row) error {
	switch {
	case m.ignores(r.EntryType):
		return nil
	case !m.takes(r.Currency):
		m.summary.OtherCurrency++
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
	m.firstDate = min(cmp.Or(m.firstDate, r.Date), r.Date)
	m.lastDate = max(m.lastDate, r.Date)
	return m.keepOpen(row)
}

func (m *matcher) keepOpen(left movement) error {
	if left.isRow() && left.Kind == "" && (m.ByAmount || left.Key != "") {
		m.openRows++
	}
	return m.open.Add(left)
}

// ignores leaves out the opening, and money that only moves between the shards of one account.
func (m *matcher) ignores(t ledger.Type) bool {
	transfer := t == ledger.TransferIn || t == ledger.TransferOut || t == ledger.Return
	return t == ledger.Opening || transfer && m.account.Shards > 0
}

// span includes from and excludes to. A zero time leaves that end open.
type span struct {
	from, to time.Time
	// outside says that the statement need not list the entries of this span.
	outside bool
}

func (m *matcher) addEntries(ctx context.Context, within span) error {
	query := ledger.HistoryQuery{Account: m.account.ID, From: within.from, To: within.to}
	for e, err := range m.service.Entries(ctx, query) {
		if err != nil {
			return err
		}
		m.entries++
		m.Statement.Progress.Report(m.entries, m.account.Version)
		if e.Delta == 0 || m.ignores(e.Type) {
			continue
		}
		entry := m.movementOf(&e)
		entry.Outside = within.outside
		m.entryReferences = max(m.entryReferences, len(entry.References))
		if err := m.keepOpen(entry); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) movementOf(e *ledger.Entry) movement {
	key := e.Key
	if e.Type == ledger.Posted && e.Ref != "" {
		key = e.Ref
	}
	// A bank goes by when the money moved, and not by when we wrote it down.
	happened := e.At
	if !e.OccurredAt.IsZero() {
		happened = e.OccurredAt
	}
	return movement{
		Difference: Difference{
			Key:          key,
			Date:         happened.In(m.zone).Format(time.DateOnly),
			Version:      e.Version,
			LedgerAmount: e.Delta,
		},
		References: m.references(e),
	}
}

func (m *matcher) references(e *ledger.Entry) []string {
	name, inMetadata := strings.CutPrefix(m.By, "metadata.")
	switch {
	case inMetadata:
		return []string{e.Metadata[name]}
	case m.By == "code":
		return []string{e.Code}
	case e.Ref != "":
		// A statement lists a refund, a capture or a posting under the key of what it follows from.
		return []string{e.Key, e.Ref}
	default:
		return []string{e.Key}
	}
}
