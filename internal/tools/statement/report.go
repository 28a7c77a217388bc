package statement

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/internal/tools/spool"
)

// Show writes how a file is read, for people or as JSON. It reads the file through before it
// writes anything, so that a fault near the end does not leave half an answer.
// It reports whether the rows agree with the balances that the file states.
func Show(ctx context.Context, source io.ReadSeeker, options Options, to io.Writer, asJSON bool) (bool, error) {
	rows := spool.New[Row]()
	defer rows.Close()
	s, err := Read(ctx, source, options, rows.Add)
	if err != nil {
		return false, err
	}
	out := bufio.NewWriter(to)
	if asJSON {
		err = writeJSON(ctx, out, s, rows)
	} else {
		err = options.writeTable(ctx, out, s, rows)
	}
	return !slices.ContainsFunc(s.Closings, Closing.Disagrees), cmp.Or(err, out.Flush())
}

// writeJSON writes one object, with a line for each row.
func writeJSON(ctx context.Context, out io.Writer, s Statement, rows *spool.List[Row]) error {
	fmt.Fprint(out, `{"rows":[`)
	separator := ""
	err := rows.Each(ctx, func(row Row) error {
		text, _ := json.Marshal(row) // Text and numbers always encode.
		_, err := fmt.Fprintf(out, "%s\n%s", separator, text)
		separator = ","
		return err
	})
	if err != nil {
		return err
	}
	// The statement's members follow the rows in the same object, so its opening brace goes.
	rest, _ := json.Marshal(s)
	_, err = fmt.Fprintf(out, "],%s\n", rest[1:])
	return err
}

func (o Options) writeTable(ctx context.Context, out io.Writer, s Statement, rows *spool.List[Row]) error {
	scale := func(currency string) int {
		if o.MinorUnits {
			return 0
		}
		return o.Denomination(currency).Scale
	}
	table := sheet.NewTable(out, "line", "date", "amount", "currency", "key")
	count := 0
	err := rows.Each(ctx, func(row Row) error {
		count++
		amount := sheet.FormatAmount(row.Amount, scale(row.Currency))
		return table.Add(strconv.Itoa(row.Line), row.Date, amount, row.Currency, row.Key)
	})
	if err := cmp.Or(err, table.Flush()); err != nil {
		return err
	}

	fmt.Fprintf(out, "\nread as %s", s.Format)
	for _, part := range slices.Sorted(maps.Keys(s.Columns)) {
		fmt.Fprintf(out, ", %s from %q", part, s.Columns[part])
	}
	for _, omission := range s.LeftOutRows {
		fmt.Fprint(out, "\n", omission)
	}
	fmt.Fprintf(out, "\n%d read%s\n", count, DescribeLeftOut(s.LeftOut))
	for _, currency := range slices.Sorted(maps.Keys(s.Totals)) {
		total := sheet.FormatAmount(s.Totals[currency], scale(currency))
		fmt.Fprintf(out, "total %s %s\n", sheet.Printable(currency), total)
	}
	for _, closing := range s.Closings {
		fmt.Fprintln(out, sheet.Printable(closing.Describe(scale(closing.Currency))))
	}
	return nil
}

// DescribeLeftOut gives the end of a summary that counts the rows left out, if there were any.
func DescribeLeftOut(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", %d left out", count)
}
