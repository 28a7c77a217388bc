package match

import (
	"fmt"

	"github.com/hotledger/hotledger/internal/tools/sheet"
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
	// DateDiffers is a row whose entry lies far outside the statement's dates.
	DateDiffers Kind = "date_differs"
	// Retired is a row whose entry cannot be looked for, since its month has been retired.
	Retired Kind = "retired"
	// Duplicate is a further row of a key whose entries are all accounted for.
	Duplicate Kind = "duplicate"
	// NoReference is a row with nothing to find its entry by.
	NoReference Kind = "no_reference"
	// Ambiguous is a row or an entry that a match by amount could pair in several ways.
	Ambiguous Kind = "ambiguous"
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
	// LedgerDate is the entry's, where the dates differ.
	LedgerDate string `json:"ledger_date,omitempty"`
	// Entries counts those that LedgerAmount is the sum of, if they are several. Version is the first.
	Entries int `json:"entries,omitempty"`
	// Candidates counts, where it is ambiguous, those of the other side that would fit.
	Candidates int `json:"candidates,omitempty"`
}

// Describe puts the difference in one line, with its amounts at a scale.
func (d Difference) Describe(scale int) string {
	text := fmt.Sprintf("%s: key %q", d.Kind, d.Key)
	if d.Date != "" {
		text += " of " + d.Date
	}
	if d.Line != 0 {
		text += fmt.Sprintf(", %s on line %d", sheet.FormatAmount(d.StatementAmount, scale), d.Line)
	}
	if d.Version != 0 {
		text += fmt.Sprintf(", %s in entry %d", sheet.FormatAmount(d.LedgerAmount, scale), d.Version)
	}
	if d.Entries > 0 {
		text += fmt.Sprintf(" and %d more", d.Entries-1)
	}
	if d.LedgerDate != "" {
		text += " of " + d.LedgerDate
	}
	if d.Kind == Retired {
		text += "; its month is retired, so look for its entry in the files of hotledger retire"
	}
	if d.Candidates == 1 {
		text += "; its one candidate fits another as well"
	} else if d.Candidates > 1 {
		text += fmt.Sprintf("; %d candidates fit", d.Candidates)
	}
	return text
}
