package openapi

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

const eventStream = "text/event-stream"

// defineValues defines the schemas that the tag "is" and some Go types refer to.
func (s *schemas) defineValues() {
	s.define("Amount", &schema{
		Description: "Minor units.",
		Type:        "integer",
		Format:      "int64",
		Minimum:     number(1),
		Maximum:     number(ledger.MaxAmount),
	})
	s.define("Sum", &schema{
		Description: "Minor units, or zero.",
		Type:        "integer",
		Format:      "int64",
		Minimum:     number(0),
	})
	s.define("Balance", &schema{
		Description: "Signed minor units.",
		Type:        "integer",
		Format:      "int64",
		Minimum:     number(-ledger.MaxAmount),
		Maximum:     number(ledger.MaxAmount),
	})
	s.define("AccountId", &schema{
		Description: "Case-sensitive. Ids that agree up to the first `~` share a partition.",
		Type:        "string",
		Pattern:     `^[A-Za-z0-9][A-Za-z0-9._:@~-]*$`,
		MaxLength:   new(uint64(ledger.MaxIDLength)),
	})
	s.define("Key", &schema{
		Description: "Printable ASCII with no space at either end.",
		Type:        "string",
		Pattern:     `^[!-~]([ -~]*[!-~])?$`,
		MaxLength:   new(uint64(ledger.MaxKeyLength)),
	})
	s.define("Metadata", &schema{
		Description:          "Your own labels: 2 KiB in all, any Unicode but NUL.",
		Type:                 "object",
		MaxProperties:        new(uint64(ledger.MaxMetadataPairs)),
		AdditionalProperties: typed("string"),
	})
	s.define("Duration", &schema{
		Description: "A number and a unit (ms, s, m, h), repeated as needed.",
		Type:        "string",
		Examples:    []any{"90s", "1h30m"},
	})
	codes := s.source.constants["Code"]
	s.define("ErrorCode", &schema{
		Description: "Later releases may add codes.",
		Type:        "string",
		AnyOf:       []*schema{s.define("KnownErrorCode", oneOfTexts(codes...)), typed("string")},
		Extras:      map[string]any{openEnum: codes},
	})
}

// defineBatches defines the bodies that have no Go type of their own.
func (s *schemas) defineBatches() {
	list := func(item *schema) *schema {
		return &schema{Type: "array", Items: item, MaxItems: new(uint64(ledger.MaxBatch))}
	}
	problem := s.of(ledger.Problem{}, received)
	refusal := s.define("Refusal", objectOf(received, map[string]*schema{"error": problem}, "error"))
	results := func(success *schema) *schema {
		all := &schema{Description: "In the order of the request.", Type: "array", Items: anyOf(success, refusal)}
		return objectOf(received, map[string]*schema{"results": all}, "results")
	}
	atomic := &schema{
		Description: "Up to 1,000 operations of one partition apply together or not at all.",
		Type:        "boolean",
		Extras:      map[string]any{statedDefault: false},
	}
	operations := list(ref("Operation"))
	s.define("Batch", objectOf(sent, map[string]*schema{"operations": operations, "atomic": atomic}, "operations"))
	s.define("BatchResults", results(ref("Result")))

	accounts := list(s.of(ledger.NewAccount{}, sent))
	s.define("AccountBatch", objectOf(sent, map[string]*schema{"accounts": accounts}, "accounts"))
	update := s.of(ledger.AccountUpdate{}, sent)
	s.allowNulls(update)
	updates := list(update)
	s.define("AccountUpdateBatch", objectOf(sent, map[string]*schema{"accounts": updates}, "accounts"))
	s.define("AccountBatchResults", results(ref("Account")))
}

// stream describes a text of server-sent events, each of whose data is JSON.
func (s *schemas) stream() *schema {
	event := func(name string, data *schema) *schema {
		return objectOf(received, map[string]*schema{"event": oneOfTexts(name), "data": data}, "event", "data")
	}
	events := anyOf(
		event("balance", ref("Account")),
		event("eligibility", s.of(ledger.Eligibility{}, received)),
		event("ready", typed("object")),
	)
	return &schema{
		Type:             "string",
		ContentMediaType: eventStream,
		ContentSchema:    &schema{Type: "array", Items: events},
	}
}

