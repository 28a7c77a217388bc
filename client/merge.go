package client

import (
	"context"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// mergeFlights is more than one so that a batch can be decided while the one
	// before it commits.
	mergeFlights = 4
	// mergeSize keeps a caller from waiting behind a very long batch.
	mergeSize = 1000
)

// merger queues the operations that arrive while all flights are out. It has no
// timer, and no goroutine while it is idle.
type merger struct {
	mu      sync.Mutex
	waiting []*call
	flights int
}

type call struct {
	*item[ledger.Result]
	done chan struct{}
}

// sendMerged makes one attempt. Retries are the caller's, so that one
// rate-limited account does not hold up those that shared its batch.
func (c *Client) sendMerged(ctx context.Context, op ledger.Operation) (*ledger.Result, *failure) {
	if err := ctx.Err(); err != nil {
		return nil, &failure{err: err}
	}
	own := &call{newItem[ledger.Result](op, nil), make(chan struct{})}
	if c.merger.join(own) {
		go c.fly()
	}
	select {
	case <-own.done:
		return own.result, own.failed
	case <-ctx.Done():
		return nil, &failure{err: ctx.Err(), doubt: !c.merger.leave(own)}
	}
}

func (c *Client) fly() {
	for calls, items := c.merger.take(); len(calls) > 0; calls, items = c.merger.take() {
		// No one caller's context may end a request that others share.
		operationBatch.send(context.Background(), c, items)
		for _, sent := range calls {
			close(sent.done)
		}
	}
}

// join queues a call, and reports whether to start another flight.
func (m *merger) join(c *call) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = append(m.waiting, c)
	if m.flights == mergeFlights {
		return false
	}
	m.flights++
	return true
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

// take gives a flight its next batch. An empty one ends the flight.
func (m *merger) take() ([]*call, []*item[ledger.Result]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	items := make([]*item[ledger.Result], min(len(m.waiting), mergeSize))
	for i := range items {
		items[i] = m.waiting[i].item
	}
	count := fitting(items)
	if count == 0 {
		m.flights--
	}
	calls := m.waiting[:count]
	m.waiting = m.waiting[count:]
	return calls, items[:count]
}
