package journal

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// Format is that of the records and the rows in Redis that this release writes.
const Format = "3"

// ErrUnreadable marks a record that is damaged, or of a later release. It must never be skipped.
var ErrUnreadable = errors.New("the journal holds a record that this release cannot read")

// Record is what one script call wrote, with its entries worked out and ready for SQL.
//
// In the journal it is a list of named fields. They give its format and position, the commands as they came
// (keys and commands; see CommandTexts), and their effects. Those are four lists in MessagePack:
//
//	accounts    for each that was read: its id and, if it changed, its first figures before and its packed figures after
//	texts       those that movements refer to
//	claims      for each that was written: its field and its packed row
//	movements   numbers; see movements.go
type Record struct {
	Position
	Previous string
	// nonce is the random text of the call that wrote the record.
	nonce string
	// Operations and Bytes count all records up to this one.
	At, Operations, Bytes int64
	// LockedBefore is set if the record states the ledger's lock. Only such a record may have no entries.
	LockedBefore int64
	// Entries are in the order in which they were decided.
	Entries []Entry
	// Accounts are those that changed. Settings is empty where it did not.
	Accounts []State
	// Voids are the keys that can never apply.
	Voids  []Entry
	Claims []Claim
	Events []Event
	// Fields is the record as the journal holds it, names and values in turn.
	Fields []string
	// Fault wraps ErrUnreadable. A record that has one has only its Sequence and Fields.
	Fault error
}

// Event is a webhook that commits, or vanishes, with the entry that caused it.
type Event struct {
	Account, Type string
	Version       int64
	// Data is a JSON object.
	Data string
}

// Section is a field of a record that has some of its contents.
type Section struct{ Name, Text string }

// Follows reports whether the record is the next one after a position.
func (r *Record) Follows(p Position) bool {
	return r.Fault == nil && r.Generation == p.Generation && r.Sequence == p.Sequence+1 && r.Previous == p.Token
}

// Size is about the bytes that the record takes in the journal.
func (r *Record) Size() (size int) {
	for _, field := range r.Fields {
		size += len(field)
	}
	return size
}

// Unreadable returns the record that stands for fields which cannot be read.
func Unreadable(sequence int64, fields []string, cause error) *Record {
	return &Record{
		Position: Position{Sequence: sequence},
		Fields:   fields,
		Fault:    fmt.Errorf("%w: record %d: %w", ErrUnreadable, sequence, cause),
	}
}

// CheckToken holds a record's contents to its token, which one that was read back from the journal needs.
func CheckToken(fields []string) error {
	if len(fields) < 4 || fields[3] != TokenOf(fields) {
		return errors.New("its contents are not those that its token was made from")
	}
	return nil
}

// TokenOf hashes the hashes of all of a record's values after the token itself.
func TokenOf(fields []string) string {
	var hashes []byte
	for i := 5; i < len(fields); i += 2 {
		hashes = appendHash(hashes, []byte(fields[i]))
	}
	return string(appendHash(nil, hashes)[:TokenLength])
}

func appendHash(b, value []byte) []byte {
	hash := sha1.Sum(value)
	return hex.AppendEncode(b, hash[:])
}

// ParseRecord reads what lua/store.lua writes.
func ParseRecord(sequence int64, fields []string) *Record {
	if len(fields) < 2 || fields[0] != "format" || fields[1] != Format {
		return Unreadable(sequence, fields, errors.New("it is not in format 1, 2 or 3"))
	}
	return ParseRecordWith(sequence, fields, readSections)
}

// ParseRecordWith reads a record's position, which is the same in every format, and has a function read its sections.
func ParseRecordWith(sequence int64, fields []string, read func(*Record, []Section) error) *Record {
	r := &Record{Position: Position{Sequence: sequence}, Fields: fields}
	var numbers cells
	var sections []Section
	for i := 2; i+1 < len(fields); i += 2 {
		name := fields[i]
		value := fields[i+1]
		switch name {
		case "generation":
			r.Generation = numbers.parse(value)
		case "token":
			r.Token = value
		case "previous":
			r.Previous = value
		case "nonce":
			r.nonce = value
		case "at":
			r.At = numbers.parse(value)
		case "operations":
			r.Operations = numbers.parse(value)
		case "locked_before":
			r.LockedBefore = numbers.parse(value)
		case "bytes":
			r.Bytes = numbers.parse(value)
		default:
			sections = append(sections, Section{name, value})
		}
	}
	if err := read(r, sections); err != nil {
		return Unreadable(sequence, fields, err)
	}
	isEmpty := len(r.Entries) == 0 && r.LockedBefore == 0
	if numbers.bad || len(r.Token) != TokenLength || r.Previous == "" || r.Generation == 0 || isEmpty {
		return Unreadable(sequence, fields, errors.New("it lacks its position or its entries"))
	}
	return r
}

