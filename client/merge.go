package client

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// maxSenders is more than one so that a batch can be decided while the one before it commits.
	maxSenders = 4
	// maxMergedBatch keeps a caller from waiting behind a very long batch.
	maxMergedBatch = 1000
	// maxUnsplitBatch is the most calls that are not worth dividing between two requests.
	maxUnsplitBatch = 32
	// maxYields bounds how long a sender waits for a queue that never stops growing.
	maxYields = 8
)

// merger does the client-side batching of Config.Merge. It queues operations until a sender, which is
// a goroutine with one request under way, takes them. It has no timer, and no goroutine while idle.
type merger struct {
	mu      sync.Mutex
	waiting []*call
	senders int
	// inFlight counts the calls in the senders' requests.
	inFlight int
	// gathering says that one of the senders has yet to take its calls.
	gathering bool
}

// call is an operation whose caller waits until done is closed.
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
	own := &call{
		item: item[ledger.Result]{subject: subjectOf(&op), body: encode(&op)},
		done: make(chan struct{}),
	}
	startSender := c.merger.join(own)
	if startSender {
		go c.sendWaiting()
	}
	select {
	case <-own.done:
		return own.result, own.failed
	case <-ctx.Done():
		withdrawn := c.merger.leave(own)
		return nil, &failure{err: ctx.Err(), doubt: !withdrawn}
	}
}

// sendWaiting is a sender. It goes on for as long as it is needed.
func (c *Client) sendWaiting() {
	for {
		c.merger.gather()
		calls, items, startAnother := c.merger.take()
		if startAnother {
			go c.sendWaiting()
		}
		if len(items) > 0 {
			// The request is shared, so no single caller's context may end it.
			operationBatch.send(context.Background(), c, items)
		}
		stillNeeded := c.merger.finish(len(calls))
		for _, sent := range calls {
			close(sent.done)
		}
		if !stillNeeded {
			return
		}
	}
}

// gather lets the goroutines that are ready to run join first. A reply wakes many
// callers at once, and the first few would otherwise take a request each and
// leave the rest to wait for a whole round trip.
func (m *merger) gather() {
	seen := 0
	for range maxYields {
		m.mu.Lock()
		waiting := len(m.waiting)
		m.mu.Unlock()
		if waiting <= seen || waiting >= maxMergedBatch {
			return
		}
		seen = waiting
		runtime.Gosched()
	}
}

// addSender reports whether the waiting calls need one more sender, and counts it.
// Its caller holds the mutex.
func (m *merger) addSender() bool {
	if m.gathering || m.senders == maxSenders || len(m.waiting) == 0 {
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
	return m.addSender()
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
// holds at most half of all calls under way, so that the service works on one half while the
// callers of the other read their replies.
func (m *merger) take() (calls []*call, items []*item[ledger.Result], startAnother bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	half := max((len(m.waiting)+m.inFlight+1)/2, maxUnsplitBatch)
	items = make([]*item[ledger.Result], min(len(m.waiting), half, maxMergedBatch))
	for i := range items {
		items[i] = &m.waiting[i].item
	}
	count := fitting(items)
	calls = m.waiting[:count]
	m.waiting = m.waiting[count:]
	m.inFlight += count
	m.gathering = false
	return calls, items[:count], m.addSender()
}

// finish ends a request of count calls, and reports whether its sender must go on.
func (m *merger) finish(count int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inFlight -= count
	m.senders--
	return m.addSender()
}
