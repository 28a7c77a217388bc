package reconcile

import (
	"fmt"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// maxListed bounds the findings, notes and incidents in a report, and so its memory.
const maxListed = 1000

// The kinds of finding.
const (
	Gap           = "gap"
	BadEntry      = "bad_entry"
	BadBalance    = "balance"
	BadHeld       = "held"
	BadGrant      = "grant"
	BadTotal      = "total"
	BrokenRule    = "rule"
	NoAccount     = "no_account"
	OneSided      = "one_sided"
	DuplicateKey  = "duplicate_key"
	UnindexedKey  = "unindexed_key"
	BadRollup     = "subtotal"
	RedisDiffers  = "redis_differs"
	WritesStopped = "halted"
)

// Finding is one difference. Version is the first entry at fault.
type Finding struct {
	Kind    string `json:"kind"`
	Account string `json:"account,omitempty"`
	Version int64  `json:"version,omitempty"`
	Detail  string `json:"detail"`
}

// Report is the result of an audit.
type Report struct {
	Accounts int64 `json:"accounts"`
	Entries  int64 `json:"entries"`
	// Unsynced counts the operations that were only in the journal.
	Unsynced int64 `json:"unsynced"`
	// InFlight is the money, by currency, that had left one partition and not
	// yet reached another or come back.
	InFlight map[string]int64 `json:"in_flight"`
	Findings []Finding        `json:"findings"`
	// Unlisted counts the findings past the first thousand.
	Unlisted int64 `json:"unlisted,omitempty"`
	// Repaired lists the findings of the audit before a repair.
	Repaired  []Finding         `json:"repaired,omitempty"`
	Incidents []ledger.Incident `json:"incidents"`
	// Notes say what could not be checked, and what an earlier release allowed and this one does not.
	Notes []string `json:"notes,omitempty"`
}

func (r *Report) find(kind, account string, version int64, format string, args ...any) {
	if len(r.Findings) == maxListed {
		r.Unlisted++
		return
	}
	detail := fmt.Sprintf(format, args...)
	r.Findings = append(r.Findings, Finding{Kind: kind, Account: account, Version: version, Detail: detail})
}

func (r *Report) note(format string, args ...any) {
	if len(r.Notes) < maxListed {
		r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
	}
}

// A fault is a finding that has yet to be given its account and version.
type fault struct{ kind, detail string }

func faultOf(kind, format string, args ...any) *fault {
	return &fault{kind: kind, detail: fmt.Sprintf(format, args...)}
}

// findAt reports a fault of an entry.
func (r *Report) findAt(e *journal.Entry, wrong *fault) {
	r.find(wrong.kind, e.Account, e.Version, "%s", wrong.detail)
}

// noteAt reports a fault that an earlier release allowed. History is never edited, so as a finding
// it would fail every audit for ever.
func (r *Report) noteAt(e *journal.Entry, wrong *fault) {
	r.note("entry %d of %q goes back to the rules of an earlier release: %s", e.Version, e.Account, wrong.detail)
}
