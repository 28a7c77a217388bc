package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/internal/files"
)

// fieldFlags gives a command a flag for each declared field of its request.
type fieldFlags struct {
	kong.Plugins
	fields []*declared.Field
}

// newFieldFlags makes the field named positional an argument. None is read from
// the environment, where it would slip unseen into every request.
func newFieldFlags(fields []*declared.Field, positional string) fieldFlags {
	fields = slices.DeleteFunc(slices.Clone(fields), func(f *declared.Field) bool { return f.ReadOnly })
	var members []reflect.StructField
	for i, f := range fields {
		placeholder, help := describeFlag(f)
		tag := fmt.Sprintf(`name:%q sep:"none" help:%q`, flagName(f), help)
		switch {
		case f.Name == positional && f.Required:
			tag += ` arg:""`
		case f.Name == positional:
			tag += ` arg:"" optional:""`
		case f.Required:
			tag += fmt.Sprintf(` env:"-" group:"Fields" placeholder:%q required:""`, placeholder)
		default:
			tag += fmt.Sprintf(` env:"-" group:"Fields" placeholder:%q`, placeholder)
		}
		member := reflect.StructField{Name: "F" + strconv.Itoa(i), Tag: reflect.StructTag(tag), Type: reflect.TypeFor[*string]()}
		if f.Kind == declared.Boolean {
			member.Type = reflect.TypeFor[*bool]()
		} else if f.Kind >= declared.List {
			member.Type = reflect.TypeFor[[]string]()
		}
		members = append(members, member)
	}
	return fieldFlags{kong.Plugins{reflect.New(reflect.StructOf(members)).Interface()}, fields}
}

func flagName(f *declared.Field) string { return strings.ReplaceAll(f.Name, "_", "-") }

func describeFlag(f *declared.Field) (placeholder, help string) {
	var names []string
	for _, member := range files.Members(f) {
		names = append(names, member.Name+"=")
	}
	switch {
	case f.Money() && f.Name == "amount" && f.Min < 0:
		return "AMOUNT", "An amount such as 12.50. Write -- before a negative one."
	case f.Money():
		return "AMOUNT", "An amount such as 12.50."
	case f.Name == "metadata":
		return "NAME=VALUE", "A label. Repeat it for more."
	case f.Kind == declared.List:
		return "PAIRS", strings.Join(names, ",") + " or JSON. Repeat it for more."
	case f.Kind >= declared.Object:
		return "PAIRS", strings.Join(names, ",") + " or JSON."
	case f.Kind == declared.Boolean && f.Default.IsValid():
		return "", fmt.Sprintf("By default %v; write --%s=false for the opposite.", f.Default, flagName(f))
	case f.Kind == declared.Boolean:
		return "", fmt.Sprintf("Sets the API's %s.", f.Name)
	case f.Kind == declared.Time:
		return "TIME", "An RFC 3339 time, or a date in the account's time zone."
	case f.Kind == declared.Duration:
		return "DURATION", "A duration " + f.Wants() + "."
	case f.Kind == declared.Integer:
		return "N", "Takes " + f.Wants() + "."
	case f.Enum != nil:
		return "WORD", "One of " + strings.Join(f.Enum, ", ") + "."
	default:
		return strings.ToUpper(cmp.Or(f.Is, "text")), map[string]string{
			"id": "An account's id.", "key": "A key or code of up to 255 characters.",
			"currency": "A code such as USD.", "zone": "An IANA zone such as Europe/Berlin.",
		}[f.Is]
	}
}

// typed gives the flags that were set, together with other values.
func (ff *fieldFlags) typed(values map[string]string, minorUnits bool) (files.Typed, error) {
	flags := reflect.ValueOf(ff.Plugins[0]).Elem()
	for i, f := range ff.fields {
		if flags.Field(i).IsNil() {
			continue
		}
		texts, repeatable := reflect.TypeAssert[[]string](flags.Field(i))
		if !repeatable {
			texts = []string{fmt.Sprint(flags.Field(i).Elem())}
		}
		for _, text := range texts {
			name := f.Name
			if label, value, pair := strings.Cut(text, "="); name == "metadata" && pair && text[0] != '{' {
				name, text = "metadata."+label, value
			}
			// An empty variable in a script must not clear a setting, or refund all that is left.
			if text == "" {
				return files.Typed{}, fmt.Errorf("%s is empty; give it a value or leave it out", name)
			}
			if earlier, again := values[name]; again && f.Kind != declared.List {
				return files.Typed{}, fmt.Errorf("%s is given twice", name)
			} else if again {
				text = earlier + ";" + text
			}
			values[name] = text
		}
	}
	return files.Typed{Values: values, MinorUnits: minorUnits}, nil
}
