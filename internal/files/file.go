// Package files imports accounts and operations from CSV, exports an
// account's history, reads statements, and matches them against the ledger.
//
// It reads files as banks and spreadsheets save them, in flat memory. A file is
// read through once before anything is sent: that finds broken quoting early,
// and lets a clear value such as 12,50 settle an unclear one such as 1,234.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Options says how to read a file, where the file itself does not.
type Options struct {
	// MinorUnits reads amounts as integers of minor units.
	MinorUnits bool
	// Decimal is the decimal mark, '.' or ','. Zero takes it from the file.
	Decimal byte
	// DateOrder says how to read 03/04/2026. Empty takes it from the file.
	DateOrder DateOrder
	// Encoding is that of a file with no byte-order mark. Empty means UTF-8.
	Encoding string

	// Note, if set, is told of what was left out, such as an unknown column.
	Note func(string)
	// Progress, if set, is told how much of the work is done.
	Progress Progress
}

// Progress receives the steps done so far, out of a total.
type Progress func(done, total int64)

func (p Progress) report(done, total int64) {
	if p != nil {
		p(done, total)
	}
}

// ErrAmbiguous marks a value with two readings. Nothing was sent.
var ErrAmbiguous = errors.New("is ambiguous")

// file is a source, with what a first reading has shown about it.
type file struct {
	Options
	source io.ReadSeeker
	header *header
	rows   int64
	// totalsLine is the line of a closing row of totals, or zero.
	totalsLine int
	amounts    amountStyle
	dates      dateStyle
}

var totalsLabel = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum):?$`)

func newFile(source io.ReadSeeker, options Options) *file {
	return &file{
		Options: options,
		source:  source,
		amounts: amountStyle{minorUnits: options.MinorUnits, given: options.Decimal},
		dates:   dateStyle{given: options.DateOrder},
	}
}

// survey is the first reading, once the header is known. It shows each row to learn.
func (f *file) survey(ctx context.Context, learn func(row)) error {
	var last row
	err := f.each(ctx, func(r row) error {
		f.rows++
		last = r
		if r.misaligned() == nil {
			for _, column := range f.header.amounts {
				f.amounts.learn(r.get(column))
			}
			learn(r)
		}
		return nil
	})
	if err != nil {
		return err
	}
	f.amounts.separator = f.header.separator
	if isTotals(last) {
		f.totalsLine = last.line
	}
	if len(f.header.ignored) > 0 {
		f.note("ignoring the columns %.40q", f.header.ignored)
	}
	return nil
}

// openImport finds the header of a file to import, and shows each row to learn.
func openImport(ctx context.Context, source io.ReadSeeker, l *layout, options Options, learn func(row)) (*file, error) {
	f := newFile(source, options)
	top, err := f.top()
	if err != nil {
		return nil, err
	}
	if f.header, err = l.findHeader(top); err != nil {
		return nil, err
	}
	return f, f.survey(ctx, func(r row) {
		for _, column := range l.times {
			f.dates.learn(r.get(column))
		}
		learn(r)
	})
}

// isTotals reports whether a row holds a label such as "Total" and otherwise only numbers.
func isTotals(r row) bool {
	var words []string
	for _, cell := range r.cells {
		if _, err := readFigure(cell); cell != "" && err != nil {
			words = append(words, cell)
		}
	}
	return len(words) == 1 && totalsLabel.MatchString(words[0])
}

// skipsTotals reports whether the row is the closing totals, and says so.
func (f *file) skipsTotals(r row) bool {
	if r.line == f.totalsLine {
		f.note("ignoring the totals on line %d", r.line)
	}
	return r.line == f.totalsLine
}

func (f *file) note(format string, args ...any) {
	if f.Note != nil {
		f.Note(fmt.Sprintf(format, args...))
	}
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

func list(names []string) string { return strings.Join(names, ", ") }
