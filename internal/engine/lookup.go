package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// freshCommit is how long after one of its own commits an instance counts on the database being there.
const freshCommit = 10 * time.Millisecond

// skipLookUp reports whether a look-up would tell a group nothing but the cursor, which this instance
// has only just committed. If so, the group takes that cursor.
//
// The cursor is what shows that Redis has not gone back in time, and another instance may have moved it
// since. So no verdict of such a group is given until its record is committed, not even a refusal.
// A batch is always looked up, because a refusal within it could not be decided again in its order.
func (p *Partition) skipLookUp(g *group) bool {
	cursor, age := p.syncer.LastCommit()
	if age > freshCommit || g.Unused == nil || !g.Unused.HoldsFor(&cursor) || !g.Wanted.IsEmpty() {
		return false
	}
	for _, r := range g.requests {
		if !r.durable || len(r.commands) > 1 || !g.Unused.Covers(r.commands[0].ID()) {
			return false
		}
	}
	g.Found = journal.Found{Cursor: cursor}
	g.skippedLookUp = true
	return true
}

// lookUp gives a group the cursor and its rows from SQL. While the database is away the group goes on
// offline, with only the requests that need no commit. It reports whether any requests are left.
func (p *Partition) lookUp(g *group) bool {
	g.skippedLookUp = false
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
