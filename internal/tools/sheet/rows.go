package sheet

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

	"golang.org/x/text/width"

	"github.com/hotledger/hotledger/ledger"
)

// MaxRowBytes keeps a quote that never closes from drawing the file into memory.
const MaxRowBytes = 1 << 20

const quotingAdvice = `a value with a quote in it is written "like ""this"""`

// Row is one record below the header, with its cells trimmed.
type Row struct {
	Header *Header
	Line   int
	Cells  []string
}

// Get returns the cell of a column, or "" if the file or the row has none.
func (r Row) Get(column string) string {
	if i, ok := r.Header.Columns[column]; ok {
		return r.Cell(i)
	}
	return ""
}

// Cell returns the cell at an index, or "" if the row ends before it.
func (r Row) Cell(i int) string {
	if i < len(r.Cells) {
		return r.Cells[i]
	}
	return ""
}

// Word returns the cell of a column in lower case, with full-width letters made plain.
func (r Row) Word(column string) string {
	return strings.ToLower(width.Fold.String(r.Get(column)))
}

// CheckCurrency refuses a row that says it is in another currency than its account.
func (r Row) CheckCurrency(d Denomination) error {
	text := r.Get("currency")
	if d.Currency == ledger.DefaultCurrency || d.Allows(text) {
		return nil
	}
	return fmt.Errorf("currency %.40q is not the account's, %s", text, d.Currency)
}

// CheckAlignment refuses a row with more cells than titles: an unquoted 1,234.50 would otherwise
// be read as 1.
func (r Row) CheckAlignment() error {
	h := r.Header
	surplus := len(r.Cells) > h.Width && !Blank(r.Cells[h.Width:])
	if !surplus && !r.hasSplitAmount() {
		return nil
	}
	return fmt.Errorf("the row has %d cells but the header names %d; put quotes around a value that contains %q",
		len(r.Cells), h.Width, h.separator)
}

var splitAmount = regexp.MustCompile(`^[^,]*\d,\d[\d.]*\D*$`)

// hasSplitAmount reports whether a row has too many cells because a comma has cut an amount in
// two. If the cell that was pushed out is empty, it would otherwise pass for a trailing separator.
func (r Row) hasSplitAmount() bool {
	h := r.Header
	if len(r.Cells) <= len(h.Titles) || h.separator != ',' {
		return false
	}
	return slices.ContainsFunc(h.AmountColumns, func(column string) bool {
		i, ok := h.Columns[column]
		return ok && !strings.Contains(r.Cell(i), ".") && splitAmount.MatchString(r.Cell(i)+","+r.Cell(i+1))
	})
}

// Blank reports whether all the cells are empty.
func Blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// IsOneOf reports whether a word is among some words, in any case.
func IsOneOf(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool {
		return strings.EqualFold(strings.TrimSpace(w), word)
	})
}

// Each reads the file from its start, and visits the rows that hold something.
func (f *File) Each(ctx context.Context, visit func(Row) error) error {
	h := f.Header
	text, err := f.Rewind(MaxRowBytes)
	if err != nil {
		return err
	}
	reader, err := h.readerFrom(text)
	if err != nil {
		return err
	}

	// The reader starts at the header, and counts its lines from there.
	linesAbove := h.Line - 1
	line := h.Line
	for ctx.Err() == nil {
		text.ResetLimit()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if text.pastLimit() {
			return fmt.Errorf("after line %d: %w", line, ErrTooLong)
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return AtLine(linesAbove+broken.StartLine, fmt.Errorf("%w; %s", broken.Err, quotingAdvice))
		}
		if err != nil {
			return err
		}

		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		line, _ = reader.FieldPos(0)
		line += linesAbove
		if h.LooseQuotes && h.hasOpenQuote(cells) {
			return AtLine(line, errors.New("a quote is not closed; "+quotingAdvice))
		}
		// The header comes again on each page of a report, and where files were joined.
		if Blank(cells) || slices.Equal(cells, h.Titles) {
			continue
		}
		if err := visit(Row{Header: h, Line: line, Cells: cells}); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// readerFrom skips what stands above the header, and returns a reader of the rest.
func (h *Header) readerFrom(text io.Reader) (*csv.Reader, error) {
	buffered := bufio.NewReaderSize(text, headerBytes)
	if _, err := buffered.Discard(h.offset); err != nil {
		return nil, err
	}
	if !h.LooseQuotes {
		return newReader(buffered, h.separator), nil
	}
	reader := newReader(newUnpadded(buffered, h.separator), h.separator)
	reader.LazyQuotes = true
	return reader, nil
}

// hasOpenQuote reports whether a quote that never closed has drawn other cells, or other rows,
// into its own cell.
func (h *Header) hasOpenQuote(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		separators := strings.Count(cell, string(h.separator))
		tookCells := len(cells) < h.Width && strings.ContainsAny(cell, "\"\n")
		tookRow := separators >= h.Width-1 && strings.Contains(cell, "\n")
		return separators > 0 && (tookCells || tookRow)
	})
}
