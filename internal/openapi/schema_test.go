package openapi

import (
	"slices"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/hotledger/hotledger/ledger"
)

func TestABodyIsClosedAndItsDefaultsStayOptional(t *testing.T) {
	s := newSchemas(&source{})
	s.of(ledger.NewAccount{}, sent)
	body := s.named["NewAccount"]
	if body.AdditionalProperties != jsonschema.FalseSchema || !slices.Equal(body.Required, []string{"id"}) {
		t.Errorf("the body requires %v, and takes the other fields %v", body.Required, body.AdditionalProperties)
	}
	if kind := body.Properties.Value("kind"); kind.Default != nil || kind.Extras[statedDefault] == nil {
		t.Errorf("kind has the default %v and the extensions %v", kind.Default, kind.Extras)
	}
}

func TestAReplyMayGainFields(t *testing.T) {
	s := newSchemas(&source{})
	if name := s.of(ledger.Page[ledger.Entry]{}, received).Ref; name != "#/components/schemas/EntryPage" {
		t.Fatalf("a page of entries is %s", name)
	}
	if entry := s.named["Entry"]; entry.AdditionalProperties != nil || !slices.Contains(entry.Required, "version") {
		t.Errorf("an entry is %+v", entry)
	}
}

func TestTwoSchemasOfOneNameClash(t *testing.T) {
	s := newSchemas(&source{})
	for _, kind := range []string{"string", "string", "integer"} {
		s.define("Twice", typed(kind))
	}
	if !slices.Equal(s.clashes, []string{"Twice"}) {
		t.Errorf("the clashes are %v", s.clashes)
	}
}
