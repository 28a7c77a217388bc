package openapi

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/invopop/jsonschema"
)

const (
	// openEnum lists today's values of a string that may gain more.
	openEnum = "x-extensible-enum"
	// statedDefault stands in for "default" in a body, where code generators
	// would take that keyword to mean that the field is always there.
	statedDefault = "x-default"

	schemaPath = "#/components/schemas/"
)

type schema = jsonschema.Schema

func ref(name string) *schema { return &schema{Ref: schemaPath + name} }

func typed(name string) *schema { return &schema{Type: name} }

func number(n int64) json.Number { return json.Number(strconv.FormatInt(n, 10)) }

func enum[T any](values []T) (all []any) {
	for _, value := range values {
		all = append(all, value)
	}
	return all
}

func oneOfTexts[T ~string](values ...T) *schema { return &schema{Type: "string", Enum: enum(values)} }

// extend sets a keyword that the library's type has no field for.
func extend(s *schema, keyword string, value any) *schema {
	if s.Extras == nil {
		s.Extras = map[string]any{}
	}
	s.Extras[keyword] = value
	return s
}

func anyOf(choices ...*schema) *schema { return &schema{AnyOf: choices} }

func orNull(s *schema) *schema {
	if s.Type == "string" {
		s.Type = ""
		return extend(s, "type", []string{"string", "null"})
	}
	return anyOf(s, typed("null"))
}

// objectOf describes an object that has no Go type.
func objectOf(d direction, properties map[string]*schema, required ...string) *schema {
	object := &schema{Type: "object", Properties: jsonschema.NewProperties(), Required: required}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		object.Properties.Set(name, properties[name])
	}
	if d == sent {
		object.AdditionalProperties = jsonschema.FalseSchema
	}
	return object
}

// inDocument carries a schema into the document keyword by keyword, because the
// document's own type for schemas would drop a description beside a reference.
func inDocument(s *schema) *openapi3.SchemaRef {
	var keywords map[string]any
	text, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(text, &keywords)
	}
	if err != nil {
		panic(err) // Only a mistake in this package can make a schema that is not a JSON object.
	}
	return (&openapi3.Schema{Extensions: keywords}).NewRef()
}
