package api

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var (
	legsField = operationFields.Field("legs")

	legFields      = declared.Of[ledger.Leg]()
	legToField     = legFields.Field("to")
	legAmountField = legFields.Field("amount")
)

// legs reads the next value as an operation's legs. It reads all of it, also after a problem.
func (d *decoder) legs(op *ledger.Operation) (problem *ledger.Problem, err error) {
	if d.PeekKind() != '[' {
		value, err := d.ReadValue()
		return wrongType("legs", "a list of objects with to and amount", value), err
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	// Most payments have a price and a fee.
	op.Legs = make([]ledger.Leg, 0, 2)
	for d.PeekKind() != ']' {
		if problem == nil && len(op.Legs) == ledger.MaxLegs {
			problem = ledger.Invalid("legs has too many items; the limit is %d", ledger.MaxLegs)
		}
		if problem != nil {
			err = d.SkipValue()
		} else {
			op.Legs = append(op.Legs, ledger.Leg{})
			problem, err = d.leg(&op.Legs[len(op.Legs)-1])
		}
		if err != nil {
			return nil, err
		}
	}
	_, err = d.ReadToken()
	return problem, err
}

func (d *decoder) leg(leg *ledger.Leg) (problem *ledger.Problem, err error) {
	if d.PeekKind() != '{' {
		value, err := d.ReadValue()
		return wrongType("each of legs", "an object with to and amount", value), err
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	var given declared.Set
	for d.PeekKind() != '}' {
		quoted, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		name, _ := unquote(quoted)
		f := legFields.Field(string(name))
		switch {
		case f == nil:
			problem = cmp.Or(problem, unknownField("legs."+string(name)))
		case given&f.Bit != 0:
			problem = cmp.Or(problem, repeatedField("legs."+f.Name))
		}
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		if problem == nil {
			given |= f.Bit
			problem = setLegField(leg, f, value)
		}
	}
	_, err = d.ReadToken()
	return problem, err
}

// setLegField leaves the bounds of a value to Check.
func setLegField(leg *ledger.Leg, f *declared.Field, value jsontext.Value) *ledger.Problem {
	if f == legToField {
		if value.Kind() != '"' {
			return wrongType("legs: to", "an account's id", value)
		}
		id, _ := unquote(value)
		leg.To = string(id)
		return nil
	}
	var err error
	if leg.Amount, err = strconv.ParseInt(string(value), 10, 64); err != nil {
		return wrongType("legs: amount", legAmountField.Wants(), value)
	}
	return nil
}
