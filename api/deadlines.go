package api

import (
	"context"
	"sync/atomic"
	"time"
)

// deadlines hands out the contexts of requests. Those that start close together
// share one, which spares each a timer, a channel and a context of its own.
type deadlines struct {
	timeout time.Duration
	current atomic.Pointer[sharedDeadline]
}

type sharedDeadline struct {
	ctx context.Context
	// cancel is never called: the context ends at its deadline, by its own timer.
	cancel context.CancelFunc
	// until is the last start of a request that may use it.
	until time.Time
}

// of returns the context of a request. It ends 2 to 3 percent before the
// timeout, so that the reply too is within it.
func (d *deadlines) of(started time.Time) context.Context {
	shared := d.current.Load()
	if shared == nil || started.After(shared.until) {
		shared = &sharedDeadline{until: started.Add(d.timeout / 100)}
		shared.ctx, shared.cancel = context.WithDeadline(context.Background(), started.Add(d.timeout-d.timeout/50))
		d.current.Store(shared)
	}
	return shared.ctx
}
