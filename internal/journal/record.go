package journal

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Format is that of the records and the rows in Redis that this release writes.
const Format = "3"

// ErrUnreadable marks a record that is damaged, or of a later release. It must never be skipped.
var ErrUnreadable = errors.New("the journal holds a record that this release cannot read")

// Record is what one script call wrote, with its entries worked out and ready for SQL.
//
// In the journal it is a list of named fields. They give its format and position, and then these sections,
// each of which may come in several parts:
//
//	keys, commands   the commands as they came; see CommandTexts
//	accounts         three lines for each account that was read: its id, and its figures before and after
//	texts            a line for each text that a movement refers to
//	claims           two lines for each claim that was written: its field and its row
//	movements        numbers, each followed by a comma; see movements.go
type Record struct {
	Position
	Previous string
	// Operations and Bytes count all records up to this one.
	At, Operations, Bytes int64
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
	var digests []byte
	for i := 5; i < len(fields); i += 2 {
		digest := sha1.Sum([]byte(fields[i]))
		digests = hex.AppendEncode(digests, digest[:])
	}
	digest := sha1.Sum(digests)
	return hex.EncodeToString(digest[:])[:TokenLength]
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
		case "at":
			r.At = numbers.parse(value)
		case "operations":
			r.Operations = numbers.parse(value)
		case "bytes":
			r.Bytes = numbers.parse(value)
		default:
			sections = append(sections, Section{name, value})
		}
	}
	if err := read(r, sections); err != nil {
		return Unreadable(sequence, fields, err)
	}
	if numbers.bad || len(r.Token) != TokenLength || r.Previous == "" || r.Generation == 0 || len(r.Entries) == 0 {
		return Unreadable(sequence, fields, errors.New("it lacks its position or its entries"))
	}
	return r
}

func readSections(r *Record, sections []Section) error {
	d := describer{record: r}
	var keys, commands string
	var accountLines, claimLines []string
	for _, section := range sections {
		switch section.Name {
		case "keys":
			keys = section.Text
		case "commands":
			commands = section.Text
		case "accounts":
			accountLines = appendLines(accountLines, section.Text)
		case "texts":
			d.texts = appendLines(d.texts, section.Text)
		case "claims":
			claimLines = appendLines(claimLines, section.Text)
		case "movements":
			var err error
			if d.numbers, err = appendNumbers(d.numbers, section.Text); err != nil {
				return err
			}
		default:
			return fmt.Errorf("it has a section %.40q", section.Name)
		}
	}

	var err error
	if d.commands, err = parseCommandTexts(keys, commands); err != nil {
		return err
	}
	if d.accounts, err = parseMovedAccounts(accountLines); err != nil {
		return err
	}
	r.Accounts = make([]State, 0, len(d.accounts))
	r.Claims = make([]Claim, len(claimLines)/2)
	for i := range r.Claims {
		if err := r.Claims[i].Parse(claimLines[2*i], claimLines[2*i+1]); err != nil {
			return err
		}
	}
	return d.describe()
}

func appendLines(lines []string, text string) []string {
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, line)
	}
	return lines
}

func appendNumbers(numbers []int64, text string) ([]int64, error) {
	list := cells{rest: text}
	for list.rest != "" {
		numbers = append(numbers, list.parse(list.until(',')))
	}
	return numbers, list.check("list of", "movements")
}

func parseMovedAccounts(lines []string) ([]movedAccount, error) {
	accounts := make([]movedAccount, len(lines)/3)
	for i := range accounts {
		account := &accounts[i]
		id, before, after := lines[3*i], lines[3*i+1], lines[3*i+2]
		account.id = id
		if after == "" {
			continue
		}
		if err := errors.Join(account.running.parse(id, before), account.after.parse(id, after)); err != nil {
			return nil, err
		}
		if err := account.state.ParseRow(id, after); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

// parse reads the start of an account's row.
func (f *figures) parse(id, row string) error {
	list := cells{rest: strings.TrimPrefix(row, "[")}
	f.balance = list.parse(list.until(','))
	f.held = list.parse(list.until(','))
	f.version = list.parse(list.until(','))
	list.until(',')
	f.totalInLow = list.parse(list.until(','))
	f.totalInHigh = list.parse(list.until(','))
	return list.check("account", id)
}

// A Pointer is what Redis keeps under a recent key: the sequence of the record that used the key, a colon,
// and the start of that record's token.
type Pointer string

const pointerTokenLength = 8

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
	return Pointer(strconv.FormatInt(r.Sequence, 10) + ":" + r.Token[:pointerTokenLength])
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
