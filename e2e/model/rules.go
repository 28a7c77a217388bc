package model

import (
	"cmp"
	"slices"
)

// A decision is one operation on a draft. Its rule changes the draft as if the
// operation succeeded, and gathers every reason to refuse it.
type decision struct {
	*Ledger
	use
	// a is the operation's account.
	a        *Account
	refusals []string
}

var rules = map[string]func(*decision){
	"debit":      (*decision).debit,
	"credit":     (*decision).credit,
	"transfer":   (*decision).transfer,
	"refund":     (*decision).refund,
	"hold":       (*decision).takeHold,
	"capture":    (*decision).capture,
	"release":    (*decision).release,
	"renewal":    (*decision).renew,
	"adjustment": (*decision).adjust,
	"revocation": (*decision).revoke,
	"void":       (*decision).void,
}

func (d *decision) refuse(codes ...string) { d.refusals = append(d.refusals, codes...) }

func (d *decision) is(types ...string) bool { return slices.Contains(types, d.op.Type) }

func (d *decision) decide() {
	d.a = d.find(d.op.Account)
	if d.is("capture", "release", "renewal") && d.Overdue(d.a.ID, d.op.Ref) {
		d.expire(d.a, d.op.Ref)
	}
	lapsedBefore := d.a.Lapsed
	grantsBefore := map[string]int{}
	for _, level := range d.chain(d.a) {
		grantsBefore[level.ID] = level.countGrants()
	}
	d.labels = d.op.Metadata
	rules[d.op.Type](d)
	d.labels = Labels{}
	for _, level := range d.chain(d.a) {
		level.settle()
		// Money that comes back makes used-up grants live again.
		if level.countGrants() > max(maxGrants, grantsBefore[level.ID]) {
			d.refuse("too_many_grants")
		}
		touched := level == d.a || !d.is("credit", "adjustment", "revocation")
		if level.Status == "closed" && touched && !d.is("void") {
			d.refuse("account_closed")
		}
	}
	if d.a.Kind == "suspense" && d.is("hold", "refund", "adjustment", "revocation") ||
		d.a.Kind == "unfunded" && d.is("credit", "adjustment") {
		d.refuse("invalid_request")
	}
	figures := d.a.Figures()
	figures.Amount = d.verdict.Amount
	d.verdict.Figures = figures
	d.verdict.Lapsed = d.a.Lapsed - lapsedBefore
}

// allow says how much new spending there may be of an amount. A partial operation needs no more than least.
func (d *decision) allow(amount, least int64) int64 {
	if d.op.Force || amount == 0 {
		return amount
	}
	if !d.op.Partial {
		least = amount
	}
	most, refusals := d.room(d.a, least)
	d.refuse(refusals...)
	return max(least, min(amount, most))
}

// allowAny is allow for a live hold's renewal, which goes ahead with nothing if it is partial.
func (d *decision) allowAny(amount int64) int64 {
	if !d.op.Partial {
		return d.allow(amount, amount)
	}
	most, _ := d.room(d.a, amount)
	return min(amount, most)
}

// pay notes what the operation has paid, which a forced one counts when it occurred.
func (d *decision) pay(s allocation) {
	if d.op.Force && !d.op.OccurredAt.IsZero() {
		s = d.backdate(d.a, s, d.op.OccurredAt)
	}
	d.paid = s
	d.verdict.Amount = s.total()
}

func (d *decision) debit() {
	d.pay(d.spend(d.a, d.allow(d.op.Amount, 1)))
	d.verdict.Grants = d.paid.byGrant()
	d.writeAll(d.a, "debit", d.op.Key, -d.paid.total())
	d.payReceivers(d.paid.total())
}

// writeOff takes an amount off the item of a register that the operation names. Other accounts have no items.
func (d *decision) writeOff(amount int64) {
	code := d.op.Code
	left, found := d.items.get(d.a.ID, code)
	switch {
	case (d.a.Kind == "suspense") != (code != ""):
		d.refuse("invalid_request")
	case code == "":
	case !found:
		d.refuse("code_not_found")
	case amount > left:
		d.refuse("exceeds_remaining")
	default:
		d.items.put(d.a.ID, code, left-amount)
		if amount == left {
			d.a.openItems--
		}
	}
}

