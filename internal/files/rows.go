package files

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
		for _, column := range h.layout.amounts {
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
	top, err := buffered.Peek(headerBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if f.header, err = findHeader(string(top), f.layout); err != nil {
		return err
	}
	if _, err := buffered.Discard(f.header.offset); err != nil {
		return err
	}

	reader := newReader(buffered, f.header.separator)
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

func (f *file) rewind() (*lineFeed, error) {
	// UTF-8 passes undecoded, so that a bad byte is refused and not replaced.
	charset := encoding.Nop
	named, err := htmlindex.Get(cmp.Or(f.Encoding, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("encoding %q is not a name such as windows-1252 or utf-16le", f.Encoding)
	}
	if named != unicode.UTF8 {
		charset = named
	}
	if _, err := f.source.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return &lineFeed{text: transform.NewReader(f.source, unicode.BOMOverride(charset.NewDecoder()))}, nil
}

// lineFeed ends every line with LF, because encoding/csv would take a file with
// CR line ends for one long header. It also bounds a row.
type lineFeed struct {
	text     io.Reader
	afterCR  bool
	unparsed int
}

func (l *lineFeed) Read(p []byte) (int, error) {
	if l.unparsed > maxRowBytes {
		return 0, errLongRow
	}
	n, err := l.text.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !l.afterCR:
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	l.unparsed += len(kept)
	return len(kept), err
}
