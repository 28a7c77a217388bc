package journal

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"
)

// The scripts store rows and records in MessagePack. Redis writes and reads that several times as fast
// as decimal text, and it keeps every digit of a number. SQL and the rest of Go have the same rows as JSON.

// unpacker reads MessagePack values in turn. It remembers its first error instead of stopping.
type unpacker struct {
	source string
	rest   []byte
	err    error
}

func newUnpacker(source string) *unpacker {
	return &unpacker{source: source, rest: []byte(source)}
}

// advance moves past a value, unless it could not be read.
func (u *unpacker) advance(rest []byte, err error) bool {
	switch {
	case u.err != nil:
		return false
	case err != nil:
		u.err = err
		return false
	default:
		u.rest = rest
		return true
	}
}

// list reads the start of a list whose items come in groups of some size, and returns the number of groups.
func (u *unpacker) list(groupSize int) int {
	length, rest, err := msgp.ReadArrayHeaderBytes(u.rest)
	if err == nil && (int(length) > len(rest) || int(length)%groupSize != 0) {
		err = errors.New("a list has the wrong length")
	}
	if !u.advance(rest, err) {
		return 0
	}
	return int(length) / groupSize
}

func (u *unpacker) number() int64 {
	number, rest, err := msgp.ReadInt64Bytes(u.rest)
	u.advance(rest, err)
	return number
}

func (u *unpacker) boolean() bool {
	value, rest, err := msgp.ReadBoolBytes(u.rest)
	u.advance(rest, err)
	return value
}

// text returns a part of the source, and so copies nothing.
func (u *unpacker) text() string {
	text, rest, err := msgp.ReadStringZC(u.rest)
	if !u.advance(rest, err) {
		return ""
	}
	end := len(u.source) - len(rest)
	return u.source[end-len(text) : end]
}

// json returns the next value as JSON.
func (u *unpacker) json() string {
	value := u.rest
	if !u.advance(msgp.Skip(value)) {
		return ""
	}
	value = value[:len(value)-len(u.rest)]
	text := bytes.NewBuffer(make([]byte, 0, 2*len(value)))
	_, u.err = msgp.UnmarshalAsJSON(text, value)
	return text.String()
}

// appendJSON adds the next value to a text as JSON. Most are whole numbers, which need no general converter.
func (u *unpacker) appendJSON(text []byte) []byte {
	if kind := msgp.NextType(u.rest); kind == msgp.IntType || kind == msgp.UintType {
		return appendNumber(text, u.number())
	}
	return append(text, u.json()...)
}

// finish returns the first error, or one for values that are left over.
func (u *unpacker) finish() error {
	if u.err == nil && len(u.rest) > 0 {
		return errors.New("values are left over")
	}
	return u.err
}

// Unpack reads the figures at the start of an account's row, as a script has packed them.
func (s *State) Unpack(id, row string) error {
	values := newUnpacker(row)
	count := values.list(1)
	s.ID = id
	s.Balance = values.number()
	s.Held = values.number()
	s.Version = values.number()
	s.At = values.number()

	counters := append(make([]byte, 0, 256), '[')
	for place := stateFigures; place < count; place++ {
		if place > stateFigures {
			counters = append(counters, ',')
		}
		counters = values.appendJSON(counters)
	}
	s.Counters = string(append(counters, ']'))
	if values.err != nil {
		return fmt.Errorf("the account %.300q is unreadable: %w", id, values.err)
	}
	return nil
}

// unpack reads a claim's row, as a script has packed it.
func (claim *Claim) unpack(field, row string) error {
	values := newUnpacker(row)
	*claim = Claim{
		ClaimID:      ParseClaimID(field),
		State:        values.text(),
		Amount:       values.number(),
		Remaining:    values.number(),
		At:           values.number(),
		ExpiresAt:    values.number(),
		Counterparty: values.text(),
	}
	if len(values.rest) > 0 {
		claim.More = values.json()
	}
	if err := values.finish(); err != nil {
		return fmt.Errorf("the claim %.300q is unreadable: %w", field, err)
	}
	return nil
}

// LookedUp is an account from SQL as a script is given it, in JSON. The script packs the row itself.
type LookedUp struct {
	Figures  jsontext.Value `json:"figures"`
	Terms    string         `json:"terms"`
	Settings string         `json:"settings"`
}

// LookedUp prepares an account for a script. If what is stored of it is damaged, the rules cannot read the result.
func (s *State) LookedUp() *LookedUp {
	terms, err := TermsForRules(s.Settings)
	if err != nil {
		terms = "unreadable"
	}
	counters := s.Counters
	if _, err := ParseCounters(counters); err != nil || !jsontext.Value(counters).IsValid() {
		counters = "[false]"
	}
	figures := fmt.Appendf(nil, "[%d,%d,%d,%d,%s", s.Balance, s.Held, s.Version, s.At, counters[1:])
	return &LookedUp{Figures: figures, Terms: terms, Settings: s.Settings}
}

// LookedUp lists the values of a claim's row for a script, which packs them itself.
func (claim *Claim) LookedUp() []any {
	values := []any{claim.State, claim.Amount, claim.Remaining, claim.At, claim.ExpiresAt, claim.Counterparty}
	switch more := jsontext.Value(claim.More); {
	case claim.More == "":
		return values
	case more.IsValid():
		return append(values, more)
	default:
		// A rule that meets a number here fails, and so only its own operation is refused as damaged.
		return append(values, 0)
	}
}
