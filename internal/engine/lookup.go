package engine

import (
	"context"
	"errors"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// lookUp gives a group the cursor and its rows from SQL. While the database is away
// the group goes on offline, with only the requests that may. It reports whether any are left.
func (p *Partition) lookUp(g *group) bool {
	if !p.engine.outage.Load() {
		found, err := p.find(g)
		switch {
		case err == nil:
			p.syncer.Saw(found.Cursor)
			g.Found, g.Offline = found, false
			return true
		case errors.Is(err, persist.ErrNoPartition):
			p.fail(g.requests, Unavailable("the ledger was repartitioned, and this instance must be restarted"))
			return false
		case !persist.Away(err) || errors.Is(err, context.DeadlineExceeded) && p.journalAcks.Load() == 0:
			// The database is there and has the keys, or the callers' time ran out, which may have been short.
			p.fail(g.requests, p.engine.ProblemOf(err))
			return false
		}
		p.engine.noteOutage(err)
	}
	g.Found, g.Wanted, g.Offline = journal.Found{Cursor: p.syncer.Cursor()}, journal.Wanted{}, true
	return p.keep(g, noDatabase, func(r *request) bool { return !r.durable })
}

// find tries a broken connection again for as long as patience. It waits for a slow
// database as long as the callers do, unless a request that can do without it is kept waiting.
func (p *Partition) find(g *group) (journal.Found, error) {
	wanted, count := g.Wanted, len(g.Wanted.Keys)
	for _, r := range g.requests {
		count += len(r.commands)
	}
	wanted.Keys = append(make([]journal.KeyID, 0, count), wanted.Keys...)
	for _, r := range g.requests {
		for i := range r.commands {
			wanted.Keys = append(wanted.Keys, r.commands[i].ID())
		}
	}
	patient, deadline := time.Now().Add(patience), g.deadline()
	if deadline.Before(patient) {
		deadline = patient
	}
	ctx, cancel := context.WithDeadline(p.engine.running, deadline)
	defer cancel()
	impatience := time.AfterFunc(patience, func() {
		for ctx.Err() == nil && p.journalAcks.Load() == 0 {
			time.Sleep(probeEvery)
		}
		cancel()
	})
	defer impatience.Stop()
	for pause := time.Millisecond; ; pause = min(2*pause, probeEvery) {
		found, err := p.engine.DB.LookUp(ctx, p.Index, wanted)
		if err == nil || errors.Is(err, persist.ErrNoPartition) || !persist.Away(err) || ctx.Err() != nil || time.Now().After(patient) {
			return found, err
		}
		time.Sleep(pause)
	}
}
