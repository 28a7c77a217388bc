package journal

import (
	"fmt"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/hotledger/hotledger/ledger"
)

// State is an account as the stores hold it.
type State struct {
	ID                         string
	Balance, Held, Version, At int64
	// Counters are the other figures, as the text of type Counters.
	Counters string
	// Settings is StoredTerms as JSON.
	Settings string
}

// StoredTerms adds to Terms what split accounts need.
type StoredTerms struct {
	ledger.Terms
	// Opening is the balance that a split account's shards open with between them.
	Opening int64 `json:"opening,omitempty"`
	// Ceiling marks a shard, and bounds its credits so that the sum stays in range.
	Ceiling int64 `json:"ceiling,omitempty"`
}

// Terms decodes the settings.
func (s *State) Terms() (terms StoredTerms, err error) {
	var stored encodedTerms
	if err := jsonv1.Unmarshal([]byte(s.Settings), &stored); err != nil {
		return terms, fmt.Errorf("the stored settings of account %q are unreadable: %w", s.ID, err)
	}
	if stored.Unfunded {
		stored.Kind = ledger.Unfunded
		// Format 2 let such a budget have this setting, by which any spending at all made it low.
		stored.LowAvailable = nil
	}
	return stored.StoredTerms, nil
}

// The kinds of claim.
const (
	ClaimHold    = "hold"
	ClaimRefund  = "refund"
	ClaimItem    = "item"
	ClaimTransit = "flight"
	// ClaimCredit has a grant's terms, or says that a credit was revoked.
	ClaimCredit = "credit"
	// ClaimBudget belongs to a parent. Its Counterparty is the newest budget under that parent.
	ClaimBudget = "budget"
)

// NewestBudget names a parent's one claim of the kind ClaimBudget.
func NewestBudget(parent string) ClaimID {
	return ClaimID{Account: parent, Kind: ClaimBudget, Name: "newest"}
}

// ClaimID names a claim. Name is the key that made it, or an item's code.
type ClaimID struct{ Account, Kind, Name string }

// Claim is an amount that later operations use up.
type Claim struct {
	ClaimID
	// State is open, expired or closed.
	State             string
	Amount, Remaining int64
	// ExpiresAt is when a job acts on the claim if it is still open, or zero.
	At, ExpiresAt int64
	Counterparty  string
	// More is a JSON object that only the rules read, or empty.
	More string
	// IsNew says that the record which has the claim made it, so that SQL cannot have it yet. It is not stored.
	IsNew bool
}

// Obsolete reports whether nothing will read the claim again. A hold with no row is
// known from its entry to be closed, and a transfer with none is no longer in transit.
func (c *Claim) Obsolete() bool {
	return c.State == "closed" && (c.Kind == ClaimHold || c.Kind == ClaimTransit)
}

// KeyID names an operation.
type KeyID struct{ Account, Key string }

// Wanted lists the rows to look up.
type Wanted struct {
	Accounts []string
	Keys     []KeyID
	Claims   []ClaimID
}

// IsEmpty reports whether no row is wanted.
func (w *Wanted) IsEmpty() bool { return len(w.Accounts)+len(w.Keys)+len(w.Claims) == 0 }

// Found is the committed rows among those wanted. None is older than Cursor.
type Found struct {
	Cursor   Cursor
	Accounts map[string]*State
	Keys     map[KeyID]*Entry
	Claims   map[ClaimID]*Claim
}
