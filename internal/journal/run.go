package journal

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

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
func (r *Record) ByAccount() [][]*Entry {
	places := make(map[string]int, len(r.Accounts))
	placeOf := make([]int, len(r.Entries))
	sizes := make([]int, 0, len(r.Accounts))
	for i := range r.Entries {
		if i > 0 && r.Entries[i].Account == r.Entries[i-1].Account {
			placeOf[i] = placeOf[i-1]
		} else if place, isListed := places[r.Entries[i].Account]; isListed {
			placeOf[i] = place
		} else {
			placeOf[i] = len(sizes)
			places[r.Entries[i].Account] = len(sizes)
			sizes = append(sizes, 0)
		}
		sizes[placeOf[i]]++
	}

	// The runs share one array, since a record may have thousands with one entry each.
	runs := make([][]*Entry, len(sizes))
	free := make([]*Entry, len(r.Entries))
	for place, size := range sizes {
		runs[place] = free[:0:size]
		free = free[size:]
	}
	for i, place := range placeOf {
		runs[place] = append(runs[place], &r.Entries[i])
	}
	return runs
}

// NewRun makes the row of a run's entries.
func NewRun(entries []*Entry) Run {
	run := Run{Entry: *entries[len(entries)-1], Count: int64(len(entries))}
	run.Details = Details{}
	run.Keys, run.Columns = new(RunWriter).Texts(entries)
	return run
}

// RunWriter writes the texts of runs. It keeps its buffer from one to the next.
type RunWriter struct {
	entries []*Entry
	text    []byte
}

// Texts returns what Run has as its Keys and its Columns, for some entries.
func (w *RunWriter) Texts(entries []*Entry) (keys, columnsText string) {
	last := entries[len(entries)-1]
	w.entries = entries
	w.text = w.text[:0]
	addColumn(w, "type", string(last.Type), appendText, func(e *Entry) string { return string(e.Type) })
	addColumn(w, "delta", last.Delta, appendNumber, func(e *Entry) int64 { return e.Delta })
	addColumn(w, "held", last.Held, appendNumber, func(e *Entry) int64 { return e.Held })
	addColumn(w, "amount", 0, appendNumber, storedAmount)
	addColumn(w, "fingerprint", Implied, appendText, func(e *Entry) string { return e.Fingerprint })
	w.addDetails()
	if len(w.text) > 0 {
		w.text[0] = '{'
		w.text = append(w.text, '}')
	}
	return joinKeys(entries), string(w.text)
}

func joinKeys(entries []*Entry) string {
	if len(entries) == 1 {
		return ""
	}
	var keys strings.Builder
	keys.Grow(len(entries) * (len(entries[0].Key) + 1))
	for i, e := range entries {
		if i > 0 {
			keys.WriteByte('\t')
		}
		keys.WriteString(e.Key)
	}
	return keys.String()
}

// storedAmount is 0 for an amount that is the size of the delta, and so -1 for an amount of 0 that is not.
func storedAmount(e *Entry) int64 {
	if e.Amount == max(e.Delta, -e.Delta) {
		return 0
	}
	return cmp.Or(e.Amount, -1)
}

func (w *RunWriter) addDetails() {
	// Most entries have few details, and those of the one before them.
	var used columnSet
	for i, e := range w.entries {
		if i == 0 || e.Details != w.entries[i-1].Details {
			used |= e.usedColumns()
		}
	}
	for i := range columns {
		switch c := &columns[i]; {
		case !used.has(i):
		case c.object:
			addColumn(w, c.name, "", appendObject, func(e *Entry) string { return *c.textIn(&e.Details) })
		case c.text:
			addColumn(w, c.name, "", appendText, func(e *Entry) string { return *c.textIn(&e.Details) })
		default:
			addColumn(w, c.name, 0, appendNumber, func(e *Entry) int64 { return *c.numberIn(&e.Details) })
		}
	}
}

// addColumn writes one value if all the entries have it, and nothing if that is the usual one.
func addColumn[V comparable](w *RunWriter, name string, usual V, write func([]byte, V) []byte, get func(*Entry) V) {
	entries, first := w.entries[:1], get(w.entries[0])
	for _, e := range w.entries[1:] {
		if get(e) != first {
			entries = w.entries
			break
		}
	}
	if len(entries) == 1 && first == usual {
		return
	}
	w.text = append(append(w.text, `,"`...), name...)
	w.text = append(w.text, `":[`...)
	for _, e := range entries {
		w.text = append(write(w.text, get(e)), ',')
	}
	w.text[len(w.text)-1] = ']'
}

func appendNumber(b []byte, n int64) []byte { return strconv.AppendInt(b, n, 10) }

func appendText(b []byte, text string) []byte {
	// The only error says that invalid UTF-8 was replaced, and none gets this far.
	b, _ = jsontext.AppendQuote(b, text)
	return b
}

func appendObject(b []byte, object string) []byte { return append(b, cmp.Or(object, "{}")...) }