// isGrant reports whether a credit makes a grant.
func (op Op) isGrant() bool {
	hasTimes := !op.ExpiresAt.IsZero() || op.ExpiresIn != "" || !op.StartsAt.IsZero()
	return hasTimes || op.Priority != nil || op.AppliesTo != Restriction{}
}

func (d *decision) credit() {
	op := d.op
	d.verdict.Amount = op.Amount
	if !op.isGrant() {
		d.receive(d.a, "credit", op.Code, op.Amount)
		d.a.movedPlain(op.Amount)
		return
	}
	g := grantOf(op, d.now)
	isOver := !g.ExpiresAt.IsZero() && (!g.ExpiresAt.After(d.now) || !g.ExpiresAt.After(op.StartsAt))
	if d.a.Kind != "" || op.Code != "" || isOver {
		d.refuse("invalid_request")
	}
	if d.a.countGrants() >= maxGrants {
		d.refuse("too_many_grants")
	}
	d.fund(d.a, "credit", op.Key, g.Remaining)
	d.a.list(g)
}

// receive gives an account an amount. A register needs a code, since the model cannot guess the service's.
func (d *decision) receive(a *Account, kind, code string, amount int64) {
	d.fund(a, kind, d.op.Key, amount)
	switch {
	case a.Kind != "suspense" && code != "":
		d.refuse("invalid_request")
	case a.Kind != "suspense":
	case d.items.has(a.ID, code):
		d.refuse("code_in_use")
	default:
		d.items.put(a.ID, code, amount)
		a.openItems++
	}
}

// referred returns the use of the operation's ref, if it is of one of some types.
func (d *decision) referred(types ...string) (use, bool) {
	earlier, _ := d.keys.get(d.a.ID, d.op.Ref)
	found := slices.Contains(types, earlier.op.Type)
	if !found {
		d.refuse("operation_not_found")
	}
	return earlier, found
}

func (d *decision) refund() {
	taken, found := d.referred("debit", "capture", "renewal", "transfer")
	if !found {
		return
	}
	left := taken.paid.total()
	amount := cmp.Or(d.op.Amount, left)
	switch {
	case taken.legs != Legs{}:
		amount = d.takeBack(&taken)
	case d.op.Legs != Legs{}:
		d.refuse("invalid_request")
	}
	if amount == 0 || amount > left && taken.op.Type != "transfer" {
		d.refuse("exceeds_remaining")
		return
	}
	d.verdict.Amount = amount
	if taken.op.Type == "transfer" {
		d.keys.put(d.a.ID, d.op.Ref, taken)
		d.refundTransfer(taken, amount)
		d.write(d.a, "refund", d.op.Key, amount)
		return
	}
	var back allocation
	taken.paid, back = taken.paid.split(left - amount)
	d.keys.put(d.a.ID, d.op.Ref, taken)
	back = d.restore(d.a, back, false)
	d.verdict.Grants = back.byGrant()
	d.writeAll(d.a, "refund", d.op.Key, amount)
}

func (d *decision) adjust() {
	delta := d.op.Amount
	if target, given := d.op.Balance.(int64); given {
		delta = target - d.a.Balance
	}
	if funds := d.a.plainFunds(); -delta > funds {
		delta = -funds
		if !d.op.Partial || funds == 0 {
			d.refuse("insufficient_funds")
		}
	}
	d.verdict.Amount = max(delta, -delta)
	if d.verdict.Amount > Max {
		d.refuse("balance_overflow")
	}
	d.fund(d.a, "adjustment", d.op.Key, delta)
	d.a.movedPlain(delta)
}

func (d *decision) void() {
	if earlier, used := d.keys.get(d.a.ID, d.op.Ref); used && !earlier.voided {
		d.refuse("already_applied")
	}
	d.keys.put(d.a.ID, d.op.Ref, use{voided: true})
	d.write(d.a, "void", d.op.Key, 0)
}
