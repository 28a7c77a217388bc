package ledger

import (
	"cmp"
	"time"
)

// Grant is money that has a priority and may expire.
type Grant struct {
	// Grant is the key of the credit that gave it. Those of an allowance start with "§".
	Grant string `json:"grant"`
	// Amount is what was given.
	Amount int64 `json:"amount"`
	// Remaining is what has not been spent. Held is part of it.
	Remaining int64 `json:"remaining"`
	Held      int64 `json:"held"`
	// Priority orders spending, the lowest first.
	Priority  int       `json:"priority"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// StartsAt is given while the grant has not started. It is not in the balance, and cannot be spent, until then.
	StartsAt  time.Time `json:"starts_at,omitzero"`
	AppliesTo AppliesTo `json:"applies_to,omitempty"`
	Metadata  Metadata  `json:"metadata,omitempty"`
}

// GrantPart is what an entry did to one grant.
type GrantPart struct {
	Grant string `json:"grant"`
	// Amount is the grant's part of the entry's delta, without its sign. Of a hold,
	// a release, an expiry or a rollover that moves no money, it is the part of their amount.
	Amount int64 `json:"amount"`
	// Account is the ancestor whose grant it is. The account's own grants have none.
	Account string `json:"account,omitempty"`
	// Held is the signed change of what holds reserve of the grant.
	Held int64 `json:"held,omitempty"`
	// Carried is what rolled over into the grant, or if negative out of it.
	Carried int64 `json:"carried,omitempty"`
	// Repaid is what the grant paid off of the account's debt.
	Repaid int64 `json:"repaid,omitempty"`
}

// Change is what the part adds to its grant's remaining money, given its entry's delta.
func (p GrantPart) Change(delta int64) int64 {
	sign := int64(cmp.Compare(delta, 0))
	return sign*p.Amount + p.Carried - p.Repaid
}
