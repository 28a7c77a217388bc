package api

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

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
		return ledger.Invalid("the body is not valid JSON at byte %d, near %.80q: %.200v",
			syntax.ByteOffset, fieldAt(syntax.JSONPointer), syntax.Err)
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
