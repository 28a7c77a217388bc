package ledger

import "time"

// Result is the reply to an operation that applied. The figures are the
// account's just after it, and never change on a replay.
type Result struct {
	Account string `json:"account" is:"id"`
	Key     string `json:"key"`
	Type    Type   `json:"type"`
	// Amount is what was taken, given, reserved or freed. A renewal's is what it charged.
	Amount int64 `json:"amount" is:"sum"`
	// Delta is the signed change of the balance by an adjustment.
	Delta *int64 `json:"delta,omitempty" is:"balance"`
	// Requested is the amount that a partial operation asked for.
	Requested int64 `json:"requested,omitempty" is:"amount"`
	Balance   int64 `json:"balance" is:"balance"`
	// Held is what open holds reserve.
	Held int64 `json:"held" is:"sum"`
	// Available is Balance less Held.
	Available int64 `json:"available"`
	// Version is the number of the last entry.
	Version int64     `json:"version" min:"0"`
	At      time.Time `json:"at"`
	To      string    `json:"to,omitempty" is:"id"`
	// Legs is what each receiver has got or, in a refund, given back. A transfer that was sent with "to" has none.
	Legs []Leg `json:"legs,omitempty"`
	// Rejected has the legs that receivers in other partitions turned down. They are not part of Amount.
	Rejected []RejectedLeg `json:"rejected,omitempty"`
	Ref      string        `json:"ref,omitempty"`
	// Code is the suspense item opened or drawn.
	Code      string    `json:"code,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// StartsAt is that of a grant. Until then the figures are without it.
	StartsAt time.Time `json:"starts_at,omitzero"`
	// Reserved is what a renewal leaves its hold, and Used the total that has been charged to it.
	Reserved *int64 `json:"reserved,omitempty"`
	Used     int64  `json:"used,omitempty"`
	// Grants is what the operation did to each grant, on the account and its ancestors.
	Grants []GrantPart `json:"grants,omitempty"`
	// Lapsed is what went back to expired grants of the account, and lapsed at once. The figures are after that.
	Lapsed int64 `json:"lapsed,omitempty"`
	// LapsedAbove is what lapsed in that way on an ancestor of the account; the most, if it did on several.
	LapsedAbove int64     `json:"lapsed_above,omitempty"`
	OccurredAt  time.Time `json:"occurred_at,omitzero"`
	// Shard is the shard of a split account whose figures these are.
	Shard    *int     `json:"shard,omitempty" min:"0"`
	Metadata Metadata `json:"metadata,omitempty"`

	// Replayed is set in a batch. A single operation says so in a header.
	Replayed bool `json:"replayed,omitempty"`
	// Committed is set by a look-up: whether the operation is in SQL yet.
	Committed *bool `json:"committed,omitempty"`
}

// Outcome is what became of one operation: its Result, unless there is a Problem.
type Outcome struct {
	Result  Result
	Problem *Problem
	// Ack is the ack that was given, which may be stronger than the one asked for.
	Ack Ack
}
