package files

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// exportTime has a fixed width, so that the column sorts as text.
const exportTime = "2006-01-02T15:04:05.000Z07:00"

var (
	entryFields = declared.Of[ledger.Entry]()
	// firstColumns keep their places, for programs that count cells. A split
	// account's shard comes next, and then every other field but the unexported.
	firstColumns = []string{"version", "at", "key", "type", "delta", "balance", "held", "ref", "counterparty", "code", "metadata"}
	unexported   = []string{"account", "shard", "copy", "amount", "requested", "expires_at", "from_version", "to_version"}
)

// ExportOptions says what to export, and how.
type ExportOptions struct {
	Range
	// MinorUnits writes amounts as integers of minor units.
	MinorUnits bool
	Progress   Progress
}

// Export writes an account's committed entries, oldest first. [Match] reads the
// result as a statement. If the first page is refused, it writes nothing.
func Export(ctx context.Context, c *client.Client, account *ledger.Account, to io.Writer, options ExportOptions) error {
	scale := account.Scale
	if options.MinorUnits {
		scale = 0
	}
	titles := slices.Clone(firstColumns)
	if account.Shards > 0 {
		titles = append(titles, "shard")
	}
	titles, columns := exportColumns(titles, unexported)

	out := csv.NewWriter(to)
	if err := out.Write(titles); err != nil {
		return err
	}
	var written, done int64
	cells := make([]string, len(columns))
	err := eachEntry(ctx, c, account, options.Range, func(e *ledger.Entry) error {
		if err := exportCells(cells, columns, e, scale); err != nil {
			return err
		}
		// Versions count the entries before the range too.
		written, done = written+1, max(done+1, e.Version)
		options.Progress.report(done, account.Version)
		return out.Write(cells)
	})
	if err != nil && written == 0 {
		return err
	}
	if out.Flush(); err != nil {
		return fmt.Errorf("the export is incomplete, and stops after %d entries: %w", written, err)
	}
	return out.Error()
}

// exportColumns adds to the first titles every other field of an entry but those left out.
func exportColumns(titles, leftOut []string) ([]string, []*declared.Field) {
	for _, f := range entryFields.Fields {
		if !slices.Contains(titles, f.Name) && !slices.Contains(leftOut, f.Name) {
			titles = append(titles, f.Name)
		}
	}
	columns := make([]*declared.Field, len(titles))
	for i, title := range titles {
		columns[i] = entryFields.Field(title)
	}
	return titles, columns
}

func exportCells(cells []string, columns []*declared.Field, e *ledger.Entry, scale int) (err error) {
	for i := 0; i < len(columns) && err == nil; i++ {
		cells[i], err = exportCell(columns[i], reflect.ValueOf(e).Elem(), scale)
	}
	return err
}

func exportCell(f *declared.Field, entry reflect.Value, scale int) (string, error) {
	value, set := f.In(entry)
	switch {
	case !set && !alwaysGiven(f):
		return "", nil
	case f.Kind == declared.Text:
		return defuse(value.String()), nil
	case f.Kind == declared.Time:
		return declared.TimeOf(value).UTC().Format(exportTime), nil
	case f.Kind < declared.List:
		return describeValue(f, value, scale), nil
	default:
		// JSON starts with a bracket, so with no semicolon no part of it can be a formula.
		text, err := json.Marshal(value.Interface(), json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
		return strings.ReplaceAll(string(text), ";", `\u003b`), err
	}
}
