package openapi

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// direction says which way a value travels, as the client sees it.
type direction bool

const (
	sent     direction = true
	received direction = false
)

// schemas makes the document's schemas from Go types, and keeps the named ones.
// The library gives each its shape and its comments, and the tags add the rest.
type schemas struct {
	source *source
	named  map[string]*schema
	// clashes are the names that were given to two different schemas.
	clashes []string
}

func newSchemas(source *source) *schemas {
	s := &schemas{source: source, named: map[string]*schema{}}
	s.defineValues()
	return s
}

// define names a schema, and returns a reference to it.
func (s *schemas) define(name string, value *schema) *schema {
	if earlier := s.named[name]; earlier != nil && !reflect.DeepEqual(earlier, value) {
		s.clashes = append(s.clashes, name)
	}
	s.named[name] = value
	return ref(name)
}

// of describes a route's body, which is a value of a Go type or the name of a schema.
func (s *schemas) of(body any, d direction) *schema {
	if name, ok := body.(string); ok {
		return ref(name)
	}
	t := reflect.TypeOf(body)
	if t.Kind() != reflect.Struct {
		return s.shapeOf(t, d)
	}
	return s.define(nameOf(t), s.object(t, declared.FieldsOf(t), d))
}

// nameOf names the schema of a struct. Page[ledger.Entry] gets the name EntryPage.
func nameOf(t reflect.Type) string {
	if t == reflect.TypeFor[ledger.Balance]() {
		return "AccountBalance" // The schema Balance is a number.
	}
	name, argument, generic := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	if !generic {
		return name
	}
	return argument[strings.LastIndex(argument, ".")+1:] + name
}

// shapeOf is the schema of a Go type, without what its tags say.
func (s *schemas) shapeOf(t reflect.Type, d direction) *schema {
	reflector := jsonschema.Reflector{
		Anonymous:      true,
		DoNotReference: true,
		// A request has no field but the known ones, and needs only those whose tags say so.
		// A reply may gain fields, and has all those that JSON does not omit.
		AllowAdditionalProperties:  d == received,
		RequiredFromJSONSchemaTags: d == sent,
		Mapper:                     specialShape,
		LookupComment:              s.source.comment,
	}
	shape := reflector.ReflectFromType(t)
	shape.Version = ""
	return shape
}

// specialShape gives the schema of a type whose Go form is misleading, and otherwise nil.
func specialShape(t reflect.Type) *schema {
	switch t {
	case reflect.TypeFor[ledger.Duration]():
		return ref("Duration")
	case reflect.TypeFor[ledger.Metadata]():
		return ref("Metadata")
	case reflect.TypeFor[ledger.Code]():
		return ref("ErrorCode")
	case reflect.TypeFor[json.RawMessage]():
		// Some validators take null only where it is named.
		anything := &schema{Extras: map[string]any{"items": struct{}{}, "additionalProperties": true}}
		return extend(anything, "type", []string{"object", "array", "string", "number", "boolean", "null"})
	default:
		return nil
	}
}

// object describes the struct t, with only these of its fields.
func (s *schemas) object(t reflect.Type, fields []*declared.Field, d direction) *schema {
	object := s.shapeOf(t, d)
	shapes, alwaysWritten := object.Properties, object.Required
	object.Description = prose(object.Description, t.Name(), fields)
	object.Properties = jsonschema.NewProperties()
	object.Required = nil
	for _, f := range fields {
		shape := shapes.Value(f.Name)
		description := prose(shape.Description, f.Go.Name, fields)
		shape.Description = ""
		property := s.applyTags(shape, f, d)

		required := f.Required
		if d == sent {
			description += remarks(f)
			if f.Default.IsValid() {
				extend(property, statedDefault, f.Default.Interface())
			}
		} else {
			always := slices.Contains(alwaysWritten, f.Name)
			required = always || f.Default.IsValid()
			if always && f.Go.Type.Kind() == reflect.Pointer || f.Go.Tag.Get("nullable") == "true" {
				property = orNull(property)
			}
		}
		property.Description = strings.TrimSpace(description)
		object.Properties.Set(f.Name, property)
		if required {
			object.Required = append(object.Required, f.Name)
		}
	}
	return object
}

// remarks says in words what the schema of a request's field cannot.
func remarks(f *declared.Field) (text string) {
	if f.ReadOnly {
		text += " Given by reads; ignored here."
	}
	if f.Kind == declared.Duration && f.Go.Tag.Get("max") != "" {
		text += " " + capitalized(f.Wants()) + "."
	}
	if f.Default.IsValid() {
		value, _ := json.Marshal(f.Default.Interface())
		text += fmt.Sprintf(" `%s` by default.", strings.Trim(string(value), `"`))
	}
	return text
}
