package api

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

// Operations are decoded by hand because this is the hot path, and because a
// struct cannot tell "amount": 0, a mistake, from no amount, which means all.

// field is a field of an operation; fields is a set of them.
type (
	field  uint8
	fields uint16
)

const (
	fieldType field = iota
	fieldAccount
	fieldKey
	fieldAmount
	fieldTo
	fieldRef
	fieldCode
	fieldPartial
	fieldForce
	fieldFinal
	fieldExpiresIn
	fieldMetadata
	noField

	// naming is the fields that a single operation has in its path and headers.
	naming fields = 1<<fieldType | 1<<fieldAccount | 1<<fieldKey
)

var fieldNames = [noField]string{"type", "account", "key", "amount", "to", "ref", "code", "partial", "force", "final", "expires_in", "metadata"}

func (f field) String() string { return fieldNames[f] }

func fieldNamed(name []byte) field {
	for f, known := range &fieldNames {
		if string(name) == known {
			return field(f)
		}
	}
	return noField
}

// takenBy is ledger.Type.Takes as sets, in the order of ledger.OperationTypes.
var takenBy = func() []fields {
	sets := make([]fields, len(ledger.OperationTypes))
	for i, t := range ledger.OperationTypes {
		for f, name := range fieldNames {
			if t.Takes(name) {
				sets[i] |= 1 << f
			}
		}
	}
	return sets
}()

// single reads a body that is one operation, whose type, account and key are already set.
func (d *decoder) single(body *bytes.Buffer, op *ledger.Operation) error {
	d.Reset(body, lenient)
	problem, err := d.operation(op, 0)
	switch {
	case err != nil:
		return notJSON(err)
	case problem != nil:
		return problem
	default:
		return d.end()
	}
}

// batch is the body of POST /v1/batch.
type batch struct {
	atomic bool
	// operations holds every item, and problems what is wrong with some, by index.
	operations []ledger.Operation
	problems   map[int]*ledger.Problem
}

func (d *decoder) batch(body *bytes.Buffer) (batch, error) {
	b := batch{problems: map[int]*ledger.Problem{}}
	// Every item has a brace, so this is enough room, and rarely much more.
	most := min(bytes.Count(body.Bytes(), []byte("{")), ledger.MaxBatch)
	err := d.object(body, func(name string) error {
		switch name {
		case "operations":
			b.operations = make([]ledger.Operation, 0, most)
			return d.list(name, func() error { return d.item(&b) })
		case "atomic":
			value, err := d.ReadValue()
			if err != nil {
				return notJSON(err)
			}
			if problem := setBoolean(name, value, &b.atomic); problem != nil {
				return problem
			}
			return nil
		default:
			return unknownField(name)
		}
	})
	if err == nil && b.operations == nil {
		err = ledger.Invalid("operations is required")
	}
	return b, err
}

func (d *decoder) item(b *batch) error {
	index := len(b.operations)
	b.operations = append(b.operations, ledger.Operation{})
	problem, err := d.operation(&b.operations[index], naming)
	if problem != nil {
		b.problems[index] = problem
	}
	return err
}

// operation reads and checks the next value. The fields in extra are taken
// besides those of the operation's type.
func (d *decoder) operation(op *ledger.Operation, extra fields) (problem *ledger.Problem, err error) {
	if d.PeekKind() != '{' {
		value, err := d.ReadValue()
		return wrongType("an operation", "a JSON object", value), err
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	var given fields
	for d.PeekKind() != '}' {
		wrong, err := d.member(op, extra, &given)
		if err != nil {
			return nil, err
		}
		problem = cmp.Or(problem, wrong)
	}
	if _, err := d.ReadToken(); err != nil || problem != nil {
		return problem, err
	}
	if index := slices.Index(ledger.OperationTypes, op.Type); index >= 0 {
		if stray := given &^ (takenBy[index] | extra); stray != 0 {
			return ledger.Invalid("a %s does not take the field %q", op.Type, field(bits.TrailingZeros16(uint16(stray)))), nil
		}
	}
	return op.Check(), nil
}

func (d *decoder) member(op *ledger.Operation, extra fields, given *fields) (*ledger.Problem, error) {
	quoted, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	name, _ := unquote(quoted)
	f := fieldNamed(name)
	switch {
	case f == noField:
		return unknownField(string(name)), d.SkipValue()
	case *given&(1<<f) != 0:
		return repeatedField(f.String()), d.SkipValue()
	case (naming&^extra)&(1<<f) != 0:
		return ledger.Invalid("field %q belongs in a batch; here the path gives the type and account, and the Idempotency-Key header the key", f), d.SkipValue()
	}
	*given |= 1 << f
	if f == fieldMetadata {
		return metadata(&d.Decoder, &op.Metadata)
	}
	value, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	return d.set(op, f, value), nil
}

func (d *decoder) set(op *ledger.Operation, f field, value jsontext.Value) *ledger.Problem {
	switch f {
	case fieldAmount:
		amount, err := strconv.ParseInt(string(value), 10, 64)
		if err != nil || amount < 1 || amount > ledger.MaxAmount {
			return ledger.Invalid("amount must be an integer of minor units from 1 to %d, not %.40s", ledger.MaxAmount, []byte(value))
		}
		op.Amount = amount
		return nil
	case fieldPartial:
		return setBoolean("partial", value, &op.Partial)
	case fieldForce:
		return setBoolean("force", value, &op.Force)
	case fieldFinal:
		op.Final = new(bool)
		return setBoolean("final", value, op.Final)
	default:
		return d.setText(op, f, value)
	}
}

func (d *decoder) setText(op *ledger.Operation, f field, value jsontext.Value) *ledger.Problem {
	if value.Kind() != '"' {
		if f == fieldExpiresIn {
			return wrongType(f.String(), aDuration, value)
		}
		return wrongType(f.String(), "a string", value)
	}
	text, whole := unquote(value)
	switch {
	case !whole:
		return badUnicode(f.String())
	case len(text) == 0:
		return ledger.Invalid("%s must not be empty", f)
	}
	switch f {
	case fieldType:
		op.Type = typeNamed(text)
	case fieldAccount:
		if string(text) != d.account {
			d.account = string(text)
		}
		op.Account = d.account
	case fieldKey:
		op.Key = string(text)
	case fieldTo:
		op.To = string(text)
	case fieldRef:
		op.Ref = string(text)
	case fieldCode:
		op.Code = string(text)
	default:
		if op.ExpiresIn.UnmarshalText(text) != nil {
			return wrongType(f.String(), aDuration, value)
		}
	}
	return nil
}

// typeNamed allocates only for a type that does not exist.
func typeNamed(text []byte) ledger.Type {
	for _, t := range ledger.OperationTypes {
		if string(text) == string(t) {
			return t
		}
	}
	return ledger.Type(text)
}

func setBoolean(name string, value jsontext.Value, into *bool) *ledger.Problem {
	if kind := value.Kind(); kind != 't' && kind != 'f' {
		return wrongType(name, aBoolean, value)
	}
	*into = value.Kind() == 't'
	return nil
}