// refine says what the tags cannot, once all schemas are defined.
func (s *schemas) refine() {
	s.named["Account"].Properties.Set("replayed", &schema{
		Description: "Only in a batch: the same request had already created it.",
		Type:        "boolean",
	})
	extend(s.named["Result"].Properties.Value("type"), openEnum, ledger.OperationTypes)
	// A transfer is the one operation whose entries have other types than its own.
	isTransfer := func(t string) bool { return t == string(ledger.Transfer) }
	entryTypes := slices.DeleteFunc(slices.Clone(s.source.constants["Type"]), isTransfer)
	extend(s.named["Entry"].Properties.Value("type"), openEnum, entryTypes)
}

// union is a choice of objects by their field "type".
type union struct {
	schema *schema
	// mapping gives the reference to the variant of each type.
	mapping map[string]string
}

func newUnion(description string) union {
	u := union{schema: &schema{Description: description}, mapping: map[string]string{}}
	extend(u.schema, "discriminator", map[string]any{"propertyName": "type", "mapping": u.mapping})
	return u
}

func (s *schemas) addVariant(u union, kind, suffix string, variant *schema) {
	variant.Properties.Set("type", oneOfTexts(kind))
	reference := s.define(camelCase(kind)+suffix, variant)
	u.schema.OneOf = append(u.schema.OneOf, reference)
	u.mapping[kind] = reference.Ref
}

// camelCase gives AvailableLow for available.low.
func camelCase(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '_' }) {
		joined += capitalized(word)
	}
	return joined
}

// defineOperations defines DebitRequest for a route's body, DebitOperation for
// an item of a batch, and so on for each type.
func (s *schemas) defineOperations() {
	naming := declared.Of[ledger.Operation]().Named("type", "account", "key")
	all := newUnion("An item of a batch.")
	for _, kind := range ledger.OperationTypes {
		o := kind.Declaration()
		bodyWith := func(fields declared.Set) *schema {
			body := s.object(reflect.TypeFor[ledger.Operation](), slices.Collect(o.Each(fields)), sent)
			body.Description = o.Summary + ". " + o.Description
			if kind == ledger.Revocation {
				body.Properties.Set("ref", &schema{
					Description: "The key of a credit, or the name of an allowance's grant.",
					AnyOf:       []*schema{ref("Key"), {Type: "string", Pattern: ledger.AllowanceGrantPattern}},
				})
			}
			return body
		}
		s.define(camelCase(o.Type)+"Request", bodyWith(o.Taken))
		s.addVariant(all, o.Type, "Operation", bodyWith(o.Taken|naming))
	}
	s.define("Operation", all.schema)
}

// defineEvents takes a value of the data of each type of event.
func (s *schemas) defineEvents(data map[string]any) error {
	t := reflect.TypeFor[ledger.Event]()
	all := newUnion("The body of a webhook. " +
		"Later releases may add types, which a receiver should acknowledge and ignore.")
	for _, kind := range s.source.constants["Event"] {
		value, ok := data[kind]
		if !ok {
			return fmt.Errorf("the event %s has no type for its data", kind)
		}
		variant := s.object(t, declared.FieldsOf(t), received)
		variant.Description = ""
		variant.Properties.Set("data", s.of(value, received))
		s.addVariant(all, kind, "Event", variant)
	}
	s.define("Event", all.schema)
	return nil
}

// allowNulls lets each optional field of a change be null, which clears it.
func (s *schemas) allowNulls(body *schema) {
	object := s.named[strings.TrimPrefix(body.Ref, schemaPath)]
	properties := object.Properties
	for name, property := range properties.FromOldest() {
		if slices.Contains(object.Required, name) {
			continue
		}
		nullable := anyOf(property, typed("null"))
		nullable.Description = property.Description
		property.Description = ""
		delete(property.Extras, statedDefault) // An absent field is left as it is.
		properties.Set(name, nullable)
	}
}
