package engine

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// maxInFlight bounds the commands that one partition holds between arrival and
// reply. It is about half a second's work.
const maxInFlight = 40_000

// lane is one partition's write path. Its look-up, its script call and its
// commit each have a goroutine, so that three groups can be under way.
type lane struct {
	engine    *Engine
	partition int
	redis     *cache.Partition
	syncer    *syncer.Syncer

	queue queue
	ready chan *group

	inFlight atomic.Int64
	// hurried counts the pieces in flight that can do without the database.
	hurried atomic.Int64
}

func startLane(e *Engine, redis *cache.Cache, partition int) *lane {
	l := &lane{
		engine: e, partition: partition, redis: redis.Partition(partition, e.Partitions),
		syncer: syncer.New(e.db, redis, partition, e.Config.Config),
		queue:  queue{ripe: make(chan struct{}, 1)}, ready: make(chan *group),
	}
	e.workers.Go(func() { l.syncer.Run(e.running) })
	e.workers.Go(l.mergeAndLookUp)
	e.workers.Go(func() {
		for g := range l.ready {
			l.apply(g)
		}
	})
	return l
}

var overloaded = unavailable("the service is overloaded")

// enqueue queues commands in their order, or fails them all at once.
func (l *lane) enqueue(ctx context.Context, commands []journal.Command, durable bool) []*piece {
	pieces := cut(ctx, commands, durable)
	if l.inFlight.Add(int64(len(commands))) > maxInFlight {
		l.inFlight.Add(-int64(len(commands)))
		for _, p := range pieces {
			p.failure = overloaded
			close(p.done)
		}
		return pieces
	}
	if !durable {
		l.hurried.Add(int64(len(pieces)))
	}
	l.queue.add(pieces)
	return pieces
}

// finish hands a piece back to its caller. Each that was queued gets here exactly once.
func (l *lane) finish(p *piece, failure *ledger.Problem) {
	l.inFlight.Add(-int64(len(p.commands)))
	if !p.durable {
		l.hurried.Add(-1)
	}
	l.queue.done(p)
	p.failure = failure
	close(p.done)
}

func (l *lane) fail(pieces []*piece, failure *ledger.Problem) {
	for _, p := range pieces {
		l.finish(p, failure)
	}
}

// group is the pieces of one script call.
type group struct {
	pieces []*piece
	cache.Group
}

func (g *group) deadline() (latest time.Time) {
	for _, p := range g.pieces {
		if p.deadline.After(latest) {
			latest = p.deadline
		}
	}
	return latest
}

// keep fails the pieces for which ok is false, and reports whether any are left.
func (l *lane) keep(g *group, failure *ledger.Problem, ok func(*piece) bool) bool {
	kept := g.pieces[:0]
	for _, p := range g.pieces {
		if ok(p) {
			kept = append(kept, p)
		} else {
			l.finish(p, failure)
		}
	}
	g.pieces = kept
	return len(kept) > 0
}

func (l *lane) mergeAndLookUp() {
	defer close(l.ready)
	for {
		select {
		case <-l.engine.running.Done():
			return
		case <-l.queue.ripe:
		}
		g := &group{pieces: l.queue.take()}
		if l.keep(g, tooLate, func(p *piece) bool { return p.state.Load() != abandoned }) && l.lookUp(g) {
			l.ready <- g
		}
	}
}

// lookUp gives a group the cursor and its rows from SQL. Without the database
// the group goes blind, with only the pieces that may. It reports whether any are left.
func (l *lane) lookUp(g *group) bool {
	if !l.engine.outage.Load() {
		found, err := l.find(g)
		switch {
		case err == nil:
			l.syncer.Saw(found.Cursor)
			g.Found, g.Blind = found, false
			return true
		case errors.Is(err, persist.ErrNoPartition):
			l.fail(g.pieces, unavailable("the ledger was repartitioned, and this instance must be restarted"))
			return false
		case errors.Is(err, context.DeadlineExceeded) && l.hurried.Load() == 0:
			// The callers' time ran out, which may have been short.
			l.fail(g.pieces, noDatabase)
			return false
		}
		l.engine.noteOutage(err)
	}
	g.Found, g.Accounts, g.Blind = journal.Found{Cursor: l.syncer.Cursor()}, nil, true
	return l.keep(g, noDatabase, func(p *piece) bool { return !p.durable })
}

// find waits for a slow database as long as the callers do, unless a piece that
// can do without it is kept waiting.
func (l *lane) find(g *group) (journal.Found, error) {
	wanted := journal.Wanted{Accounts: g.Accounts}
	for _, p := range g.pieces {
		for i := range p.commands {
			want(&wanted, &p.commands[i])
		}
	}
	deadline := g.deadline()
	if earliest := time.Now().Add(patience); deadline.Before(earliest) {
		deadline = earliest
	}
	ctx, cancel := context.WithDeadline(l.engine.running, deadline)
	defer cancel()
	impatience := time.AfterFunc(patience, func() {
		for ctx.Err() == nil && l.hurried.Load() == 0 {
			time.Sleep(probeEvery)
		}
		cancel()
	})
	defer impatience.Stop()
	return l.engine.db.LookUp(ctx, l.partition, wanted)
}
