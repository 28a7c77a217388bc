package api

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

// lenient leaves repeated names and bad Unicode to our own checks. Such a mistake
// should spoil only its own item of a batch, but the tokenizer would stop at it.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decoder reads a body token by token.
//
// Its methods tell two failures apart. An error means that the body is not
// JSON, and nothing more can be read. A problem means that one value is wrong.
type decoder struct {
	jsontext.Decoder
	// account is the last id that was read. A batch mostly repeats it, and then shares the string.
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

// open reads the bracket that starts an object or an array, or refuses with that message.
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

// end refuses anything but white space after the body's object.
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
		text, valid := unquote(quoted)
		name := string(text)
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		if problem == nil && !valid {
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
	text, valid := unquote(value)
	if !valid {
		return badUnicode(fmt.Sprintf("metadata %.40q", name))
	}
	m[name] = string(text)
	return nil
}
