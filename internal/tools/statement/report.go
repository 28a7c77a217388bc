package statement

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// Report shows how a file is read. It reads the file through before it writes anything, so that a
// fault near the end does not leave half an answer.
type Report struct {
	source    io.ReadSeeker
	options   Options
	statement Statement
	rows      int64
}

// NewReport makes the first reading.
func NewReport(ctx context.Context, source io.ReadSeeker, options Options) (*Report, error) {
	r := &Report{source: source, options: options}
	// The second reading must not give the same notes again.
	r.options.Note = nil
	var err error
	r.statement, err = Read(ctx, source, options, func(Row) error {
		r.rows++
		return nil
	})
	return r, err
}

// WriteJSON writes one object, with a line for each row.
func (r *Report) WriteJSON(ctx context.Context, to io.Writer) error {
	out := bufio.NewWriter(to)
	fmt.Fprint(out, `{"rows":[`)
	separator := ""
	_, err := Read(ctx, r.source, r.options, func(row Row) error {
		text, _ := json.Marshal(row) // Text and numbers always encode.
		_, err := fmt.Fprintf(out, "%s\n%s", separator, text)
		separator = ","
		return err
	})
	if err != nil {
		return err
	}
	// The statement's members follow the rows in the same object, so its opening brace goes.
	rest, _ := json.Marshal(r.statement)
	fmt.Fprintf(out, "],%s\n", rest[1:])
	return out.Flush()
}

// WriteTable writes the rows and a summary for people.
func (r *Report) WriteTable(ctx context.Context, to io.Writer) error {
	table := sheet.NewTable(to, "line", "date", "amount", "currency", "key")
	_, err := Read(ctx, r.source, r.options, func(row Row) error {
		amount := sheet.FormatAmount(row.Amount, r.scale(row.Currency))
		return table.Add(strconv.Itoa(row.Line), row.Date, amount, row.Currency, row.Key)
	})
	if err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err = io.WriteString(to, r.summary())
	return err
}

func (r *Report) summary() string {
	s := r.statement
	var text strings.Builder
	fmt.Fprintf(&text, "\nread as %s", s.Format)
	for _, part := range slices.Sorted(maps.Keys(s.Columns)) {
		fmt.Fprintf(&text, ", %s from %q", part, s.Columns[part])
	}
	for _, omission := range s.LeftOutRows {
		fmt.Fprint(&text, "\n", omission)
	}
	fmt.Fprintf(&text, "\n%d read%s\n", r.rows, DescribeLeftOut(s.LeftOut))
	for _, currency := range slices.Sorted(maps.Keys(s.Totals)) {
		total := sheet.FormatAmount(s.Totals[currency], r.scale(currency))
		fmt.Fprintf(&text, "total %s %s\n", sheet.Printable(currency), total)
	}
	for _, closing := range s.Closings {
		fmt.Fprintln(&text, sheet.Printable(closing.Describe(r.scale(closing.Currency))))
	}
	return text.String()
}

// scale is the one at which a currency's amounts are shown.
func (r *Report) scale(currency string) int {
	if r.options.MinorUnits {
		return 0
	}
	return r.options.Denomination(currency).Scale
}

// DescribeLeftOut gives the end of a summary that counts the rows left out, if there were any.
func DescribeLeftOut(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", %d left out", count)
}
