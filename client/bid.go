package client

import (
	"errors"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// These are the reasons why [Bid.Win] charges nothing.
var (
	// ErrUnpaid is for a win that came after BidTimeout, or at more than was reserved, when the slice
	// did not have its price.
	ErrUnpaid = errors.New("the win was not paid, because the lease does not have its price")
	// ErrBidSettled is for a second notice.
	ErrBidSettled = errors.New("the bid has already had its notice")
	// ErrBidForgotten is for a notice that comes over an hour after BidTimeout.
	ErrBidForgotten = errors.New("the lease no longer knows whether the bid has had its notice")
)

// Bid is a price that a lease has set aside. It is a small value, which may be copied and used from
// any goroutine. Only the first notice counts, whichever copy gets it.
type Bid struct {
	lease *Lease
	id    bidID
}

// Reserve sets aside the most that a bid can cost, and reports whether the slice had that much.
// The money stays covered until the bid is won or lost, or for BidTimeout, whatever happens to the account.
//
// Reserve, Win and Lose do no I/O, and allocate nothing. Only the lease's table of open bids grows,
// when over 255 are open and that is more than ever before.
func (l *Lease) Reserve(most int64) (Bid, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now := l.now()
	if !l.allows(most, now) {
		return Bid{}, false
	}
	h := l.current
	h.reserved += most
	h.openBids++
	l.reserved += most
	l.demand.mostReserved = max(l.demand.mostReserved, l.reserved)

	// Lost bids never make a slice low, so only this lets a lease that bids learn of a freeze in time.
	if h.idle {
		h.idle = false
		h.sendAt = min(h.sendAt, now+l.config.Every)
		h.joinAt = min(h.joinAt, now+l.config.Every/2)
		l.renewer.wake()
	}
	id := l.bids.add(openBid{hold: h, most: most, deadline: now + l.config.BidTimeout}, now)
	return Bid{lease: l, id: id}, true
}

// Win spends the price and frees the rest of what was set aside. Within BidTimeout, and up to the
// reserved amount, it always succeeds. Any other win is paid from the present slice if that allows, and
// otherwise gets [ErrUnpaid].
//
// It returns the key of the hold that pays. A log of wins by that key is what an operator needs to
// correct the charge of a bidder that has died.
func (b Bid) Win(price int64) (hold string, err error) {
	if b.lease == nil {
		return "", ErrUnpaid
	}
	if price < 0 || price > ledger.MaxAmount {
		return "", ledger.Invalid("a price must be from 0 to %d", ledger.MaxAmount)
	}
	l := b.lease
	l.mutex.Lock()
	defer l.mutex.Unlock()
	bid, isOpen := l.bids.remove(b.id)
	if isOpen {
		l.free(bid)
	} else if err := l.bids.settleOverdue(b.id); err != nil {
		return "", err
	}

	switch {
	case isOpen && price <= bid.most:
		bid.hold.spent += price
		l.spent += price
		return bid.hold.key, nil
	case l.spend(price, l.now()):
		return l.current.key, nil
	default:
		l.unpaid += price
		return "", ErrUnpaid
	}
}

// Lose frees all that was set aside.
func (b Bid) Lose() {
	if b.lease == nil {
		return
	}
	l := b.lease
	l.mutex.Lock()
	defer l.mutex.Unlock()
	bid, isOpen := l.bids.remove(b.id)
	if isOpen {
		l.free(bid)
	} else {
		// A loss moves no money, so it does not matter whether it is the first notice.
		_ = l.bids.settleOverdue(b.id)
	}
}

// free gives what a bid had set aside back to its hold.
func (l *Lease) free(bid openBid) {
	h := bid.hold
	h.reserved -= bid.most
	h.openBids--
	l.reserved -= bid.most
	if h.retired && h.openBids == 0 {
		l.renewer.wake()
	}
}

// freeOverdue frees the bids that have had no notice in time. The book's timer calls it.
func (l *Lease) freeOverdue() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.bids.expire(l.now(), l.free)
}

// openBid is a bid that has had no notice, and is not yet overdue.
type openBid struct {
	hold     *leaseHold
	most     int64
	deadline time.Duration
}
