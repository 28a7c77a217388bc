package export

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// UsageOptions says which usage report to write, and how.
type UsageOptions struct {
	Query ledger.UsageQuery
	// Zone is that in which the CSV gives the start of a period.
	Zone *time.Location
	// JSON writes a line of JSON for each row, and not CSV. Its amounts are always in minor units.
	JSON       bool
	MinorUnits bool
}

var usageFigures = []string{"currency", "count", "spent", "refunded", "credited", "lapsed", "repaid", "carried"}

// WriteUsage writes a usage report, a page at a time. The CSV has a column for each grouping.
func WriteUsage(ctx context.Context, service *client.Client, to io.Writer, options UsageOptions) error {
	out := bufio.NewWriter(to)
	table := csv.NewWriter(out)
	write := func(row *ledger.Usage) error { return table.Write(options.cells(row)) }
	if options.JSON {
		lines := json.NewEncoder(out)
		write = func(row *ledger.Usage) error { return lines.Encode(row) }
	} else if err := table.Write(slices.Concat([]string{"start"}, options.Query.Groupings(), usageFigures)); err != nil {
		return err
	}

	for row, err := range service.UsageRows(ctx, options.Query) {
		if err != nil {
			return err
		}
		if row.Overflow && !options.JSON {
			return fmt.Errorf("a sum from %s is more than a 64-bit integer holds; ask for a shorter --period",
				row.Start.Format(time.RFC3339))
		}
		if err := write(&row); err != nil {
			return err
		}
	}
	table.Flush()
	return out.Flush()
}

func (o *UsageOptions) cells(row *ledger.Usage) []string {
	cells := []string{row.Start.In(o.Zone).Format(time.RFC3339)}
	groups := row.Groups
	if len(o.Query.Groupings()) == 1 {
		groups = []string{row.Group}
	}
	for _, group := range groups {
		cells = append(cells, sheet.EscapeFormulas(group))
	}

	cells = append(cells, row.Currency, strconv.FormatInt(row.Count, 10))
	scale := row.Scale
	if o.MinorUnits {
		scale = 0
	}
	for _, amount := range []int64{row.Spent, row.Refunded, row.Credited, row.Lapsed, row.Repaid, row.Carried} {
		cells = append(cells, sheet.FormatAmount(amount, scale))
	}
	return cells
}
