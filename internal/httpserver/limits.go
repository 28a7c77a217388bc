package httpserver

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// These bound the memory of requests, whatever callers send. Open connections add
// to it, up to their own limit.
const (
	maxWrites = 4096
	maxReads  = 1024

	// writeMemory has room for the largest batch, or for some thirty batches of
	// 1,000 debits. That is less than the engine takes, so an excess waits here
	// instead of being decoded and then refused item by item.
	writeMemory = 56 << 20
	readMemory  = 16 << 20
	// uploadMemory is the size of each of the two pools for bodies that are still arriving.
	uploadMemory = 24 << 20

	// smallReservation is not counted, since the limit on requests bounds it well enough.
	smallReservation = 4 << 10

	memoryLimit = "memory for large requests; send fewer at once"
)

// Limits is what all the requests of one server share.
type Limits struct {
	deadlines deadlines
	// Reads have their own limits, so that a flood of writes can be watched.
	reads, writes budget
	// A body that is still arriving holds its first ordinaryBody bytes in one pool,
	// and the rest in another. Long bodies that stall can thus fill only the second
	// pool, which a batch of ordinary size does not need.
	ordinaryUploads, longUploads *Pool
	// lasting counts the connections whose request has no timeout, such as a stream.
	lasting *Pool
}

// budget bounds requests in flight, by their number and by the memory that they hold.
type budget struct {
	requests, memory *Pool
}

func newBudget(requests, memory int64) budget {
	return budget{
		requests: NewPool(requests, fmt.Sprintf("%d requests at once", requests)),
		memory:   NewPool(memory, memoryLimit),
	}
}

// NewLimits returns the limits of a server with this request timeout and this Config.MaxConnections.
func NewLimits(timeout time.Duration, maxConnections int) *Limits {
	// A quarter of the connections is kept for requests that end soon, and so take turns.
	lasting := int64(max(1, cmp.Or(maxConnections, DefaultMaxConnections)*3/4))
	return &Limits{
		deadlines:       deadlines{timeout: timeout},
		reads:           newBudget(maxReads, readMemory),
		writes:          newBudget(maxWrites, writeMemory),
		ordinaryUploads: NewPool(uploadMemory, memoryLimit),
		longUploads:     NewPool(uploadMemory, memoryLimit),
		lasting:         NewPool(lasting, fmt.Sprintf("%d connections for streams, the feed and reports", lasting)),
	}
}

// A request waits briefly for room before it is refused. That absorbs a burst. It
// also paces the refusals, each of which costs about half as much as a debit, and
// which would otherwise crowd the debits out.
func (l *Limits) waitForAdmission() time.Duration { return l.deadlines.timeout / 20 }
func (l *Limits) waitForMemory() time.Duration    { return l.deadlines.timeout / 5 }

// take takes an amount from a pool for this request, and waits for it at most so long.
func (e *Exchange) take(ctx context.Context, pool *Pool, amount int64, wait time.Duration) *ledger.Problem {
	// Trying first spares the usual request a timer.
	if pool.TryTake(e.caller, amount) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return pool.Take(ctx, e.caller, amount)
}

// Admit counts the request among those in flight, until Leave or End.
func (e *Exchange) Admit(ctx context.Context) *ledger.Problem {
	if problem := e.take(ctx, e.budget.requests, 1, e.limits.waitForAdmission()); problem != nil {
		return problem
	}
	e.admitted = true
	return nil
}

// Leave undoes Admit and Reserve, for a request that goes on to wait.
func (e *Exchange) Leave() {
	if e.admitted {
		e.admitted = false
		e.budget.requests.Release(e.caller, 1)
	}
	e.releaseAbove(0)
}

// Reserve sets the memory that the request holds, until the next Reserve, Leave or End.
func (e *Exchange) Reserve(ctx context.Context, total int64) *ledger.Problem {
	more := total - e.reserved
	if more <= smallReservation {
		e.releaseAbove(total)
		return nil
	}
	if problem := e.take(ctx, e.budget.memory, more, e.limits.waitForMemory()); problem != nil {
		return problem
	}
	e.reserved = total
	return nil
}

func (e *Exchange) releaseAbove(keep int64) {
	if e.reserved > keep {
		e.budget.memory.Release(e.caller, e.reserved-keep)
		e.reserved = keep
	}
}

// KeepConnection lets the request hold its connection past the timeout, until End.
func (e *Exchange) KeepConnection() *ledger.Problem {
	if problem := e.limits.lasting.TryTake(e.caller, 1); problem != nil {
		return problem
	}
	e.lasting = true
	return nil
}
