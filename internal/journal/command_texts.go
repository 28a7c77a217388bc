package journal

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
)

// CommandTexts are the commands of one script call, as its arguments. lua/decide.lua reads the first three.
type CommandTexts struct {
	// Keys is a JSON list of the field of each command's key.
	Keys []byte
	// Plan is a JSON list of three values for each command: the place of its op, its account and its amount.
	Plan []byte
	// Ops is a JSON list of objects. Each has a type and the other fields that a rule reads.
	Ops []byte
	// Details has a line for each command, with its fingerprint and the columns that it gives its entry.
	// A line that would be the same as the one before it is empty. The script only puts this in the record.
	Details []byte
}

// EncodeCommands writes the arguments of a script call. isUnproven is nil, or says which keys
// may have been used before although neither the look-up nor Redis knows them.
func EncodeCommands(commands []*Command, isUnproven func(KeyID) bool) (CommandTexts, error) {
	texts := CommandTexts{
		Keys:    append(make([]byte, 0, 64*len(commands)), '['),
		Plan:    append(make([]byte, 0, 24*len(commands)), '['),
		Ops:     []byte{'['},
		Details: make([]byte, 0, 16*len(commands)),
	}
	referredTo := referredKeys(commands)
	opPlaces := map[string]int64{}
	var op, line, lastLine []byte
	for _, c := range commands {
		texts.Keys = append(appendKeyField(texts.Keys, c.ID()), ',')

		var err error
		if op, err = c.appendOp(op[:0]); err != nil {
			return texts, err
		}
		if len(referredTo) > 0 && referredTo[c.ID()] {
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
		// An account's id needs no escaping.
		texts.Plan = append(appendNumber(texts.Plan, place), `,"`...)
		texts.Plan = append(append(texts.Plan, c.Account...), `",`...)
		texts.Plan = append(appendNumber(texts.Plan, c.Amount), ',')

		line = c.appendDetails(line[:0])
		if !bytes.Equal(line, lastLine) {
			texts.Details = append(texts.Details, line...)
			line, lastLine = lastLine, line
		}
		texts.Details = append(texts.Details, '\n')
	}
	for _, list := range [][]byte{texts.Keys, texts.Plan, texts.Ops} {
		list[len(list)-1] = ']'
	}
	return texts, nil
}

// referredKeys has the keys that some command is about. The script keeps a receipt if it applies one of them.
func referredKeys(commands []*Command) map[KeyID]bool {
	var keys map[KeyID]bool
	for _, c := range commands {
		if c.Ref == "" {
			continue
		}
		if keys == nil {
			keys = make(map[KeyID]bool, len(commands))
		}
		keys[c.RefID()] = true
	}
	return keys
}

// appendKeyField writes a key's field as a JSON string.
func appendKeyField(b []byte, id KeyID) []byte {
	if strings.IndexByte(id.Key, '"') >= 0 || strings.IndexByte(id.Key, '\\') >= 0 {
		return appendText(b, id.Field())
	}
	// Nothing else in an id or a key needs an escape.
	b = append(append(b, '"'), id.Account...)
	b = append(append(b, `\t`...), id.Key...)
	return append(b, '"')
}

// appendOp writes the JSON object that the command's rule reads, and leaves its end open.
func (c *Command) appendOp(b []byte) ([]byte, error) {
	b = append(append(b, `{"type":"`...), c.Type...)
	b = append(b, '"')
	if c.Fingerprint != Implied {
		b = AppendFields(b, c.Operation)
	}
	if c.Unit > 0 {
		b = appendNumber(append(b, `,"unit":`...), int64(c.Unit))
	}
	if c.Remote {
		b = append(b, `,"remote":true`...)
	}
	if c.Receiver != "" {
		// The rule refuses as damaged a receiver whose settings cannot be read.
		terms, _ := TermsForRules(c.Receiver)
		b = appendText(append(b, `,"receiver":`...), terms)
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
		Ref:          c.Ref,
		Counterparty: c.To,
		Code:         c.Code,
		ExpiresAt:    Milliseconds(c.ExpiresAt),
		Metadata:     c.metadata,
		Actor:        c.Actor,
		OccurredAt:   Milliseconds(c.OccurredAt),
		OnExpiry:     string(c.OnExpiry),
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
	count := strings.Count(details, "\n")
	texts := &commandTexts{keys: make([]KeyID, count), lines: make([]string, count)}
	lines := cells{rest: details}
	for i := range count {
		texts.lines[i] = lines.until('\n')
		if texts.lines[i] == "" && i > 0 {
			texts.lines[i] = texts.lines[i-1]
		}
		var ok bool
		if texts.keys[i], keys, ok = CutKeyField(keys); !ok || texts.lines[i] == "" {
			return nil, errCommands
		}
	}
	return texts, nil
}

// CutKeyField takes the first key off a JSON list of fields. The rest of the list starts with its comma.
func CutKeyField(list string) (id KeyID, rest string, ok bool) {
	if len(list) < 2 || list[1] != '"' {
		return id, "", false
	}
	field, rest, _ := strings.Cut(list[2:], `"`)
	id.Account, id.Key, ok = strings.Cut(field, `\t`)
	if strings.IndexByte(id.Key, '\\') >= 0 {
		end := min(1+valueSize(list[1:]), len(list))
		id, rest = ParseKeyID(unquote(list[1:end])), list[end:]
	}
	return id, rest, ok && id.Key != ""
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
