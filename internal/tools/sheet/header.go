package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
)

// headerLines and headerBytes bound what may stand above the header.
const (
	headerLines = 100
	headerBytes = 64 << 10
)

// Header is the line that names the columns. Candidates reads its titles, and the caller says
// what they mean by filling in the fields from Columns on.
type Header struct {
	// Line counts from 1.
	Line   int
	Titles []string
	// Width counts the columns up to the last one that has a title.
	Width int

	// Columns maps the name of each column that is read to its index.
	Columns map[string]int
	// AmountColumns names those that hold money.
	AmountColumns []string
	// Ignored has the titles that the user is told are not read.
	Ignored []string
	// Repeated is the title of a column that is read and stands twice, if there is one.
	Repeated string
	// LooseQuotes is set for a file whose writer may not escape its quotes.
	LooseQuotes bool

	separator rune
	// offset is where the line starts in the text.
	offset int
}

// Candidates reads each of the first lines as a header, once with each separator. A quoted title
// may run on into the next line.
func Candidates(top string) []*Header {
	var all []*Header
	var number, offset int
	for line := range strings.Lines(top) {
		number++
		if number > headerLines {
			break
		}
		for _, separator := range ",;\t|" {
			titles, err := newReader(strings.NewReader(top[offset:]), separator).Read()
			if err != nil || line == "\n" {
				continue
			}
			h := &Header{
				Line:      number,
				Titles:    titles,
				Columns:   map[string]int{},
				separator: separator,
				offset:    offset,
			}
			for i := range titles {
				titles[i] = strings.TrimSpace(titles[i])
				if titles[i] != "" {
					h.Width = i + 1
				}
			}
			all = append(all, h)
		}
		offset += len(line)
	}
	return all
}

func newReader(text io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	// Trimming would swallow the tab that ends an empty cell.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// ColumnName turns "Opening Balance" into opening_balance.
func ColumnName(title string) string {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(title), "-", " "))
	return strings.Join(words, "_")
}

// Has reports whether the header has a column of this name.
func (h *Header) Has(column string) bool {
	_, ok := h.Columns[column]
	return ok
}

// CheckRepeats refuses a header in which a column that is read stands twice.
func (h *Header) CheckRepeats() error {
	if h.Repeated == "" {
		return nil
	}
	return AtLine(h.Line, fmt.Errorf("the header names the column %.40q twice", h.Repeated))
}
