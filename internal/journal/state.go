package journal

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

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
	var stored encodedTerms
	if err := json.Unmarshal([]byte(s.Settings), &stored); err != nil {
		return terms, fmt.Errorf("the stored settings of account %q are unreadable: %w", s.ID, err)
	}
	if stored.Unfunded {
		stored.Kind = ledger.Unfunded
	}
	return stored.StoredTerms, nil
}

// Zone returns the name of the account's zone, without decoding its settings. Metadata comes after it.
func (s *State) Zone() string {
	_, rest, _ := strings.Cut(s.Settings, `"timezone":"`)
	zone, _, _ := strings.Cut(rest, `"`)
	return zone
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
	// SettingsVersion is the last settings entry, or 0.
	SettingsVersion int64
	// HoldsExpire is no later than the first expiry of a hold, while any is held.
	HoldsExpire int64
	// Due is when the upkeep job will have an entry to write, or 0.
	Due int64
	// More is a JSON object of the state that few accounts have, or empty.
	More string
}

// figures lists the counters in their stored order.
func (c *Counters) figures() [17]*int64 {
	return [...]*int64{
		&c.Inflow, &c.Laps, &c.Claims, &c.Rate, &c.Spent[0], &c.Spent[1], &c.Spent[2], &c.Spent[3], &c.Lent,
		&c.PostedVersion, &c.PostedAt, &c.PostingBase, &c.PostingEntry, &c.MovedVersion, &c.SettingsVersion, &c.HoldsExpire, &c.Due,
	}
}

// Text is the counters as State holds them.
func (c *Counters) Text() string {
	var parts []string
	for _, figure := range c.figures() {
		parts = append(parts, strconv.FormatInt(*figure, 10))
	}
	return strings.TrimSuffix(strings.Join(append(parts, c.More), ","), ",")
}

// Count decodes the counters.
func (s *State) Count() (c Counters) {
	rest := s.Counters
	for _, figure := range c.figures() {
		if rest == "" {
			break
		}
		var text string
		text, rest, _ = strings.Cut(rest, ",")
		*figure, _ = strconv.ParseInt(text, 10, 64)
	}
	c.More = rest
	return c
}

// Due is Counters.Due, at no cost for an account that has no More.
func (s *State) Due() int64 {
	if !strings.HasSuffix(s.Counters, "}") {
		return 0
	}
	return s.Count().Due
}

// Window returns the period that holds a time, as the account counts it: that of its
// zone, unless a change of zone has kept another running. It mirrors periods in lua/source.lua.
func (c *Counters) Window(period ledger.Period, at time.Time, zone *time.Location) (start, end time.Time) {
	start, end = period.Window(at, zone)
	var more struct{ Periods map[ledger.Period][2]int64 }
	if !strings.Contains(c.More, `"periods"`) || json.Unmarshal([]byte(c.More), &more) != nil {
		return start, end
	}
	switch kept := more.Periods[period]; {
	case at.UnixMilli() < kept[1]:
		return Time(kept[0]), Time(kept[1])
	case start.UnixMilli() < kept[1]:
		return Time(kept[1]), end
	default:
		return start, end
	}
}

// Outlook is an account as it stands now, with what the rules would let it spend.
type Outlook struct {
	// State is as it is stored.
	State State
	// At is the time of the verdict, or 0 while Redis is away.
	At int64
	// Balance and More allow for the lapses and allowances that are not yet written.
	Balance int64
	More    string
	// Spendable and BlockedBy are as in ledger.Account.
	Spendable *int64
	BlockedBy *ledger.Blocked
	// Lasts is the first time, other than BlockedBy.RetryAt, at which the clock alone may change BlockedBy, or 0.
	Lasts int64
}

// The kinds of claim.
const (
	ClaimHold   = "hold"
	ClaimRefund = "refund"
	ClaimItem   = "item"
	ClaimFlight = "flight"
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
}

// Obsolete reports whether nothing will read the claim again. A hold with no row is
// known from its entry to be closed, and a flight with none has ended.
func (c *Claim) Obsolete() bool {
	return c.State == "closed" && (c.Kind == ClaimHold || c.Kind == ClaimFlight)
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
	Keys     map[KeyID]*Entry
	Claims   map[ClaimID]*Claim
}
