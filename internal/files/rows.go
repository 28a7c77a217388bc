package files

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// maxRowBytes keeps a quote that never closes from drawing the file into memory.
const maxRowBytes = 1 << 20

var errLongRow = errors.New("the next row is longer than 1 MiB; look for a quote that is not closed")

// row is one record below the header, with its cells trimmed.
type row struct {
	header *header
	line   int
	cells  []string
}

// get returns the cell of a column, or "" if the file or the row has none.
func (r row) get(column string) string {
	if i, ok := r.header.columns[column]; ok {
		return r.cell(i)
	}
	return ""
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

var splitAmount = regexp.MustCompile(`^[^,]*\d,\d[\d.]*\D*$`)

// misaligned refuses a row with more cells than titles: an unquoted 1,234.50
// would otherwise be read as 1.
func (r row) misaligned() error {
	h := r.header
	surplus := len(r.cells) > h.named && !blank(r.cells[h.named:])
	if len(r.cells) > len(h.titles) && h.separator == ',' {
		// An empty last cell may be a trailing separator, or pushed there by such an amount.
		for _, column := range h.amounts {
			i, ok := h.columns[column]
			surplus = surplus || (ok && !strings.Contains(r.cell(i), ".") && splitAmount.MatchString(r.cell(i)+","+r.cell(i+1)))
		}
	}
	if surplus {
		return fmt.Errorf("the row has %d cells but the header names %d; put quotes around a value that contains %q", len(r.cells), h.named, h.separator)
	}
	return nil
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// each reads the file from its start, and visits the rows that hold something.
func (f *file) each(ctx context.Context, visit func(row) error) error {
	text, err := f.rewind()
	if err != nil {
		return err
	}
	buffered := bufio.NewReaderSize(text, headerBytes)
	if _, err := buffered.Discard(f.header.offset); err != nil {
		return err
	}
	reader := newReader(buffered, f.header.separator)
	if f.header.looseQuotes {
		reader = newReader(newUnpadded(buffered, f.header.separator), f.header.separator)
		reader.LazyQuotes = true
	}
	above, line := f.header.line-1, f.header.line
	for ctx.Err() == nil {
		text.unparsed = 0
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if text.unparsed > maxRowBytes {
			return fmt.Errorf("after line %d: %w", line, errLongRow)
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return atLine(above+broken.StartLine, fmt.Errorf(`%w; a value with a quote in it is written "like ""this"""`, broken.Err))
		}
		if err != nil {
			return err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		line, _ = reader.FieldPos(0)
		line += above
		if f.header.looseQuotes && f.header.swallowed(cells) {
			return atLine(line, errors.New(`a quote is not closed; a value with a quote in it is written "like ""this"""`))
		}
		// The header comes again on each page of a report, and where files were joined.
		if blank(cells) || slices.Equal(cells, f.header.titles) {
			continue
		}
		if err := visit(row{f.header, line, cells}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// swallowed reports whether a quote that never closed has drawn other cells, or
// other rows, into its own.
func (h *header) swallowed(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		separators := strings.Count(cell, string(h.separator))
		return separators > 0 && (len(cells) < h.named && strings.ContainsAny(cell, "\"\n") ||
			separators >= h.named-1 && strings.Contains(cell, "\n"))
	})
}
