package files

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/declared"
)

// figures are the amounts of replies, which need no tag because nothing checks them.
var figures = []string{"amount", "requested", "delta", "balance", "held", "available", "spendable", "remaining", "reserved", "lapsed", "used", "carried", "repaid"}

// Describe gives the name and the value of each field that a reply has, with
// amounts at a scale.
func Describe(reply any, scale int) (lines [][2]string) {
	value := reflect.Indirect(reflect.ValueOf(reply))
	return describeFields(declared.FieldsOf(value.Type()), value, scale)
}

func describeFields(fields []*declared.Field, of reflect.Value, scale int) (lines [][2]string) {
	for _, f := range fields {
		if value, set := f.In(of); set || alwaysGiven(f) {
			lines = append(lines, [2]string{f.Name, describeValue(f, value, scale)})
		}
	}
	return lines
}

// alwaysGiven reports whether a field is a number whose zero is worth showing.
func alwaysGiven(f *declared.Field) bool {
	return f.Kind == declared.Integer && f.Go.Type.Kind() != reflect.Pointer && !strings.Contains(f.Go.Tag.Get("json"), ",omit")
}

func describeValue(f *declared.Field, value reflect.Value, scale int) string {
	var parts []string
	switch {
	case f.Kind == declared.Integer && (f.Money() || slices.Contains(figures, f.Name)):
		return FormatAmount(value.Int(), scale)
	case f.Kind == declared.Time:
		return declared.TimeOf(value).UTC().Format(time.RFC3339Nano)
	case f.Kind == declared.Object:
		for _, line := range describeFields(f.Fields, value, scale) {
			if slices.ContainsFunc(f.Fields, func(member *declared.Field) bool { return member.Name == line[0] && member.Kind >= declared.List }) {
				line[1] = "[" + line[1] + "]"
			}
			parts = append(parts, line[0]+"="+line[1])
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
