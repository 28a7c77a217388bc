package model

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	defaultPriority = 50
	maxGrants       = 100
)

// Grant is money with a priority, which may expire.
type Grant struct {
	Grant     string      `json:"grant"`
	Amount    int64       `json:"amount"`
	Remaining int64       `json:"remaining"`
	Held      int64       `json:"held"`
	Priority  int         `json:"priority"`
	ExpiresAt time.Time   `json:"expires_at"`
	StartsAt  time.Time   `json:"starts_at"`
	AppliesTo Restriction `json:"applies_to"`
	// ended says that it has expired, or was revoked.
	ended bool
	// gained is what has just been given or freed, and is yet to pay off debt.
	gained int64
}

func (g *Grant) live() bool { return !g.ended && g.Remaining > 0 }

func ofAllowance(grant string) bool { return strings.HasPrefix(grant, "§") }

// free is what the grant has for new spending.
func (g *Grant) free() int64 {
	if g.ended {
		return 0
	}
	return g.Remaining - g.Held
}

// Grants returns the live grants in spending order, and among them those that are yet to start, with all they will have.
func (a Account) Grants() []Grant {
	listed := slices.DeleteFunc(slices.Clone(a.grants), func(g Grant) bool { return !g.live() && !g.waits() })
	for i := range listed {
		if listed[i].waits() {
			listed[i].Remaining = listed[i].Amount
		}
	}
	return listed
}

// countGrants counts the live grants that the limit is about. An allowance's are not among them.
func (a *Account) countGrants() (count int) {
	for _, g := range a.grants {
		if (g.live() || g.waits()) && !ofAllowance(g.Grant) {
			count++
		}
	}
	return count
}

func (a *Account) grant(name string) *Grant {
	if i := slices.IndexFunc(a.grants, func(g Grant) bool { return g.Grant == name }); i >= 0 {
		return &a.grants[i]
	}
	return nil
}

// list puts a new grant in its place, which is behind its equals.
func (a *Account) list(g Grant) {
	never := time.Unix(1<<40, 0)
	g.gained = g.Remaining
	a.grants = append(a.grants, g)
	a.Granted = true
	slices.SortStableFunc(a.grants, func(x, y Grant) int {
		return cmp.Or(x.Priority-y.Priority, cmp.Or(x.ExpiresAt, never).Compare(cmp.Or(y.ExpiresAt, never)))
	})
}

// plain returns the money that is no grant's, and how much of that is held.
func (a *Account) plain() (balance, held int64) {
	balance, held = a.Balance, a.Held
	for _, g := range a.grants {
		balance -= g.Remaining
		held -= g.Held
	}
	return balance, held
}

// plainFunds is what a transfer, an adjustment or a revocation may take.
func (a *Account) plainFunds() int64 {
	balance, held := a.plain()
	if slices.ContainsFunc(a.grants, func(g Grant) bool { return g.live() }) {
		return max(0, balance-held)
	}
	return max(0, balance-held+a.Overdraft)
}

// settle pays off debt with what grants have gained, and forgets those that are over.
func (a *Account) settle() {
	a.withdrawn = min(a.withdrawn, a.debt())
	for i := range a.grants {
		g := &a.grants[i]
		part := min(a.unpaid(), g.gained, g.free())
		if g.restricted() {
			part = 0
		}
		g.Remaining -= part
		g.gained = 0
		a.recordRepayment(g.Grant, part)
	}
	a.grants = slices.DeleteFunc(a.grants, func(g Grant) bool { return g.ended && g.Remaining == 0 })
}

func (a *Account) lapse(amount int64, at time.Time) {
	if amount > 0 {
		a.Balance -= amount
		a.Lapsed += amount
		a.planned = at
	}
}

// clear takes from a grant that has ended all that no hold reserves.
func (a *Account) clear(name string, at time.Time) {
	g := a.grant(name)
	if !g.ended {
		return
	}
	left := g.Remaining - g.Held
	g.Remaining = g.Held
	a.writeOff(name, left, at)
}

// writeOff lapses money of a grant that has ended. An allowance's rolls over as far as it may.
func (a *Account) writeOff(grant string, left int64, at time.Time) {
	if ofAllowance(grant) && a.allows() && left > 0 {
		left -= a.carry(left)
	}
	a.lapse(left, at)
}

// catchUp goes through each moment up to now at which a grant starts or expires, or a period turns.
func (a *Account) catchUp(now time.Time) {
	for {
		at := now.Add(1)
		if a.allows() && a.sold.until.Before(at) {
			at = a.sold.until
		}
		for _, g := range a.grants {
			if !g.ended && !g.ExpiresAt.IsZero() && g.ExpiresAt.Before(at) {
				at = g.ExpiresAt
			}
			if g.waits() && g.StartsAt.Before(at) {
				at = g.StartsAt
			}
		}
		if at.After(now) {
			return
		}
		a.pass(at)
	}
}

// pass ends the grants that expire at a moment, and begins the period and the grants that start then.
func (a *Account) pass(at time.Time) {
	turns := a.allows() && a.sold.until.Equal(at)
	if turns {
		a.sell(at)
	}
	a.endGrants(at)
	if turns {
		a.give(at)
	}
	a.settle()
	a.startGrants(at)
	a.settle()
}

// endGrants ends those that expire at a moment.
func (a *Account) endGrants(at time.Time) {
	for _, g := range slices.Clone(a.grants) {
		if !g.ended && g.ExpiresAt.Equal(at) {
			a.grant(g.Grant).ended = true
			a.clear(g.Grant, at)
		}
	}
}
