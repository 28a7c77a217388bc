package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// lookUp gives a group the cursor and its rows from SQL. While the database is away the group goes on
// offline, with only the requests that need no commit. It reports whether any requests are left.
func (p *Partition) lookUp(g *group) bool {
	if !p.engine.outage.Load() {
		found, err := p.find(g)
		// The callers' time may have been short, so to run out of it shows no outage.
		callersGaveUp := errors.Is(err, context.DeadlineExceeded)
		switch {
		case err == nil:
			p.syncer.Saw(found.Cursor)
			g.Found = found
			g.Offline = false
			if g.Unused != nil && !g.Unused.HoldsFor(&found.Cursor) {
				return p.lookUpEveryKey(g)
			}
			return true
		case errors.Is(err, persist.ErrNoPartition):
			p.fail(g.requests, Unavailable("the ledger was repartitioned, and this instance must be restarted"))
			return false
		case !persist.Away(err) || callersGaveUp && !p.shouldGoOffline():
			p.fail(g.requests, p.engine.ProblemOf(err))
			return false
		}
		p.engine.noteOutage(err)
	}
	g.Offline = true
	g.Found = journal.Found{Cursor: p.syncer.Cursor()}
	g.Wanted = journal.Wanted{}
	g.Unused = p.engine.unused.of(p.Index, &g.Found.Cursor)
	return p.keep(g, noDatabase, func(r *request) bool { return !r.durable })
}

// lookUpEveryKey is lookUp for a group whose keys the unused times have not been enough to prove new.
func (p *Partition) lookUpEveryKey(g *group) bool {
	g.Unused = nil
	return p.lookUp(g)
}

// shouldGoOffline reports whether a request that can do without the database is being kept waiting by one
// that is silent. A database that answers other queries is only slow over this one.
func (p *Partition) shouldGoOffline() bool {
	return p.journalAcks.Load() > 0 && p.engine.unused.age() >= patience
}

// find makes the look-up. It tries a broken connection again for a while, and it waits for a slow
// database as long as the callers do, unless it should go offline.
func (p *Partition) find(g *group) (journal.Found, error) {
	commands := g.commands()
	wanted := g.Wanted
	wanted.Keys = slices.Clip(wanted.Keys)
	for _, c := range commands {
		// A key of a time that SQL had not yet seen is either new, or still in Redis.
		if g.Unused == nil || !g.Unused.Covers(c.ID()) {
			wanted.Keys = append(wanted.Keys, c.ID())
		}
	}

	retryUntil := time.Now().Add(patience)
	deadline := g.deadline()
	if deadline.Before(retryUntil) {
		deadline = retryUntil
	}
	ctx, cancel := context.WithDeadline(p.engine.running, deadline)
	defer cancel()
	watch := time.AfterFunc(patience, func() {
		for ctx.Err() == nil && !p.shouldGoOffline() {
			time.Sleep(probeEvery)
		}
		cancel()
	})
	defer watch.Stop()

	for pause := time.Millisecond; ; pause = min(2*pause, probeEvery) {
		found, err := p.engine.DB.LookUp(ctx, p.Index, wanted)
		isAway := err != nil && persist.Away(err) && !errors.Is(err, persist.ErrNoPartition)
		if !isAway || ctx.Err() != nil || time.Now().After(retryUntil) {
			return found, err
		}
		time.Sleep(pause)
	}
}
