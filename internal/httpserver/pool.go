package httpserver

import (
	"context"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/ledger"
)

// Caller is who takes from a Pool. The zero Caller stands for callers that cannot
// be told apart, and so it may take the whole pool.
type Caller struct {
	// Key is the name of the caller's API key, or of the key that made its token.
	Key string
	// Token is empty for an API key. Tokens that have the same text here count as
	// one caller, so that a user gains nothing by asking for more of them.
	Token string
}

// A caller may hold this many times what it leaves free. Alone in a pool, an API
// key thus gets four fifths, and a token half. In a busier pool each gets less, so
// there is always room left for a caller that holds nothing.
const (
	keyFactor   = 4
	tokenFactor = 1
)

// Pool is a semaphore of which no caller can take more than its share. The tokens
// of one key each have a share, and together they have as much as a key.
type Pool struct {
	errFull, errShare *ledger.Problem

	mutex sync.Mutex
	free  int64
	held  map[Caller]int64
	// heldByTokens is what all the tokens of each key hold together.
	heldByTokens map[string]int64
	// queues has one queue for each caller that waits, in the order of their turns.
	queues []*queue
}

// queue is the requests of one caller that wait, oldest first. They are served
// in that order, which keeps small ones from starving a large one.
type queue struct {
	caller  Caller
	waiters []*waiter
}

type waiter struct {
	amount  int64
	granted chan struct{}
}

// NewPool returns a pool. Its refusals name the limit, such as "1000 streams".
func NewPool(capacity int64, limit string) *Pool {
	const share = "this API key or token has its share of this instance's limit of %s"
	return &Pool{
		errFull:      ledger.Refuse(ledger.Unavailable, "this instance is at its limit of %s", limit),
		errShare:     ledger.Refuse(ledger.Unavailable, share, limit),
		free:         capacity,
		held:         map[Caller]int64{},
		heldByTokens: map[string]int64{},
	}
}

// TryTake takes an amount if the caller can have it now.
func (p *Pool) TryTake(caller Caller, amount int64) *ledger.Problem {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.tryTake(caller, amount)
}

// Take waits until the caller can have an amount, or the context ends.
func (p *Pool) Take(ctx context.Context, caller Caller, amount int64) *ledger.Problem {
	p.mutex.Lock()
	problem := p.tryTake(caller, amount)
	if problem == nil {
		p.mutex.Unlock()
		return nil
	}
	q := p.queueOf(caller)
	if q == nil {
		q = &queue{caller: caller}
		p.queues = append(p.queues, q)
	}
	w := &waiter{amount: amount, granted: make(chan struct{})}
	q.waiters = append(q.waiters, w)
	p.mutex.Unlock()

	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()
	place := slices.Index(q.waiters, w)
	if place < 0 {
		return nil // The amount was granted just as the context ended.
	}
	q.waiters = slices.Delete(q.waiters, place, place+1)
	p.serveQueues() // A smaller request behind this one may fit.
	return problem
}

// Release gives back an amount that the caller took.
func (p *Pool) Release(caller Caller, amount int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.book(caller, -amount)
	p.serveQueues()
}

func (p *Pool) tryTake(caller Caller, amount int64) *ledger.Problem {
	if problem := p.check(caller, amount); problem != nil {
		return problem
	}
	if p.queueOf(caller) != nil {
		return p.errFull
	}
	p.book(caller, amount)
	return nil
}

// check says why the caller cannot have an amount now.
func (p *Pool) check(caller Caller, amount int64) *ledger.Problem {
	left := p.free - amount
	exceeds := func(held, factor int64) bool { return held > 0 && held+amount > factor*left }
	switch {
	case left < 0:
		return p.errFull
	case caller.Key == "":
		return nil
	case caller.Token == "" && exceeds(p.held[caller], keyFactor):
		return p.errShare
	case caller.Token == "":
		return nil
	case exceeds(p.held[caller], tokenFactor), exceeds(p.heldByTokens[caller.Key], keyFactor):
		return p.errShare
	default:
		return nil
	}
}

// book records that the caller has taken an amount, or given it back if it is negative.
func (p *Pool) book(caller Caller, amount int64) {
	p.free -= amount
	if caller.Key != "" {
		addTo(p.held, caller, amount)
	}
	if caller.Token != "" {
		addTo(p.heldByTokens, caller.Key, amount)
	}
}

// addTo changes a count, and keeps no count of zero.
func addTo[K comparable](counts map[K]int64, key K, amount int64) {
	counts[key] += amount
	if counts[key] == 0 {
		delete(counts, key)
	}
}

func (p *Pool) queueOf(caller Caller) *queue {
	for _, q := range p.queues {
		if q.caller == caller {
			return q
		}
	}
	return nil
}

// serveQueues grants all that now fits. A caller that is served goes to the back,
// so one with many waiting requests gets no more turns than one with a single request.
func (p *Pool) serveQueues() {
	for i := 0; i < len(p.queues); {
		q := p.queues[i]
		if len(q.waiters) == 0 {
			p.queues = slices.Delete(p.queues, i, i+1)
			continue
		}
		first := q.waiters[0]
		if p.check(q.caller, first.amount) != nil {
			i++
			continue
		}
		p.book(q.caller, first.amount)
		close(first.granted)
		q.waiters = q.waiters[1:]
		p.queues = append(slices.Delete(p.queues, i, i+1), q)
	}
}
