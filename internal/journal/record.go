package journal

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrUnreadable marks a record that is damaged, or of a later release. It must never be skipped.
var ErrUnreadable = errors.New("the journal holds a record that this release cannot read")

// Record is what one script call wrote: finished rows, ready for SQL.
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

// ParseRecord reads what lua/store.lua writes, in format 1 or 2. With verify it
// also holds the contents to the token, which a record that was read back needs.
func ParseRecord(sequence int64, fields []string, verify bool) *Record {
	r := &Record{Position: Position{Sequence: sequence}, Fields: fields}
	err := r.parse()
	if err == nil && verify && fields[1] != "1" && r.Token != tokenOf(fields) {
		err = errors.New("its contents are not those that its token was made from")
	}
	if err != nil {
		return &Record{Position: Position{Sequence: sequence}, Fields: fields, Fault: fmt.Errorf("%w: record %d: %w", ErrUnreadable, sequence, err)}
	}
	return r
}

// tokenOf hashes the hashes of all values after the token itself.
func tokenOf(fields []string) string {
	var digests []byte
	for i := 5; i < len(fields); i += 2 {
		digest := sha1.Sum([]byte(fields[i]))
		digests = hex.AppendEncode(digests, digest[:])
	}
	digest := sha1.Sum(digests)
	return hex.EncodeToString(digest[:])[:TokenLength]
}

func (r *Record) parse() (err error) {
	fields := r.Fields
	if len(fields) < 2 || fields[0] != "format" || fields[1] != "1" && fields[1] != "2" {
		return errors.New("it is not in format 1 or 2")
	}
	rows := 0
	for i := 2; i+1 < len(fields); i += 2 {
		if fields[i] == "entries" {
			rows += (strings.Count(fields[i+1], "\n") + 1) / 2
		}
	}
	r.Entries = make([]Entry, 0, rows)
	var merged string
	for i := 2; i+1 < len(fields) && err == nil; i += 2 {
		switch value := fields[i+1]; fields[i] {
		case "generation":
			r.Generation, err = strconv.ParseInt(value, 10, 64)
		case "token":
			r.Token = value
		case "previous":
			r.Previous = value
		case "nonce":
		case "at":
			r.At, err = strconv.ParseInt(value, 10, 64)
		case "operations":
			r.Operations, err = strconv.ParseInt(value, 10, 64)
		case "bytes":
			r.Bytes, err = strconv.ParseInt(value, 10, 64)
		case "entries":
			r.Entries, err = parseRows(r.Entries, value, (*Entry).Parse)
		case "merged":
			merged = value
		case "keys":
			r.Entries, err = expandWithKeys(r.Entries, merged, value)
		case "accounts":
			r.Accounts, err = parseRows(r.Accounts, value, (*State).Parse)
		case "voids":
			r.Voids, err = parseRows(r.Voids, value, (*Entry).Parse)
		case "claims":
			r.Claims, err = parseRows(r.Claims, value, (*Claim).parse)
		case "events":
			r.Events, err = parseRows(r.Events, value, (*Event).parse)
		default:
			err = fmt.Errorf("it has a section %.40q", fields[i])
		}
	}
	if err == nil && (len(r.Token) != TokenLength || r.Previous == "" || r.Generation == 0 || len(r.Entries) == 0) {
		err = errors.New("it lacks its position or its entries")
	}
	return err
}
