package contract

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/testbed"
)

// withUnions writes out as unions what the first release says in words: that an
// operation takes the fields of its type's own route, and that each type of
// event has its own data.
func withUnions(released *openapi3.T) *openapi3.T {
	schemas := released.Components.Schemas
	operation, event := schemas["Operation"].Value, schemas["Event"].Value
	if operation.Discriminator != nil {
		return released
	}
	split(operation, operation.Properties["type"].Value.Enum, func(_ int, kind string, variant *openapi3.Schema) {
		own := schemas[strings.ToUpper(kind[:1])+kind[1:]+"Request"].Value
		maps.DeleteFunc(variant.Properties, func(name string, _ *openapi3.SchemaRef) bool {
			return own.Properties[name] == nil && !slices.Contains(variant.Required, name)
		})
		variant.Required = slices.Concat(variant.Required, own.Required)
	})
	split(event, event.Properties["type"].Value.Extensions[openEnum].([]any), func(i int, _ string, variant *openapi3.Schema) {
		variant.Properties["data"] = variant.Properties["data"].Value.AnyOf[i]
	})
	return released
}

func split(flat *openapi3.Schema, kinds []any, narrow func(i int, kind string, variant *openapi3.Schema)) {
	union := openapi3.Schema{Discriminator: &openapi3.Discriminator{PropertyName: "type"}}
	for i, kind := range kinds {
		variant := *flat
		variant.Properties = maps.Clone(flat.Properties)
		variant.WithProperty("type", openapi3.NewStringSchema().WithEnum(kind))
		narrow(i, kind.(string), &variant)
		union.OneOf = append(union.OneOf, variant.NewRef())
	}
	*flat = union
}

func TestBreaksLooksIntoEachVariantOfAUnion(t *testing.T) {
	for want, change := range map[string]func(openapi3.Schemas){
		"operations[](debit): removed":                   func(s openapi3.Schemas) { s["Operation"].Value.OneOf = s["Operation"].Value.OneOf[1:] },
		"operations[]: discriminator changed":            func(s openapi3.Schemas) { s["Operation"].Value.Discriminator = nil },
		"operations[](debit).force: removed":             func(s openapi3.Schemas) { delete(s["DebitOperation"].Value.Properties, "force") },
		"operations[](refund).amount: required changed":  func(s openapi3.Schemas) { s["RefundOperation"].Value.Required = []string{"amount"} },
		"operations[](capture).final: default changed":   func(s openapi3.Schemas) { s["CaptureOperation"].Value.Properties["final"].Value.Extensions = nil },
		"body(balance.low).data.low_balance: removed":    func(s openapi3.Schemas) { delete(s["LowBalance"].Value.Properties, "low_balance") },
		"body(incident).data.orphaned: required changed": func(s openapi3.Schemas) { s["Incident"].Value.Required = nil },
	} {
		current := load(testbed.MustGet(os.ReadFile(currentFile)))
		change(current.Components.Schemas)
		found := Breaks(withUnions(load(testbed.MustGet(os.ReadFile(releasedFile)))), current)
		if !slices.ContainsFunc(found, func(change string) bool { return strings.Contains(change, want) }) {
			t.Errorf("want %q, found %q", want, found)
		}
	}
}

// Code generators make a field with a default one that every request must give.
func TestNoFieldOfABodyHasTheKeywordDefault(t *testing.T) {
	for name, schema := range load(testbed.MustGet(os.ReadFile(currentFile))).Components.Schemas {
		for field, property := range schema.Value.Properties {
			if property.Value.Default != nil {
				t.Errorf("%s.%s has one", name, field)
			}
		}
	}
}
