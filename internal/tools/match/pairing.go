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

// A pairing judges a group of movements. It counts the pairs that agree, and returns all the
// other movements.
type pairing func(group []movement) (matched int64, rest []movement)

// pairUp gives each row the first free entry of its class. Entries within the
// range come before those outside it, and so are paired first.
func pairUp(group []movement, class func(movement) int64, pair func(row, entry int)) {
	free := map[int64][]int{}
	for i, m := range group {
		if !m.isRow() {
			free[class(m)] = append(free[class(m)], i)
		}
	}
	for i, m := range group {
		if entries := free[class(m)]; m.isRow() && len(entries) > 0 {
			free[class(m)] = entries[1:]
			pair(i, entries[0])
		}
	}
}

func without(group []movement, gone []bool) (rest []movement) {
	for i, m := range group {
		if !gone[i] {
			rest = append(rest, m)
		}
	}
	return rest
}

// pairEqual pairs the rows and entries of one reference that agree. A reference
// can have several entries, since two senders may both use a key.
func pairEqual(group []movement) (matched int64, rest []movement) {
	gone := make([]bool, len(group))
	pairUp(group, movement.amount, func(row, entry int) {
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
		pairUp(group, direction, func(row, entry int) {
			group[row].Kind = AmountDiffers
			group[row].Version = group[entry].Version
			group[row].LedgerAmount = group[entry].LedgerAmount
			gone[entry] = true
		})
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
