package journal

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/hotledger/hotledger/ledger"
)

// State is an account as the stores hold it.
type State struct {
	ID                         string
	Balance, Held, Version, At int64
	// Counters are the other figures, split by commas, in the order of type
	// Counters. Those at the end may be left off when they are zero.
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
	if err := json.Unmarshal([]byte(s.Settings), &terms); err != nil {
		return terms, fmt.Errorf("the stored settings of account %q are unreadable: %w", s.ID, err)
	}
	return terms, nil
}

// Counters are the figures that the rules keep beside an account's balance.
type Counters struct {
	Inflow, Laps int64
	// Claims counts the open claims, and Rate the spending in the second of State.At.
	Claims, Rate int64
	// Spent is per period of CapPeriods, in the periods that hold State.At.
	Spent [4]int64
	// Lent is the net that a shard has sent to its siblings.
	Lent int64
	// PostedVersion and PostedAt are the last entry that posting has covered.
	PostedVersion, PostedAt int64
	// PostingBase is the balance from before posting was set, which stays.
	PostingBase int64
	// PostingEntry is posting's own last entry, and MovedVersion the last other
	// one that moved money.
	PostingEntry, MovedVersion int64
}

// Count decodes the counters.
func (s *State) Count() (c Counters) {
	rest := s.Counters
	for _, figure := range []*int64{
		&c.Inflow, &c.Laps, &c.Claims, &c.Rate, &c.Spent[0], &c.Spent[1], &c.Spent[2], &c.Spent[3], &c.Lent,
		&c.PostedVersion, &c.PostedAt, &c.PostingBase, &c.PostingEntry, &c.MovedVersion,
	} {
		if rest == "" {
			break
		}
		var text string
		text, rest, _ = strings.Cut(rest, ",")
		*figure, _ = strconv.ParseInt(text, 10, 64)
	}
	return c
}

// The kinds of claim.
const (
	ClaimHold   = "hold"
	ClaimRefund = "refund"
	ClaimItem   = "item"
	ClaimFlight = "flight"
)

// ClaimID names a claim. Name is the key that made it, or an item's code.
type ClaimID struct{ Account, Kind, Name string }

// Claim is an amount that later operations draw down.
type Claim struct {
	ClaimID
	// State is open, expired or closed.
	State             string
	Amount, Remaining int64
	// ExpiresAt is when a job acts on the claim if it is still open, or zero.
	At, ExpiresAt int64
	Counterparty  string
}

// KeyID names an operation.
type KeyID struct{ Account, Key string }

// Wanted lists the rows to look up.
type Wanted struct {
	Accounts []string
	Keys     []KeyID
	Claims   []ClaimID
}

// Found is the committed rows among those wanted. None is older than Cursor.
type Found struct {
	Cursor   Cursor
	Accounts map[string]*State
	Keys     map[KeyID]*Line
	Claims   []Claim
}
