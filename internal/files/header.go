package files

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// headerLines and headerBytes bound what may stand above the header.
	headerLines = 100
	headerBytes = 64 << 10

	metadataPrefix = "metadata."
)

// header is the line that names the columns.
type header struct {
	layout    *layout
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
}

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// Trimming would swallow the tab that ends an empty cell.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// findHeader picks the line and separator that give the most known columns, so
// that a title such as "Account;acme" is passed over.
func findHeader(top string, l *layout) (*header, error) {
	if strings.TrimSpace(top) == "" {
		return nil, errors.New("the file is empty")
	}
	best := &header{layout: l}
	number, offset := 0, 0
	for line := range strings.Lines(top) {
		if number++; number > headerLines {
			break
		}
		for _, separator := range ",;\t|" {
			titles, err := newReader(strings.NewReader(line), separator).Read()
			if h := readHeader(titles, l); err == nil && h.score() > best.score() {
				best = h
				best.separator, best.line, best.offset = separator, number, offset
			}
		}
		offset += len(line)
	}
	if len(best.columns) == 0 {
		return nil, fmt.Errorf("found no header that names the columns %s; the file must be CSV text, and starts with %.40q", list(l.required), top)
	}
	if err := best.check(); err != nil {
		return nil, atLine(best.line, err)
	}
	return best, nil
}

func readHeader(titles []string, l *layout) *header {
	h := &header{layout: l, titles: titles, columns: map[string]int{}, metadata: map[string]int{}}
	names := make([]string, len(titles))
	for i := range titles {
		titles[i] = strings.TrimSpace(titles[i])
		names[i] = columnName(titles[i])
	}
	place := func(in map[string]int, name string, i int) {
		if _, taken := in[name]; taken {
			h.repeated = titles[i]
		}
		in[name] = i
	}
	for i, name := range names {
		if name == "" {
			continue
		}
		h.named = i + 1
		switch column := l.aliases[name]; {
		case l.knows(name):
			place(h.columns, name, i)
		case column != "" && !slices.Contains(names, column):
			place(h.columns, column, i)
		case l.knows("metadata") && strings.HasPrefix(name, metadataPrefix):
			_, label, _ := strings.Cut(titles[i], ".")
			place(h.metadata, label, i)
		default:
			h.ignored = append(h.ignored, titles[i])
		}
	}
	return h
}

// columnName turns "Opening Balance" into opening_balance.
func columnName(title string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(title), "-", " ")), "_")
}

func (h *header) check() error {
	if h.repeated != "" {
		return fmt.Errorf("the header names the column %.40q twice", h.repeated)
	}
	for _, name := range h.layout.required {
		if !h.has(name) {
			return fmt.Errorf("the header has no column %q; it needs %s", name, list(h.layout.required))
		}
	}
	return nil
}

// score ranks any line with all the required columns above any without.
func (h *header) score() int {
	for _, name := range h.layout.required {
		if !h.has(name) {
			return len(h.columns)
		}
	}
	return len(h.columns) + len(h.layout.optional)
}

func (h *header) has(column string) bool {
	_, ok := h.columns[column]
	return ok
}
