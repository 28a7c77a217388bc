package openapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// openEnum lists today's values of a string that may gain more.
	openEnum = "x-extensible-enum"
	// statedDefault stands in for "default" in a body, where code generators
	// would take that keyword to mean that the field is always there.
	statedDefault = "x-default"
)

// direction says which way a value travels, as the client sees it.
type direction bool

const (
	sent     direction = true
	received direction = false
)

type schema = openapi3.Schema

// schemas makes the document's schemas from Go types, and keeps the named ones.
type schemas struct {
	*source
	named openapi3.Schemas
	// clashes are the names that were given to two different schemas.
	clashes []string
}

func ref(name string) *openapi3.SchemaRef {
	return &openapi3.SchemaRef{Ref: "#/components/schemas/" + name}
}

func typed(name string) *schema { return &schema{Type: &openapi3.Types{name}} }

func (s *schemas) define(name string, value *schema) *openapi3.SchemaRef {
	if earlier := s.named[name]; earlier != nil && !reflect.DeepEqual(earlier.Value, value) {
		s.clashes = append(s.clashes, name)
	}
	s.named[name] = value.NewRef()
	return ref(name)
}

// of describes a route's body: a value of a Go type, or the name of a schema.
func (s *schemas) of(body any, d direction) *openapi3.SchemaRef {
	if name, ok := body.(string); ok {
		return ref(name)
	}
	if t := reflect.TypeOf(body); t.Kind() == reflect.Struct {
		return s.define(nameOf(t), s.object(t, declared.FieldsOf(t), d))
	}
	return typed("object").NewRef()
}

// nameOf gives Page[ledger.Entry] the name EntryPage.
func nameOf(t reflect.Type) string {
	if t == reflect.TypeFor[ledger.Balance]() {
		return "AccountBalance" // The schema Balance is a number.
	}
	name, argument, generic := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	if generic {
		name = argument[strings.LastIndex(argument, ".")+1:] + name
	}
	return title(name)
}

// object describes those fields of the struct t.
func (s *schemas) object(t reflect.Type, fields []*declared.Field, d direction) *schema {
	object := typed("object")
	object.Description = prose(s.comments[t.Name()], t.Name(), fields)
	object.Properties = openapi3.Schemas{}
	if d == sent {
		object.AdditionalProperties.Has = new(false)
	}
	for _, f := range fields {
		always := !strings.Contains(f.Go.Tag.Get("json"), ",omit")
		property := s.value(f, d)
		if d == received && (always && f.Go.Type.Kind() == reflect.Pointer || f.Go.Tag.Get("nullable") == "true") {
			property = orNull(property)
		}
		property.Description = strings.TrimSpace(prose(s.comment(t, f), f.Go.Name, fields) + remarks(f, d))
		if d == sent && f.Default.IsValid() {
			extend(property, statedDefault, f.Default.Interface())
		}
		object.Properties[f.Name] = property.NewRef()
		if d == sent && f.Required || d == received && (always || f.Default.IsValid()) {
			object.Required = append(object.Required, f.Name)
		}
	}
	return object
}

