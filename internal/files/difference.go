package files

import (
	"fmt"
	"slices"
)

// Kind is a way in which a statement and the ledger disagree.
type Kind string

const (
	// MissingInLedger is a row whose key no entry has.
	MissingInLedger Kind = "missing_in_ledger"
	// MissingInStatement is an entry within the range that no row accounts for.
	MissingInStatement Kind = "missing_in_statement"
	// AmountDiffers is a row and an entry of one key, with different amounts.
	AmountDiffers Kind = "amount_differs"
	// Duplicate is a further row of a key whose entries are all accounted for.
	Duplicate Kind = "duplicate"
)

// Difference is one disagreement. Amounts are signed minor units, and the
// fields of a side that has nothing are zero.
type Difference struct {
	Kind Kind   `json:"kind"`
	Key  string `json:"key"`
	// Date is the row's, or the entry's where there is no row.
	Date            string `json:"date,omitempty"`
	Line            int    `json:"line,omitempty"`
	StatementAmount int64  `json:"statement_amount,omitempty"`
	Version         int64  `json:"version,omitempty"`
	LedgerAmount    int64  `json:"ledger_amount,omitempty"`
}

// Describe puts the difference in one line, with its amounts at a scale.
func (d Difference) Describe(scale int) string {
	text := fmt.Sprintf("%s: key %q", d.Kind, d.Key)
	if d.Date != "" {
		text += " of " + d.Date
	}
	if d.Line != 0 {
		text += fmt.Sprintf(", %s on line %d", FormatAmount(d.StatementAmount, scale), d.Line)
	}
	if d.Version != 0 {
		text += fmt.Sprintf(", %s in entry %d", FormatAmount(d.LedgerAmount, scale), d.Version)
	}
	return text
}

// pairEqual pairs the rows and entries of one key that agree, and returns the
// rest. A key can have several entries, since two senders may both use it.
func pairEqual(movements []movement) (matched int64, rows, entries []movement) {
	// For each amount, the places of the entries that are still free.
	free := map[int64][]int{}
	for i, m := range movements {
		if m.Line == 0 {
			free[m.Amount] = append(free[m.Amount], i)
		}
	}
	for _, m := range movements {
		switch {
		case m.Line == 0:
		case len(free[m.Amount]) > 0:
			free[m.Amount] = free[m.Amount][1:]
			matched++
		default:
			rows = append(rows, m)
		}
	}
	for i, m := range movements {
		if _, ok := slices.BinarySearch(free[m.Amount], i); ok {
			entries = append(entries, m)
		}
	}
	return matched, rows, entries
}

// compare judges the movements of one key. Entries within the range come before
// those outside it, and so are paired first.
func compare(movements []movement) (matched int64, differences []Difference) {
	matched, rows, entries := pairEqual(movements)
	for i, r := range rows {
		d := Difference{Kind: Duplicate, Key: r.Key, Date: r.Date, Line: r.Line, StatementAmount: r.Amount}
		if len(entries) > 0 {
			d.Kind, d.Version, d.LedgerAmount = AmountDiffers, entries[0].Version, entries[0].Amount
			entries = entries[1:]
		} else if i == 0 && matched == 0 {
			d.Kind = MissingInLedger
		}
		differences = append(differences, d)
	}
	for _, e := range entries {
		if !e.Outside {
			differences = append(differences, Difference{Kind: MissingInStatement, Key: e.Key, Date: e.Date, Version: e.Version, LedgerAmount: e.Amount})
		}
	}
	return matched, differences
}
