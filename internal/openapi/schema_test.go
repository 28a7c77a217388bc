package openapi

import (
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/ledger"
)

func newSchemas(t *testing.T) *schemas {
	code, err := readSource([]string{"../../ledger"})
	if err != nil {
		t.Fatal(err)
	}
	s := &schemas{source: code, named: openapi3.Schemas{}}
	s.defineValues()
	return s
}

func TestABodyIsClosedAndItsDefaultsStayOptional(t *testing.T) {
	s := newSchemas(t)
	s.of(ledger.NewAccount{}, sent)
	body := s.named["NewAccount"].Value
	if open := body.AdditionalProperties.Has; open == nil || *open || !slices.Equal(body.Required, []string{"id"}) {
		t.Errorf("the body requires %v, and takes other fields: %v", body.Required, open)
	}
	if scale := body.Properties["scale"].Value; scale.Default != nil || scale.Extensions[statedDefault] == nil {
		t.Errorf("scale has the default %v and the extensions %v", scale.Default, scale.Extensions)
	}
}

func TestAReplyMayGainFields(t *testing.T) {
	s := newSchemas(t)
	if name := s.of(ledger.Page[ledger.Entry]{}, received).Ref; name != "#/components/schemas/EntryPage" {
		t.Fatalf("a page of entries is %s", name)
	}
	if entry := s.named["Entry"].Value; entry.AdditionalProperties.Has != nil || !slices.Contains(entry.Required, "version") {
		t.Errorf("an entry is %+v", entry)
	}
}

func TestTwoSchemasOfOneNameClash(t *testing.T) {
	s := newSchemas(t)
	for _, kind := range []string{"string", "string", "integer"} {
		s.define("Twice", typed(kind))
	}
	if !slices.Equal(s.clashes, []string{"Twice"}) {
		t.Errorf("the clashes are %v", s.clashes)
	}
}
