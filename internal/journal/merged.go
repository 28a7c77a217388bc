package journal

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

// Merged debits are plain debits, on accounts of one root, that the script
// decides by their sums. It stores the text that it was given, with the figures
// that each account started from, and this file works out the entries.
//
// The text has a line for each of: the amounts, the places of the accounts, the
// actors and the metadata. A line has a value for each debit, split by tabs, or
// one value for all. lua/merged.lua adds a line for the time, and one for each
// account and then each of their ancestors, which ends in its grants if it has any.

// Merged gathers such debits.
type Merged struct {
	Commands []*Command
	// Sums has each account once, in the order of their first debits.
	Sums   []Sum
	places []int
	// index finds an account in Sums, once there are several.
	index map[string]int
	total int64
}

// Sum is what merged debits take from one account.
type Sum struct {
	Account       string
	Count, Amount int64
}

// Add takes a plain debit, unless the total would be more than Lua holds exactly.
func (m *Merged) Add(c *Command) bool {
	if m.total+c.Amount > ledger.MaxAmount {
		return false
	}
	place := 0
	if len(m.Sums) > 0 && m.Sums[0].Account != c.Account {
		if m.index == nil {
			m.index = map[string]int{}
		}
		if place = m.index[c.Account]; place == 0 {
			place = len(m.Sums)
			m.index[c.Account] = place
		}
	}
	if place == len(m.Sums) {
		m.Sums = append(m.Sums, Sum{Account: c.Account})
	}
	m.Sums[place].Count++
	m.Sums[place].Amount += c.Amount
	m.Commands, m.places, m.total = append(m.Commands, c), append(m.places, place), m.total+c.Amount
	return true
}

// Text writes the debits without their keys, which Redis keeps as fields.
func (m *Merged) Text() []byte {
	n := len(m.Commands)
	b := appendLine(nil, n, func(b []byte, i int) []byte { return strconv.AppendInt(b, m.Commands[i].Amount, 10) })
	b = appendLine(b, n, func(b []byte, i int) []byte { return strconv.AppendInt(b, int64(m.places[i]), 10) })
	b = appendLine(b, n, func(b []byte, i int) []byte { return append(b, m.Commands[i].Actor...) })
	return appendLine(b, n, func(b []byte, i int) []byte { return append(b, m.Commands[i].metadata...) })
}

func appendLine(b []byte, n int, value func([]byte, int) []byte) []byte {
	start := len(b)
	b = value(b, 0)
	firstEnd, same := len(b), true
	for i := 1; i < n; i++ {
		from := len(b) + 1
		b = value(append(b, '\t'), i)
		same = same && string(b[from:]) == string(b[start:firstEnd])
	}
	if same {
		b = b[:firstEnd]
	}
	return append(b, '\n')
}

// AppendKeys writes the commands' keys as a JSON array of their names in Redis.
func AppendKeys(b []byte, commands []*Command) []byte {
	b = append(slices.Grow(b, 64*len(commands)), '[')
	var field []byte
	for i, c := range commands {
		if i > 0 {
			b = append(b, ',')
		}
		if strings.IndexByte(c.Key, '"') < 0 && strings.IndexByte(c.Key, '\\') < 0 {
			// Nothing else in an id or a key needs an escape.
			b = append(append(append(append(append(b, '"'), c.Account...), `\t`...), c.Key...), '"')
			continue
		}
		field = append(append(append(field[:0], c.Account...), '\t'), c.Key...)
		b, _ = jsontext.AppendQuote(b, field)
	}
	return append(b, ']')
}

var errMerged = errors.New("its merged debits are unreadable")

// nextKey takes the first key off what AppendKeys wrote.
func nextKey(fields string) (key, rest string, err error) {
	start := strings.IndexByte(fields, '\\') + 2
	if start < 2 || start > len(fields) {
		return "", "", errMerged
	}
	end := start + strings.IndexByte(fields[start:], '"')
	if end < start {
		return "", "", errMerged
	}
	if key = fields[start:end]; strings.IndexByte(key, '\\') >= 0 {
		quoted, err := strconv.QuotedPrefix(`"` + fields[start:min(len(fields), start+2*ledger.MaxKeyLength+1)])
		if err != nil {
			return "", "", errMerged
		}
		key, _ = strconv.Unquote(quoted)
		end = start + len(quoted) - 2
	}
	return key, fields[min(len(fields), end+2):], nil
}

// line reads one line of the text, value by value.
type line struct {
	cells
	varies bool
}

func lineOf(text string) line { return line{cells{rest: text}, strings.IndexByte(text, '\t') >= 0} }

func (l *line) next() string {
	if l.varies {
		return l.text()
	}
	return l.rest
}

// level is an account's running figures during an expansion.
type level struct {
	id, parentID                         string
	parent                               *level
	version, balance, held, inflow, laps int64
	purse
	// parts is the last entry's column of grants, which the next is likely to have again.
	parts string
}

// expansion gives the entries of merged debits, one debit after another.
type expansion struct {
	amounts, places, actors, metadata line
	at                                int64
	levels                            []level
	// depth is the most entries that one debit makes.
	depth int
	// granted says that some level has grants.
	granted bool
	scratch []byte
}

