package journal

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

// ErrDamagedRun marks a row of SQL whose entries cannot be worked out.
var ErrDamagedRun = errors.New("damaged")

// Run is all the entries that one record adds to one account, as one row of SQL.
// They have consecutive versions and one time.
type Run struct {
	// Entry is the last of them. In a row of format 1 it is the only one, and has
	// its details but no fingerprint.
	Entry
	// Count is zero in a row of format 1.
	Count int64
	// Keys has the entries' keys split by tabs, if there are several.
	Keys string
	// Columns is a JSON object with an array for each column that the last entry's
	// figures leave open. An array has a value for each entry, or one for all.
	Columns string
}

// First is the version of the run's first entry.
func (r *Run) First() int64 { return r.Version - max(1, r.Count) + 1 }

// ByAccount sorts a record's entries into its runs.
func (r *Record) ByAccount() (runs [][]*Entry) {
	places, place := make(map[string]int, len(r.Accounts)), -1
	for i := range r.Entries {
		e := &r.Entries[i]
		if place < 0 || runs[place][0].Account != e.Account {
			var known bool
			if place, known = places[e.Account]; !known {
				place, runs = len(runs), append(runs, make([]*Entry, 0, len(r.Entries)/max(1, len(r.Accounts))))
				places[e.Account] = place
			}
		}
		runs[place] = append(runs[place], e)
	}
	return runs
}

// NewRun makes the row of a run's entries.
func NewRun(entries []*Entry) Run {
	last := entries[len(entries)-1]
	run := Run{Entry: *last, Count: int64(len(entries))}
	run.Details = Details{}
	if len(entries) > 1 {
		var keys strings.Builder
		keys.Grow(len(entries) * (len(last.Key) + 1))
		for i, e := range entries {
			if i > 0 {
				keys.WriteByte('\t')
			}
			keys.WriteString(e.Key)
		}
		run.Keys = keys.String()
	}

	b := appendColumn(nil, "type", entries, string(last.Type), appendText, func(e *Entry) string { return string(e.Type) })
	b = appendColumn(b, "delta", entries, last.Delta, appendNumber, func(e *Entry) int64 { return e.Delta })
	b = appendColumn(b, "held", entries, last.Held, appendNumber, func(e *Entry) int64 { return e.Held })
	// A zero stands for the size of the delta, and -1 for a zero that is not.
	b = appendColumn(b, "amount", entries, 0, appendNumber, func(e *Entry) int64 {
		if e.Amount == max(e.Delta, -e.Delta) {
			return 0
		}
		return cmp.Or(e.Amount, -1)
	})
	b = appendColumn(b, "fingerprint", entries, Implied, appendText, func(e *Entry) string { return e.Fingerprint })
	if slices.ContainsFunc(entries, func(e *Entry) bool { return e.Details != Details{} }) {
		b = appendDetails(b, entries)
	}
	if b != nil {
		b[0] = '{'
		run.Columns = string(append(b, '}'))
	}
	return run
}

func appendDetails(b []byte, entries []*Entry) []byte {
	for i := range columns {
		switch c := &columns[i]; {
		case c.object:
			b = appendColumn(b, c.name, entries, "", appendObject, func(e *Entry) string { return *c.textIn(&e.Details) })
		case c.text:
			b = appendColumn(b, c.name, entries, "", appendText, func(e *Entry) string { return *c.textIn(&e.Details) })
		default:
			b = appendColumn(b, c.name, entries, 0, appendNumber, func(e *Entry) int64 { return *c.numberIn(&e.Details) })
		}
	}
	return b
}

// appendColumn leaves out a column in which every entry has the usual value.
func appendColumn[V comparable](b []byte, name string, entries []*Entry, usual V, write func([]byte, V) []byte, get func(*Entry) V) []byte {
	first := get(entries[0])
	if !slices.ContainsFunc(entries[1:], func(e *Entry) bool { return get(e) != first }) {
		if entries = entries[:1]; first == usual {
			return b
		}
	}
	b = append(append(append(b, `,"`...), name...), `":[`...)
	for _, e := range entries {
		b = append(write(b, get(e)), ',')
	}
	b[len(b)-1] = ']'
	return b
}

func appendNumber(b []byte, n int64) []byte { return strconv.AppendInt(b, n, 10) }

func appendText(b []byte, text string) []byte {
	// The only error says that invalid UTF-8 was replaced, and none gets this far.
	b, _ = jsontext.AppendQuote(b, text)
	return b
}

func appendObject(b []byte, object string) []byte {
	if object == "" {
		object = "{}"
	}
	return append(b, object...)
}

