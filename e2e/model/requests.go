package model

import (
	"encoding/json"
	"time"
)

// Max bounds amounts and balances.
const Max = 1<<53 - 1

// Op is an operation; in JSON, an item of a batch. Its times are in UTC, so that equal requests compare equal.
type Op struct {
	Type       string      `json:"type,omitempty"`
	Account    string      `json:"account,omitempty"`
	Key        string      `json:"key,omitempty"`
	Amount     int64       `json:"amount,omitempty"`
	To         string      `json:"to,omitempty"`
	Legs       Legs        `json:"legs,omitzero"`
	Ref        string      `json:"ref,omitempty"`
	Code       string      `json:"code,omitempty"`
	Partial    bool        `json:"partial,omitempty"`
	Force      bool        `json:"force,omitempty"`
	Final      any         `json:"final,omitempty"` // nil or false
	ExpiresIn  string      `json:"expires_in,omitempty"`
	OnExpiry   string      `json:"on_expiry,omitempty"`
	Used       int64       `json:"used,omitempty"`
	Priority   any         `json:"priority,omitempty"` // nil or an int
	Balance    any         `json:"balance,omitempty"`  // nil or an int64
	ExpiresAt  time.Time   `json:"expires_at,omitzero"`
	OccurredAt time.Time   `json:"occurred_at,omitzero"`
	StartsAt   time.Time   `json:"starts_at,omitzero"`
	AppliesTo  Restriction `json:"applies_to,omitzero"`
	Metadata   Labels      `json:"metadata,omitzero"`
	// Closing has a renewal state its amount of 0.
	Closing bool `json:"-"`
	// Grant is the model's own name for the allowance's grant that a revocation has as its Ref.
	Grant string `json:"-"`
}

// MarshalJSON tells an amount of 0 from none.
func (op Op) MarshalJSON() ([]byte, error) {
	type fields Op
	if !op.Closing {
		return json.Marshal(fields(op))
	}
	return json.Marshal(struct {
		fields
		Amount int64 `json:"amount"`
	}{fields: fields(op)})
}

// Spec is the request that creates an account.
type Spec struct {
	ID        string     `json:"id"`
	Opening   int64      `json:"opening_balance,omitempty"`
	Currency  string     `json:"currency,omitempty"`
	Kind      string     `json:"kind,omitempty"`
	Parent    string     `json:"parent,omitempty"`
	Shards    int        `json:"shards,omitempty"`
	Overdraft int64      `json:"overdraft,omitempty"`
	Timezone  string     `json:"timezone,omitempty"`
	Caps      []Cap      `json:"caps,omitempty"`
	Posting   *Posting   `json:"posting,omitempty"`
	Allowance *Allowance `json:"allowance,omitempty"`
	Schedule  *Schedule  `json:"schedule,omitempty"`
}

// Cap bounds spending in a period.
type Cap struct {
	Period string    `json:"period"`
	Amount int64     `json:"amount"`
	Paced  bool      `json:"paced,omitempty"`
	Anchor time.Time `json:"anchor,omitzero"`
}

// Posting is the setting of that name. The model does not post.
type Posting struct {
	To    string `json:"to"`
	Every string `json:"every"`
	Mode  string `json:"mode"`
}

// Allowance gives a grant in each period.
type Allowance struct {
	Amount      int64     `json:"amount"`
	Every       string    `json:"every"`
	Anchor      time.Time `json:"anchor,omitzero"`
	Priority    *int      `json:"priority,omitempty"`
	RolloverMax int64     `json:"rollover_max,omitempty"`
	Apply       string    `json:"apply,omitempty"`
}

// Schedule says when an account takes new spending. The model wants its ends on whole minutes.
type Schedule struct {
	StartsAt time.Time `json:"starts_at,omitzero"`
	EndsAt   time.Time `json:"ends_at,omitzero"`
	Hours    []Hours   `json:"hours,omitempty"`
	Paced    bool      `json:"paced,omitempty"`
}

// Hours is a stretch that starts on some days of the week.
type Hours struct {
	Days []string `json:"days"`
	From string   `json:"from"`
	To   string   `json:"to"`
}
