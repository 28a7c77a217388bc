package api

import (
	"errors"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// strictly returns the options that decode a T and refuse unknown fields.
func strictly[T any]() json.Options {
	limit := maxItems(declared.Of[T]().Fields)
	// Items are counted as they come, or 8 MiB of "{}," would become millions of caps.
	countItems := func(d *jsontext.Decoder, _ any) error {
		container, position := d.StackIndex(d.StackDepth())
		if container == '[' && position > limit {
			return ledger.Invalid("%s has too many items", fieldAt(d.StackPointer().Parent()))
		}
		return errors.ErrUnsupported // The default decoding does the rest.
	}
	unmarshalers := json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalMetadata),
		json.UnmarshalFromFunc(countItems),
	)
	return json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(unmarshalers))
}

// unmarshalMetadata holds an account's metadata to the same rules as an operation's.
func unmarshalMetadata(d *jsontext.Decoder, into *ledger.Metadata) error {
	problem, err := metadata(d, into)
	if problem != nil {
		return problem
	}
	return err
}

// maxItems is the most items that any list among the fields may have, at any depth.
func maxItems(fields []*declared.Field) (most int64) {
	for _, f := range fields {
		most = max(most, maxItems(f.Fields))
		if f.Type == reflect.TypeFor[ledger.AppliesTo]() {
			most = max(most, ledger.MaxAppliesTo)
		}
		if f.Kind == declared.List {
			most = max(most, min(f.Max, ledger.MaxPage), maxItems(f.Item.Fields))
		}
	}
	return most
}

// unmarshal decodes one JSON object into a struct or map.
func unmarshal(what string, value jsontext.Value, into any, strict json.Options) *ledger.Problem {
	if value.Kind() != '{' && value.IsValid() {
		return wrongType(what, "a JSON object", value)
	}
	err := json.Unmarshal(value, into, strict)
	if err == nil {
		return nil
	}
	if problem, ok := errors.AsType[*ledger.Problem](err); ok {
		return problem
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return notJSON(err)
	}
	field := fieldAt(semantic.JSONPointer)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return unknownField(field)
	case len(semantic.JSONValue) > 0:
		return wrongType(field, describe(semantic.GoType), semantic.JSONValue)
	default:
		return ledger.Invalid("%s must be %s", field, describe(semantic.GoType))
	}
}

// fieldAt writes a JSON pointer as caps.0.amount.
func fieldAt(pointer jsontext.Pointer) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(pointer), "/"), "/", ".")
}
