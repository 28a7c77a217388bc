package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// BalanceRow is a row of a period's close.
type BalanceRow struct {
	// Row is account, suspense, subtotal, in_flight or total.
	Row string `json:"row"`
	ledger.Balance
	// Age is a range of days, and Items counts the open items of that age. Closing is what remained of them.
	Age   string `json:"age,omitempty"`
	Items int64  `json:"items,omitempty"`
}

// Balances gives each account's row, with those of its open items if it is a register, and then three rows for each currency.
func Balances(ctx context.Context, c *client.Client, query ledger.BalancesQuery, write func(*BalanceRow) error) error {
	totals := byCurrency{}
	for page, err := range c.Balances(ctx, query) {
		for i := 0; i < len(page.Data) && err == nil; i++ {
			b := &page.Data[i]
			if err = write(&BalanceRow{Row: "account", Balance: *b}); err == nil && !b.Nested {
				err = addBalance(&totals.of(b.Currency, b.Scale).accounts, b)
			}
			if err == nil && b.Kind == ledger.Suspense {
				err = ageItems(ctx, c, b, page.To, write)
			}
		}
		if err != nil {
			return err
		}
		for _, f := range page.InFlight {
			row := &totals.of(f.Currency, f.Scale).inFlight
			row.Opening, row.In, row.Out, row.Closing = f.Opening, max(0, f.Closing-f.Opening), max(0, f.Opening-f.Closing), f.Closing
		}
	}
	return totals.write(write)
}

// byCurrency has the sums of each currency and scale.
type byCurrency map[ledger.Balance]*sums

type sums struct{ accounts, inFlight ledger.Balance }

func (b byCurrency) of(currency string, scale int) *sums {
	money := ledger.Balance{Currency: currency, Scale: scale}
	if b[money] == nil {
		b[money] = &sums{money, money}
	}
	return b[money]
}

func (b byCurrency) write(write func(*BalanceRow) error) error {
	byCurrency := func(x, y ledger.Balance) int {
		return cmp.Or(cmp.Compare(x.Currency, y.Currency), cmp.Compare(x.Scale, y.Scale))
	}
	for _, money := range slices.SortedFunc(maps.Keys(b), byCurrency) {
		s := b[money]
		total := s.accounts
		err := addBalance(&total, &s.inFlight)
		for _, row := range []BalanceRow{{Row: "subtotal", Balance: s.accounts}, {Row: "in_flight", Balance: s.inFlight}, {Row: "total", Balance: total}} {
			if err == nil {
				err = write(&row)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addBalance(sum, b *ledger.Balance) error {
	for total, amount := range map[*int64]int64{&sum.Opening: b.Opening, &sum.In: b.In, &sum.Out: b.Out, &sum.Closing: b.Closing} {
		if *total+amount < *total != (amount < 0) {
			return fmt.Errorf("the total of %s is more than a 64-bit integer holds; ask for fewer accounts or a shorter period", sum.Currency)
		}
		*total += amount
	}
	return nil
}
