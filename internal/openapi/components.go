package openapi

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

const eventStream = "text/event-stream"

func described(s *schema, description string) *schema {
	s.Description = description
	return s
}

func object(d direction, properties map[string]*schema, required ...string) *schema {
	s := typed("object").WithProperties(properties).WithRequired(required)
	if d == sent {
		s.WithoutAdditionalProperties()
	}
	return s
}

// defineValues defines the schemas that the tag "is" and some Go types refer to.
func (s *schemas) defineValues() {
	const most = float64(ledger.MaxAmount)
	s.define("Amount", described(openapi3.NewInt64Schema().WithMin(1).WithMax(most), "Minor units."))
	s.define("Sum", described(openapi3.NewInt64Schema().WithMin(0), "Minor units, or zero."))
	s.define("Balance", described(openapi3.NewInt64Schema().WithMin(-most).WithMax(most), "Signed minor units."))
	s.define("AccountId", described(typed("string").WithPattern(`^[A-Za-z0-9][A-Za-z0-9._:@~-]*$`).WithMaxLength(ledger.MaxIDLength),
		"Case-sensitive. Ids that agree up to the first `~` share a partition."))
	s.define("Key", described(typed("string").WithPattern(`^[!-~]([ -~]*[!-~])?$`).WithMaxLength(ledger.MaxKeyLength),
		"Printable ASCII with no space at either end."))
	s.define("Metadata", described(typed("object").WithMaxProperties(ledger.MaxMetadataPairs).WithAdditionalProperties(typed("string")),
		"Your own labels: 2 KiB in all, any Unicode but NUL."))
	duration := described(typed("string"), "A number and a unit (ms, s, m, h), repeated as needed.")
	duration.Examples = []any{"90s", "1h30m"}
	s.define("Duration", duration)

	codes := s.constants["Code"]
	code := described(extend(typed("string"), openEnum, codes), "Later releases may add codes.")
	code.AnyOf = openapi3.SchemaRefs{s.define("KnownErrorCode", typed("string").WithEnum(codes...)), typed("string").NewRef()}
	s.define("ErrorCode", code)
}

// defineBatches defines the bodies that have no Go type of their own.
func (s *schemas) defineBatches() {
	s.of(ledger.Problem{}, received)
	s.of(ledger.NewAccount{}, sent)
	s.define("Refusal", object(received, map[string]*schema{"error": like("Problem")}, "error"))
	list := func(name string) *schema { return typed("array").WithItems(like(name)).WithMaxItems(ledger.MaxBatch) }
	results := func(name string) *schema {
		each := &schema{AnyOf: openapi3.SchemaRefs{ref(name), ref("Refusal")}}
		return object(received, map[string]*schema{"results": described(typed("array").WithItems(each), "In the order of the request.")}, "results")
	}
	atomic := described(extend(typed("boolean"), statedDefault, false), "Up to 1,000 operations of one partition apply together or not at all.")
	s.define("Batch", object(sent, map[string]*schema{"operations": list("Operation"), "atomic": atomic}, "operations"))
	s.define("BatchResults", results("Result"))
	s.define("AccountBatch", object(sent, map[string]*schema{"accounts": list("NewAccount")}, "accounts"))
	s.define("AccountBatchResults", results("Account"))
}

// stream is a text of server-sent events, each of whose data is JSON.
func (s *schemas) stream() *schema {
	event := func(name string, data *openapi3.SchemaRef) *openapi3.SchemaRef {
		return object(received, map[string]*schema{"event": typed("string").WithEnum(name)}, "event", "data").WithPropertyRef("data", data).NewRef()
	}
	text := typed("string")
	text.ContentMediaType = eventStream
	text.ContentSchema = typed("array").WithItems(&schema{AnyOf: openapi3.SchemaRefs{
		event("balance", ref("Account")), event("eligibility", s.of(ledger.Eligibility{}, received)), event("ready", typed("object").NewRef()),
	}}).NewRef()
	return text
}

// refine says what the tags cannot, once all schemas are defined.
func (s *schemas) refine() {
	s.named["Account"].Value.WithProperty("replayed", described(typed("boolean"), "Only in a batch: the same request had already created it."))
	extend(s.named["Result"].Value.Properties["type"].Value, openEnum, values(ledger.OperationTypes))
	entryTypes := slices.DeleteFunc(slices.Clone(s.constants["Type"]), func(t any) bool { return t == string(ledger.Transfer) })
	extend(s.named["Entry"].Value.Properties["type"].Value, openEnum, entryTypes)
}

// union is a choice of objects by their field "type".
type union struct{ *schema }

func newUnion(description string) union {
	return union{&schema{Description: description, Discriminator: &openapi3.Discriminator{PropertyName: "type", Mapping: map[string]openapi3.MappingRef{}}}}
}

func (s *schemas) addVariant(u union, kind, suffix string, variant *schema) {
	variant.WithProperty("type", typed("string").WithEnum(kind))
	reference := s.define(camel(kind)+suffix, variant)
	u.OneOf = append(u.OneOf, reference)
	u.Discriminator.Mapping[kind] = openapi3.MappingRef{Ref: reference.Ref}
}

// camel gives AvailableLow for available.low.
func camel(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '_' }) {
		joined += title(word)
	}
	return joined
}

// defineOperations defines DebitRequest for a route's body, DebitOperation for
// an item of a batch, and so on for each type.
func (s *schemas) defineOperations() {
	t, naming := reflect.TypeFor[ledger.Operation](), declared.Of[ledger.Operation]().Named("type", "account", "key")
	all := newUnion("An item of a batch.")
	for _, kind := range ledger.OperationTypes {
		o := kind.Declaration()
		body := func(fields declared.Set) *schema {
			return described(s.object(t, slices.Collect(o.Each(fields)), sent), o.Summary+". "+o.Description)
		}
		s.define(camel(o.Type)+"Request", body(o.Taken))
		s.addVariant(all, o.Type, "Operation", body(o.Taken|naming))
	}
	s.define("Operation", all.schema)
}

func (s *schemas) defineEvents(data map[string]any) error {
	t := reflect.TypeFor[ledger.Event]()
	all := newUnion("The body of a webhook. Later releases may add types, which a receiver should acknowledge and ignore.")
	for _, kind := range s.constants["Event"] {
		value, ok := data[kind.(string)]
		if !ok {
			return fmt.Errorf("the event %s has no type for its data", kind)
		}
		variant := described(s.object(t, declared.FieldsOf(t), received), "")
		s.addVariant(all, kind.(string), "Event", variant.WithPropertyRef("data", s.of(value, received)))
	}
	s.define("Event", all.schema)
	return nil
}

// nullable lets each field of a PATCH be null.
func (s *schemas) nullable(body *openapi3.SchemaRef) {
	for _, property := range s.named[body.Ref[strings.LastIndex(body.Ref, "/")+1:]].Value.Properties {
		was := *property.Value
		property.Value = &schema{Description: was.Description, AnyOf: openapi3.SchemaRefs{was.NewRef(), typed("null").NewRef()}}
		was.Description = ""
		delete(was.Extensions, statedDefault)
	}
}