// comment finds a field's comment in the struct that declares it.
func (s *schemas) comment(t reflect.Type, f *declared.Field) string {
	if embedding := f.Go.Index[:len(f.Go.Index)-1]; len(embedding) > 0 {
		return s.comments[t.FieldByIndex(embedding).Name+"."+f.Go.Name]
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return s.comments[name+"."+f.Go.Name]
}

// remarks says in words what a schema cannot.
func remarks(f *declared.Field, d direction) (text string) {
	if d == received {
		return ""
	}
	if f.ReadOnly {
		text += " Given by reads; ignored here."
	}
	if f.Kind == declared.Duration && f.Go.Tag.Get("max") != "" {
		text += " " + title(f.Wants()) + "."
	}
	if f.Default.IsValid() {
		value, _ := json.Marshal(f.Default.Interface())
		text += fmt.Sprintf(" `%s` by default.", strings.Trim(string(value), `"`))
	}
	return text
}

func extend(s *schema, keyword string, value any) *schema {
	if s.Extensions == nil {
		s.Extensions = map[string]any{}
	}
	s.Extensions[keyword] = value
	return s
}

// like is a reference that may have a description beside it.
func like(name string) *schema { return extend(&schema{}, "$ref", ref(name).Ref) }

func orNull(s *schema) *schema {
	if s.Type.Is("string") {
		s.Type = &openapi3.Types{"string", "null"}
		return s
	}
	return &schema{AnyOf: openapi3.SchemaRefs{s.NewRef(), typed("null").NewRef()}}
}

func (s *schemas) value(f *declared.Field, d direction) *schema {
	switch {
	case f.Kind == declared.Time:
		return typed("string").WithFormat("date-time")
	case f.Kind == declared.Duration:
		return like("Duration")
	case f.Type == reflect.TypeFor[ledger.Metadata]():
		return like("Metadata")
	case f.Type.Kind() == reflect.Interface || f.Type == reflect.TypeFor[json.RawMessage]():
		// Some validators take null only where it is named.
		return (&schema{Type: &openapi3.Types{"object", "array", "string", "number", "boolean", "null"}}).WithItems(&schema{}).WithAnyAdditionalProperties()
	case f.Kind == declared.Text:
		return s.text(f)
	case f.Kind == declared.Integer:
		return integer(f, d)
	case f.Kind == declared.Boolean:
		return typed("boolean")
	case f.Kind == declared.List:
		list := typed("array").WithItems(s.value(f.Item, d)).WithMinItems(max(f.Min, 0))
		if f.Max < declared.MaxInteger {
			list.WithMaxItems(f.Max)
		}
		return list
	case f.Kind == declared.Object:
		// What is sent has other rules than what is read, and so a schema of its own.
		name := nameOf(f.Type) + map[direction]string{sent: "Setting"}[d]
		s.define(name, s.object(f.Type, f.Fields, d))
		return like(name)
	case f.Type.Kind() == reflect.Map:
		return typed("object").WithAdditionalProperties(s.value(declared.Describe(f.Name, f.Type.Elem(), ""), d))
	case f.Min == 0:
		return typed("number").WithMin(0)
	default:
		return typed("number")
	}
}

func (s *schemas) text(f *declared.Field) *schema {
	text := typed("string")
	switch open := f.Go.Tag.Get("open"); {
	case f.Is == "id":
		return like("AccountId")
	case f.Is == "key":
		return like("Key")
	case f.Is == "currency":
		text.Pattern = fmt.Sprintf("^[A-Z0-9_]{1,%d}$", ledger.MaxCurrencyLength)
	case f.Pattern != nil:
		text.Pattern = f.Pattern.String()
	case f.Enum != nil:
		text.Enum = values(f.Enum)
	case f.Type == reflect.TypeFor[ledger.Code]():
		return like("ErrorCode")
	case open != "":
		extend(text, openEnum, values(strings.Split(open, ",")))
	case s.constants[f.Type.Name()] != nil:
		extend(text, openEnum, s.constants[f.Type.Name()])
	}
	return text
}

func values[T any](list []T) (all []any) {
	for _, value := range list {
		all = append(all, value)
	}
	return all
}

// integer states the bounds that a request is held to. In a reply it promises
// only those that the tags state.
func integer(f *declared.Field, d direction) *schema {
	number := typed("integer")
	if f.Type.Kind() == reflect.Int64 {
		number.Format = "int64"
	}
	switch whole := f.Max == declared.MaxInteger; {
	case d == sent && f.ReadOnly:
		return number
	case f.Is == "amount" && whole && f.Min == 1:
		return like("Amount")
	case f.Is == "balance" && whole && f.Min == -declared.MaxInteger:
		return like("Balance")
	case f.Is == "sum" && whole && f.Min == 0 && d == received:
		return like("Sum")
	}
	if bounded := cmp.Or(f.Is, f.Go.Tag.Get("max")) != "" || d == sent; bounded {
		return number.WithMin(float64(f.Min)).WithMax(float64(f.Max))
	}
	if f.Min > -declared.MaxInteger {
		number.WithMin(float64(f.Min))
	}
	return number
}
