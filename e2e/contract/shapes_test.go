package contract

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestDocumentIsValid(t *testing.T) {
	testbed.Must(t, load(testbed.MustGet(os.ReadFile(currentFile))).Validate(t.Context()))
}

// fieldsOf gives the fields of an object, or of all the variants of a union.
func fieldsOf(s *openapi3.Schema) openapi3.Schemas {
	fields := openapi3.Schemas{}
	maps.Copy(fields, s.Properties)
	for _, variant := range s.OneOf {
		maps.Copy(fields, variant.Value.Properties)
	}
	return fields
}

// This finds the fields that no reply in the other tests happens to carry.
func TestSchemasNameTheFieldsOfTheGoTypes(t *testing.T) {
	schemas := load(testbed.MustGet(os.ReadFile(currentFile))).Components.Schemas
	for name, value := range map[string]any{
		"NewAccount":      ledger.NewAccount{},
		"AccountChange":   ledger.AccountChange{},
		"Cap":             ledger.Cap{},
		"CapSetting":      ledger.Cap{},
		"Posting":         ledger.Posting{},
		"PostingSetting":  ledger.Posting{},
		"Operation":       ledger.Operation{},
		"Result":          ledger.Result{},
		"Entry":           ledger.Entry{},
		"OpenHold":        ledger.OpenHold{},
		"OpenItem":        ledger.OpenItem{},
		"Summary":         ledger.Summary{},
		"Status":          ledger.Status{},
		"Store":           ledger.Store{},
		"PartitionStatus": ledger.PartitionStatus{},
		"Traffic":         ledger.Traffic{},
		"Incident":        ledger.Incident{},
		"Event":           ledger.Event{},
		"Problem":         ledger.Problem{},
		"Account": struct {
			ledger.Account
			Replayed bool `json:"replayed"`
		}{},
	} {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag != "" && tag != "-" {
				fields = append(fields, tag)
			}
		}
		slices.Sort(fields)
		if documented := slices.Sorted(maps.Keys(fieldsOf(schemas[name].Value))); !slices.Equal(fields, documented) {
			t.Errorf("%s has the fields\n%v, and the document\n%v", name, fields, documented)
		}
	}

	for _, kind := range ledger.OperationTypes {
		name := strings.ToUpper(string(kind[:1])) + string(kind[1:]) + "Request"
		for field := range fieldsOf(schemas["Operation"].Value) {
			if documented := schemas[name].Value.Properties[field] != nil; documented != kind.Takes(field) {
				t.Errorf("%s.%s: documented is %t, taken is %t", name, field, documented, kind.Takes(field))
			}
		}
	}
}

func TestEveryCodeIsInTheDocumentAndTheManual(t *testing.T) {
	schemas := load(testbed.MustGet(os.ReadFile(currentFile))).Components.Schemas
	documented := schemas["Problem"].Value.Properties["code"].Value.Extensions[openEnum].([]any)
	manual := string(testbed.MustGet(os.ReadFile("../../docs/api.md")))
	source := string(testbed.MustGet(os.ReadFile("../../ledger/problem.go")))
	declared := regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(source, -1)
	if len(declared) != len(documented) {
		t.Errorf("%d codes are declared, and %d documented", len(declared), len(documented))
	}
	for _, match := range declared {
		if code := match[1]; !slices.Contains(documented, any(code)) || !strings.Contains(manual, "`"+code+"`") {
			t.Errorf("%s is missing from openapi.json or docs/api.md", code)
		}
	}
}

// Code generators would make a field with a default one that every request must give.
func TestNoFieldOfABodyHasTheKeywordDefault(t *testing.T) {
	for name, schema := range load(testbed.MustGet(os.ReadFile(currentFile))).Components.Schemas {
		for field, property := range schema.Value.Properties {
			if property.Value.Default != nil {
				t.Errorf("%s.%s has one", name, field)
			}
		}
	}
}
