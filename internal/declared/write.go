package declared

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendPlain appends a value as a fingerprint has it: text bare, and times and
// durations in milliseconds.
func (f *Field) AppendPlain(b []byte, value reflect.Value) []byte {
	switch f.Kind {
	case Text:
		return append(b, value.String()...)
	case Integer:
		return strconv.AppendInt(b, value.Int(), 10)
	case Boolean:
		return strconv.AppendBool(b, value.Bool())
	case Duration:
		return strconv.AppendInt(b, time.Duration(value.Int()).Milliseconds(), 10)
	case Time:
		return strconv.AppendInt(b, TimeOf(value).UnixMilli(), 10)
	default:
		return appendJSON(b, value.Interface())
	}
}

// AppendMembers appends `,"name":value` for each of the fields that v sets, as
// the API takes them.
func (s *Struct[T]) AppendMembers(b []byte, v *T, fields Set) []byte {
	for f := range s.Each(s.Given(v) & fields) {
		value, _ := f.In(reflect.ValueOf(v).Elem())
		b = appendName(b, f.Name)
		if f.Kind == Duration || f.Kind == Time {
			b = appendJSON(b, value.Interface())
		} else {
			b = f.appendQuoted(b, value)
		}
	}
	return b
}

// AppendForLua is AppendMembers with times and durations in milliseconds. An
// integer whose zero tag says that 0 is meant is written as "zero_NAME":true.
func (s *Struct[T]) AppendForLua(b []byte, v *T, fields Set) []byte {
	for f := range s.Each(s.Given(v) & fields) {
		value, _ := f.In(reflect.ValueOf(v).Elem())
		if f.zero != nil && value.IsZero() {
			b = append(appendName(b, "zero_"+f.Name), "true"...)
		} else {
			b = f.appendQuoted(appendName(b, f.Name), value)
		}
	}
	return b
}

func (f *Field) appendQuoted(b []byte, value reflect.Value) []byte {
	if f.Kind != Text {
		return f.AppendPlain(b, value)
	}
	// The only error says that invalid UTF-8 was replaced.
	b, _ = jsontext.AppendQuote(b, value.String())
	return b
}

// AppendStated appends v as a JSON object. At any depth it leaves out a field that is
// absent or has its default, unless always lists its path, such as "caps.paced".
// So adding a field to T does not change the text of a value that lacks it.
func (s *Struct[T]) AppendStated(b []byte, v *T, always []string) []byte {
	return s.asField().appendStated(b, reflect.ValueOf(v).Elem(), "", always)
}

func (f *Field) appendStated(b []byte, value reflect.Value, path string, always []string) []byte {
	start := len(b)
	switch f.Kind {
	case Object:
		for _, member := range f.Fields {
			inner, set := member.In(value)
			stated := set && !member.IsDefault(inner)
			if stated || slices.Contains(always, path+member.Name) {
				b = appendName(b, member.Name)
				b = member.appendStated(b, inner, path+member.Name+".", always)
			}
		}
		return Enclose(b, start, '{', '}')
	case List:
		for i := range value.Len() {
			b = f.Item.appendStated(append(b, ','), value.Index(i), path, always)
		}
		return Enclose(b, start, '[', ']')
	case Time:
		return appendJSON(b, TimeOf(value).UTC())
	default:
		return appendJSON(b, value.Interface())
	}
}

// Enclose puts brackets around b[start:], whose items each start with a comma.
func Enclose(b []byte, start int, opening, closing byte) []byte {
	if len(b) == start {
		return append(b, opening, closing)
	}
	b[start] = opening
	return append(b, closing)
}

func appendName(b []byte, name string) []byte {
	b = append(b, `,"`...)
	b = append(b, name...)
	return append(b, `":`...)
}

// appendJSON keeps to encoding/json, on whose escapes stored fingerprints depend.
// The only declared value that it cannot encode is a time past the year 9999,
// which becomes null.
func appendJSON(b []byte, value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		return append(b, "null"...)
	}
	return append(b, text...)
}
