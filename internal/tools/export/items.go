package export

import (
	"io"
	"iter"
	"time"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// ItemsOptions says how to list a register's open items.
type ItemsOptions struct {
	// JSON writes an array of the API's objects, and not a table.
	JSON bool
	// Scale is that of the table's amounts.
	Scale int
	// Note is told when the table is empty.
	Note func(string)
}

// Items lists the open items of a suspense register.
func Items(items iter.Seq2[ledger.OpenItem, error], to io.Writer, options ItemsOptions) error {
	if options.JSON {
		return writeJSONArray(to, items)
	}
	table := sheet.NewTable(to, "code", "amount", "remaining", "since", "from")
	isEmpty := true
	for item, err := range items {
		if err != nil {
			return err
		}
		isEmpty = false
		amount := sheet.FormatAmount(item.Amount, options.Scale)
		remaining := sheet.FormatAmount(item.Remaining, options.Scale)
		if err := table.Add(item.Code, amount, remaining, item.At.Format(time.RFC3339), item.Counterparty); err != nil {
			return err
		}
	}
	if isEmpty {
		options.Note("no item is open")
	}
	return table.Flush()
}
