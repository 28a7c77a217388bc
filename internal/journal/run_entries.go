package journal

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// ErrDamagedRun marks a row of SQL whose entries cannot be worked out.
var ErrDamagedRun = errors.New("damaged")

func (r *Run) unreadable(err error) error {
	return fmt.Errorf("the run of %q that ends at version %d is %w: %w", r.Account, r.Version, ErrDamagedRun, err)
}

// Entries returns the run's entries from one version to another, both included.
func (r *Run) Entries(from, to int64) ([]Entry, error) { return r.AppendEntries(nil, from, to) }

// AppendEntries adds to a list what Entries returns. After an error the list is as it was.
func (r *Run) AppendEntries(list []Entry, from, to int64) ([]Entry, error) {
	from, to = max(from, r.First()), min(to, r.Version)
	if from > to {
		return list, nil
	}
	if r.Count == 0 {
		return append(list, r.Entry), nil
	}
	keys, err := r.keys()
	if err != nil {
		return list, err
	}
	skipped := int(from - r.First())
	for range skipped {
		keys.text()
	}
	count := int(to - from + 1)
	longer := slices.Grow(list, count)[:len(list)+count]
	entries := longer[len(list):]
	for i := range entries {
		entries[i] = Entry{
			Account:     r.Account,
			Key:         keys.text(),
			Fingerprint: Implied,
			Type:        r.Type,
			At:          r.At,
			Held:        r.Held,
			Retired:     r.Retired,
		}
	}

	deltas := []int64{r.Delta}
	err = r.eachColumn(func(name string, values Array) (err error) {
		if name == "delta" {
			deltas, err = values.numbers()
			return err
		}
		return setColumn(entries, skipped, name, values)
	})
	if err != nil {
		return list, err
	}
	r.setFigures(entries, skipped, deltas)
	return longer, nil
}

// keys returns the keys of a run that is not of format 1.
func (r *Run) keys() (cells, error) {
	if r.Count == 1 {
		return cells{rest: r.Key}, nil
	}
	if int64(strings.Count(r.Keys, "\t")) != r.Count-1 {
		return cells{}, r.unreadable(fmt.Errorf("it has not %d keys", r.Count))
	}
	return cells{rest: r.Keys}, nil
}

// setFigures fills in entries, which start after so many of the run. The row has the
// figures after its last entry, so the others are found backwards from there.
func (r *Run) setFigures(entries []Entry, skipped int, deltas []int64) {
	after := Entry{Version: r.Version, Balance: r.Balance, TotalInLow: r.TotalInLow, TotalInHigh: r.TotalInHigh}
	for i := int(r.Count) - 1; i >= skipped; i-- {
		after.Delta = deltas[min(i, len(deltas)-1)]
		if i-skipped < len(entries) {
			e := &entries[i-skipped]
			e.Version = after.Version
			e.Delta = after.Delta
			e.Balance = after.Balance
			e.TotalInLow = after.TotalInLow
			e.TotalInHigh = after.TotalInHigh
			// This undoes storedAmount.
			if e.Amount == 0 {
				e.Amount = max(e.Delta, -e.Delta)
			}
			e.Amount = max(0, e.Amount)
		}
		after.undo()
	}
}

// setColumn gives entries, which start after so many of their run, their values of a column.
func setColumn(entries []Entry, skipped int, name string, values Array) error {
	field, isKnown := runFields[name]
	if !isKnown {
		return fmt.Errorf("it has a column %.40q", name)
	}
	var text string
	var number int64
	for i := range entries {
		if i == 0 || len(values) > 1 {
			var err error
			if text, number, err = field.parse(values.Raw(skipped + i)); err != nil {
				return err
			}
		}
		if field.text != nil {
			*field.text(&entries[i]) = text
		} else {
			*field.number(&entries[i]) = number
		}
	}
	return nil
}

// runField is the field of an entry that a column of a run fills: a text, or else a number.
type runField struct {
	text   func(*Entry) *string
	number func(*Entry) *int64
	// isObject says that the text is JSON.
	isObject bool
}

func (f *runField) parse(value string) (text string, number int64, err error) {
	switch {
	case f.isObject:
		return value, 0, nil
	case f.text == nil:
		number, err = strconv.ParseInt(value, 10, 64)
		return "", number, err
	case len(value) < len(`""`) || value[0] != '"':
		return "", 0, fmt.Errorf("%.40q is not a text", value)
	default:
		return unquote(value), 0, nil
	}
}

// runFields has each column of a run but its deltas, by name.
var runFields = func() map[string]*runField {
	all := map[string]*runField{
		"type":        {text: func(e *Entry) *string { return (*string)(&e.Type) }},
		"fingerprint": {text: func(e *Entry) *string { return &e.Fingerprint }},
		"held":        {number: func(e *Entry) *int64 { return &e.Held }},
		"amount":      {number: func(e *Entry) *int64 { return &e.Amount }},
	}
	for _, c := range columns {
		if c.text {
			all[c.name] = &runField{text: func(e *Entry) *string { return c.textIn(&e.Details) }, isObject: c.object}
		} else {
			all[c.name] = &runField{number: func(e *Entry) *int64 { return c.numberIn(&e.Details) }}
		}
	}
	return all
}()

// Named returns the run's first entry that each of some keys stands for. A key that
// the run's void has voided stands for a mark in that void's place.
func (r *Run) Named(keys []string) ([]*Entry, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	from, to, err := r.versionsWith(keys)
	if err != nil {
		return nil, err
	}
	entries, err := r.Entries(from, to)
	wanted := make(map[string]bool, len(keys))
	for _, key := range keys {
		wanted[key] = true
	}
	var named []*Entry
	for i := range entries {
		e := &entries[i]
		if e.Named() && wanted[e.Key] {
			wanted[e.Key] = false
			named = append(named, e.Detached())
		}
		if e.Type == ledger.Void && wanted[e.Ref] {
			wanted[e.Ref] = false
			named = append(named, e.voidedKey().Detached())
		}
	}
	return named, err
}

// versionsWith narrows the search for a few keys to the entries from their first mention to their last.
func (r *Run) versionsWith(keys []string) (from, to int64, err error) {
	const fewKeys = 4
	mayHaveVoids := strings.Contains(r.Columns, `"ref":`)
	if len(keys) > fewKeys || r.Count <= 1 || mayHaveVoids {
		return r.First(), r.Version, nil
	}
	all, err := r.keys()
	from = r.Version + 1
	for version := r.First(); err == nil && version <= r.Version; version++ {
		if slices.Contains(keys, all.text()) {
			from = min(from, version)
			to = version
		}
	}
	return from, to, err
}
