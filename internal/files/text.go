package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// top gives the start of the text, which holds its header.
func (f *file) top() (string, error) {
	text, err := f.rewind()
	if err != nil {
		return "", err
	}
	top, err := io.ReadAll(io.LimitReader(text, headerBytes))
	if err == nil && len(bytes.TrimSpace(top)) == 0 {
		err = errors.New("the file is empty")
	}
	return string(top), err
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
	return &lineFeed{limit: maxRowBytes, text: transform.NewReader(f.source, unicode.BOMOverride(charset.NewDecoder()))}, nil
}

// lineFeed ends every line with LF, because encoding/csv would take a file with
// CR line ends for one long header. It also bounds a row.
type lineFeed struct {
	text    io.Reader
	afterCR bool
	// unparsed counts the bytes since the reader last set it to zero, and may not pass limit.
	unparsed, limit int
}

func (l *lineFeed) Read(p []byte) (int, error) {
	if l.unparsed > l.limit {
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

// unpadded drops the blanks between a closing quote and the end of its cell,
// which would keep the quote from closing.
type unpadded struct {
	lines   *bufio.Reader
	padding *regexp.Regexp
	rest    []byte
}

func newUnpadded(lines *bufio.Reader, separator rune) *unpadded {
	blanks := strings.ReplaceAll(" \t", string(separator), "")
	return &unpadded{lines: lines, padding: regexp.MustCompile(`"[` + blanks + `]+([` + string(separator) + `\n]|$)`)}
}

func (u *unpadded) Read(p []byte) (int, error) {
	if len(u.rest) == 0 {
		line, err := u.lines.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		u.rest = u.padding.ReplaceAll(line, []byte(`"$1`))
	}
	n := copy(p, u.rest)
	u.rest = u.rest[n:]
	return n, nil
}
