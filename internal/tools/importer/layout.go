package importer

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// metadataPrefix starts the name of a column that holds one pair of metadata.
const metadataPrefix = "metadata."

// layout is the columns of one kind of import.
type layout struct {
	required, optional []string
	// amounts and times are the columns that hold money and times.
	amounts, times []string
}

// layoutOf gives a column to each field that a request can have.
func layoutOf(fields []*declared.Field, required ...string) *layout {
	l := &layout{required: required}
	for _, f := range fields {
		if f.ReadOnly || slices.Contains(required, f.Name) {
			continue
		}
		l.optional = append(l.optional, f.Name)
		if f.Money() {
			l.amounts = append(l.amounts, f.Name)
		} else if f.Kind == declared.Time {
			l.times = append(l.times, f.Name)
		}
	}
	return l
}

// open finds a file's header and makes the first reading, in which it passes each row to learn.
func (l *layout) open(
	ctx context.Context, source io.ReadSeeker, options sheet.Options, learn func(sheet.Row),
) (*sheet.File, error) {
	file := sheet.NewFile(source, options)
	top, err := file.Top()
	if err != nil {
		return nil, err
	}
	header, err := l.findHeader(top)
	if err != nil {
		return nil, err
	}
	err = file.Survey(ctx, header, func(r sheet.Row) {
		for _, column := range l.times {
			file.Dates.Learn(r.Get(column))
		}
		learn(r)
	})
	return file, err
}

// findHeader picks the line and separator that give the most known columns, so that a title such
// as "Account;acme" is passed over.
func (l *layout) findHeader(top string) (*sheet.Header, error) {
	best := &sheet.Header{}
	for _, h := range sheet.Candidates(top) {
		l.interpret(h)
		if l.score(h) > l.score(best) {
			best = h
		}
	}
	required := strings.Join(l.required, ", ")
	if l.score(best) == 0 {
		return nil, fmt.Errorf("found no header that names the columns %s; "+
			"the file must be CSV text, and starts with %.40q", required, top)
	}
	if err := best.CheckRepeats(); err != nil {
		return nil, err
	}
	for _, name := range l.required {
		if !best.Has(name) {
			return nil, sheet.AtLine(best.Line, fmt.Errorf("the header has no column %q; it needs %s", name, required))
		}
	}
	return best, nil
}

// interpret says what each title of a header means.
func (l *layout) interpret(h *sheet.Header) {
	h.AmountColumns = l.amounts
	for i, title := range h.Titles {
		name := sheet.ColumnName(title)
		switch {
		case name == "":
			continue
		case strings.HasPrefix(name, metadataPrefix):
			// The name of the pair keeps its case and its spaces.
			_, label, _ := strings.Cut(title, ".")
			name = metadataPrefix + label
		case !slices.Contains(l.required, name) && !slices.Contains(l.optional, name):
			h.Ignored = append(h.Ignored, title)
			continue
		}
		if h.Has(name) {
			h.Repeated = title
		}
		h.Columns[name] = i
	}
}

// score counts a header's fields. It ranks any line with all the required ones above any without.
func (l *layout) score(h *sheet.Header) int {
	var fields int
	for name := range h.Columns {
		if !strings.HasPrefix(name, metadataPrefix) {
			fields++
		}
	}
	for _, name := range l.required {
		if !h.Has(name) {
			return fields
		}
	}
	return fields + len(l.optional)
}
