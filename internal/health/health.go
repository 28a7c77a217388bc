// Package health knows how an instance and its stores are doing, and how much traffic there is.
// Instances share what they know through the database, so any of them can show the whole.
package health

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// forgetAfter is how long an instance that died without leaving stays in the database.
const forgetAfter = time.Hour

// Monitor watches over one instance.
type Monitor struct {
	engine  *engine.Engine
	redis   *cache.Cache
	traffic *traffic

	// writeError is why the last heartbeat could not be written.
	writeError atomic.Pointer[error]
	// schemaError is set once a later release has migrated the database.
	schemaError atomic.Pointer[error]

	stop    context.CancelFunc
	beating sync.WaitGroup
}

// Start writes a first heartbeat, and then one every second until Stop.
func Start(ctx context.Context, e *engine.Engine, redis *cache.Cache) *Monitor {
	m := &Monitor{engine: e, redis: redis, traffic: newTraffic()}
	m.heartbeat(ctx)
	ctx, m.stop = context.WithCancel(context.WithoutCancel(ctx))
	m.beating.Go(func() { m.beatUntilDone(ctx) })
	return m
}

// Stop ends the heartbeats.
func (m *Monitor) Stop() {
	m.stop()
	m.beating.Wait()
}

// Leave takes a stopped instance off the list of those that run.
func (m *Monitor) Leave(ctx context.Context) error {
	return m.engine.DB.Leave(ctx, m.traffic.instance, m.engine.Now().Add(-forgetAfter))
}

// Count adds operations to the traffic.
func (m *Monitor) Count(ops []ledger.Operation, outcomes []ledger.Outcome) {
	m.traffic.count(ops, outcomes)
}

// CountRefused adds an atomic batch that was refused.
func (m *Monitor) CountRefused(ops []ledger.Operation, refusal error) {
	m.traffic.countRefused(ops, refusal)
}

// Ready fails once a later release has migrated the database, so that callers are sent elsewhere.
func (m *Monitor) Ready() error {
	if err := m.schemaError.Load(); err != nil {
		return *err
	}
	return nil
}

func (m *Monitor) beatUntilDone(ctx context.Context) {
	ticker := time.NewTicker(persist.ReportEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			m.heartbeat(ctx)
		}
	}
}

// heartbeat says that the instance runs, and has Redis's clock read. It is a real write, so even on
// an idle ledger it finds a database that is read-only or full.
func (m *Monitor) heartbeat(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, persist.ReportEvery)
	defer cancel()
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { m.engine.ReadClock(ctx) })

	err := m.engine.DB.Report(ctx, persist.Instance{
		ID:      m.traffic.instance,
		SeenAt:  m.engine.Now().UnixMilli(),
		Traffic: m.traffic.endSecond(time.Now()),
	})
	if err == nil || persist.Away(err) {
		// A database that is away or slow shows in other ways.
		m.writeError.Store(nil)
	} else {
		m.writeError.Store(&err)
	}
	if err := m.engine.DB.CheckSchema(ctx); errors.Is(err, persist.ErrNewerSchema) {
		m.schemaError.Store(&err)
	}
}
