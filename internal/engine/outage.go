package engine

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/persist"
)

const (
	// patience is how long a silent store is waited for where there is another way.
	patience = time.Second
	// probeEvery is how often a database that is down is tried.
	probeEvery = 50 * time.Millisecond
)

// outage says that the database has failed or been silent. While it lasts no
// look-up is tried, so callers get their answer at once.
type outage struct{ atomic.Bool }

// noteOutage starts an outage, which ends when the database answers again.
func (e *Engine) noteOutage(cause error) {
	if e.running.Err() != nil || !e.outage.CompareAndSwap(false, true) {
		return
	}
	e.Log.Warn("the database is unavailable", "error", cause.Error())
	e.workers.Go(func() {
		for e.running.Err() == nil {
			ctx, cancel := context.WithTimeout(e.running, patience)
			_, err := e.DB.Cursor(ctx, 0)
			cancel()
			if err == nil || errors.Is(err, persist.ErrNoPartition) || !persist.Away(err) {
				e.outage.Store(false)
				e.Log.Info("the database answers again")
				return
			}
			time.Sleep(probeEvery)
		}
	})
}

// Briefly limits a call to one store, leaving time to turn to the other.
func Briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := patience
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/2)
	}
	return context.WithTimeout(ctx, limit)
}
