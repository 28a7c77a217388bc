package httpserver

import (
	"context"
	"sync/atomic"
	"time"
)

// deadlines hands out the contexts of requests. Requests that start close together
// share one, which spares each a timer, a channel and a context of its own.
type deadlines struct {
	timeout time.Duration
	current atomic.Pointer[sharedDeadline]
}

type sharedDeadline struct {
	ctx context.Context
	// cancel is never called: the context ends at its deadline, by its own timer.
	cancel context.CancelFunc
	// lastStart is the latest start of a request that may use the context.
	lastStart time.Time
}

// of returns the context of a request that starts now. It ends 2 to 3 percent
// before the timeout, so that the reply too is sent within the timeout.
func (d *deadlines) of(start time.Time) context.Context {
	shared := d.current.Load()
	if shared == nil || start.After(shared.lastStart) {
		deadline := start.Add(d.timeout - d.timeout/50)
		shared = &sharedDeadline{lastStart: start.Add(d.timeout / 100)}
		shared.ctx, shared.cancel = context.WithDeadline(context.Background(), deadline)
		d.current.Store(shared)
	}
	return shared.ctx
}
