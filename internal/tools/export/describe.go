package export

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// amountFields name the amounts in replies. They have no tag that says so, since nothing checks them.
var amountFields = []string{
	"amount", "requested", "delta", "balance", "held", "available", "spendable",
	"remaining", "reserved", "lapsed", "used", "carried", "repaid",
}

// Line is a field of a reply, as text for people.
type Line struct{ Name, Value string }

// Describe gives the name and the value of each field that a reply has, with
// amounts at a scale.
func Describe(reply any, scale int) (lines []Line) {
	value := reflect.Indirect(reflect.ValueOf(reply))
	return describeFields(declared.FieldsOf(value.Type()), value, scale)
}

func describeFields(fields []*declared.Field, of reflect.Value, scale int) (lines []Line) {
	for _, f := range fields {
		value, set := f.In(of)
		if set || showsZero(f) {
			lines = append(lines, Line{Name: f.Name, Value: describeValue(f, value, scale)})
		}
	}
	return lines
}

// showsZero reports whether a field is a number whose zero is worth showing.
func showsZero(f *declared.Field) bool {
	optional := f.Go.Type.Kind() == reflect.Pointer || strings.Contains(f.Go.Tag.Get("json"), ",omit")
	return f.Kind == declared.Integer && !optional
}

func describeValue(f *declared.Field, value reflect.Value, scale int) string {
	var parts []string
	switch {
	case f.Kind == declared.Integer && (f.Money() || slices.Contains(amountFields, f.Name)):
		return sheet.FormatAmount(value.Int(), scale)
	case f.Kind == declared.Time:
		return declared.TimeOf(value).UTC().Format(time.RFC3339Nano)
	case f.Kind == declared.Object:
		for _, line := range describeFields(f.Fields, value, scale) {
			i := slices.IndexFunc(f.Fields, func(member *declared.Field) bool { return member.Name == line.Name })
			// Brackets keep the parts of a nested value apart from those of this one.
			if f.Fields[i].Kind >= declared.List {
				line.Value = "[" + line.Value + "]"
			}
			parts = append(parts, line.Name+"="+line.Value)
		}
		return strings.Join(parts, ",")
	case f.Kind == declared.List:
		for i := range value.Len() {
			parts = append(parts, describeValue(f.Item, reflect.Indirect(value.Index(i)), scale))
		}
		return strings.Join(parts, "; ")
	case f.Kind == declared.Duration, f.Kind == declared.Other:
		text, _ := json.Marshal(value.Interface(), json.Deterministic(true))
		return strings.Trim(string(text), `"`)
	default:
		return fmt.Sprint(value.Interface())
	}
}
