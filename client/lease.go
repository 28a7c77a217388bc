package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	defaultRenewal  = time.Second
	defaultLifetime = 30 * time.Second
)

// LeaseConfig is optional throughout.
type LeaseConfig struct {
	// Least is the first slice, and the one that an idle lease keeps. Make it a few spends' worth.
	// The default is 1.
	Least int64
	// Most bounds a slice, and so what a crash can cost. By default only the rate of spending does.
	Most int64
	// Every is how often a lease in use renews. A slice is twice what it spends in that time.
	// The default is 1 s.
	Every time.Duration
	// Lifetime is how long the hold lasts without a renewal, at least three times Every.
	// The default is 30 s.
	Lifetime time.Duration
	// Metadata labels the hold, and so what is spent from it.
	Metadata ledger.Metadata
}

// prepare fills in the defaults, and checks the result.
func (c *LeaseConfig) prepare(account string) *ledger.Problem {
	c.Least = cmp.Or(c.Least, 1)
	c.Most = cmp.Or(c.Most, ledger.MaxAmount)
	c.Every = cmp.Or(c.Every, defaultRenewal)
	c.Lifetime = cmp.Or(c.Lifetime, defaultLifetime).Truncate(time.Millisecond)
	c.Metadata = maps.Clone(c.Metadata)
	switch {
	case c.Least < 0 || c.Most < c.Least || c.Most > ledger.MaxAmount:
		return ledger.Invalid("a lease needs 1 <= Least <= Most <= %d", ledger.MaxAmount)
	case c.Every < roundGap || c.Lifetime/3 < c.Every || c.Lifetime > ledger.MaxHold:
		return ledger.Invalid("a lease needs an Every of at least %s, and a Lifetime from three times that to %s",
			roundGap, ledger.MaxHold)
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

	// Spend uses only these atomics, so it never waits for the renewer.

	// left is the amount that may still be spent, and until is the time at which that ends.
	left, until atomic.Int64
	// low is the level of left below which a renewal becomes urgent.
	low atomic.Int64
	// missed is the amount of the last spend that was refused.
	missed atomic.Int64
	// urgent asks the renewer for a renewal as soon as possible.
	urgent atomic.Bool

	// opened is closed at the service's first verdict, and closed when the renewer has dropped the lease.
	opened, closed chan struct{}
	leaseState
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

// Spend takes an amount from the slice, and reports whether it could. It does no I/O, allocates
// nothing and never waits.
func (l *Lease) Spend(amount int64) bool {
	if amount < 0 || amount > l.config.Most {
		return false
	}
	expired := l.now() >= time.Duration(l.until.Load())
	if expired || !l.take(amount) {
		l.missed.Store(amount)
		l.renewSoon()
		return false
	}
	return true
}

// take subtracts an amount from what is left, and reports whether there was enough.
func (l *Lease) take(amount int64) bool {
	for {
		left := l.left.Load()
		if left < amount {
			return false
		}
		if l.left.CompareAndSwap(left, left-amount) {
			if left-amount < l.low.Load() {
				l.renewSoon()
			}
			return true
		}
	}
}

func (l *Lease) now() time.Duration { return time.Since(l.began) }

func (l *Lease) renewSoon() {
	// The load comes first because it is cheaper than the swap when many goroutines spend at once.
	if !l.urgent.Load() && l.urgent.CompareAndSwap(false, true) {
		l.renewer.wake()
	}
}

// Spent is the total of all that Spend has taken.
func (l *Lease) Spent() int64 {
	l.renewer.mutex.Lock()
	defer l.renewer.mutex.Unlock()
	return l.granted - l.left.Load()
}

// Err is why the last request for a slice failed, such as ledger.CapExceeded, or nil if it did not.
func (l *Lease) Err() error {
	l.renewer.mutex.Lock()
	defer l.renewer.mutex.Unlock()
	return l.err
}

// Close stops the spending, books what was spent and frees the rest. If the context ends first,
// that goes on in the background for as long as the process lives.
func (l *Lease) Close(ctx context.Context) error {
	l.renewer.mutex.Lock()
	l.closing = true
	l.notBefore = 0
	l.limitSpending(0)
	l.renewer.mutex.Unlock()
	l.renewer.wake()
	select {
	case <-l.closed:
		return l.closeErr
	case <-ctx.Done():
		return errors.Join(ctx.Err(), l.Err())
	}
}
