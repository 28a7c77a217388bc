package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// lenient leaves repeated names and bad Unicode to our own checks. The
// tokenizer could not go on after one, and it should spoil only its own item
// of a batch.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decoder reads a body token by token.
//
// Its methods tell two failures apart. An error means that the body is not
// JSON, and nothing more can be read. A problem means that one value is wrong.
type decoder struct {
	jsontext.Decoder
	// account is the last one read: a batch mostly repeats it.
	account string
}

// object reads a whole body that is one object, calling member to read each value.
func (d *decoder) object(body *bytes.Buffer, member func(name string) error) error {
	d.Reset(body, lenient)
	if problem := d.open('{', "the body must be a JSON object"); problem != nil {
		return problem
	}
	seen := map[string]bool{}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return notJSON(err)
		}
		name := token.String()
		if seen[name] {
			return repeatedField(name)
		}
		seen[name] = true
		if err := member(name); err != nil {
			return err
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return notJSON(err)
	}
	return d.end()
}

// list reads a batch's array, calling item to read each element.
func (d *decoder) list(name string, item func() error) error {
	if problem := d.open('[', name+" must be an array"); problem != nil {
		return problem
	}
	for count := 0; d.PeekKind() != ']'; count++ {
		if count == ledger.MaxBatch {
			return ledger.Refuse(ledger.TooLarge, "a batch takes at most %d %s", ledger.MaxBatch, name)
		}
		if err := item(); err != nil {
			return notJSON(err)
		}
	}
	if _, err := d.ReadToken(); err != nil {
		return notJSON(err)
	}
	return nil
}

func (d *decoder) open(kind jsontext.Kind, otherwise string) *ledger.Problem {
	token, err := d.ReadToken()
	switch {
	case err != nil:
		return notJSON(err)
	case token.Kind() != kind:
		return ledger.Invalid("%s", otherwise)
	default:
		return nil
	}
}

func (d *decoder) end() error {
	if len(bytes.Trim(d.UnreadBuffer(), " \t\r\n")) > 0 {
		return ledger.Invalid("the body has more data after its JSON object, which ends at byte %d", d.InputOffset())
	}
	return nil
}

// unquote returns the text of a JSON string, without a copy unless it has escapes.
func unquote(value jsontext.Value) (text []byte, ok bool) {
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1], true
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return text, err == nil
}

// metadata reads the next value as metadata; null is none.
func metadata(d *jsontext.Decoder, into *ledger.Metadata) (problem *ledger.Problem, err error) {
	if d.PeekKind() != '{' {
		value, err := d.ReadValue()
		if err != nil || value.Kind() == 'n' {
			return nil, err
		}
		return wrongType("metadata", "an object of strings", value), nil
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	*into = ledger.Metadata{}
	for d.PeekKind() != '}' {
		quoted, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		text, whole := unquote(quoted)
		name := string(text)
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		if problem == nil && !whole {
			problem = badUnicode("a name in metadata")
		}
		if problem == nil {
			problem = addPair(*into, name, value)
		}
	}
	_, err = d.ReadToken()
	return problem, err
}

func addPair(m ledger.Metadata, name string, value jsontext.Value) *ledger.Problem {
	if _, repeated := m[name]; repeated {
		return ledger.Invalid("metadata %.40q is given twice", name)
	}
	if len(m) == ledger.MaxMetadataPairs {
		return ledger.Invalid("metadata has more than %d pairs", ledger.MaxMetadataPairs)
	}
	if value.Kind() != '"' {
		return wrongType(fmt.Sprintf("metadata %.40q", name), "a string", value)
	}
	text, whole := unquote(value)
	if !whole {
		return badUnicode(fmt.Sprintf("metadata %.40q", name))
	}
	m[name] = string(text)
	return nil
}

// strictly gives the options that decode a T. Metadata is read as it is for a
// batch, and the items of lists are counted as they come: 8 MiB of "{}," must
// not become millions of caps.
func strictly[T any]() json.Options {
	longest := mostItems(declared.Of[T]().Fields)
	return json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, m *ledger.Metadata) error {
			problem, err := metadata(d, m)
			if problem != nil {
				return problem
			}
			return err
		}),
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ any) error {
			if kind, before := d.StackIndex(d.StackDepth()); kind == '[' && before > longest {
				return ledger.Invalid("%s has too many items", fieldAt(d.StackPointer().Parent()))
			}
			return errors.ErrUnsupported // The default decoding does the rest.
		}),
	)))
}

// mostItems is the most that any list among the fields may have.
func mostItems(fields []*declared.Field) (most int64) {
	for _, f := range fields {
		if most = max(most, mostItems(f.Fields)); f.Kind == declared.List {
			most = max(most, min(f.Max, ledger.MaxPage), mostItems(f.Item.Fields))
		}
	}
	return most
}

// unmarshal decodes one JSON object into a struct or map.
func unmarshal(what string, value jsontext.Value, into any, strict json.Options) *ledger.Problem {
	if kind := value.Kind(); kind != '{' && value.IsValid() {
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

const (
	anInteger = "an integer within ±9007199254740991, with no fraction, exponent or quotes"
	aDuration = `a positive duration such as "90s" or "24h"`
	aBoolean  = "true or false"
)

// describe says in JSON's terms what a Go type takes.
func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t == reflect.TypeFor[ledger.Duration]():
		return aDuration
	case t == reflect.TypeFor[time.Time]():
		return aTime
	}
	switch t.Kind() {
	case reflect.Int, reflect.Int64:
		return anInteger
	case reflect.Bool:
		return aBoolean
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

func notJSON(err error) *ledger.Problem {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return ledger.Invalid("the body is not valid JSON: it ends too early")
	case !ok:
		return ledger.Invalid("the body is not valid JSON: %.200v", err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return repeatedField(fieldAt(syntax.JSONPointer))
	case syntax.JSONPointer != "":
		return ledger.Invalid("the body is not valid JSON at byte %d, near %.80q: %.200v", syntax.ByteOffset, fieldAt(syntax.JSONPointer), syntax.Err)
	default:
		return ledger.Invalid("the body is not valid JSON at byte %d: %.200v", syntax.ByteOffset, syntax.Err)
	}
}

func wrongType(field, want string, got jsontext.Value) *ledger.Problem {
	return ledger.Invalid("%s must be %s, not %.40s", field, want, []byte(got))
}

func unknownField(name string) *ledger.Problem {
	if problem := ledger.RemovedSetting(name); problem != nil {
		return problem
	}
	if name != strings.ToLower(name) {
		return ledger.Invalid("unknown field %.60q; field names are in lower case", name)
	}
	return ledger.Invalid("unknown field %.60q", name)
}

func repeatedField(name string) *ledger.Problem {
	return ledger.Invalid("field %.60q is given twice", name)
}

func badUnicode(what string) *ledger.Problem {
	return ledger.Invalid("%s contains a lone surrogate or invalid UTF-8", what)
}
