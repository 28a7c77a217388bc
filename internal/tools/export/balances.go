package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// BalanceRow is a row of a period's close.
type BalanceRow struct {
	// Row is account, suspense, subtotal, in_flight or total.
	Row string `json:"row"`
	ledger.Balance
	// In a suspense row, Age is a range of days and Items counts the open items of that age.
	// Closing is what remained of them.
	Age   string `json:"age,omitempty"`
	Items int64  `json:"items,omitempty"`
}

// BalancesOptions says which period to close, and how to write it.
type BalancesOptions struct {
	Query ledger.BalancesQuery
	// JSON writes a line of JSON for each row, and not CSV. Its amounts are always in minor units.
	JSON       bool
	MinorUnits bool
}

// WriteBalances writes the rows that Balances gives.
func WriteBalances(ctx context.Context, service *client.Client, to io.Writer, options BalancesOptions) error {
	out := bufio.NewWriter(to)
	table := csv.NewWriter(out)
	write := func(row *BalanceRow) error { return table.Write(row.cells(options.MinorUnits)) }
	if options.JSON {
		lines := json.NewEncoder(out)
		write = func(row *BalanceRow) error { return lines.Encode(row) }
	} else if err := table.Write(balanceTitles); err != nil {
		return err
	}
	if err := Balances(ctx, service, options.Query, write); err != nil {
		return err
	}
	table.Flush()
	return out.Flush()
}

var balanceTitles = []string{"row", "account", "parent", "currency", "opening", "in", "out", "closing", "age", "items"}

func (r *BalanceRow) cells(minorUnits bool) []string {
	scale := r.Scale
	if minorUnits {
		scale = 0
	}
	amount := func(n int64) string { return sheet.FormatAmount(n, scale) }
	if r.Items > 0 {
		items := strconv.FormatInt(r.Items, 10)
		return []string{r.Row, r.Account, "", r.Currency, "", "", "", amount(r.Closing), r.Age, items}
	}
	in, out := amount(r.In), amount(r.Out)
	if r.Overflow {
		in, out = "overflow", "overflow"
	}
	return []string{r.Row, r.Account, r.Parent, r.Currency, amount(r.Opening), in, out, amount(r.Closing), "", ""}
}

// Balances gives each account's row, with those of its open items if it is a register. Three rows
// for each currency follow: the accounts' subtotal, the money in transit, and the total.
func Balances(
	ctx context.Context, service *client.Client, query ledger.BalancesQuery, write func(*BalanceRow) error,
) error {
	all := totalsByDenomination{}
	for page, err := range service.Balances(ctx, query) {
		if err != nil {
			return err
		}
		for _, b := range page.Data {
			if err := write(&BalanceRow{Row: "account", Balance: b}); err != nil {
				return err
			}
			// What a budget spends is in its wallet's row too.
			if !b.Nested {
				if err := addBalance(&all.of(b.Currency, b.Scale).accounts, b); err != nil {
					return err
				}
			}
			if b.Kind == ledger.Suspense {
				if err := ageItems(ctx, service, b, page.To, write); err != nil {
					return err
				}
			}
		}
		for _, f := range page.InFlight {
			row := &all.of(f.Currency, f.Scale).inTransit
			row.Opening = f.Opening
			row.In = max(0, f.Closing-f.Opening)
			row.Out = max(0, f.Opening-f.Closing)
			row.Closing = f.Closing
		}
	}
	return all.write(write)
}

type totals struct{ accounts, inTransit ledger.Balance }

type totalsByDenomination map[sheet.Denomination]*totals

func (all totalsByDenomination) of(currency string, scale int) *totals {
	d := sheet.Denomination{Currency: currency, Scale: scale}
	if all[d] == nil {
		zero := ledger.Balance{Currency: currency, Scale: scale}
		all[d] = &totals{accounts: zero, inTransit: zero}
	}
	return all[d]
}

func (all totalsByDenomination) write(write func(*BalanceRow) error) error {
	inOrder := slices.SortedFunc(maps.Keys(all), func(a, b sheet.Denomination) int {
		return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Scale, b.Scale))
	})
	for _, d := range inOrder {
		total := all[d].accounts
		if err := addBalance(&total, all[d].inTransit); err != nil {
			return err
		}
		rows := []BalanceRow{
			{Row: "subtotal", Balance: all[d].accounts},
			{Row: "in_flight", Balance: all[d].inTransit},
			{Row: "total", Balance: total},
		}
		for _, row := range rows {
			if err := write(&row); err != nil {
				return err
			}
		}
	}
	return nil
}

// addBalance adds a row to a sum. If too much has moved, the sum is marked as an account's row is.
func addBalance(sum *ledger.Balance, b ledger.Balance) error {
	if !add(&sum.Opening, b.Opening) || !add(&sum.Closing, b.Closing) {
		return fmt.Errorf("the total of %s is more than a 64-bit integer holds; ask for fewer accounts", sum.Currency)
	}
	if sum.Overflow || b.Overflow || !add(&sum.In, b.In) || !add(&sum.Out, b.Out) {
		sum.Overflow = true
		sum.In = math.MaxInt64
		sum.Out = math.MaxInt64
	}
	return nil
}

// add adds an amount to a total, and reports false if that overflows.
func add(total *int64, amount int64) bool {
	before := *total
	*total += amount
	fell := *total < before
	return fell == (amount < 0)
}
