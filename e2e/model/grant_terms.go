package model

import (
	"slices"
	"time"
)

// Labels is as much of an operation's metadata as the model's restrictions look at.
type Labels struct {
	Model string `json:"model,omitempty"`
}

// Restriction is a grant's applies_to. It always has two values, which may be the same, so that it compares with ==.
type Restriction struct {
	Model [2]string `json:"model"`
}

func (g *Grant) restricted() bool { return g.AppliesTo != Restriction{} }

// freeFor is what the grant has for new spending with some metadata.
func (g *Grant) freeFor(labels Labels) int64 {
	if g.restricted() && !slices.Contains(g.AppliesTo.Model[:], labels.Model) {
		return 0
	}
	return g.free()
}

// withheld is the money of the account's grants that is only for spending with other metadata.
func (a *Account) withheld(labels Labels) (sum int64) {
	for _, g := range a.grants {
		sum += g.free() - g.freeFor(labels)
	}
	return sum
}

// SpendableFor is Spendable for a debit with some metadata.
func (l *Ledger) SpendableFor(id string, labels Labels) (int64, []string) {
	labelled := *l
	labelled.labels = labels
	return labelled.Spendable(id)
}

// waits reports whether the grant is yet to start. Nothing remains of it until then.
func (g *Grant) waits() bool { return !g.ended && !g.StartsAt.IsZero() }

// startGrants adds to the balance the grants that start at a moment.
func (a *Account) startGrants(at time.Time) {
	for i := range a.grants {
		g := &a.grants[i]
		if !g.waits() || !g.StartsAt.Equal(at) {
			continue
		}
		g.StartsAt = time.Time{}
		g.Remaining = min(g.Amount, Max-max(0, a.Balance))
		g.gained = g.Remaining
		a.Balance += g.Remaining
		a.Activated += g.Remaining
		a.planned = at
	}
}

// grantOf returns the grant that a credit makes at a time.
func grantOf(op Op, now time.Time) Grant {
	g := Grant{
		Grant:     op.Key,
		Amount:    op.Amount,
		Priority:  defaultPriority,
		ExpiresAt: op.ExpiresAt,
		AppliesTo: op.AppliesTo,
	}
	if priority, given := op.Priority.(int); given {
		g.Priority = priority
	}
	start := op.StartsAt
	if start.IsZero() {
		start = now
	}
	if op.ExpiresIn != "" {
		g.ExpiresAt = start.Add(op.lifetime(0))
	}
	if start.After(now) {
		g.StartsAt = start
	} else {
		g.Remaining = op.Amount
	}
	return g
}

// Left returns what is left of each grant that has any money, by as much of its name as is public.
// Unlike Grants, it has the ended ones that holds keep.
func (a Account) Left() map[string]int64 {
	left := map[string]int64{}
	for _, g := range a.grants {
		if g.Remaining > 0 {
			left[Public(g.Grant)] += g.Remaining
		}
	}
	return left
}
