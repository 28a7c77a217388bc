package journal

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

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

func (a Array) numbers() ([]int64, error) {
	numbers := make([]int64, len(a))
	for i, value := range a {
		var err error
		if numbers[i], err = strconv.ParseInt(value, 10, 64); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// Split fills the arrays of the columns that are named, in the same order. They point into the run.
func (r *Run) Split(names []string, arrays ...*Array) error {
	for _, array := range arrays {
		*array = (*array)[:0]
	}
	return r.eachColumn(func(name string, values Array) error {
		if place := slices.Index(names, name); place >= 0 {
			*arrays[place] = append(*arrays[place], values...)
		}
		return nil
	})
}

// valuesPool has the arrays that eachColumn reads into, since reports call it for millions of runs.
var valuesPool = sync.Pool{New: func() any { return new(Array) }}

// eachColumn visits the run's columns. The array is only good until the visit returns.
func (r *Run) eachColumn(visit func(name string, values Array) error) error {
	values := valuesPool.Get().(*Array)
	defer valuesPool.Put(values)
	for rest := cmp.Or(r.Columns, "}"); rest != "}"; {
		name, list, _ := strings.Cut(strings.TrimLeft(rest, `{,"`), `":`)
		if !strings.HasPrefix(list, "[") {
			return r.unreadable(fmt.Errorf("its columns go on with %.40q", rest))
		}
		// Each value follows a bracket or a comma.
		*values = (*values)[:0]
		for list != "" && list[0] != ']' {
			size := valueSize(list[1:])
			*values = append(*values, list[1:1+size])
			list = list[1+size:]
		}
		if count := len(*values); len(list) < len("]}") || count != 1 && int64(count) != r.Count {
			return r.unreadable(fmt.Errorf("its column %.40s has %d values for %d entries", name, count, r.Count))
		}
		if err := visit(name, *values); err != nil {
			return r.unreadable(err)
		}
		rest = list[1:]
	}
	return nil
}

// valueSize is the length of the JSON value with which a text starts.
func valueSize(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = endOfString(text, i)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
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

// endOfString is the place of the quote that closes the JSON string which opens at a place.
func endOfString(text string, start int) int {
	i := start + 1
	for i < len(text) && text[i] != '"' {
		if text[i] == '\\' {
			i++
		}
		i++
	}
	return i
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
	value = strings.TrimPrefix(value, " ")
	if len(value) < len(`""`) {
		return ""
	}
	if strings.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}
