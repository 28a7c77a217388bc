package model

import "cmp"

func (d *decision) revoke() {
	var amount int64
	isPlain := false
	if d.op.Grant != "" {
		amount = d.revokeAllowance()
	} else if given, found := d.referred("credit"); found {
		isPlain = !given.op.isGrant()
		if g := d.a.grant(d.op.Ref); g != nil && g.waits() {
			d.revokeUnstarted(&given, g)
			return
		}
		amount = d.revokeCredit(&given)
		d.keys.put(d.a.ID, d.op.Ref, given)
	}
	d.verdict.Amount = amount
	d.fund(d.a, "revocation", d.op.Key, -amount)
	if isPlain {
		d.a.movedPlain(-amount)
	}
}

func (d *decision) revokeCredit(given *use) (amount int64) {
	left := given.op.Amount - given.revoked
	g := d.a.grant(d.op.Ref)
	switch {
	case left == 0 || d.op.Amount > left:
		d.refuse("exceeds_remaining")
	case !given.op.isGrant():
		amount = cmp.Or(d.op.Amount, left)
		if amount > d.a.plainFunds() && !d.op.Force {
			d.refuse("insufficient_funds")
		}
	case d.op.Amount > 0:
		amount = d.revokePart(g)
	default:
		d.a.setCut(cut{grant: d.op.Ref, stands: true})
		if g != nil {
			amount = g.free()
			g.Remaining = g.Held
			g.ended = true
		}
	}
	given.revoked += cmp.Or(d.op.Amount, left)
	return amount
}

// revokeUnstarted makes a grant smaller before it starts, or ends it. No money moves.
func (d *decision) revokeUnstarted(given *use, g *Grant) {
	amount := cmp.Or(d.op.Amount, g.Amount)
	if amount > g.Amount {
		d.refuse("exceeds_remaining")
	}
	g.Amount -= amount
	g.ended = g.Amount == 0
	given.revoked += amount
	d.keys.put(d.a.ID, d.op.Ref, *given)
	d.verdict.Amount = amount
	d.fund(d.a, "revocation", d.op.Key, 0)
}

// revokePart takes the operation's amount of a grant, which is nil if it is over.
func (d *decision) revokePart(g *Grant) int64 {
	if g == nil || d.op.Amount > g.free() {
		d.refuse("exceeds_remaining")
		return 0
	}
	g.Remaining -= d.op.Amount
	return d.op.Amount
}

func (d *decision) revokeAllowance() int64 {
	g := d.a.grant(d.op.Grant)
	if g == nil || g.ended {
		d.refuse("operation_not_found")
		return 0
	}
	if d.op.Amount > 0 {
		return d.revokePart(g)
	}
	c := d.a.cutOf(g.Grant)
	if c.stands {
		d.refuse("exceeds_remaining")
	}
	d.a.setCut(cut{grant: g.Grant, excess: c.excess, wasRevoked: true, stands: true, upTo: g.Amount - c.excess})
	amount := g.free()
	g.Remaining -= amount
	return amount
}
