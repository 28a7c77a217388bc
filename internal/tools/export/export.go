// Package export reads from a running ledger and writes what it finds for people and programs: an
// account's history, the feed of all entries, a period's balances, and single replies.
package export

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// notInHistory are the fields of an entry that an account's export has no column for.
var notInHistory = []string{
	"account",
	"currency",
	"scale",
	"shard",
	"copy",
	"amount",
	"requested",
	"expires_at",
	"starts_at",
	"applies_to",
	"from_version",
	"to_version",
}

// HistoryOptions says what of an account to export, and how.
type HistoryOptions struct {
	// The range includes From and excludes To. A zero time leaves that end open.
	From, To time.Time
	// MinorUnits writes amounts as integers of minor units.
	MinorUnits bool
	Progress   sheet.Progress
}

// History writes an account's committed entries as CSV, oldest first. The result can be read as a
// statement. If the first page is refused, it writes nothing.
func History(
	ctx context.Context, service *client.Client, account *ledger.Account, to io.Writer, options HistoryOptions,
) error {
	first := slices.Clone(firstColumns)
	if account.Shards > 0 {
		first = append(first, "shard")
	}
	columns := newColumns(first, notInHistory)
	if !options.MinorUnits {
		columns.scale = account.Scale
	}
	out := csv.NewWriter(to)
	if err := out.Write(columns.titles); err != nil {
		return err
	}

	var written, done int64
	stop := func(err error) error {
		if written == 0 {
			return err
		}
		out.Flush()
		return fmt.Errorf("the export is incomplete, and stops after %d entries: %w", written, err)
	}
	query := ledger.HistoryQuery{Account: account.ID, From: options.From, To: options.To}
	for entry, err := range service.Entries(ctx, query) {
		if err != nil {
			return stop(err)
		}
		if err := columns.write(out, &entry); err != nil {
			return stop(err)
		}
		written++
		// Progress goes by versions, which count the entries before the range too.
		done = max(done+1, entry.Version)
		options.Progress.Report(done, account.Version)
	}
	out.Flush()
	return out.Error()
}
