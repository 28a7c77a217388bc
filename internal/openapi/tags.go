package openapi

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// applyTags adds to the shape of a field what package declared has read from its
// tags. It returns that schema, or a reference to a named one that says the same.
func (s *schemas) applyTags(shape *schema, f *declared.Field, d direction) *schema {
	switch {
	case f.Kind == declared.Object:
		// What is sent has other rules than what is read, and so a schema of its own.
		name := nameOf(f.Type)
		if d == sent {
			name += "Setting"
		}
		return s.define(name, s.object(f.Type, f.Fields, d))
	case shape.Ref != "":
	case shape.Type == "string":
		return s.text(shape, f)
	case shape.Type == "integer":
		return integer(shape, f, d)
	case shape.Type == "number" && f.Min == 0:
		shape.Minimum = number(0)
	case shape.Type == "array":
		shape.Items = s.applyTags(shape.Items, f.Item, d)
		if f.Min > 0 {
			shape.MinItems = new(uint64(f.Min))
		}
		if f.Max < declared.MaxInteger {
			shape.MaxItems = new(uint64(f.Max))
		}
	case shape.Type == "object":
		values := declared.Describe(f.Name, f.Type.Elem(), "")
		shape.AdditionalProperties = s.applyTags(shape.AdditionalProperties, values, d)
	}
	return shape
}

func (s *schemas) text(text *schema, f *declared.Field) *schema {
	open := f.Go.Tag.Get("open")
	constants := s.source.constants[f.Type.Name()]
	switch {
	case f.Is == "id":
		return ref("AccountId")
	case f.Is == "key":
		return ref("Key")
	case f.Is == "currency":
		text.Pattern = fmt.Sprintf("^[A-Z0-9_]{1,%d}$", ledger.MaxCurrencyLength)
	case f.Pattern != nil:
		text.Pattern = f.Pattern.String()
	case f.Enum != nil:
		text.Enum = enum(f.Enum)
	case open != "":
		extend(text, openEnum, strings.Split(open, ","))
	case constants != nil:
		extend(text, openEnum, constants)
	}
	return text
}

// integer states the bounds that a request is held to. In a reply it promises
// only those that the tags state.
func integer(integer *schema, f *declared.Field, d direction) *schema {
	if f.Type.Kind() == reflect.Int64 {
		integer.Format = "int64"
	}
	noOwnMax := f.Max == declared.MaxInteger
	switch {
	case d == sent && f.ReadOnly:
	case f.Is == "amount" && noOwnMax && f.Min == 1:
		return ref("Amount")
	case f.Is == "balance" && noOwnMax && f.Min == -declared.MaxInteger:
		return ref("Balance")
	case f.Is == "sum" && noOwnMax && f.Min == 0 && d == received:
		return ref("Sum")
	case d == sent || f.Is != "" || f.Go.Tag.Get("max") != "":
		integer.Minimum = number(f.Min)
		integer.Maximum = number(f.Max)
	case f.Min > -declared.MaxInteger:
		integer.Minimum = number(f.Min)
	}
	return integer
}
