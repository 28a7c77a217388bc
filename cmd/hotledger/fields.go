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
	"github.com/hotledger/hotledger/internal/tools/importer"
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
		members = append(members, reflect.StructField{
			Name: "F" + strconv.Itoa(i),
			Type: flagType(f),
			Tag:  flagTag(f, f.Name == positional),
		})
	}
	// The parser reads flags from a struct's tags, so one is made for it.
	flags := reflect.New(reflect.StructOf(members)).Interface()
	return fieldFlags{Plugins: kong.Plugins{flags}, fields: fields}
}

// flagType gives a type that is nil while the flag is not set.
func flagType(f *declared.Field) reflect.Type {
	switch {
	case f.Kind == declared.Boolean:
		return reflect.TypeFor[*bool]()
	case f.Kind >= declared.List:
		return reflect.TypeFor[[]string]()
	default:
		return reflect.TypeFor[*string]()
	}
}

func flagTag(f *declared.Field, positional bool) reflect.StructTag {
	placeholder, help := describeFlag(f)
	tag := fmt.Sprintf(`name:%q sep:"none" help:%q`, flagName(f), help)
	switch {
	case positional && f.Required:
		tag += ` arg:""`
	case positional:
		tag += ` arg:"" optional:""`
	case f.Required:
		tag += fmt.Sprintf(` env:"-" group:"Fields" placeholder:%q required:""`, placeholder)
	default:
		tag += fmt.Sprintf(` env:"-" group:"Fields" placeholder:%q`, placeholder)
	}
	return reflect.StructTag(tag)
}

func flagName(f *declared.Field) string { return strings.ReplaceAll(f.Name, "_", "-") }

func describeFlag(f *declared.Field) (placeholder, help string) {
	var names []string
	for _, member := range importer.Members(f) {
		names = append(names, member.Name+"=")
	}
	switch {
	case f.Money() && f.Name == "amount" && f.Min < 0:
		return "AMOUNT", "An amount such as 12.50. Write -- before a negative one."
	case f.Money():
		return "AMOUNT", "An amount such as 12.50."
	case f.Name == "metadata":
		return "NAME=VALUE", "A label. Repeat it for more."
	case f.Name == "applies_to":
		return "PAIRS", "The operations that a grant pays for, as in model=large,model=vision, or JSON."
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
		return strings.ToUpper(cmp.Or(f.Is, "text")), textHelp[f.Is]
	}
}

// textHelp is by the format of a field's text.
var textHelp = map[string]string{
	"id":       "An account's id.",
	"key":      "A key or code of up to 255 characters.",
	"currency": "A code such as USD.",
	"zone":     "An IANA zone such as Europe/Berlin.",
}

// arguments adds the flags that were set to the given values.
func (ff *fieldFlags) arguments(values map[string]string, minorUnits bool) (importer.Arguments, error) {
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
			if err := addValue(values, f, text); err != nil {
				return importer.Arguments{}, err
			}
		}
	}
	return importer.Arguments{Values: values, MinorUnits: minorUnits}, nil
}

// addValue writes one use of a flag as the cell of an import would have it.
func addValue(values map[string]string, f *declared.Field, text string) error {
	name := f.Name
	label, value, isPair := strings.Cut(text, "=")
	if name == "metadata" && isPair && text[0] != '{' {
		name, text = "metadata."+label, value
	}
	// An empty variable in a script must not clear a setting, or refund all that is left.
	if text == "" {
		return fmt.Errorf("%s is empty; give it a value or leave it out", name)
	}
	earlier, repeated := values[name]
	switch {
	case !repeated:
		values[name] = text
	case f.Kind == declared.List:
		values[name] = earlier + ";" + text
	default:
		return fmt.Errorf("%s is given twice", name)
	}
	return nil
}
