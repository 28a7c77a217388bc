package journal

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Reports read a few columns of millions of entries. They take the values as
// they are written, at a tenth of what a decoder and whole entries would cost.

// Array is one column of a run, as JSON texts: a value for each entry, one for all, or none.
type Array []string

// Raw is an entry's value as it is written, or empty.
func (a Array) Raw(i int) string {
	if len(a) == 0 || a[min(i, len(a)-1)] == "{}" {
		return ""
	}
	return a[min(i, len(a)-1)]
}

// Text is an entry's value in a column of text.
func (a Array) Text(i int) string { return unquote(a.Raw(i)) }

// Number is an entry's value in a column of integers. If the run has no such column it is the usual one.
func (a Array) Number(i int, usual int64) int64 {
	if len(a) == 0 {
		return usual
	}
	n, _ := strconv.ParseInt(a[min(i, len(a)-1)], 10, 64)
	return n
}

// Split fills the arrays of the columns that are named, in the same order. They point into the run.
func (r *Run) Split(names []string, arrays ...*Array) error {
	for _, array := range arrays {
		*array = (*array)[:0]
	}
	for rest := cmp.Or(r.Columns, "}"); rest != "}"; rest = rest[1:] {
		name, values, found := strings.Cut(strings.TrimLeft(rest, `{,"`), `":`)
		if !found || !strings.HasPrefix(values, "[") {
			return r.unreadable(fmt.Errorf("its columns go on with %.40q", rest))
		}
		place, n := slices.Index(names, name), int64(0)
		for rest = values; rest != "" && rest[0] != ']'; n++ {
			size := valueSize(rest[1:])
			if place >= 0 {
				*arrays[place] = append(*arrays[place], rest[1:1+size])
			}
			rest = rest[1+size:]
		}
		if rest == "" || n != 1 && n != r.Count {
			return r.unreadable(fmt.Errorf("its column %.40s has %d values for %d entries", name, n, r.Count))
		}
	}
	return nil
}

// valueSize is the length of the JSON value with which text starts.
func valueSize(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',', ':':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

// Members gives the names and values of a JSON object of texts.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for name, value := range rawMembers(object) {
			if !yield(unquote(name), unquote(value)) {
				return
			}
		}
	}
}

// rawMembers gives the names and values of a JSON object as they are written.
func rawMembers(object string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		// Each name follows a brace or a comma, and each value a colon.
		for rest := object; len(rest) > len("{}"); {
			name := rest[1 : 1+valueSize(rest[1:])]
			rest = rest[1+len(name):]
			if rest == "" {
				return
			}
			value := rest[1 : 1+valueSize(rest[1:])]
			rest = rest[1+len(value):]
			if !yield(name, value) {
				return
			}
		}
	}
}

func unquote(value string) string {
	// Postgres puts spaces in the metadata of format 1.
	if value = strings.TrimPrefix(value, " "); len(value) < 2 {
		return ""
	}
	if strings.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}
