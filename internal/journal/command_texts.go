package journal

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/tinylib/msgp/msgp"

	"github.com/hotledger/hotledger/ledger"
)

// CommandTexts are the commands of one script call, as its arguments.
type CommandTexts struct {
	// Keys is a MessagePack list of the field of each command's key.
	Keys []byte
	// Plan is the lists that lua/decide.lua reads, with each command's figures and the place of its op.
	Plan []byte
	// Ops is a JSON list of objects. Each has a type and the other fields that a rule reads.
	Ops []byte
	// Details has a line for each command, with its fingerprint and the columns that it gives its entry.
	// A line that would be the same as the one before it is empty. The script only puts this in the record.
	Details []byte
	// LegAmounts is a MessagePack list with the amounts of each command's legs, or empty if no payment has any.
	// They are no part of a payment's op, so that payments to the same receivers share one.
	LegAmounts []byte
}

// Hash is the part that Keys and Details have in the record's token; see TokenOf. Go hashes faster than Redis.
func (t *CommandTexts) Hash() string {
	return string(appendHash(appendHash(nil, t.Keys), t.Details))
}

// EncodeCommands writes the arguments of a script call. isUnproven is nil, or says which keys
// may have been used before although neither the look-up nor Redis knows them.
func EncodeCommands(commands []*Command, isUnproven func(KeyID) bool) (CommandTexts, error) {
	newList := func(itemSize int) []byte {
		return msgp.AppendArrayHeader(make([]byte, 0, 8+itemSize*len(commands)), uint32(len(commands)))
	}
	texts := CommandTexts{Keys: newList(64), Ops: []byte{'['}, Details: make([]byte, 0, 16*len(commands))}
	digests, places, accounts, amounts := newList(1+digestLength), newList(1), newList(24), newList(5)
	keys := nameKeys(commands)
	opPlaces := map[string]int64{}
	var field, op, line, lastLine []byte
	for i, c := range commands {
		field = c.ID().appendField(field[:0])
		texts.Keys = msgp.AppendStringFromBytes(texts.Keys, field)
		digests = keys.own[i].pack(digests)

		var err error
		if op, err = c.appendOp(op[:0]); err != nil {
			return texts, err
		}
		if keys.isReferredTo(i) {
			op = append(op, `,"is_referred_to":true`...)
		}
		if isUnproven != nil && isUnproven(c.ID()) {
			op = append(op, `,"is_unproven":true`...)
		}
		place, isListed := opPlaces[string(op)]
		if !isListed {
			place = int64(len(opPlaces) + 1)
			opPlaces[string(op)] = place
			texts.Ops = append(append(texts.Ops, op...), "},"...)
		}
		places = msgp.AppendInt64(places, place)
		accounts = msgp.AppendString(accounts, c.Account)
		amounts = msgp.AppendInt64(amounts, c.Amount)

		line = c.appendDetails(line[:0])
		if !bytes.Equal(line, lastLine) {
			texts.Details = append(texts.Details, line...)
			line, lastLine = lastLine, line
		}
		texts.Details = append(texts.Details, '\n')
	}
	texts.Ops[len(texts.Ops)-1] = ']'
	texts.Plan = slices.Concat(digests, places, accounts, amounts)
	if keys.refs != nil {
		texts.Plan = appendRefs(texts.Plan, commands, keys.refs)
	}
	texts.LegAmounts = encodeLegAmounts(commands)
	return texts, nil
}

// appendRefs adds a list with each command's ref, and one with its digest. Both have false for a command that
// has none. Refs are no part of an op, so that captures share one.
func appendRefs(b []byte, commands []*Command, refs []keyDigest) []byte {
	b = msgp.AppendArrayHeader(b, uint32(len(commands)))
	digests := msgp.AppendArrayHeader(nil, uint32(len(commands)))
	for i, c := range commands {
		if c.Ref == "" {
			b = msgp.AppendBool(b, false)
			digests = msgp.AppendBool(digests, false)
		} else {
			b = msgp.AppendString(b, c.Ref)
			digests = refs[i].pack(digests)
		}
	}
	return append(b, digests...)
}

