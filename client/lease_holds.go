package client

import (
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// What a lease has spent or set aside is always covered by a hold, whatever has become of a request under way:
//
//   - A renewal is never partial, so it either reserves all that it asks for or changes nothing. It asks
//     for at least the open bids, and the lesser of the old and the new slice may be used meanwhile.
//   - A hold that cannot be renewed is retired. It takes no new bids, and is closed only when its own
//     are settled. If it expires first it is charged in full, which still covers them.
//   - A request in doubt could land after later ones and shrink the hold, so it is voided before any
//     other is sent for that hold.

// leaseHold is one hold of a lease, from before it is asked for until it is closed. Its durations
// count from Lease.began.
type leaseHold struct {
	// key names the hold once the service has made it, and then never changes.
	key string
	// at is when it was last made or renewed, by the ledger's clock. What it covers counts in the
	// cap periods of that time.
	at time.Time

	// limit bounds spent and reserved together. reported is how much of spent the ledger has booked.
	limit, spent, reserved, reported int64
	openBids                         int
	// usableUntil is when it stops taking new bids, unless it is renewed.
	usableUntil time.Duration
	// periodEnds is the first time after at when a cap's period may turn.
	periodEnds time.Duration

	// retired says that it takes no more bids, and closed that nothing more is to be sent for it.
	retired, closed bool
	// cannotGrow says that the next renewal must ask for no more than the hold has.
	cannotGrow bool
	// undated says that the next report must have no date.
	undated bool

	// lastSent is the last hold or renewal, and inDoubt says that its outcome is unknown.
	lastSent sentRequest
	inDoubt  bool

	// The next request is sent at sendAt. It may join those of other leases from joinAt, and if it
	// is urgent it is sent from notBefore.
	notBefore, joinAt, sendAt time.Duration
	// urgent is set by a refusal, and when less than low is free.
	urgent bool
	low    int64
	// idle says that sendAt was planned for a lease that nobody uses.
	idle bool

	// failures counts the transient failures in a row, and err is why the last request failed.
	failures int
	err      error
}

// sentRequest is a hold or renewal, with how things stood when it was made.
type sentRequest struct {
	ledger.Operation
	at time.Duration
	// used is what the hold had spent, and leaseSpent what the whole lease had.
	used, leaseSpent int64
}

// closesHold reports whether the request is a renewal that reserves nothing.
func (r *sentRequest) closesHold() bool { return r.ZeroAmount }

func (h *leaseHold) free() int64 { return h.limit - h.spent - h.reserved }

func (h *leaseHold) isTaken() bool { return h.key != "" && !h.closed }

// ended reports whether the hold is retired, and the ledger has nothing of it that could be closed.
func (h *leaseHold) ended() bool { return h.closed || h.retired && h.key == "" && !h.inDoubt }

// sendWindow returns when the hold may next send a request, and when it must.
func (h *leaseHold) sendWindow() (earliest, latest time.Duration) {
	switch {
	case h.retired && h.openBids > 0 && !h.inDoubt:
		return forever, forever
	case h.urgent || h.retired:
		return h.notBefore, h.notBefore
	default:
		return h.joinAt, h.sendAt
	}
}

// addHold makes a hold that is yet to be asked for the current one.
func (l *Lease) addHold() {
	l.current = &leaseHold{}
	l.holds = append(l.holds, l.current)
}

// retire has a hold closed as soon as its bids are settled. A new one takes its place, unless the
// lease is ending.
func (l *Lease) retire(h *leaseHold) {
	h.retired = true
	h.usableUntil = 0
	h.notBefore = 0
	if h == l.current && !l.closing {
		l.addHold()
		l.current.err = h.err
	}
}

// untilDue drops the holds that have ended. It returns how long it is until one of the others must
// send a request, and whether none is left.
func (l *Lease) untilDue() (wait time.Duration, ended bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.holds = slices.DeleteFunc(l.holds, (*leaseHold).ended)
	due := forever
	for _, h := range l.holds {
		_, latest := h.sendWindow()
		due = min(due, latest)
	}
	return due - l.now(), len(l.holds) == 0
}

// appendRequests adds a request for each hold that may send one now. The older ones come first, so
// that a new hold can have the money which they free.
func (l *Lease) appendRequests(requests []leaseRequest) []leaseRequest {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := l.now()
	// A renewal would move the open bids into the caps of the next period.
	if h := l.current; !h.retired && h.openBids > 0 && now >= h.periodEnds {
		l.retire(h)
	}
	for _, h := range l.holds {
		earliest, _ := h.sendWindow()
		if earliest <= now && !h.ended() {
			requests = append(requests, leaseRequest{lease: l, hold: h, op: l.nextOperation(h, now)})
		}
	}
	return requests
}

func (l *Lease) nextOperation(h *leaseHold, now time.Duration) ledger.Operation {
	var op ledger.Operation
	switch {
	case h.inDoubt:
		return ledger.Operation{Type: ledger.Void, Account: l.account, Key: NewKey(), Ref: h.lastSent.Key}
	case h.key == "":
		op = l.newHold(now)
	default:
		op = l.renewal(h, now)
		// From here on, only what is covered whether or not the renewal applies may be used.
		h.limit = min(h.limit, h.spent+op.Amount)
	}
	op.Account = l.account
	op.Key = NewKey()
	h.lastSent = sentRequest{Operation: op, at: now, used: h.spent, leaseSpent: l.spent}
	return op
}

func (l *Lease) newHold(now time.Duration) ledger.Operation {
	hold := ledger.Operation{
		Type:      ledger.Hold,
		Amount:    l.nextSlice(0, now),
		Partial:   true,
		OnExpiry:  ledger.Capture,
		ExpiresIn: ledger.Duration(l.config.Lifetime),
		Metadata:  l.config.Metadata,
	}
	// An account that had too little last time is asked for just one bid, since less would be of no use.
	if l.demand.slice == 0 && l.demand.missed != 0 {
		hold.Amount = l.demand.missed
		hold.Partial = false
	}
	return hold
}

func (l *Lease) renewal(h *leaseHold, now time.Duration) ledger.Operation {
	op := ledger.Operation{Type: ledger.Renewal, Ref: h.key, Used: new(h.spent)}
	switch {
	case h.retired:
		op.Reserves(0)
	case h.cannotGrow:
		op.Amount = max(1, h.limit-h.spent)
	default:
		op.Amount = l.nextSlice(h.reserved, now)
	}
	// The date puts the money into the usage of the day whose cap counted it. A closing may give
	// back what an expiry has charged, which has that same date.
	if !h.undated && (h.spent > h.reported || h.retired) {
		op.OccurredAt = h.at
	}
	return op
}

// maxShareOfFunds limits the free part of a slice to 1/32 of what the account has left.
const maxShareOfFunds = 32

// demand is what the size of the next slice is worked out from.
type demand struct {
	// slice is what the last request reserved, and available is what the account had besides.
	slice, available int64
	// since is when that request was made, and spentBefore is what the lease had spent by then.
	since       time.Duration
	spentBefore int64
	// mostReserved is the most that open bids have needed since, and missed the last amount that was refused.
	mostReserved, missed int64
}

// nextSlice is twice what the lease needs between renewals, and at least what its hold has reserved
// for open bids. It at most doubles or halves each time, and takes a small part of what an account
// has left, so that bidders grow side by side and share the end of a budget.
func (l *Lease) nextSlice(reserved int64, now time.Duration) int64 {
	d := &l.demand
	elapsed := max(1, now-d.since)
	spending := float64(l.spent-d.spentBefore) * max(1, float64(l.config.Every)/float64(elapsed))
	needed := spending + float64(d.mostReserved)
	size := max(d.slice/2, int64(2*min(needed, float64(d.slice))))
	// An unfunded budget, or one in its overdraft, does not show what it has left.
	if d.available > 0 {
		size = min(size, reserved+(d.available+d.slice-reserved)/maxShareOfFunds)
	}
	return min(l.config.Most, max(size, l.config.Least, reserved+d.missed))
}
