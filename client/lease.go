package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	defaultRenewal    = time.Second
	defaultLifetime   = 30 * time.Second
	defaultBidTimeout = 5 * time.Second
)

// LeaseConfig is optional throughout.
type LeaseConfig struct {
	// Least is the first slice, and the one that an idle lease keeps. Make it a few bids' worth.
	// The default is 1.
	Least int64
	// Most bounds a slice with its open bids, and so what a crash can cost for each of the lease's
	// holds. By default only the rate of bidding does.
	Most int64
	// Every is how often a lease in use renews. A slice is twice what it spends in that time,
	// and twice what its open bids need. The default is 1 s.
	Every time.Duration
	// Lifetime is how long the hold lasts without a renewal, at least three times Every.
	// The default is 30 s.
	Lifetime time.Duration
	// BidTimeout is how long a bid's price stays set aside if no notice comes. The default is 5 s.
	BidTimeout time.Duration
	// Metadata labels the hold, and so what is spent from it.
	Metadata ledger.Metadata
}

// prepare fills in the defaults, and checks the result.
func (c *LeaseConfig) prepare(account string) *ledger.Problem {
	c.Least = cmp.Or(c.Least, 1)
	c.Most = cmp.Or(c.Most, ledger.MaxAmount)
	c.Every = cmp.Or(c.Every, defaultRenewal)
	c.Lifetime = cmp.Or(c.Lifetime, defaultLifetime).Truncate(time.Millisecond)
	c.BidTimeout = cmp.Or(c.BidTimeout, defaultBidTimeout)
	c.Metadata = maps.Clone(c.Metadata)
	switch {
	case c.Least < 0 || c.Most < c.Least || c.Most > ledger.MaxAmount:
		return ledger.Invalid("a lease needs 1 <= Least <= Most <= %d", ledger.MaxAmount)
	case c.Every < roundGap || c.Lifetime/3 < c.Every || c.Lifetime > ledger.MaxHold:
		return ledger.Invalid("a lease needs an Every of at least %s, and a Lifetime from three times that to %s",
			roundGap, ledger.MaxHold)
	case c.BidTimeout < 0 || c.BidTimeout > ledger.MaxHold:
		return ledger.Invalid("a lease needs a BidTimeout above 0, and of at most %s", ledger.MaxHold)
	default:
		return cmp.Or(ledger.CheckID("account", account), c.Metadata.Check())
	}
}

// Lease spends from an account without calling the service. It holds a slice of the account's
// money, and renews that in the background. If it is not closed, as after a crash, its last
// slice is charged in full. It is safe for concurrent use.
type Lease struct {
	account string
	config  LeaseConfig
	renewer *renewer
	// began is the origin of the lease's times, which follow the monotonic clock.
	began time.Time

	// opened is closed at the service's first verdict, and closed when the renewer has dropped the lease.
	opened, closed chan struct{}

	// mutex guards all that follows, and the holds. It is never held during a request.
	mutex sync.Mutex
	// holds are those that are not closed, oldest first. New bids use only the current one.
	holds   []*leaseHold
	current *leaseHold
	bids    bidBook
	demand  demand
	// spent, reserved and unpaid are the totals that the methods of those names give.
	spent, reserved, unpaid int64

	// closing says that the lease is ending, and closeErr is why a hold could not be closed.
	closing  bool
	closeErr error
	// openAnswered says that opened is closed. openErr is then why there is no lease.
	openAnswered bool
	openErr      error
}

// Lease takes a first slice of an account. If the account cannot spend at present, the lease
// starts empty and goes on trying. The leases of a client share their requests, so open and
// close many at once from as many goroutines.
func (c *Client) Lease(ctx context.Context, account string, config LeaseConfig) (*Lease, error) {
	if problem := config.prepare(account); problem != nil {
		return nil, problem
	}
	l := &Lease{
		account: account,
		config:  config,
		renewer: c.renewer,
		began:   time.Now(),
		opened:  make(chan struct{}),
		closed:  make(chan struct{}),
	}
	l.bids = newBidBook(l.freeOverdue)
	l.addHold()
	c.renewer.add(l)
	select {
	case <-l.opened:
		if l.openErr != nil {
			return nil, l.openErr
		}
		return l, nil
	case <-ctx.Done():
		return nil, cmp.Or(l.Close(ctx), ctx.Err())
	}
}

// Spend takes a cost that is certain from the slice, and reports whether it could. It does no I/O
// and allocates nothing. For a bid, which may be lost, use [Lease.Reserve].
func (l *Lease) Spend(amount int64) bool {
	now := l.now()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.spend(amount, now)
}

func (l *Lease) spend(amount int64, now time.Duration) bool {
	if !l.allows(amount, now) {
		return false
	}
	l.current.spent += amount
	l.spent += amount
	return true
}

// allows reports whether the slice has an amount that is about to be taken. It asks for a renewal
// if it has not, or if that will leave it low.
func (l *Lease) allows(amount int64, now time.Duration) bool {
	if amount < 0 || amount > l.config.Most {
		return false
	}
	h := l.current
	enough := now < h.usableUntil && amount <= h.free()
	if !enough {
		l.demand.missed = amount
	}
	if !h.urgent && (!enough || h.free()-amount < h.low) {
		h.urgent = true
		l.renewer.wake()
	}
	return enough
}

func (l *Lease) now() time.Duration { return time.Since(l.began) }

// Spent is the total of the wins that were paid, and of all that Spend has taken.
func (l *Lease) Spent() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.spent
}

// Reserved is what is set aside for the open bids.
func (l *Lease) Reserved() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.reserved
}

// Unpaid is the total of the wins that got [ErrUnpaid]. The ledger knows nothing of them.
func (l *Lease) Unpaid() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unpaid
}

// Left is what is left of the slice: the most that Reserve or Spend would take now.
func (l *Lease) Left() int64 {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.now() >= l.current.usableUntil {
		return 0
	}
	return l.current.free()
}

// Holds lists the keys of the holds that the lease has not closed, oldest first. There is more than
// one while open bids keep an earlier hold in use.
func (l *Lease) Holds() (keys []string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, h := range l.holds {
		if h.isTaken() {
			keys = append(keys, h.key)
		}
	}
	return keys
}

// Err is why the last request for a slice failed, such as ledger.CapExceeded, or nil if it did not.
func (l *Lease) Err() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	err := l.current.err
	for _, h := range l.holds {
		err = cmp.Or(err, h.err)
	}
	return err
}

// Close stops new bids and waits until the open ones are settled, which takes at most BidTimeout.
// It then books what was spent and frees the rest. If the context ends first, that goes on in the
// background for as long as the process lives.
func (l *Lease) Close(ctx context.Context) error {
	l.mutex.Lock()
	l.closing = true
	for _, h := range l.holds {
		l.retire(h)
	}
	l.mutex.Unlock()
	l.renewer.wake()
	select {
	case <-l.closed:
		return l.closeErr
	case <-ctx.Done():
		return errors.Join(ctx.Err(), l.Err())
	}
}
