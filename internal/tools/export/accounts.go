package export

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// AccountsOptions says which accounts to list, and how.
type AccountsOptions struct {
	Query ledger.AccountQuery
	// Limit stops the list after so many, unless it is zero.
	Limit uint
	// JSON writes an array of the API's objects, and not a table.
	JSON       bool
	MinorUnits bool
	// Note is told when the table is empty.
	Note func(string)
}

// Accounts lists accounts with their balances.
func Accounts(ctx context.Context, service *client.Client, to io.Writer, options AccountsOptions) error {
	accounts := func(yield func(ledger.Account, error) bool) {
		var count uint
		for account, err := range service.FindAccounts(ctx, options.Query) {
			count++
			if !yield(account, err) || count == options.Limit {
				return
			}
		}
	}
	if options.JSON {
		return writeJSONArray(to, accounts)
	}
	return writeAccountsTable(to, accounts, options)
}

// writeJSONArray writes a line for each row.
func writeJSONArray[T any](to io.Writer, rows iter.Seq2[T, error]) error {
	out := bufio.NewWriter(to)
	fmt.Fprint(out, "[")
	separator := ""
	for row, err := range rows {
		if err != nil {
			return err
		}
		text, err := json.Marshal(row)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s\n%s", separator, text); err != nil {
			return err
		}
		separator = ","
	}
	fmt.Fprintln(out, "]")
	return out.Flush()
}

func writeAccountsTable(to io.Writer, accounts iter.Seq2[ledger.Account, error], options AccountsOptions) error {
	titles := []string{"id", "status", "currency", "balance", "held", "available"}
	if options.Query.Attention {
		titles = append(titles, "reason")
	}
	table := sheet.NewTable(to, titles...)
	empty := true
	for a, err := range accounts {
		if err != nil {
			return err
		}
		empty = false
		scale := a.Scale
		if options.MinorUnits {
			scale = 0
		}
		cells := []string{a.ID, string(a.Status), a.Currency}
		for _, amount := range []int64{a.Balance, a.Held, a.Available} {
			cells = append(cells, sheet.FormatAmount(amount, scale))
		}
		if options.Query.Attention {
			cells = append(cells, reason(&a))
		}
		if err := table.Add(cells...); err != nil {
			return err
		}
	}
	if empty {
		options.Note("no accounts found")
	}
	return table.Flush()
}

// reason says why an account needs attention.
func reason(a *ledger.Account) string {
	switch {
	case !a.Blocked():
		return "low"
	case a.BlockedBy.Account == a.ID:
		return string(a.BlockedBy.Code)
	default:
		return string(a.BlockedBy.Code) + " on " + a.BlockedBy.Account
	}
}