// appendOp writes the JSON object that the command's rule reads, and leaves its end open.
func (c *Command) appendOp(b []byte) ([]byte, error) {
	b = append(append(b, `{"type":"`...), c.Type...)
	b = append(b, '"')
	if c.paysLegs() {
		b = c.appendWithoutLegAmounts(b)
	} else if c.Fingerprint != Implied {
		b = appendFields(b, c.Operation, refField)
	}
	if c.Unit > 0 {
		b = appendNumber(append(b, `,"unit":`...), int64(c.Unit))
	}
	if c.Remote != nil {
		b = c.appendReceivers(b)
	}
	if c.Reversing != nil {
		object, err := json.Marshal(c.Reversing, json.OmitZeroStructFields(true))
		if err != nil {
			return nil, err
		}
		b = append(append(b, `,"reversing":`...), object...)
	}
	if c.Extra != nil {
		return c.Extra.appendMembers(b)
	}
	return b, nil
}

func (x *Extra) appendMembers(b []byte) ([]byte, error) {
	if x.Settings != "" {
		terms, err := TermsForRules(x.Settings)
		if err != nil {
			return nil, err
		}
		b = appendText(append(b, `,"terms":`...), terms)
	}
	if x.EntryType != "" {
		b = appendNumber(append(b, `,"entry_type":`...), int64(entryTypeNumber(x.EntryType)))
	}
	object, err := json.Marshal(x, json.OmitZeroStructFields(true))
	if len(object) > len("{}") {
		b = append(append(b, ','), object[1:len(object)-1]...)
	}
	return b, err
}

// appendDetails writes the command's fingerprint, and the columns that its entry has whatever the rule decides.
func (c *Command) appendDetails(b []byte) []byte {
	details := Details{
		Ref:        c.Ref,
		Code:       c.Code,
		ExpiresAt:  Milliseconds(c.ExpiresAt),
		StartsAt:   Milliseconds(c.StartsAt),
		Metadata:   c.metadata,
		Actor:      c.Actor,
		OccurredAt: Milliseconds(c.OccurredAt),
		OnExpiry:   string(c.OnExpiry),
	}
	// On a debit or a capture a counterparty marks an ancestor's copy, so those always list their legs.
	if c.Type == ledger.Transfer || c.Type == ledger.Posted {
		details.Counterparty = c.To
	}
	if c.AppliesTo != nil {
		// The texts have been checked, so they encode.
		text, _ := json.Marshal(c.AppliesTo)
		details.AppliesTo = string(text)
	}
	if c.Force {
		details.Forced = 1
	}
	if c.Partial {
		details.Requested = c.Amount
	}
	if extra := c.Extra; extra != nil {
		details.ShownKey = extra.ShownKey
		details.Changes = extra.Changes
		details.FromVersion = extra.FromVersion
		details.ToVersion = extra.ToVersion
		details.Counterparty += extra.Counterparty
		details.OccurredAt = max(details.OccurredAt, extra.OccurredAt)
		details.Requested = max(details.Requested, extra.Requested)
	}
	return details.appendCells(append(b, c.Fingerprint...))
}

// commandTexts are the commands of a record, read back from CommandTexts.Keys and Details.
type commandTexts struct {
	keys  []KeyID
	lines []string

	// The last line that was read is likely to come again.
	lastLine    string
	fingerprint string
	details     Details
}

var errCommands = errors.New("its commands are unreadable")

func parseCommandTexts(keys, details string) (*commandTexts, error) {
	fields := newUnpacker(keys)
	count := fields.list(1)
	texts := &commandTexts{keys: make([]KeyID, count), lines: make([]string, count)}
	lines := cells{rest: details}
	for i := range count {
		texts.keys[i] = ParseKeyID(fields.text())
		texts.lines[i] = lines.until('\n')
		if texts.lines[i] == "" && i > 0 {
			texts.lines[i] = texts.lines[i-1]
		}
		if texts.keys[i].Key == "" || texts.lines[i] == "" {
			return nil, errCommands
		}
	}
	if fields.finish() != nil || lines.rest != "" {
		return nil, errCommands
	}
	return texts, nil
}

// fill gives an entry the key, the fingerprint and the columns of the command in a place, which counts from 1.
func (t *commandTexts) fill(entry *Entry, place int64) error {
	if place < 1 || place > int64(len(t.keys)) || t.keys[place-1].Account != entry.Account {
		return errCommands
	}
	if line := t.lines[place-1]; line != t.lastLine {
		row := cells{rest: line}
		t.lastLine = line
		t.fingerprint = row.text()
		t.details = Details{}
		t.details.parseCells(&row)
		if row.bad {
			return errCommands
		}
	}
	entry.Key = t.keys[place-1].Key
	entry.Fingerprint = t.fingerprint
	entry.Details = t.details
	return nil
}
