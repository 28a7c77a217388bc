package sheet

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

// ErrTooLong is returned by a Text that has been read past its limit.
var ErrTooLong = errors.New("the next row is longer than 1 MiB; look for a quote that is not closed")

// Top gives the start of the text, which holds its header.
func (f *File) Top() (string, error) {
	text, err := f.Rewind(MaxRowBytes)
	if err != nil {
		return "", err
	}
	top, err := io.ReadAll(io.LimitReader(text, headerBytes))
	if err == nil && len(bytes.TrimSpace(top)) == 0 {
		err = errors.New("the file is empty")
	}
	return string(top), err
}

// Rewind returns the file's text from its start. At most limit bytes may be read from it between
// two calls of ResetLimit.
func (f *File) Rewind(limit int) (*Text, error) {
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
	decoded := transform.NewReader(f.source, unicode.BOMOverride(charset.NewDecoder()))
	return &Text{decoded: decoded, limit: limit}, nil
}

// Text is a file as UTF-8 with LF at the end of every line. encoding/csv would take a file with
// CR line ends for one long header.
type Text struct {
	decoded io.Reader
	afterCR bool
	// count is the bytes read since the last ResetLimit.
	count, limit int
}

// ResetLimit is called at the start of each row or element, so that the limit bounds its size.
func (t *Text) ResetLimit() { t.count = 0 }

func (t *Text) pastLimit() bool { return t.count > t.limit }

func (t *Text) Read(p []byte) (int, error) {
	if t.pastLimit() {
		return 0, ErrTooLong
	}
	n, err := t.decoded.Read(p)
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !t.afterCR:
			kept = append(kept, b)
		}
		t.afterCR = b == '\r'
	}
	t.count += len(kept)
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
	padding := regexp.MustCompile(`"[` + blanks + `]+([` + string(separator) + `\n]|$)`)
	return &unpadded{lines: lines, padding: padding}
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
