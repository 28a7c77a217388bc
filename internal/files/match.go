package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// MatchOptions says how to read a statement, and what to pair its rows by.
type MatchOptions struct {
	StatementOptions
	// Range holds the entries that must be in the statement.
	Range
	// By is "key", "code" or "metadata.NAME": the part of an entry that holds a
	// row's reference. It is empty for a match by amount alone.
	By string
	// ByAmount pairs what is left by amount, within Days of its date.
	ByAmount bool
	Days     int64
	// IgnoreClosing leaves the closing balance unchecked.
	IgnoreClosing bool
}

// Matched counts the outcome of a match.
type Matched struct {
	// Matched counts the rows that have an entry of their amount.
	Matched     int64 `json:"matched"`
	Differences int64 `json:"differences"`
	// LeftOut counts the rows that are neither in nor out.
	LeftOut int64 `json:"left_out,omitempty"`
	// OtherCurrency counts the rows that are not in the account's currency.
	OtherCurrency int64    `json:"other_currency,omitempty"`
	Closing       *Closing `json:"closing_balance,omitempty"`
}

// Match compares a statement with an account's entries, and calls differs for
// each difference. Entries within the range must be in the statement; a row may
// match an entry of any time. The opening entry, and rows and entries that move
// no money, are left out.
func Match(ctx context.Context, c *client.Client, account *ledger.Account, source io.ReadSeeker, options MatchOptions, differs func(Difference)) (Matched, error) {
	m := matcher{MatchOptions: options, client: c, account: account, zone: account.Location(), open: newPile[movement]()}
	defer func() { m.open.close() }()
	if err := m.addStatement(ctx, source); err != nil {
		return Matched{}, err
	}
	if err := m.pair(ctx); err != nil {
		return Matched{}, err
	}
	err := m.open.each(ctx, func(left movement) error {
		if left.isRow() && left.Key == "" && !m.ByAmount {
			left.Kind = NoReference
		}
		if !left.Outside {
			m.count.Differences++
			differs(left.verdict())
		}
		return nil
	})
	return m.count, err
}

type matcher struct {
	MatchOptions
	client  *client.Client
	account *ledger.Account
	zone    *time.Location
	// currency is that of the rows to match. The default one stands for any.
	currency string
	// open holds the movements with no partner, and openRows counts the rows among them with no verdict.
	open     *pile[movement]
	openRows int64
	// rowReferences and entryReferences are the most that any one has.
	rowReferences, entryReferences int
	firstDate, lastDate            string
	rows, entries                  int64
	count                          Matched
}

func (m *matcher) addStatement(ctx context.Context, source io.ReadSeeker) error {
	m.Currency = cmp.Or(m.Currency, m.account.Currency)
	s := newStatementReader(source, m.StatementOptions, m.addRow)
	if m.currency = m.account.Currency; m.currency == ledger.DefaultCurrency {
		m.currency = s.options.Currency
	}
	s.fixed = &denomination{m.currency, m.account.Scale}
	if err := s.read(ctx); err != nil {
		return err
	}
	m.count.LeftOut = s.LeftOut

	var bankAccounts []string
	for _, name := range s.bankAccounts {
		for currency, b := range s.books[name] {
			if m.takes(currency) && *b != (book{}) && !slices.Contains(bankAccounts, name) {
				bankAccounts = append(bankAccounts, name)
			}
		}
	}
	delete(s.Totals, ledger.DefaultCurrency)
	switch {
	case len(bankAccounts) > 1:
		return fmt.Errorf("the file has statements of the accounts %.40q; choose one with --bank-account", bankAccounts)
	case m.currency == ledger.DefaultCurrency && len(s.Totals) > 1:
		return errors.New("the file has several currencies and the account has none; choose one with --currency")
	case m.rows > 0 && m.rowReferences == 0 && !m.ByAmount:
		return errors.New("no row has a reference; name its column with --key-column, or match --by amount")
	}
	for _, closing := range s.Closings {
		if m.takes(closing.Currency) && !m.IgnoreClosing {
			return m.compareClosing(ctx, closing)
		}
	}
	return nil
}

func (m *matcher) takes(currency string) bool {
	return m.currency == currency || m.currency == ledger.DefaultCurrency
}

// compareClosing takes the ledger's balance at the end of the range, since the
// statement must list every entry up to there.
func (m *matcher) compareClosing(ctx context.Context, closing Closing) error {
	balance := m.account.Balance
	if !m.To.IsZero() && !m.To.After(m.account.UpdatedAt) {
		then, err := m.client.AccountAt(ctx, m.account.ID, m.To.Add(-time.Nanosecond))
		if err != nil && !errors.Is(err, ledger.AccountNotFound) {
			return fmt.Errorf("reading the balance at --to: %w", err)
		}
		balance = orZero(then).Balance
	}
	closing.LedgerBalance, closing.LedgerAgrees = &balance, new(balance == closing.Balance)
	m.count.Closing = &closing
	return nil
}

