package declared

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxInteger bounds every integer, as the largest that Lua and JavaScript hold exactly.
const MaxInteger int64 = 1<<53 - 1

// Kind is the kind of value that a field holds, behind any pointer.
type Kind uint8

// The kinds. List, Object and Other are written as JSON in a CSV cell.
const (
	Text Kind = iota
	Integer
	Boolean
	Duration
	Time
	List
	Object
	// Other is a map, a float or an interface.
	Other
)

// Field is one field of a struct, as its tags declare it.
type Field struct {
	// Name is the name in JSON, Lua and CSV.
	Name string
	Kind Kind
	// Is names the format of text or money.
	Is string
	// Min and Max bound an integer, the nanoseconds of a duration, or the items of a list.
	Min, Max           int64
	Enum               []string
	Pattern            *regexp.Regexp
	Required, ReadOnly bool
	// Default is not valid if there is none.
	Default reflect.Value
	// Fields are those of an object, and Item describes the items of a list.
	Fields []*Field
	Item   *Field
	// Type is the Go type behind any pointer.
	Type reflect.Type
	// Go is the field in Go, with its index and offset from the outermost struct.
	Go reflect.StructField
	// Bit is the field as a Set.
	Bit Set

	// zero is the boolean field that the tag of that name points to, if there is one.
	zero *reflect.StructField
}

// Money reports whether the field is in minor units.
func (f *Field) Money() bool { return f.Is == "amount" || f.Is == "sum" || f.Is == "balance" }

// Wants says what an integer or a duration must be.
func (f *Field) Wants() string {
	switch {
	case f.Kind == Duration:
		return fmt.Sprintf("from %s to %s", brief(f.Min), brief(f.Max))
	case f.Money():
		return fmt.Sprintf("an integer of minor units from %d to %d", f.Min, f.Max)
	default:
		return fmt.Sprintf("an integer from %d to %d", f.Min, f.Max)
	}
}

var zeroUnits = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// brief writes a duration as 24h, and not as 24h0m0s.
func brief(nanoseconds int64) string { return zeroUnits.Replace(time.Duration(nanoseconds).String()) }

// FieldsOf reads the tags of a struct, and of those that it embeds. It panics at
// a tag that makes no sense, so that no program starts with one.
func FieldsOf(t reflect.Type) []*Field {
	var fields []*Field
	for _, member := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		f := Describe(name, member.Type, member.Tag)
		f.Go = located(t, member)
		f.Bit = 1 << len(fields)
		if flag := member.Tag.Get("zero"); flag != "" {
			zero, ok := t.FieldByName(flag)
			insist(ok && zero.Type.Kind() == reflect.Bool, "%s: zero must name a boolean field", name)
			f.zero = new(located(t, zero))
		}
		insist(f.Bit != 0, "%s has too many fields for a Set", t)
		fields = append(fields, f)
	}
	return fields
}

// located returns a member of t with its offset from the start of t. Reflection gives
// a member of an embedded struct its offset within that struct.
func located(t reflect.Type, member reflect.StructField) reflect.StructField {
	for depth := 1; depth < len(member.Index); depth++ {
		member.Offset += t.FieldByIndex(member.Index[:depth]).Offset
	}
	return member
}

// Describe reads the tags of a value that is not part of a struct.
func Describe(name string, t reflect.Type, tag reflect.StructTag) *Field {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	f := &Field{
		Name:     name,
		Type:     t,
		Kind:     kindOf(t),
		Is:       tag.Get("is"),
		Max:      MaxInteger,
		Required: tag.Get("required") == "true",
		ReadOnly: tag.Get("readonly") == "true",
		Go:       reflect.StructField{Tag: tag},
	}
	switch {
	case f.Kind == List:
		f.Item = Describe(name, t.Elem(), reflect.StructTag(boundTags.ReplaceAllString(string(tag), "")))
	case f.Kind == Object:
		f.Fields = FieldsOf(t)
	case f.Kind == Duration:
		f.Min = int64(time.Millisecond)
		f.Max = int64(100 * 366 * 24 * time.Hour)
	case f.Is == "amount":
		f.Min = 1
	case f.Is != "sum":
		f.Min = -MaxInteger
	}
	f.Min = f.bound(tag.Get("min"), f.Min)
	f.Max = f.bound(tag.Get("max"), f.Max)
	if values := tag.Get("enum"); values != "" {
		f.Enum = strings.Split(values, ",")
	}
	if pattern := tag.Get("pattern"); pattern != "" {
		f.Pattern = regexp.MustCompile(pattern)
	}
	if text := tag.Get("default"); text != "" {
		f.Default = f.parse(text)
	}
	return f
}

// boundTags are the tags of a list that are about the list, and not its items.
var boundTags = regexp.MustCompile(`\b(min|max):"[^"]*"`)

func kindOf(t reflect.Type) Kind {
	kind := t.Kind()
	switch {
	case t == reflect.TypeFor[time.Time]():
		return Time
	case kind == reflect.Int64 && t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return Duration
	case kind == reflect.Int64 || kind == reflect.Int:
		return Integer
	case kind == reflect.String:
		return Text
	case kind == reflect.Bool:
		return Boolean
	case kind == reflect.Slice:
		return List
	case kind == reflect.Struct:
		return Object
	default:
		return Other
	}
}

// bound reads the text of a min or max tag, which may be absent.
func (f *Field) bound(text string, otherwise int64) int64 {
	switch {
	case text == "":
		return otherwise
	case f.Kind == Duration:
		return f.parse(text).Int()
	default:
		n, err := strconv.ParseInt(text, 10, 64)
		insist(err == nil, "%s: %v", f.Name, err)
		return n
	}
}

// parse reads a value of the field from a declaration.
func (f *Field) parse(text string) reflect.Value {
	var value any
	var err error
	switch f.Kind {
	case Text:
		value = text
	case Integer:
		value, err = strconv.ParseInt(text, 10, 64)
	case Boolean:
		value, err = strconv.ParseBool(text)
	case Duration:
		value, err = time.ParseDuration(text)
	}
	insist(value != nil && err == nil, "%s cannot be %q", f.Name, text)
	return reflect.ValueOf(value).Convert(f.Type)
}

// insist panics at a mistake in a declaration.
func insist(holds bool, format string, args ...any) {
	if !holds {
		panic("declared: " + fmt.Sprintf(format, args...))
	}
}