// Entries returns the run's entries from one version to another, both included.
func (r *Run) Entries(from, to int64) ([]Entry, error) {
	from, to = max(from, r.First()), min(to, r.Version)
	switch {
	case from > to:
		return nil, nil
	case r.Count == 0:
		return []Entry{r.Entry}, nil
	}
	skipped, entries := int(from-r.First()), make([]Entry, to-from+1)
	keys := cells{rest: r.Keys}
	if r.Count == 1 {
		keys.rest = r.Key
	} else if int64(strings.Count(r.Keys, "\t")) != r.Count-1 {
		return nil, r.unreadable(fmt.Errorf("it has not %d keys", r.Count))
	}
	for range skipped {
		keys.text()
	}
	for i := range entries {
		entries[i] = Entry{Account: r.Account, Key: keys.text(), Fingerprint: Implied, Type: r.Type, At: r.At, Held: r.Held, Retired: r.Retired}
	}
	deltas, err := r.readColumns(entries, skipped)
	if err != nil {
		return nil, r.unreadable(err)
	}
	// The figures are those after the last entry, so the others are found backwards.
	after := Entry{Version: r.Version, Balance: r.Balance, Inflow: r.Inflow, Laps: r.Laps}
	for i := int(r.Count) - 1; i >= skipped; i-- {
		if after.Delta = deltas[min(i, len(deltas)-1)]; i-skipped < len(entries) {
			e := &entries[i-skipped]
			e.Version, e.Delta, e.Balance, e.Inflow, e.Laps = after.Version, after.Delta, after.Balance, after.Inflow, after.Laps
			if e.Amount == 0 {
				e.Amount = max(e.Delta, -e.Delta)
			}
			e.Amount = max(0, e.Amount)
		}
		after.undo()
	}
	return entries, nil
}

func (r *Run) unreadable(err error) error {
	return fmt.Errorf("the run of %q that ends at version %d is %w: %w", r.Account, r.Version, ErrDamagedRun, err)
}

// readColumns fills in entries, which start after so many of the run, and returns all the deltas.
func (r *Run) readColumns(entries []Entry, skipped int) (deltas []int64, err error) {
	if r.Columns == "" {
		return []int64{r.Delta}, nil
	}
	d := jsontext.NewDecoder(bytes.NewBufferString(r.Columns), jsontext.AllowDuplicateNames(true))
	_, err = d.ReadToken()
	for err == nil && d.PeekKind() == '"' {
		token, _ := d.ReadToken()
		name := token.String()
		set, known := setters[name]
		if _, err = d.ReadToken(); !known {
			return nil, fmt.Errorf("it has a column %.40q", name)
		}
		n := 0
		for ; err == nil && d.PeekKind() != ']'; n++ {
			var value jsontext.Value
			value, err = d.ReadValue()
			switch one := n == 0; {
			case err != nil:
			case name == "delta":
				var delta int64
				delta, err = strconv.ParseInt(string(value), 10, 64)
				deltas = append(deltas, delta)
			case one || n >= skipped && n-skipped < len(entries):
				cell := cellOf(value)
				targets := entries
				if !one {
					targets = entries[n-skipped:][:1]
				}
				for i := 0; i < len(targets) && err == nil; i++ {
					err = set(&targets[i], cell)
				}
			}
		}
		if err == nil && n != 1 && int64(n) != r.Count {
			return nil, fmt.Errorf("its column %s has %d values for %d entries", name, n, r.Count)
		} else if err == nil {
			_, err = d.ReadToken()
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	if deltas == nil {
		deltas = []int64{r.Delta}
	}
	return deltas, err
}

// cellOf gives a value of a column as a row in Redis would have it.
func cellOf(value jsontext.Value) string {
	switch {
	case value.Kind() == '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		return string(text)
	case string(value) == "{}":
		return ""
	default:
		return string(value)
	}
}

var setters = func() map[string]func(*Entry, string) error {
	number := func(field func(*Entry) *int64) func(*Entry, string) error {
		return func(e *Entry, cell string) (err error) {
			*field(e), err = strconv.ParseInt(cell, 10, 64)
			return err
		}
	}
	text := func(field func(*Entry) *string) func(*Entry, string) error {
		return func(e *Entry, cell string) error { *field(e) = cell; return nil }
	}
	all := map[string]func(*Entry, string) error{
		"delta":       nil,
		"type":        text(func(e *Entry) *string { return (*string)(&e.Type) }),
		"fingerprint": text(func(e *Entry) *string { return &e.Fingerprint }),
		"held":        number(func(e *Entry) *int64 { return &e.Held }),
		"amount":      number(func(e *Entry) *int64 { return &e.Amount }),
	}
	for _, c := range columns {
		all[c.name] = number(func(e *Entry) *int64 { return c.numberIn(&e.Details) })
		if c.text {
			all[c.name] = text(func(e *Entry) *string { return c.textIn(&e.Details) })
		}
	}
	return all
}()

// Named returns the run's first entry that each of some keys stands for. A key that
// the run's void has voided stands for a mark in that void's place.
func (r *Run) Named(keys []string) (named []*Entry, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	from, to := r.First(), r.Version
	if len(keys) == 1 && r.Count > 1 && !strings.Contains(r.Columns, `"ref":`) {
		// One key needs only the entries from its first mention to its last.
		version := from
		from, to = to+1, 0
		for key := range strings.SplitSeq(r.Keys, "\t") {
			if key == keys[0] {
				from, to = min(from, version), version
			}
			version++
		}
		if version != r.Version+1 {
			return nil, r.unreadable(fmt.Errorf("it has not %d keys", r.Count))
		}
	}
	entries, err := r.Entries(from, to)
	wanted := make(map[string]bool, len(keys))
	for _, key := range keys {
		wanted[key] = true
	}
	for i := range entries {
		if e := &entries[i]; e.Named() && wanted[e.Key] {
			wanted[e.Key] = false
			named = append(named, e.Detached())
		}
		if e := &entries[i]; e.Type == ledger.Void && wanted[e.Ref] {
			wanted[e.Ref] = false
			named = append(named, e.voidedKey())
		}
	}
	return named, err
}
