package api

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/ledger"
)

// These keep the process under 200 MB whatever callers send.
const (
	maxWrites = 4096
	maxReads  = 1024

	// writeMemory has room for the largest batch, or some thirty of 1,000 debits.
	writeMemory = 56 << 20
	readMemory  = 16 << 20

	// itemCost is about what an operation or a row holds in all layers, text apart.
	itemCost = 1 << 10
	// textCopies counts the body, its strings, the script's input and the reply.
	textCopies = 4
	// freeCost is not counted: the limit on requests bounds it well enough.
	freeCost = 4 << 10
)

// bodyKind is the limits on one kind of body.
type bodyKind struct {
	bytes, items int64
	// itemBytes is about the size of a short item.
	itemBytes int64
}

var (
	singleBody   = bodyKind{bytes: ledger.MaxBodyBytes, items: 1, itemBytes: 1}
	batchBody    = bodyKind{bytes: ledger.MaxBatchBytes, items: ledger.MaxBatch, itemBytes: 64}
	accountsBody = bodyKind{bytes: ledger.MaxBatchBytes, items: ledger.MaxBatch, itemBytes: 16}
)

// cost estimates the memory that a body of that size holds until its reply is sent.
func (k bodyKind) cost(size int64) int64 {
	return size*textCopies + min(size/k.itemBytes, k.items)*itemCost
}

// limits bounds requests in flight, by number and by the memory that they hold.
type limits struct {
	most     int64
	inFlight atomic.Int64
	memory   *semaphore.Weighted
}

func newLimits(requests, memory int64) *limits {
	return &limits{most: requests, memory: semaphore.NewWeighted(memory)}
}

func (l *limits) admit() *ledger.Problem {
	if l.inFlight.Add(1) > l.most {
		l.leave()
		return ledger.Refuse(ledger.Unavailable, "this instance is at its limit of %d requests at once", l.most)
	}
	return nil
}

func (l *limits) leave() { l.inFlight.Add(-1) }

// reserve sets memory aside until the call ends. It waits briefly and in
// order, so that a burst is absorbed and small batches cannot starve a large one.
func (c *call) reserve(cost int64) *ledger.Problem {
	if cost <= freeCost {
		return nil
	}
	if !c.limits.memory.TryAcquire(cost) {
		ctx, cancel := context.WithTimeout(c.ctx, c.timeout/5)
		defer cancel()
		if c.limits.memory.Acquire(ctx, cost) != nil {
			return ledger.Refuse(ledger.Unavailable, "this instance is at its limit of memory for large requests; send fewer at once")
		}
	}
	c.reserved += cost
	return nil
}

func (c *call) release(cost int64) {
	if cost > 0 {
		c.limits.memory.Release(cost)
		c.reserved -= cost
	}
}
