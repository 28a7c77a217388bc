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

// Allowance gives a grant in each period.
type Allowance struct {
	Amount int64 `json:"amount" required:"true" is:"amount"`
	// Every is day, week, month or year in the account's zone, or a duration from 1s.
	Every string `json:"every" required:"true"`
	// Anchor is the start of some period. Left out, it stays as it was, or is the time of first setting.
	Anchor time.Time `json:"anchor,omitzero"`
	// Priority is that of its grants.
	Priority *int `json:"priority,omitempty" min:"0" max:"100" default:"50"`
	// RolloverMax is the most that is carried over at the end of a period.
	RolloverMax int64 `json:"rollover_max" is:"sum"`

	// RenewsAt is when the period that was last granted ends.
	RenewsAt time.Time `json:"renews_at,omitzero" readonly:"true"`
}

// Length is that of a period which is a duration, and otherwise 0.
func (a *Allowance) Length() time.Duration {
	length, _ := time.ParseDuration(a.Every)
	return length
}

func (a *Allowance) check() *Problem {
	length := a.Length()
	switch {
	case a.Every == "day" || a.Every == "week" || a.Every == "month" || a.Every == "year":
		return nil
	case length < time.Second || length > MaxAllowancePeriod || length%time.Millisecond != 0:
		return Invalid("allowance: every %.40q is not day, week, month, year, "+
			"or a duration of whole milliseconds from 1s to %dh",
			a.Every, int(MaxAllowancePeriod.Hours()))
	default:
		return nil
	}
}
