package files

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// exportTime has a fixed width, so that the column sorts as text.
const exportTime = "2006-01-02T15:04:05.000Z07:00"

// ExportOptions says what to export, and how.
type ExportOptions struct {
	Range
	// MinorUnits writes amounts as integers of minor units.
	MinorUnits bool
	Progress   Progress
}

// Export writes an account's committed entries, oldest first. [Match] reads the
// result as a statement.
func Export(ctx context.Context, c *client.Client, account *ledger.Account, to io.Writer, options ExportOptions) error {
	scale := account.Scale
	if options.MinorUnits {
		scale = 0
	}
	out := csv.NewWriter(to)
	write := func(shard string, cells ...string) error {
		if account.Shards > 0 {
			cells = append(cells, shard)
		}
		return out.Write(cells)
	}
	if err := write("shard", "version", "at", "key", "type", "delta", "balance", "held", "ref", "counterparty", "code", "metadata"); err != nil {
		return err
	}
	var done int64
	err := eachEntry(ctx, c, account, options.Range, func(shard int, e *ledger.Entry) error {
		metadata, err := metadataCell(e.Metadata)
		if err != nil {
			return err
		}
		// Versions count the entries before the range too.
		done = max(done+1, e.Version)
		options.Progress.report(done, account.Version)
		return write(strconv.Itoa(shard), strconv.FormatInt(e.Version, 10), e.At.UTC().Format(exportTime), defuse(e.Key), string(e.Type),
			FormatAmount(e.Delta, scale), FormatAmount(e.Balance, scale), FormatAmount(e.Held, scale),
			defuse(e.Ref), e.Counterparty, defuse(e.Code), metadata)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// metadataCell starts with a brace and has no semicolon, so no part of it can be a formula.
func metadataCell(metadata ledger.Metadata) (string, error) {
	if len(metadata) == 0 {
		return "", nil
	}
	text, err := json.Marshal(metadata, json.Deterministic(true))
	return strings.ReplaceAll(string(text), ";", `\u003b`), err
}
