package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// FeedOptions says what of the feed to export, and how.
type FeedOptions struct {
	// Prefix keeps only the accounts whose ids start with it.
	Prefix string
	// After is the cursor of the feed to start from, unless the cursor file has one.
	After string
	// CursorFile, if set, keeps the export's place, so that the next run resumes from it.
	CursorFile string
	// JSON writes a line of the API's JSON for each entry, and not CSV.
	JSON bool
	// Follow waits for new entries until the context is cancelled.
	Follow bool
}

// Feed writes each entry of the ledger once to standard output. Amounts are in minor units, since
// the accounts differ in scale. Even after an error it returns the cursor from which to go on.
func Feed(ctx context.Context, service *client.Client, options FeedOptions) (next string, err error) {
	at, resumed, err := loadCheckpoint(options)
	if err != nil {
		return options.After, err
	}
	output, err := os.Stdout.Stat()
	if err != nil {
		return options.After, err
	}
	toFile := output.Mode().IsRegular()
	if resumed && toFile {
		if err := at.dropUnfinished(output.Size()); err != nil {
			return options.After, err
		}
	}

	// The titles start an empty file, and any export that does not continue an earlier one.
	continues := resumed || toFile && options.After != ""
	withTitles := toFile && output.Size() == 0 || !continues
	query := ledger.FeedQuery{Prefix: options.Prefix}
	query.After = at.Next
	if options.Follow {
		query.Wait = ledger.MaxFeedWait
	}
	encoder := newPageEncoder(options.JSON, withTitles)
	for page, err := range service.Feed(ctx, query) {
		interrupted := ctx.Err() != nil && errors.Is(err, context.Canceled)
		if options.Follow && interrupted {
			break
		}
		if err != nil {
			return at.Next, err
		}
		lines, err := encoder.encode(page.Data)
		if err != nil {
			return at.Next, err
		}
		if _, err := os.Stdout.Write(lines); err != nil {
			return at.Next, err
		}
		if len(lines) == 0 && page.Next == at.Next {
			continue
		}
		at.Next = page.Next
		if err := at.save(options.CursorFile, lines, toFile); err != nil {
			return at.Next, err
		}
	}
	return at.Next, nil
}

// pageEncoder turns a page of the feed into whole lines, so that they can be written at once.
type pageEncoder struct {
	text    bytes.Buffer
	table   *csv.Writer
	columns *columns
	// json is nil for CSV.
	json *json.Encoder
}

func newPageEncoder(asJSON, withTitles bool) *pageEncoder {
	e := &pageEncoder{columns: newColumns(slices.Concat([]string{"account"}, firstColumns), nil)}
	e.table = csv.NewWriter(&e.text)
	if asJSON {
		e.json = json.NewEncoder(&e.text)
	} else if withTitles {
		_ = e.table.Write(e.columns.titles) // A write to memory does not fail.
	}
	return e
}

// encode returns lines that are valid until its next call.
func (e *pageEncoder) encode(entries []ledger.Entry) ([]byte, error) {
	for i := range entries {
		var err error
		if e.json != nil {
			err = e.json.Encode(&entries[i])
		} else {
			err = e.columns.write(e.table, &entries[i])
		}
		if err != nil {
			return nil, err
		}
	}
	e.table.Flush()
	return e.text.Next(e.text.Len()), nil
}
