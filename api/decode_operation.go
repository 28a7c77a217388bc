package api

import (
	"bytes"
	"cmp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

// Operations are read token by token, because this is the hot path, and because
// a null or a field of another type must be refused rather than dropped.

var (
	operationFields  = declared.Of[ledger.Operation]()
	operationRequest = strictly[ledger.Operation]()

	typeField     = operationFields.Field("type")
	accountField  = operationFields.Field("account")
	keyField      = operationFields.Field("key")
	amountField   = operationFields.Field("amount")
	metadataField = operationFields.Field("metadata")

	// naming is the fields that a single operation has in its path and headers.
	naming = typeField.Bit | accountField.Bit | keyField.Bit
)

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
	// operations holds every item, and problems has those of the bad ones by their index.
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
func (d *decoder) operation(op *ledger.Operation, extra declared.Set) (problem *ledger.Problem, err error) {
	if d.PeekKind() != '{' {
		value, err := d.ReadValue()
		return wrongType("an operation", "a JSON object", value), err
	}
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	var given declared.Set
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
	// Check would miss a stray field whose value is false, so stray fields are refused here too.
	if declaration := op.Type.Declaration(); declaration != nil {
		if stray := given &^ (declaration.Taken | extra); stray != 0 {
			name := operationFields.First(stray).Name
			return ledger.Invalid("%s does not take the field %q", declaration.WithArticle(), name), nil
		}
	}
	return op.Check(), nil
}

// member reads one name and its value into op, and adds the field to given.
func (d *decoder) member(op *ledger.Operation, extra declared.Set, given *declared.Set) (*ledger.Problem, error) {
	quoted, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	name, _ := unquote(quoted)
	f := operationFields.Field(string(name))
	switch {
	case f == nil:
		return unknownField(string(name)), d.SkipValue()
	case *given&f.Bit != 0:
		return repeatedField(f.Name), d.SkipValue()
	case (naming&^extra)&f.Bit != 0:
		const here = "here the path gives the type and account, and the Idempotency-Key header the key"
		return ledger.Invalid("field %q belongs in a batch; %s", f.Name, here), d.SkipValue()
	}
	*given |= f.Bit
	if f == metadataField {
		return metadata(&d.Decoder, &op.Metadata)
	}
	if f == legsField {
		return d.legs(op)
	}
	value, err := d.ReadValue()
	if err != nil {
		return nil, err
	}
	if d.setCommon(op, f, value) {
		return nil, nil
	}
	if declaration := op.Type.Declaration(); declaration != nil {
		f = declaration.First(f.Bit) // A message then gives this type's bounds.
	}
	return setField(operationFields, op, f, value), nil
}

// setCommon is a shortcut for the valid values of the fields that every debit has.
func (d *decoder) setCommon(op *ledger.Operation, f *declared.Field, value jsontext.Value) (done bool) {
	if f == amountField {
		op.Amount, _ = strconv.ParseInt(string(value), 10, 64)
		return op.Amount > 0 && op.Amount <= ledger.MaxAmount
	}
	if f.Bit&naming == 0 || value.Kind() != '"' {
		return false
	}
	text, valid := unquote(value)
	switch f {
	case typeField:
		op.Type = typeNamed(text)
	case accountField:
		if string(text) != d.account {
			d.account = string(text)
		}
		op.Account = d.account
	default:
		op.Key = string(text)
	}
	return valid && len(text) > 0
}

// setField sets any declared field from its JSON. Its bounds are left to Check.
func setField[T any](s *declared.Struct[T], into *T, f *declared.Field, value jsontext.Value) *ledger.Problem {
	var parsed any
	var problem *ledger.Problem
	switch f.Kind {
	case declared.Integer:
		n, err := strconv.ParseInt(string(value), 10, 64)
		if err != nil {
			return wrongType(f.Name, f.Wants(), value)
		}
		parsed = n
	case declared.Boolean:
		var b bool
		problem = setBoolean(f.Name, value, &b)
		parsed = b
	case declared.Text, declared.Duration, declared.Time:
		parsed, problem = parseText(f, value)
	default:
		if value.Kind() == 'n' || json.Unmarshal(value, s.Pointer(into, f), operationRequest) != nil {
			return wrongType(f.Name, describe(f.Type)+" as /openapi.json describes it", value)
		}
		return nil
	}
	if problem == nil {
		s.Put(into, f, parsed)
	}
	return problem
}

func parseText(f *declared.Field, value jsontext.Value) (any, *ledger.Problem) {
	if value.Kind() != '"' {
		return nil, wrongType(f.Name, describe(f.Type), value)
	}
	text, valid := unquote(value)
	switch {
	case !valid:
		return nil, badUnicode(f.Name)
	case len(text) == 0:
		return nil, ledger.Invalid("%s must not be empty", f.Name)
	case f.Kind == declared.Text:
		return string(text), nil
	case f.Kind == declared.Duration:
		var duration ledger.Duration
		if duration.UnmarshalText(text) == nil {
			return duration, nil
		}
	default:
		// Go's zero time would be taken for an absent one.
		if t, err := time.Parse(time.RFC3339, string(text)); err == nil && !t.IsZero() {
			return t.UTC(), nil
		}
	}
	return nil, wrongType(f.Name, describe(f.Type), value)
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