func (m *matcher) addRow(r Row) error {
	switch {
	case !m.counts(r.entryType):
		return nil
	case !m.takes(r.Currency):
		m.count.OtherCurrency++
		return nil
	case m.ByAmount && r.Date == "":
		return atLine(r.Line, errors.New("the row has no date, which --by amount needs; name its column with --date-column"))
	}
	row := movement{Difference: Difference{Key: r.Key, Date: r.Date, Line: r.Line, StatementAmount: r.Amount}}
	if r.Key != "" {
		row.References = append([]string{r.Key}, r.OtherKeys...)
	}
	m.rows++
	m.rowReferences = max(m.rowReferences, len(row.References))
	m.firstDate, m.lastDate = min(cmp.Or(m.firstDate, r.Date), r.Date), max(m.lastDate, r.Date)
	return m.keep(row)
}

func (m *matcher) keep(left movement) error {
	if left.isRow() && left.Kind == "" && (m.ByAmount || left.Key != "") {
		m.openRows++
	}
	return m.open.add(left)
}

// counts leaves out the opening, and money that only moves between the shards of one account.
func (m *matcher) counts(t ledger.Type) bool {
	internal := m.account.Shards > 0 && (t == ledger.TransferIn || t == ledger.TransferOut || t == ledger.Return)
	return t != ledger.Opening && !internal
}

func (m *matcher) addEntries(ctx context.Context, within Range, outside bool) error {
	return eachEntry(ctx, m.client, m.account, within, func(e *ledger.Entry) error {
		m.entries++
		m.Progress.report(m.entries, m.account.Version)
		if e.Delta == 0 || !m.counts(e.Type) {
			return nil
		}
		entry := movement{Outside: outside, References: m.references(e)}
		entry.Difference = Difference{Key: e.Key, Date: happened(e).In(m.zone).Format(time.DateOnly), Version: e.Version, LedgerAmount: e.Delta}
		if e.Type == ledger.Posted && e.Ref != "" {
			entry.Key = e.Ref
		}
		m.entryReferences = max(m.entryReferences, len(entry.References))
		return m.keep(entry)
	})
}

// happened is the time that a bank would have seen.
func happened(e *ledger.Entry) time.Time {
	if f := entryFields.Field("occurred_at"); f != nil {
		if value, set := f.In(reflect.ValueOf(e).Elem()); set {
			return declared.TimeOf(value)
		}
	}
	return e.At
}

func (m *matcher) references(e *ledger.Entry) []string {
	switch name, inMetadata := strings.CutPrefix(m.By, metadataPrefix); {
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

// pair takes out of the open movements all that agree, and gives verdicts to those that nearly do.
func (m *matcher) pair(ctx context.Context) error {
	equal := func(int, int) pairing { return pairEqual }
	if err := m.addEntries(ctx, m.Range, false); err != nil {
		return err
	}
	if err := m.byReference(ctx, equal); err != nil {
		return err
	}
	// A look-up by key would not do: an incoming transfer's key belongs to its sender.
	if outside := m.outside(); m.openRows > 0 && len(outside) > 0 {
		for _, within := range outside {
			if err := m.addEntries(ctx, within, true); err != nil {
				return fmt.Errorf("looking outside the range for the rows with no entry in it: %w", err)
			}
		}
		if err := m.byReference(ctx, equal); err != nil {
			return err
		}
	}
	err := m.byReference(ctx, func(ofRow, ofEntry int) pairing { return pairUnequal(ofRow+ofEntry == 0) })
	if err != nil || !m.ByAmount {
		return err
	}
	return m.pass(ctx, pairNear(m.Days), func(open movement) string {
		if open.Kind != "" {
			return ""
		}
		return strconv.FormatInt(open.amount(), 10)
	})
}

// outside gives the rest of the history or, for amounts alone, as much as is near a row.
func (m *matcher) outside() []Range {
	var reach Range
	if m.By == "" {
		first, _ := time.Parse(time.DateOnly, m.firstDate)
		last, _ := time.Parse(time.DateOnly, m.lastDate)
		// The further day covers any time zone.
		reach = Range{first.AddDate(0, 0, -int(m.Days)-1), last.AddDate(0, 0, int(m.Days)+2)}
	}
	var rest []Range
	if !m.From.IsZero() && reach.From.Before(m.From) {
		rest = append(rest, Range{reach.From, m.From})
	}
	if !m.To.IsZero() && (reach.To.IsZero() || reach.To.After(m.To)) {
		rest = append(rest, Range{m.To, reach.To})
	}
	return rest
}

// byReference tries each reference of the rows against each of the entries.
func (m *matcher) byReference(ctx context.Context, rule func(ofRow, ofEntry int) pairing) error {
	if m.By == "" {
		return nil
	}
	for ofEntry := range max(m.entryReferences, 1) {
		for ofRow := range m.rowReferences {
			err := m.pass(ctx, rule(ofRow, ofEntry), func(open movement) string {
				if open.isRow() {
					return open.reference(ofRow)
				}
				return open.reference(ofEntry)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// pass applies a pairing to the open movements of each key.
func (m *matcher) pass(ctx context.Context, pair pairing, key func(movement) string) error {
	if m.openRows == 0 {
		return nil
	}
	before := m.open
	defer before.close()
	m.open, m.openRows = newPile[movement](), 0
	return before.eachGroup(ctx, key, func(group []movement) error {
		if len(group) > 1 {
			var matched int64
			matched, group = pair(group)
			m.count.Matched += matched
		}
		for _, left := range group {
			if err := m.keep(left); err != nil {
				return err
			}
		}
		return nil
	})
}
