package files

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"slices"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// FeedOptions says what of the feed to export, and how.
type FeedOptions struct {
	ledger.FeedQuery
	// JSON writes a line of the API's JSON for each entry, and not CSV.
	JSON bool
	// Titles starts CSV with its header.
	Titles bool
}

// ExportAll gives keep each page of the feed as whole lines, with the cursor that follows them.
// Amounts are in minor units, since the accounts differ in scale.
func ExportAll(ctx context.Context, c *client.Client, options FeedOptions, keep func(lines []byte, next string) error) error {
	titles, columns := exportColumns(slices.Concat([]string{"account"}, firstColumns), nil)
	var text bytes.Buffer
	table, lines, cells := csv.NewWriter(&text), json.NewEncoder(&text), make([]string, len(columns))
	if options.Titles && !options.JSON {
		// A write to memory does not fail.
		_ = table.Write(titles)
	}
	for page, err := range c.Feed(ctx, options.FeedQuery) {
		for i := 0; i < len(page.Data) && err == nil; i++ {
			if options.JSON {
				err = lines.Encode(&page.Data[i])
			} else if err = exportCells(cells, columns, &page.Data[i], 0); err == nil {
				err = table.Write(cells)
			}
		}
		if table.Flush(); err == nil {
			err = keep(text.Bytes(), page.Next)
		}
		if text.Reset(); err != nil {
			return err
		}
	}
	return nil
}
