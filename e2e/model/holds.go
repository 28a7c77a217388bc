package model

import (
	"cmp"
	"time"
)

type hold struct {
	// covers is what later captures need not ask for: what is reserved, or what the expiry has charged.
	covers allocation
	// left is what a capture takes if it names no amount, and used the total so far.
	left, used      int64
	lifetime        time.Duration
	due             time.Time
	expired, closed bool
}

func (op Op) lifetime(otherwise time.Duration) time.Duration {
	given, _ := time.ParseDuration(op.ExpiresIn)
	return cmp.Or(given, otherwise)
}

func (l *Ledger) countHolds(a *Account, change int) {
	for _, level := range l.chain(a) {
		level.openHolds += change
	}
}

// Due returns when an open hold is to expire.
func (l *Ledger) Due(id, key string) (at time.Time, open bool) {
	u, _ := l.keys.get(id, key)
	return u.hold.due, u.op.Type == "hold" && !u.hold.expired && !u.hold.closed
}

// Overdue reports whether a hold waits for the job, or for the next operation on it, to expire it.
func (l *Ledger) Overdue(id, key string) bool {
	due, open := l.Due(id, key)
	return open && !l.now.Before(due)
}

// Expire does the job's work for an overdue hold.
func (l *Ledger) Expire(id, key string) {
	*l = *l.draft()
	l.expire(l.find(id), key)
}

func (l *Ledger) expire(a *Account, key string) {
	u, _ := l.keys.get(a.ID, key)
	if u.op.OnExpiry == "capture" {
		u.hold.covers = l.charge(u.hold.covers)
	} else {
		l.free(a, u.hold.covers)
		u.hold.covers = allocation{}
	}
	u.hold.expired = true
	l.keys.put(a.ID, key, u)
	l.countHolds(a, -1)
	l.writeAll(a, "expiry", key, -u.hold.covers.total())
	for _, level := range l.chain(a) {
		level.settle()
	}
}

func (d *decision) takeHold() {
	amount := d.allow(d.op.Amount, 1)
	lifetime := d.op.lifetime(15 * time.Minute)
	d.hold = hold{covers: d.reserve(d.a, amount), left: amount, lifetime: lifetime, due: d.now.Add(lifetime)}
	d.verdict.Amount = amount
	d.verdict.Grants = d.hold.covers.byGrant()
	d.countHolds(d.a, +1)
	d.writeAll(d.a, "hold", d.op.Key, 0)
}

// onHold applies a rule to the hold that the operation names, and writes one entry for all that it did.
func (d *decision) onHold(rule func(*hold)) {
	u, found := d.referred("hold")
	if !found {
		return
	}
	if u.hold.closed {
		d.refuse("hold_closed")
		return
	}
	// What lapses has entries of its own, and is no part of this one's delta.
	before := d.a.Balance + d.a.Lapsed
	d.labels = u.op.Metadata
	rule(&u.hold)
	if u.hold.closed && !u.hold.expired {
		d.countHolds(d.a, -1)
	}
	d.keys.put(d.a.ID, d.op.Ref, u)
	d.writeAll(d.a, d.op.Type, d.op.Key, d.a.Balance+d.a.Lapsed-before)
}

// book charges an amount to a hold. What that does not cover is new spending.
func (d *decision) book(h *hold, amount int64) {
	var covered allocation
	covered, h.covers = h.covers.split(amount)
	excess := amount - covered.total()
	if d.is("renewal") && !h.expired {
		excess = d.allowAny(excess)
	} else {
		excess = d.allow(excess, max(0, 1-covered.total()))
	}
	if !h.expired {
		covered = d.charge(covered)
	}
	d.pay(covered.plus(d.spend(d.a, excess), !h.expired))
	if !h.expired && d.paid.total() > 0 {
		d.verdict.Grants = d.paid.byGrant()
	}
	h.left = max(0, h.left-d.paid.total())
	h.used += d.paid.total()
}

// giveBack frees what a hold still reserves, or corrects what its expiry charged.
func (d *decision) giveBack(h *hold) {
	if h.expired {
		d.restore(d.a, h.covers, true)
	} else {
		d.free(d.a, h.covers)
	}
	h.covers = allocation{}
}

func (d *decision) capture() {
	d.onHold(func(h *hold) {
		d.book(h, cmp.Or(d.op.Amount, h.left))
		h.closed = d.op.Final == nil
		if h.closed {
			d.giveBack(h)
		}
	})
	d.payReceivers(d.paid.total())
}

func (d *decision) release() {
	d.onHold(func(h *hold) {
		d.verdict.Amount = h.covers.total()
		h.closed = true
		d.giveBack(h)
	})
}

func (d *decision) renew() {
	d.onHold(func(h *hold) {
		if h.expired && !d.op.Closing {
			d.refuse("hold_closed")
			return
		}
		d.book(h, max(0, d.op.Used-h.used))
		d.giveBack(h)
		h.closed = d.op.Closing
		if h.closed {
			return
		}
		for _, level := range d.chain(d.a) {
			level.settle()
		}
		h.left = d.allowAny(cmp.Or(d.op.Amount, h.left))
		h.covers = d.reserve(d.a, h.left)
		h.due = d.now.Add(d.op.lifetime(h.lifetime))
		d.verdict.Reserved = h.left
	})
}
