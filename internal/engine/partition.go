package engine

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
)

// maxInFlight bounds the commands that one partition holds between arrival and reply.
const maxInFlight = 40_000

// callsAtOnce is how many script calls a partition has under way. With two, Redis has the next
// group to decide while Go reads the reply to the last.
const callsAtOnce = 2

// Partition is one partition's write path. Its look-up, its script calls and its
// commit have goroutines of their own, so that each can work on a different group.
type Partition struct {
	Index  int
	engine *Engine
	redis  *cache.Partition
	syncer *syncer.Syncer

	zones recentZones

	queue queue
	// lookedUp takes groups from the look-up to the script call.
	lookedUp chan *group

	inFlight atomic.Int64
	// journalAcks counts the requests in flight that can do without the database.
	journalAcks atomic.Int64
	// denial is the last ErrDenied of a write, until one goes through.
	denial atomic.Pointer[string]
}

func startPartition(e *Engine, redis *cache.Cache, index int) *Partition {
	p := &Partition{
		Index:    index,
		engine:   e,
		syncer:   syncer.New(e.DB, redis, index, e.Config.Config),
		queue:    queue{ready: make(chan struct{}, 1)},
		lookedUp: make(chan *group),
	}
	p.redis = p.syncer.Redis
	e.workers.Go(func() { p.syncer.Run(e.running) })
	e.workers.Go(p.gatherAndLookUp)
	for range callsAtOnce {
		e.workers.Go(func() {
			for g := range p.lookedUp {
				p.apply(g)
			}
		})
	}
	return p
}

// Sync commits all that the journal has now.
func (p *Partition) Sync(ctx context.Context) error { return p.syncer.Recover(ctx) }

// enqueue takes a request in. It must then get to finish exactly once.
func (p *Partition) enqueue(r *request) {
	p.inFlight.Add(int64(len(r.commands)))
	if !r.durable {
		p.journalAcks.Add(1)
		p.engine.unused.isWanted.Store(true)
	}
	p.queue.add(r)
}

// finish hands a request back to its caller.
func (p *Partition) finish(r *request, failure *ledger.Problem) {
	if r.next != nil {
		p.inFlight.Add(-int64(len(r.verdicts)))
	} else {
		p.inFlight.Add(-int64(len(r.commands)))
	}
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
	cache.Call
	// skippedLookUp says that the cursor is this instance's own last one; see skipLookUp.
	skippedLookUp bool
}

// commands lists those that the group's requests offer.
func (g *group) commands() []*journal.Command {
	count := 0
	for _, r := range g.requests {
		count += r.offered
	}
	commands := make([]*journal.Command, 0, count)
	for _, r := range g.requests {
		for i := range r.offered {
			commands = append(commands, &r.commands[i])
		}
	}
	return commands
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

// isAwaited reports whether the caller of a request may still want it to be decided. A caller who gives
// up marks only the request that it is waiting for, so a later part of its commands goes by the deadline.
func isAwaited(r *request) bool {
	return r.state.Load() != abandoned && (r.turn == firstTurn || time.Now().Before(r.deadline))
}

// inTurn orders a group so that a script call which runs out of work has first served the callers who ask little.
func inTurn(a, b *request) int {
	return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.weight, b.weight))
}

func (p *Partition) gatherAndLookUp() {
	defer close(p.lookedUp)
	for {
		select {
		case <-p.engine.running.Done():
			return
		case <-p.queue.ready:
		}
		g := &group{requests: p.queue.take(p.syncer.Shared())}
		if !p.keep(g, tooLate, isAwaited) {
			continue
		}
		slices.SortStableFunc(g.requests, inTurn)
		p.prefetch(g)
		g.Unused = p.engine.unused.of(p.Index, new(p.syncer.Cursor()))
		if p.skipLookUp(g) || p.lookUp(g) {
			p.lookedUp <- g
		}
	}
}
