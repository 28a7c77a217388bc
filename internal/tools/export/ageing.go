package export

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// ages are the ranges of days by which open items are counted, of 30 days each but the last.
var ages = [...]string{"0-30", "31-60", "61-90", "91+"}

// ageItems counts the items that were open in a register at a cut-off.
func ageItems(
	ctx context.Context,
	c *client.Client,
	register ledger.Balance,
	to time.Time,
	write func(*BalanceRow) error,
) error {
	items, err := itemsAt(ctx, c, register.Account, to)
	if err != nil {
		return err
	}
	var rows [len(ages)]BalanceRow
	for _, item := range items {
		if item.Remaining > 0 {
			row := &rows[ageOf(item.At, to)]
			row.Items++
			row.Closing += item.Remaining
		}
	}
	for i, row := range rows {
		if row.Items == 0 {
			continue
		}
		row.Row = "suspense"
		row.Age = ages[i]
		row.Account = register.Account
		row.Currency = register.Currency
		row.Scale = register.Scale
		if err := write(&row); err != nil {
			return err
		}
	}
	return nil
}

// ageOf gives an index of ages.
func ageOf(opened, at time.Time) int {
	days := int(at.Sub(opened) / (24 * time.Hour))
	return min(max(0, days-1)/30, len(ages)-1)
}

// itemsAt returns a register's items as they stood before a time, by their codes. Those that
// have not moved since are as they are now; the others are added up from their entries.
func itemsAt(ctx context.Context, c *client.Client, register string, to time.Time) (map[string]ledger.OpenItem, error) {
	items := map[string]ledger.OpenItem{}
	for item, err := range c.Items(ctx, register) {
		if err != nil {
			return nil, err
		}
		if !item.At.Before(to) {
			break
		}
		items[item.Code] = item
	}
	// This comes second, so that it has whatever moved while the list was read.
	moved, err := movedSince(ctx, c, register, to)
	if err != nil || len(moved) == 0 {
		return items, err
	}
	// Going back from the cut-off, add up each such item's entries until the one that opened it.
	for e, err := range c.Entries(ctx, ledger.HistoryQuery{Account: register, To: to, Descending: true}) {
		if err != nil {
			return nil, err
		}
		sum, wanted := moved[e.Code]
		if !wanted {
			continue
		}
		if !opensItem(&e) {
			moved[e.Code] += e.Delta
			continue
		}
		items[e.Code] = ledger.OpenItem{At: e.At, Remaining: sum + e.Delta}
		delete(moved, e.Code)
		if len(moved) == 0 {
			return items, nil
		}
	}
	return nil, fmt.Errorf("the entries that opened %d items of %q have been retired, so their age is unknown",
		len(moved), register)
}

// movedSince finds the items that were opened before a time and have had an entry since. It gives
// their codes, each with a sum of zero for the caller to add to.
func movedSince(ctx context.Context, c *client.Client, register string, since time.Time) (map[string]int64, error) {
	moved := map[string]int64{}
	newer := map[string]bool{}
	for e, err := range c.Entries(ctx, ledger.HistoryQuery{Account: register, From: since}) {
		switch {
		case err != nil:
			return nil, err
		case e.Code == "" || e.Delta == 0 || newer[e.Code]:
		case opensItem(&e):
			newer[e.Code] = true
		default:
			moved[e.Code] = 0
		}
	}
	return moved, nil
}

func opensItem(e *ledger.Entry) bool { return e.Type == ledger.Credit || e.Type == ledger.TransferIn }
