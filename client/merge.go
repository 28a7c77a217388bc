package client

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// mergeRequests is more than one so that a batch can be decided while the one
	// before it commits.
	mergeRequests = 4
	// mergeSize keeps a caller from waiting behind a very long batch.
	mergeSize = 1000
	// mergeWhole is the largest crowd that is not worth a second request.
	mergeWhole = 32
	// mergeYields bounds the wait for a crowd that never stops growing.
	mergeYields = 8
)

// merger queues operations until a sender takes them. It has no timer, and no
// goroutine while it is idle.
type merger struct {
	mu      sync.Mutex
	waiting []*call
	// senders have a request each, and sent is how many calls those carry.
	senders, sent int
	// gathering says that one of the senders has yet to take its calls.
	gathering bool
}

type call struct {
	item[ledger.Result]
	done chan struct{}
}

// sendMerged makes one attempt. Retries are the caller's, so that one
// rate-limited account does not hold up those that shared its batch.
func (c *Client) sendMerged(ctx context.Context, op ledger.Operation) (*ledger.Result, *failure) {
	if err := ctx.Err(); err != nil {
		return nil, &failure{err: err}
	}
	own := &call{item[ledger.Result]{body: encode(&op)}, make(chan struct{})}
	if c.merger.join(own) {
		go c.sendWaiting()
	}
	select {
	case <-own.done:
		if own.failed != nil {
			return nil, own.failed
		}
		return resultOf(op.Key, own.result)
	case <-ctx.Done():
		return nil, &failure{err: ctx.Err(), doubt: !c.merger.leave(own)}
	}
}

// sendWaiting is a sender. It goes on for as long as it is needed.
func (c *Client) sendWaiting() {
	for again := true; again; {
		c.merger.gather()
		calls, items, another := c.merger.take()
		if another {
			go c.sendWaiting()
		}
		if len(items) > 0 {
			// No one caller's context may end a request that others share.
			operationBatch.send(context.Background(), c, items)
		}
		again = c.merger.finish(len(calls))
		for _, sent := range calls {
			close(sent.done)
		}
	}
}

// gather lets the goroutines that are ready to run join first. A reply wakes many
// callers at once, and the first few would otherwise take a request each and
// leave the rest to wait for a whole round trip.
func (m *merger) gather() {
	for yields, seen := 0, 0; yields < mergeYields; yields++ {
		m.mu.Lock()
		waiting := len(m.waiting)
		m.mu.Unlock()
		if waiting <= seen || waiting >= mergeSize {
			return
		}
		seen = waiting
		runtime.Gosched()
	}
}

// recruit reports whether the waiting calls need one more sender, and counts it.
// Its caller holds the mutex.
func (m *merger) recruit() bool {
	if m.gathering || m.senders == mergeRequests || len(m.waiting) == 0 {
		return false
	}
	m.gathering = true
	m.senders++
	return true
}

// join queues a call, and reports whether to start a sender.
func (m *merger) join(c *call) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = append(m.waiting, c)
	return m.recruit()
}

// leave withdraws a call, and reports whether that was before it was sent.
func (m *merger) leave(c *call) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.Index(m.waiting, c)
	if i >= 0 {
		m.waiting = slices.Delete(m.waiting, i, i+1)
	}
	return i >= 0
}

// take gives a sender its batch, and reports whether to start another sender. A batch
// holds at most half of a crowd, so that the service works on one half while the
// callers of the other read their replies.
func (m *merger) take() (calls []*call, items []*item[ledger.Result], another bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	half := max((len(m.waiting)+m.sent+1)/2, mergeWhole)
	items = make([]*item[ledger.Result], min(len(m.waiting), half, mergeSize))
	for i := range items {
		items[i] = &m.waiting[i].item
	}
	count := fitting(items)
	calls, m.waiting = m.waiting[:count], m.waiting[count:]
	m.sent += count
	m.gathering = false
	return calls, items[:count], m.recruit()
}

// finish ends a request of count calls, and reports whether its sender must go on.
func (m *merger) finish(count int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent -= count
	m.senders--
	return m.recruit()
}
