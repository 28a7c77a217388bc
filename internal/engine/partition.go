package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
)

// maxInFlight bounds the commands that one partition holds between arrival and reply.
const maxInFlight = 40_000

// Partition is one partition's write path. Its look-up, its script call and its
// commit each have a goroutine, so that three groups can be under way.
type Partition struct {
	Index  int
	engine *Engine
	redis  *cache.Partition
	syncer *syncer.Syncer

	queue queue
	ready chan *group

	inFlight atomic.Int64
	// journalAcks counts the requests in flight that can do without the database.
	journalAcks atomic.Int64
	// denial is the last ErrDenied of a write, until one goes through.
	denial atomic.Pointer[string]
}

func startPartition(e *Engine, redis *cache.Cache, index int) *Partition {
	p := &Partition{
		engine: e, Index: index, syncer: syncer.New(e.DB, redis, index, e.Config.Config),
		queue: queue{ripe: make(chan struct{}, 1)}, ready: make(chan *group),
	}
	p.redis = p.syncer.Redis
	e.workers.Go(func() { p.syncer.Run(e.running) })
	e.workers.Go(p.mergeAndLookUp)
	e.workers.Go(func() {
		for g := range p.ready {
			p.apply(g)
		}
	})
	return p
}

// Sync commits all that the journal has now.
func (p *Partition) Sync(ctx context.Context) error { return p.syncer.Recover(ctx) }

// finish hands a request back to its caller. Each that was queued gets here exactly once.
func (p *Partition) finish(r *request, failure *ledger.Problem) {
	p.inFlight.Add(-int64(len(r.commands)))
	if !r.durable {
		p.journalAcks.Add(-1)
	}
	p.queue.done(r)
	r.failure = failure
	close(r.done)
}

func (p *Partition) fail(requests []*request, failure *ledger.Problem) {
	for _, r := range requests {
		p.finish(r, failure)
	}
}

// group is the requests of one script call.
type group struct {
	requests []*request
	cache.Group
}

func (g *group) deadline() (latest time.Time) {
	for _, r := range g.requests {
		if r.deadline.After(latest) {
			latest = r.deadline
		}
	}
	return latest
}

// keep fails the requests for which ok is false, and reports whether any are left.
func (p *Partition) keep(g *group, failure *ledger.Problem, ok func(*request) bool) bool {
	kept := g.requests[:0]
	for _, r := range g.requests {
		if ok(r) {
			kept = append(kept, r)
		} else {
			p.finish(r, failure)
		}
	}
	g.requests = kept
	return len(kept) > 0
}

func (p *Partition) mergeAndLookUp() {
	defer close(p.ready)
	for {
		select {
		case <-p.engine.running.Done():
			return
		case <-p.queue.ripe:
		}
		g := &group{requests: p.queue.take(p.syncer.Shared())}
		if !p.keep(g, tooLate, func(r *request) bool { return r.state.Load() != abandoned }) {
			continue
		}
		if p.foresee(g); p.lookUp(g) {
			p.ready <- g
		}
	}
}