func readSections(r *Record, sections []Section) error {
	if len(sections) != 3 || sections[0].Name != "keys" || sections[1].Name != "commands" ||
		sections[2].Name != "effects" {
		return errors.New("its sections are not keys, commands and effects")
	}
	commands, err := parseCommandTexts(sections[0].Text, sections[1].Text)
	if err != nil {
		return err
	}
	d := describer{record: r, commands: commands}
	if err := d.readEffects(newUnpacker(sections[2].Text)); err != nil {
		return err
	}
	r.Accounts = make([]State, 0, len(d.accounts))
	if err := d.describe(); err != nil {
		return err
	}
	r.markNewHolds()
	return nil
}

// markNewHolds finds the claim of each hold that the record makes. Claims are listed in the order in
// which they were first written, and so those come in the order of their entries.
func (r *Record) markNewHolds() {
	claims := r.Claims
	for i := range r.Entries {
		entry := &r.Entries[i]
		if entry.Type != ledger.Hold || !entry.Named() {
			continue
		}
		id := ClaimID{Account: entry.Account, Kind: ClaimHold, Name: entry.Key}
		for len(claims) > 0 && claims[0].ClaimID != id {
			claims = claims[1:]
		}
		if len(claims) > 0 {
			claims[0].IsNew = true
		}
	}
}

func (d *describer) readEffects(effects *unpacker) error {
	effects.list(4)
	d.accounts = make([]movedAccount, effects.list(3))
	for i := range d.accounts {
		if err := d.accounts[i].read(effects); err != nil {
			return err
		}
	}
	d.texts = make([]string, effects.list(1))
	for i := range d.texts {
		d.texts[i] = effects.text()
	}
	d.record.Claims = make([]Claim, effects.list(2))
	for i := range d.record.Claims {
		if err := d.record.Claims[i].unpack(effects.text(), effects.text()); err != nil {
			return err
		}
	}
	d.numbers = make([]int64, effects.list(1))
	for i := range d.numbers {
		d.numbers[i] = effects.number()
	}
	return effects.finish()
}

// summedFigures is how many of an account's first figures a record has from before its entries.
const summedFigures = 6

func (a *movedAccount) read(effects *unpacker) error {
	a.id = effects.text()
	hasChanged := effects.list(summedFigures) > 0
	if hasChanged {
		a.running.read(effects)
	}
	after := effects.text()
	if !hasChanged {
		return effects.err
	}
	row := newUnpacker(after)
	row.list(1)
	a.after.read(row)
	return errors.Join(row.err, a.state.Unpack(a.id, after))
}

// read takes the first figures of an account's row.
func (f *figures) read(values *unpacker) {
	f.balance = values.number()
	f.held = values.number()
	f.version = values.number()
	values.number() // The time of the last entry is no sum.
	f.totalInLow = values.number()
	f.totalInHigh = values.number()
}

// A Pointer is what Redis keeps under a recent key: the sequence of the record that used the key, a colon,
// and the start of that record's nonce. That tells it from another record which has had its number.
type Pointer string

const pointerNonceLength = 8

// Sequence is that of the record.
func (p Pointer) Sequence() int64 {
	number, _, _ := strings.Cut(string(p), ":")
	sequence, _ := strconv.ParseInt(number, 10, 64)
	return sequence
}

// Pointer names the record. It is empty if the record cannot be read.
func (r *Record) Pointer() Pointer {
	if r.Fault != nil {
		return ""
	}
	return Pointer(strconv.FormatInt(r.Sequence, 10) + ":" + r.nonce[:min(len(r.nonce), pointerNonceLength)])
}

// Uses returns the entry that each of the record's keys stands for.
func (r *Record) Uses() map[KeyID]*Entry {
	uses := make(map[KeyID]*Entry, len(r.Entries))
	for _, entries := range [][]Entry{r.Entries, r.Voids} {
		for i := range entries {
			if entries[i].Named() {
				uses[entries[i].ID()] = &entries[i]
			}
		}
	}
	return uses
}
