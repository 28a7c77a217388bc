package model

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"
)

// A sale is the period that an allowance last granted, as it was sold.
type sale struct {
	// terms has the period's anchor. Its Every is empty if nothing has been sold.
	terms Allowance
	until time.Time
	// part and whole are the lengths of the period, and of the one that it would have been with a timely start.
	part, whole time.Duration
	// carryMax is the most that the period before may roll over into this one.
	carryMax int64
	// number counts the periods, and so names their grants.
	number int
}

// share is what the period gets of an amount.
func (s sale) share(amount int64) int64 {
	product := new(big.Int).Mul(big.NewInt(amount), big.NewInt(int64(s.part)))
	return product.Div(product, big.NewInt(int64(s.whole))).Int64()
}

func (s sale) name(kind string) string { return fmt.Sprint("§", kind, " ", s.number) }

// grant makes one of the period's grants.
func (s sale) grant(kind string, amount int64) Grant {
	g := Grant{Grant: s.name(kind), Amount: amount, Remaining: amount, Priority: defaultPriority, ExpiresAt: s.until}
	if s.terms.Priority != nil {
		g.Priority = *s.terms.Priority
	}
	return g
}

// WithRunningGrant gives an operation whose ref is an allowance's grant the model's name for the running
// period's grant of that kind.
func (l *Ledger) WithRunningGrant(op Op) Op {
	if kind, _, _ := strings.Cut(op.Ref, "/"); ofAllowance(kind) {
		op.Grant = l.find(op.Account).sold.name(strings.TrimPrefix(kind, "§"))
	}
	return op
}

// allows reports whether the account has an allowance that still gives.
func (a *Account) allows() bool { return a.Allowance != nil && a.Status != "closed" }

// sell makes the period that holds a time the running one, from that time on.
func (a *Account) sell(at time.Time) {
	from, until := around(a.anchor.In(a.zone), a.Allowance.Every, at)
	a.sold = sale{
		terms:    *a.Allowance,
		until:    until.UTC(),
		part:     until.Sub(at),
		whole:    until.Sub(from),
		carryMax: a.sold.terms.RolloverMax,
		number:   a.sold.number + 1,
	}
	a.sold.terms.Anchor = a.anchor
}

// give makes the running period's grant.
func (a *Account) give(at time.Time) {
	amount := a.sold.share(a.Allowance.Amount)
	a.list(a.sold.grant("allowance", amount))
	a.Balance += amount
	a.Allowed += amount
	a.planned = at
}

// carry adds to the running period's rollover, and returns how much fitted.
func (a *Account) carry(amount int64) int64 {
	name := a.sold.name("rollover")
	if a.sold.carryMax == 0 || a.cutOf(name).stands {
		return 0
	}
	if a.grant(name) == nil {
		a.list(a.sold.grant("rollover", 0))
	}
	g := a.grant(name)
	amount = min(amount, a.sold.carryMax-g.Amount)
	g.Amount += amount
	g.Remaining += amount
	g.gained += amount
	return amount
}

// followPlan follows a change of the allowance from the one that was, and reports whether the change is valid.
func (a *Account) followPlan(was *Allowance, now time.Time) bool {
	if !a.allows() {
		return true
	}
	plan, sold := a.Allowance, a.sold.terms
	switch {
	case !a.sold.until.After(now):
		a.anchor = cmp.Or(plan.Anchor, now)
		a.sell(now)
		a.sold.part = a.sold.whole
		a.sold.carryMax = plan.RolloverMax
		a.give(now)
	case plan.Apply == "restart":
		a.restart(now)
	default:
		keepsAnchor := plan.Anchor.IsZero() || plan.Anchor.Equal(a.anchor) || plan.Anchor.Equal(sold.Anchor)
		if plan.Apply == "now" && (plan.Every != sold.Every || !keepsAnchor) {
			return false
		}
		a.moveAnchor(was)
		if plan.Apply == "now" {
			a.resell(now)
		}
	}
	a.settle()
	return true
}

func (a *Account) moveAnchor(was *Allowance) {
	switch plan := a.Allowance; {
	case !plan.Anchor.IsZero():
		a.anchor = plan.Anchor
	case was != nil && was.Every == plan.Every:
	case a.sold.terms.Every == plan.Every:
		a.anchor = a.sold.terms.Anchor
	default:
		a.anchor = a.sold.until
	}
}

func (a *Account) restart(now time.Time) {
	for i := range a.grants {
		if g := &a.grants[i]; ofAllowance(g.Grant) && !g.ended {
			g.ExpiresAt = now
		}
	}
	a.anchor = cmp.Or(a.Allowance.Anchor, now)
	a.sell(now)
	if a.sold.whole-a.sold.part <= min(time.Minute, a.sold.whole/2) {
		a.sold.part = a.sold.whole
	}
	a.endGrants(now)
	a.give(now)
}

// resell puts the running period on the allowance's new terms.
func (a *Account) resell(now time.Time) {
	anchor := a.sold.terms.Anchor
	a.sold.terms = *a.Allowance
	a.sold.terms.Anchor = anchor

	g := a.grant(a.sold.name("allowance"))
	amount, taken := a.sold.share(a.Allowance.Amount), g.Amount-g.free()
	c := a.cutOf(g.Grant)
	c.excess = max(0, taken-amount)
	c.stands = c.wasRevoked && amount <= c.upTo
	a.setCut(c)

	gain := max(0, amount-taken) - g.free()
	if c.stands {
		gain = -g.free()
	}
	g.Amount += gain
	g.Remaining += gain
	if gain > 0 {
		g.gained += gain
		a.Balance += gain
		a.Allowed += gain
	} else {
		a.takeBack(-gain, now)
	}
}

// A cut says what is revoked of the money that comes back to a grant.
type cut struct {
	grant string
	// excess is how much more has been taken of the grant than its plan gives.
	excess int64
	// wasRevoked says that the whole grant was revoked, when its plan gave upTo. That stands until the plan gives more.
	wasRevoked, stands bool
	upTo               int64
}

func (a *Account) cutOf(grant string) cut {
	if i := slices.IndexFunc(a.cuts, func(c cut) bool { return c.grant == grant }); i >= 0 {
		return a.cuts[i]
	}
	return cut{grant: grant}
}

// setCut leaves the old list alone, since other ledgers share it.
func (a *Account) setCut(c cut) {
	others := slices.DeleteFunc(slices.Clone(a.cuts), func(other cut) bool { return other.grant == c.grant })
	others = append(others, c)
	a.cuts = others
}

// takeBack revokes money with no operation of a caller.
func (a *Account) takeBack(amount int64, at time.Time) {
	a.lapse(amount, at)
	a.Revoked += amount
}

// withhold revokes its part of an amount that comes back to a grant, and returns that part.
func (a *Account) withhold(grant string, amount int64, now time.Time) int64 {
	c := a.cutOf(grant)
	excess := min(amount, c.excess)
	if excess > 0 {
		c.excess -= excess
		a.setCut(c)
	}
	if g := a.grant(grant); g != nil {
		g.Amount -= excess
	}
	if !c.stands {
		amount = excess
	}
	a.takeBack(amount, now)
	return amount
}
