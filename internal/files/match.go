package files

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

var statementLayout = &layout{
	required: []string{"key", "amount"},
	optional: []string{"date", "currency", "type"},
	// An export has these names.
	aliases: map[string]string{"delta": "amount", "at": "date"},
	amounts: []string{"amount"},
}

// Matched counts the outcome of a match.
type Matched struct {
	// Matched counts the rows that have an entry of their key and amount.
	Matched     int64 `json:"matched"`
	Differences int64 `json:"differences"`
}

// Match compares a statement with an account's entries by key, and calls
// differs for each difference. Entries within the range must be in the
// statement; a row may match an entry of any time. The opening entry, and rows
// and entries that move no money, are left out.
func Match(ctx context.Context, c *client.Client, account *ledger.Account, within Range, source io.ReadSeeker, options Options, differs func(Difference)) (Matched, error) {
	f, err := survey(ctx, source, statementLayout, options)
	if err != nil {
		return Matched{}, err
	}
	m := matcher{file: f, client: c, account: account, zone: account.Location()}
	if m.spill, err = newSpill(f.rows + account.Version); err != nil {
		return Matched{}, err
	}
	defer m.spill.close()

	if err := f.each(ctx, m.addRow); err != nil {
		return Matched{}, err
	}
	if err := m.addEntries(ctx, within, false); err != nil {
		return Matched{}, err
	}
	if err := m.lookOutside(ctx, within); err != nil {
		return Matched{}, err
	}
	var count Matched
	err = m.spill.eachKey(func(movements []movement) {
		matched, differences := compare(movements)
		count.Matched += matched
		count.Differences += int64(len(differences))
		for _, difference := range differences {
			differs(difference)
		}
	})
	return count, err
}

type matcher struct {
	*file
	client  *client.Client
	account *ledger.Account
	zone    *time.Location
	spill   spill
	done    int64
}

func (m *matcher) step() {
	m.done++
	m.Progress.report(m.done, m.rows+m.account.Version)
}

// addRow stops at a row that it cannot read, since a match without that row would mislead.
func (m *matcher) addRow(r row) error {
	m.step()
	c := m.cells(r)
	if m.skipsTotals(r) || !m.counts(ledger.Type(c.word("type"))) {
		return nil
	}
	d := denomination{m.account.Currency, m.account.Scale}
	c.currency(d)
	amount := c.amount("amount", d)
	if amount == nil {
		c.fail(errors.New("amount is empty"))
	} else if *amount != 0 && c.key("key") == "" {
		c.fail(errors.New("key is empty"))
	}
	date, err := m.dates.read(c.get("date"))
	if c.fail(err); c.err != nil {
		return atLine(r.line, c.err)
	}
	if *amount == 0 {
		return nil
	}
	return m.spill.add(movement{Key: c.key("key"), Amount: *amount, Date: date, Line: r.line})
}

// counts leaves out the opening, and money that only moves between the shards of one account.
func (m *matcher) counts(t ledger.Type) bool {
	internal := m.account.Shards > 0 && (t == ledger.TransferIn || t == ledger.TransferOut || t == ledger.Return)
	return t != ledger.Opening && !internal
}

func (m *matcher) addEntries(ctx context.Context, within Range, outside bool) error {
	return eachEntry(ctx, m.client, m.account, within, func(_ int, e *ledger.Entry) error {
		m.step()
		if e.Delta == 0 || !m.counts(e.Type) {
			return nil
		}
		return m.spill.add(movement{Key: e.Key, Amount: e.Delta, Date: e.At.In(m.zone).Format(time.DateOnly), Version: e.Version, Outside: outside})
	})
}

// lookOutside adds the rest of the history if some row has found no entry. A
// look-up by key would not do: an incoming transfer's key belongs to its sender.
func (m *matcher) lookOutside(ctx context.Context, within Range) error {
	var rest []Range
	if !within.From.IsZero() {
		rest = append(rest, Range{To: within.From})
	}
	if !within.To.IsZero() {
		rest = append(rest, Range{From: within.To})
	}
	if rest == nil {
		return nil
	}
	var unmatched bool
	err := m.spill.eachKey(func(movements []movement) {
		_, rows, _ := pairEqual(movements)
		unmatched = unmatched || len(rows) > 0
	})
	if err != nil || !unmatched {
		return err
	}
	for _, outside := range rest {
		if err := m.addEntries(ctx, outside, true); err != nil {
			return err
		}
	}
	return nil
}
