package match

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// movement is a row of the statement or an entry of the ledger that has no partner yet.
type movement struct {
	// Difference is what will be reported if it finds none. Only a row has a
	// Line. Once Kind is set, the verdict stands.
	Difference
	// References are what it may be found by, the likeliest first.
	References []string
	// Outside marks an entry that the statement need not list.
	Outside bool
	// Far marks an entry that lies too far outside the statement's dates to match by itself.
	Far bool
	// Repeated marks a row whose reference an earlier row has used.
	Repeated bool
}

func (m movement) isRow() bool { return m.Line != 0 }

func (m movement) amount() int64 {
	if m.isRow() {
		return m.StatementAmount
	}
	return m.LedgerAmount
}

// reference gives the nth reference of a movement with no verdict, or "".
func (m movement) reference(n int) string {
	if n >= len(m.References) || m.Kind != "" {
		return ""
	}
	return m.References[n]
}

// day counts from 1970.
func (m movement) day() int64 {
	date, _ := time.Parse(time.DateOnly, m.Date)
	return date.Unix() / secondsPerDay
}

// verdict is the difference that a movement is when every way to pair it has been tried.
func (m movement) verdict() Difference {
	switch {
	case m.Kind != "":
	case !m.isRow():
		m.Kind = MissingInStatement
	case m.Repeated:
		m.Kind = Duplicate
	default:
		m.Kind = MissingInLedger
	}
	return m.Difference
}

// differFrom gives a row the verdict that it has an entry, which disagrees with it.
func (m *movement) differFrom(entry movement) {
	m.Kind = AmountDiffers
	m.Version, m.LedgerAmount, m.Entries = entry.Version, entry.LedgerAmount, entry.Entries
	if entry.Far {
		m.Kind = DateDiffers
		m.LedgerDate = entry.Date
	}
}

// A pairing judges a group of movements. It counts the pairs that agree, and returns all the
// other movements.
type pairing func(group []movement) (matched int64, rest []movement)

// pairUp gives each row the first free entry of its class, among the entries that are eligible.
// Entries within the range come before those outside it, and so are paired first.
func pairUp(group []movement, eligible func(int) bool, class func(movement) int64, pair func(row, entry int)) {
	free := map[int64][]int{}
	for i, m := range group {
		if !m.isRow() && eligible(i) {
			free[class(m)] = append(free[class(m)], i)
		}
	}
	for i, m := range group {
		if entries := free[class(m)]; m.isRow() && m.Kind == "" && len(entries) > 0 {
			free[class(m)] = entries[1:]
			pair(i, entries[0])
		}
	}
}

// batch is the only row of a group with some of its entries, as when one payout settles many sales.
type batch struct {
	row int
	// entry stands for all of them: it is the first, with their sum. It is far only if they all are.
	entry movement
	// members marks the entries in the group.
	members []bool
}

// batchOf takes the entries that pass a test. It fails unless there are several, and one row.
func batchOf(group []movement, takes func(movement) bool) (b batch, ok bool) {
	b.members = make([]bool, len(group))
	rows := 0
	for i, m := range group {
		switch {
		case m.isRow():
			b.row = i
			rows++
			continue
		case !takes(m):
			continue
		case b.entry.Entries == 0:
			b.entry = m
		default:
			b.entry.LedgerAmount += m.LedgerAmount
			b.entry.Far = b.entry.Far && m.Far
		}
		b.members[i] = true
		b.entry.Entries++
	}
	return b, rows == 1 && b.entry.Entries > 1
}

func isAny(movement) bool      { return true }
func isNear(m movement) bool   { return !m.Far }
func isInside(m movement) bool { return !m.Outside }

func without(group []movement, gone []bool) (rest []movement) {
	for i, m := range group {
		if !gone[i] {
			rest = append(rest, m)
		}
	}
	return rest
}

// pairEqual pairs the rows and entries of one reference that agree: one row with the sum of its
// entries, or else each row with one entry, since two senders may both use a key.
func pairEqual(group []movement) (matched int64, rest []movement) {
	for _, takes := range []func(movement) bool{isInside, isNear, isAny} {
		if b, ok := batchOf(group, takes); ok && !b.entry.Far && b.entry.amount() == group[b.row].amount() {
			b.members[b.row] = true
			return 1, without(group, b.members)
		}
	}
	gone := make([]bool, len(group))
	pairUp(group, func(i int) bool { return !group[i].Far }, movement.amount, func(row, entry int) {
		gone[row], gone[entry] = true, true
		matched++
	})
	rest = without(group, gone)
	for i := range rest {
		rest[i].Repeated = rest[i].Repeated || matched > 0
	}
	return matched, rest
}

// pairUnequal pairs what pairEqual has left of one reference. Only under their
// first references may the two go opposite ways: a refund is not its debit mistyped.
func pairUnequal(firstReferences bool) pairing {
	return func(group []movement) (int64, []movement) {
		gone := make([]bool, len(group))
		direction := func(m movement) int64 {
			if firstReferences {
				return 0
			}
			return int64(cmp.Compare(m.amount(), 0))
		}
		takes := isAny
		if slices.ContainsFunc(group, func(m movement) bool { return !m.isRow() && !m.Far }) {
			takes = isNear
		}
		if b, ok := batchOf(group, takes); ok && direction(b.entry) == direction(group[b.row]) {
			group[b.row].differFrom(b.entry)
			return 0, without(group, b.members)
		}
		pair := func(row, entry int) {
			group[row].differFrom(group[entry])
			gone[entry] = true
		}
		pairUp(group, func(i int) bool { return !group[i].Far }, direction, pair)
		pairUp(group, func(i int) bool { return group[i].Far }, direction, pair)
		if firstReferences {
			markRepeatedRows(group)
		}
		return 0, without(group, gone)
	}
}

// markRepeatedRows marks each row of a group but the first.
func markRepeatedRows(group []movement) {
	first := slices.IndexFunc(group, movement.isRow)
	for i := range group {
		if i > first && group[i].isRow() {
			group[i].Repeated = true
		}
	}
}

// pairNear pairs the rows and entries of one amount whose dates lie within some
// days, where each is the other's only candidate.
func pairNear(days int64) pairing {
	type dated struct {
		day   int64
		index int
	}
	return func(group []movement) (matched int64, rest []movement) {
		// sides has the rows under true and the entries under false, each in order of date.
		sides := map[bool][]dated{}
		for i, m := range group {
			sides[m.isRow()] = append(sides[m.isRow()], dated{m.day(), i})
		}
		for _, side := range sides {
			slices.SortFunc(side, func(a, b dated) int { return cmp.Compare(a.day, b.day) })
		}
		candidates := func(m movement) []dated {
			others := sides[!m.isRow()]
			day := m.day()
			from := sort.Search(len(others), func(i int) bool { return others[i].day >= day-days })
			to := sort.Search(len(others), func(i int) bool { return others[i].day > day+days })
			return others[from:to]
		}
		for _, m := range group {
			near := candidates(m)
			switch {
			case len(near) == 0:
				rest = append(rest, m)
			case len(near) > 1 || len(candidates(group[near[0].index])) > 1:
				m.Kind = Ambiguous
				m.Candidates = len(near)
				rest = append(rest, m)
			case m.isRow():
				matched++
			}
		}
		return matched, rest
	}
}