func newExpansion(text string) (*expansion, error) {
	lines := cells{rest: text}
	next := func() line { return lineOf(lines.until('\n')) }
	x := &expansion{amounts: next(), places: next(), actors: next(), metadata: next(), at: lines.parse(lines.until('\n'))}
	places := map[string]int{}
	for lines.rest != "" {
		c := cells{rest: lines.until('\n')}
		l := level{id: c.text(), parentID: c.text(), version: c.number(), balance: c.number(), held: c.number(), inflow: c.number(), laps: c.number()}
		if c.rest != "" {
			x.granted, c.bad = true, c.bad || json.Unmarshal([]byte(c.rest), &l.grants) != nil
		}
		places[l.id], x.levels, lines.bad = len(x.levels), append(x.levels, l), lines.bad || c.bad
	}
	for i := range x.levels {
		if l := &x.levels[i]; l.parentID != "" {
			place, known := places[l.parentID]
			l.parent, lines.bad = &x.levels[place], lines.bad || !known
		}
	}
	for i := range x.levels {
		depth := 0
		for l := &x.levels[i]; l != nil && !lines.bad; l = l.parent {
			depth++
			lines.bad = depth > len(x.levels)
		}
		x.depth = max(x.depth, depth)
	}
	if lines.bad {
		return nil, errMerged
	}
	return x, nil
}

// debit adds the next debit's entry, and a copy of it for each ancestor.
func (x *expansion) debit(entries []Entry, key string) ([]Entry, error) {
	amount, place := x.amounts.parse(x.amounts.next()), x.places.parse(x.places.next())
	if x.amounts.bad || x.places.bad || place < 0 || place >= int64(len(x.levels)) {
		return nil, errMerged
	}
	own, actor, metadata := &x.levels[place], x.actors.next(), x.metadata.next()
	for l := own; x.granted && l != nil; l = l.parent {
		l.draw(amount)
	}
	for l := own; l != nil; l = l.parent {
		l.version, l.balance = l.version+1, l.balance-amount
		entries = append(entries, Entry{})
		e := &entries[len(entries)-1]
		e.Account, e.Key, e.Type, e.At, e.Delta, e.Amount, e.Actor, e.Metadata = l.id, key, ledger.Debit, x.at, -amount, amount, actor, metadata
		e.Version, e.Balance, e.Held, e.Inflow, e.Laps = l.version, l.balance, l.held, l.inflow, l.laps
		if l == own {
			e.Fingerprint = Implied
		} else {
			e.Counterparty, e.PeerVersion = own.id, own.version
		}
		if x.granted {
			x.describe(e, l)
		}
	}
	return entries, nil
}

// describe gives a level's entry its columns for grants.
func (x *expansion) describe(e *Entry, l *level) {
	b := l.appendDrawn(x.scratch[:0], "")
	for above := l.parent; above != nil; above = above.parent {
		b = above.appendDrawn(b, above.id)
	}
	if len(b) > 0 {
		b[0] = '['
		if b = append(b, ']'); l.parts != string(b) {
			l.parts = string(b)
		}
		e.Grants = l.parts
	}
	if x.scratch = b; l.version%GrantsEvery == 0 {
		e.GrantsAfter = l.list()
	}
}

func expandWithKeys(entries []Entry, text, fields string) ([]Entry, error) {
	x, err := newExpansion(text)
	if err != nil {
		return nil, err
	}
	entries = slices.Grow(entries, x.depth*(strings.Count(fields, `","`)+1))
	for fields != "" && err == nil {
		var key string
		if key, fields, err = nextKey(fields); err == nil {
			entries, err = x.debit(entries, key)
		}
	}
	return entries, err
}

// Pointers reads the rows of keys in Redis. That of a merged debit is a pointer,
// "@NAME:PLACE", and the map has the text that each name stands for.
type Pointers struct {
	Texts    map[string]string
	expanded map[string]*pointee
}

type pointee struct {
	*expansion
	entries []Entry
}

// Entry returns the entry that a key's row stands for.
func (p *Pointers) Entry(id KeyID, row string) (*Entry, error) {
	name, number, _ := strings.Cut(row, ":")
	if !strings.HasPrefix(row, "@") {
		entry := &Entry{}
		return entry, entry.Parse(id.Field(), row)
	}
	place, err := strconv.Atoi(number)
	if err != nil || place < 1 || place > ledger.MaxBatch {
		return nil, errMerged
	}
	target := p.expanded[name]
	if target == nil {
		target = &pointee{}
		if target.expansion, err = newExpansion(p.Texts[name]); err != nil {
			return nil, err
		}
		if p.expanded == nil {
			p.expanded = map[string]*pointee{}
		}
		p.expanded[name] = target
	}
	for n := len(target.entries); n < place; n++ {
		if target.entries, err = target.debit(target.entries, ""); err != nil {
			return nil, err
		}
		target.entries = target.entries[:n+1]
	}
	entry := target.entries[place-1]
	entry.Key = id.Key
	return &entry, nil
}
