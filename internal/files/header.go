package files

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
)

const (
	// headerLines and headerBytes bound what may stand above the header.
	headerLines = 100
	headerBytes = 64 << 10

	metadataPrefix = "metadata."
)

// header is the line that names the columns.
type header struct {
	separator rune
	// line counts from 1, and offset is where the line starts in the text.
	line, offset int
	titles       []string
	// named counts the columns up to the last one that has a title.
	named   int
	columns map[string]int
	// metadata maps the NAME of each metadata.NAME column to its place.
	metadata map[string]int
	ignored  []string
	repeated string
	// amounts are the columns that hold money.
	amounts []string
	// looseQuotes is set for a file whose writer may not escape its quotes.
	looseQuotes bool
}

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// Trimming would swallow the tab that ends an empty cell.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// candidates reads a row from each of the first lines with each separator. A
// wrapped title takes it into the next line.
func candidates(top string) []*header {
	var all []*header
	number, offset := 0, 0
	for line := range strings.Lines(top) {
		if number++; number > headerLines {
			break
		}
		for _, separator := range ",;\t|" {
			titles, err := newReader(strings.NewReader(top[offset:]), separator).Read()
			if err != nil || line == "\n" {
				continue
			}
			h := &header{separator: separator, line: number, offset: offset, titles: titles, columns: map[string]int{}}
			for i := range titles {
				if titles[i] = strings.TrimSpace(titles[i]); titles[i] != "" {
					h.named = i + 1
				}
			}
			all = append(all, h)
		}
		offset += len(line)
	}
	return all
}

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
		if l.optional = append(l.optional, f.Name); f.Money() {
			l.amounts = append(l.amounts, f.Name)
		} else if f.Kind == declared.Time {
			l.times = append(l.times, f.Name)
		}
	}
	return l
}

// findHeader picks the line and separator that give the most known columns, so
// that a title such as "Account;acme" is passed over.
func (l *layout) findHeader(top string) (*header, error) {
	best := &header{}
	for _, h := range candidates(top) {
		if l.place(h); l.score(h) > l.score(best) {
			best = h
		}
	}
	if len(best.columns) == 0 {
		return nil, fmt.Errorf("found no header that names the columns %s; the file must be CSV text, and starts with %.40q", list(l.required), top)
	}
	if best.repeated != "" {
		return nil, best.repetition()
	}
	for _, name := range l.required {
		if !best.has(name) {
			return nil, atLine(best.line, fmt.Errorf("the header has no column %q; it needs %s", name, list(l.required)))
		}
	}
	return best, nil
}

func (l *layout) place(h *header) {
	h.amounts, h.metadata = l.amounts, map[string]int{}
	place := func(in map[string]int, name string, i int) {
		if _, taken := in[name]; taken {
			h.repeated = h.titles[i]
		}
		in[name] = i
	}
	for i, title := range h.titles {
		switch name := columnName(title); {
		case name == "":
		case slices.Contains(l.required, name) || slices.Contains(l.optional, name):
			place(h.columns, name, i)
		case strings.HasPrefix(name, metadataPrefix):
			_, label, _ := strings.Cut(title, ".")
			place(h.metadata, label, i)
		default:
			h.ignored = append(h.ignored, title)
		}
	}
}

// score ranks any line with all the required columns above any without.
func (l *layout) score(h *header) int {
	for _, name := range l.required {
		if !h.has(name) {
			return len(h.columns)
		}
	}
	return len(h.columns) + len(l.optional)
}

// columnName turns "Opening Balance" into opening_balance.
func columnName(title string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(title), "-", " ")), "_")
}

func (h *header) repetition() error {
	return atLine(h.line, fmt.Errorf("the header names the column %.40q twice", h.repeated))
}

func (h *header) has(column string) bool {
	_, ok := h.columns[column]
	return ok
}
