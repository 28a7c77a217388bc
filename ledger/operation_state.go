package ledger

import "time"

// HoldState says whether a hold still reserves funds.
type HoldState string

const (
	// HoldIsOpen reserves funds.
	HoldIsOpen HoldState = "open"
	// HoldIsExpired reserves nothing, but can still be captured.
	HoldIsExpired HoldState = "expired"
	// HoldIsClosed takes no more captures.
	HoldIsClosed HoldState = "closed"
)

// OperationState says what became of an operation. It has only the figures that its type can have.
type OperationState struct {
	// Operation is the operation's own reply. On a split account its figures are the whole account's.
	Operation Result `json:"operation"`
	// State is that of a hold now.
	State HoldState `json:"state,omitempty" enum:"open,expired,closed"`
	// ExpiresAt is the present expiry of a hold that is not closed, or of a live grant.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Remaining is what a hold still reserves, or what is left of a live grant.
	Remaining *int64 `json:"remaining,omitempty" is:"sum"`
	// Captured is what a hold has been charged, by captures, renewals and its expiry.
	Captured *int64 `json:"captured,omitempty" is:"sum"`
	// Refundable is the most that a refund of this key can still give back.
	Refundable *int64 `json:"refundable,omitempty" is:"sum"`
	// Refunded is what has come back of the operation, or of a hold's captures and renewals.
	Refunded *int64 `json:"refunded,omitempty" is:"sum"`
	// Revoked is what has been taken back of a credit, and Lapsed what has expired of it.
	Revoked *int64 `json:"revoked,omitempty" is:"sum"`
	Lapsed  *int64 `json:"lapsed,omitempty" is:"sum"`
	// Legs has each receiver of an operation that paid others.
	Legs []LegState `json:"legs,omitempty"`
	// Entries are the committed ones that followed from the operation, oldest first.
	Entries []Entry `json:"entries"`
	// Next is null once the search has reached the present. Until then the sums are those so
	// far, and the reply for "after" has the later entries and the sums of both.
	Next *string `json:"next"`
}

// LegState says what became of one leg of a payment.
type LegState struct {
	To     string `json:"to" is:"id"`
	Amount int64  `json:"amount" is:"amount"`
	// Refunded is what the receiver has given back, or is being asked for.
	Refunded int64 `json:"refunded" is:"sum"`
	// Refundable is the most that a refund can still take from it.
	Refundable int64 `json:"refundable" is:"sum"`
	// Rejected is the receiver's reason if it turned the leg down. The money has then come back by itself.
	Rejected Code `json:"rejected,omitempty"`
}

// OperationQuery asks what became of an operation. Its Limit bounds the entries of one reply.
type OperationQuery struct {
	Account, Key string
	Paging
}
