package sheet

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// alignedRows bounds the rows that wait in memory to be aligned.
const alignedRows = 5000

// Table writes rows in aligned columns, for a terminal.
type Table struct {
	out    *tabwriter.Writer
	titles []string
	rows   int
}

// NewTable returns a table whose titles, if it has any, are written above its first row.
func NewTable(to io.Writer, titles ...string) *Table {
	return &Table{out: tabwriter.NewWriter(to, 0, 0, 2, ' ', 0), titles: titles}
}

// Add adds a row, which may not be written before Flush.
func (t *Table) Add(cells ...string) error {
	if t.rows == 0 && t.titles != nil {
		fmt.Fprintln(t.out, strings.ToUpper(strings.Join(t.titles, "\t")))
	}
	shown := make([]string, len(cells))
	for i, cell := range cells {
		// A dash for an empty cell keeps the columns countable, for awk.
		shown[i] = cmp.Or(Printable(cell), "-")
	}
	if _, err := fmt.Fprintln(t.out, strings.Join(shown, "\t")); err != nil {
		return err
	}
	t.rows++
	if t.rows%alignedRows == 0 {
		return t.Flush()
	}
	return nil
}

// Flush writes the rows that are waiting.
func (t *Table) Flush() error { return t.out.Flush() }

// Printable quotes text that would break a line or drive the terminal.
func Printable(text string) string {
	unsafe := func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
	if strings.ContainsFunc(text, unsafe) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
