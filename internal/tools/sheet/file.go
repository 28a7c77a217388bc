// Package sheet reads CSV files as banks and spreadsheets save them, and the amounts and dates in
// their cells. It also writes amounts and tables for people. Its memory does not grow with a file.
//
// A file is read through once before any row is used. That finds broken quoting early, and lets a
// clear value such as 12,50 settle an unclear one such as 1,234.
package sheet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// Options says how to read a file, where the file itself does not.
type Options struct {
	// MinorUnits reads amounts as integers of minor units.
	MinorUnits bool
	// Decimal is the decimal mark, '.' or ','. Zero takes it from the file.
	Decimal byte
	// DateOrder says how to read 03/04/2026: "dmy", "mdy" or "ymd". Empty takes it from the file.
	DateOrder string
	// Encoding is that of a file with no byte-order mark. Empty means UTF-8.
	Encoding string

	// Note, if set, is told of what was left out, such as an unknown column.
	Note func(string)
	// Progress, if set, is told how much of the work is done.
	Progress Progress
}

// Notef tells the user something that does not stop the reading.
func (o Options) Notef(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// Progress receives the steps done so far, out of a total.
type Progress func(done, total int64)

// Report calls p, unless it is nil.
func (p Progress) Report(done, total int64) {
	if p != nil {
		p(done, total)
	}
}

// ErrAmbiguous marks a value with two readings. Nothing was sent.
var ErrAmbiguous = errors.New("is ambiguous")

// AtLine adds to an error the line of the file that it is about.
func AtLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// File is a source of text, with what Survey has learned about it.
type File struct {
	Options
	Header *Header
	// RowCount counts the rows below the header that hold something.
	RowCount int64
	Amounts  AmountStyle
	Dates    DateStyle

	source io.ReadSeeker
	// totalsLine is the line of a closing row of totals, or zero.
	totalsLine int
}

// NewFile reads nothing yet. To read CSV, choose a header from Top, call Survey, and then Each.
func NewFile(source io.ReadSeeker, options Options) *File {
	return &File{
		Options: options,
		Amounts: AmountStyle{MinorUnits: options.MinorUnits, Mark: options.Decimal},
		Dates:   DateStyle{Order: options.DateOrder},
		source:  source,
	}
}

// Survey is the first reading of the rows under a header. It learns how the file writes amounts,
// and passes each well-formed row to learn.
func (f *File) Survey(ctx context.Context, header *Header, learn func(Row)) error {
	f.Header = header
	f.Amounts.separator = header.separator
	var last Row
	err := f.Each(ctx, func(r Row) error {
		f.RowCount++
		last = r
		if r.CheckAlignment() == nil {
			learn(r)
			for _, column := range header.AmountColumns {
				f.Amounts.learn(r.Get(column))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if looksLikeTotals(last) {
		f.totalsLine = last.Line
	}
	if len(header.Ignored) > 0 {
		f.Notef("ignoring the columns %.40q", header.Ignored)
	}
	return nil
}

var totalsLabel = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum):?$`)

// looksLikeTotals reports whether a row holds a label such as "Total" and otherwise only numbers.
func looksLikeTotals(r Row) bool {
	var words []string
	for _, cell := range r.Cells {
		if _, err := ReadNumber(cell); cell != "" && err != nil {
			words = append(words, cell)
		}
	}
	return len(words) == 1 && totalsLabel.MatchString(words[0])
}

// IsTotals reports whether a row is the file's last one, and holds the totals of the others.
func (f *File) IsTotals(r Row) bool { return r.Line == f.totalsLine }
