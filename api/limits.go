package api

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/ledger"
)

// These bound the memory of requests, whatever callers send. Open connections add to it, up to their own limit.
const (
	maxWrites = 4096
	maxReads  = 1024

	// writeMemory has room for the largest batch, or some thirty of 1,000 debits.
	// That is less than the engine takes, so an excess waits here,
	// instead of being decoded and then refused item by item.
	writeMemory = 56 << 20
	readMemory  = 16 << 20

	// arrivingMemory is the size of each pool for bodies that are on their way.
	arrivingMemory = 24 << 20
	// ordinaryBody is more than a batch of 1,000 debits takes.
	ordinaryBody = 128 << 10

	// itemCost is about what an item of a batch holds in all layers, text apart.
	itemCost = 1536
	// rowCost is the same for a row of a list, with some metadata.
	rowCost = 2 << 10
	// textCopies counts the body, its strings, the script's input and the reply.
	textCopies = 4
	// freeCost is not counted: the limit on requests bounds it well enough.
	freeCost = 4 << 10
)

// bodyKind is the limits on one kind of body.
type bodyKind struct {
	bytes, items int64
	// itemBytes is about the size of the shortest sound item.
	itemBytes int64
}

var (
	singleBody   = bodyKind{bytes: ledger.MaxBodyBytes, items: 1, itemBytes: 1}
	batchBody    = bodyKind{bytes: ledger.MaxBatchBytes, items: ledger.MaxBatch, itemBytes: 48}
	accountsBody = bodyKind{bytes: ledger.MaxBatchBytes, items: ledger.MaxBatch, itemBytes: 16}
)

// cost estimates the memory that a body holds until its reply is sent.
func cost(size, items int64) int64 { return size*textCopies + items*itemCost }

// cost guesses the items of a body that has not been decoded.
func (k bodyKind) cost(size int64) int64 { return cost(size, min(size/k.itemBytes, k.items)) }

// limits bounds requests in flight, by number and by the memory that they hold.
type limits struct {
	most             int64
	requests, memory *semaphore.Weighted
	arriving         [2]*semaphore.Weighted
}

func newLimits(requests, memory int64) *limits {
	return &limits{most: requests, requests: semaphore.NewWeighted(requests), memory: semaphore.NewWeighted(memory), arriving: newArrivalPools()}
}

// acquire waits briefly and in order. That absorbs a burst, and keeps small
// requests from starving a large one. It also paces the refusals, each of which
// costs about half as much as a debit, and would otherwise crowd debits out.
func (c *call) acquire(limit *semaphore.Weighted, amount int64, patience time.Duration) bool {
	if limit.TryAcquire(amount) {
		return true
	}
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return limit.Acquire(ctx, amount) == nil
}

func (c *call) admit() *ledger.Problem {
	if !c.acquire(c.limits.requests, 1, c.timeout/20) {
		return ledger.Refuse(ledger.Unavailable, "this instance is at its limit of %d requests at once", c.limits.most)
	}
	c.admitted = true
	return nil
}

func (c *call) leave() {
	if c.admitted {
		c.admitted = false
		c.limits.requests.Release(1)
	}
}

var errNoMemory = ledger.Refuse(ledger.Unavailable, "this instance is at its limit of memory for large requests; send fewer at once")

// reserve sets the memory that the call holds, until it is called again or the
// call ends.
func (c *call) reserve(total int64) *ledger.Problem {
	more := total - c.reserved
	if more <= freeCost {
		c.release(total)
		return nil
	}
	if !c.acquire(c.limits.memory, more, c.timeout/5) {
		return errNoMemory
	}
	c.reserved = total
	return nil
}

// release gives back what the call holds beyond keep.
func (c *call) release(keep int64) {
	if c.reserved > keep {
		c.limits.memory.Release(c.reserved - keep)
		c.reserved = keep
	}
}
