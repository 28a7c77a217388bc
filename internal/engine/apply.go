package engine

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
)

// maxCalls bounds the script calls of one group. A cold budget needs four: its
// account, its parent, their zone, and the verdict.
const maxCalls = 12

// apply calls the script until it has what it needs, and hands out the verdicts.
func (l *lane) apply(g *group) {
	ctx, cancel := context.WithDeadline(l.engine.running, g.deadline())
	defer cancel()
	if l.syncer.Halted() != nil && !l.recover(ctx, g) {
		return
	}
	for range maxCalls {
		if !l.keep(g, tooLate, func(p *piece) bool { return p.state.CompareAndSwap(queued, sent) }) {
			return
		}
		applied, err := l.call(ctx, g)
		switch {
		case errors.Is(err, cache.ErrInDoubt):
			l.engine.Log.Warn("a script call failed", "partition", l.partition, "error", err.Error())
			l.fail(g.pieces, inDoubt("Redis did not answer"))
			return
		case err != nil:
			l.fail(g.pieces, noRedis)
			return
		case applied.Standing == cache.OK:
			l.deliver(g, &applied)
			return
		}
		// The script wrote nothing.
		for _, p := range g.pieces {
			p.state.Store(queued)
		}
		if !l.supply(ctx, g, &applied) {
			return
		}
	}
	l.fail(g.pieces, unavailable("the stores are not in step"))
}

func (l *lane) call(ctx context.Context, g *group) (cache.Applied, error) {
	g.Commands = g.pieces[0].commands
	if len(g.pieces) > 1 {
		g.Commands = make([]journal.Command, 0, len(g.pieces))
		for _, p := range g.pieces {
			g.Commands = append(g.Commands, p.commands...)
		}
	}
	g.Now, g.MaxBacklog = l.engine.Now(), l.engine.MaxBacklog
	return l.redis.Apply(ctx, &g.Group)
}

// supply readies a group for another call, and reports whether there can be one.
func (l *lane) supply(ctx context.Context, g *group, reply *cache.Applied) bool {
	switch reply.Standing {
	case cache.Need:
		g.Accounts, g.Zones, g.ZonesAt = append(g.Accounts, reply.Accounts...), append(g.Zones, reply.Zones...), reply.At
		return len(reply.Accounts) == 0 || l.lookUp(g)
	case cache.Stale:
		return l.lookUp(g)
	case cache.Sealed:
		l.fail(g.pieces, unavailable("writes are paused while the journal is drained"))
		return false
	default:
		return l.recover(ctx, g) && l.lookUp(g)
	}
}

// recover has the syncer bring the stores in step, or fails the group.
func (l *lane) recover(ctx context.Context, g *group) bool {
	if g.Blind {
		l.fail(g.pieces, unavailable("Redis must be rebuilt, and the database is unavailable"))
		return false
	}
	err := l.syncer.Recover(ctx)
	if halt := (*syncer.Halt)(nil); errors.As(err, &halt) {
		l.fail(g.pieces, unavailable("writes are stopped: %s", halt.Reason))
	} else if err != nil {
		l.fail(g.pieces, unavailable("Redis is out of step with the database, and is not yet rebuilt"))
	}
	return err == nil
}

// deliver finishes the pieces that need no commit, and has the others confirmed.
func (l *lane) deliver(g *group, applied *cache.Applied) {
	if applied.Record != nil {
		l.syncer.Offer(applied.Record)
	}
	verdicts, waiting := applied.Verdicts, g.pieces[:0]
	deadline := g.deadline()
	for _, p := range g.pieces {
		p.verdicts, verdicts = verdicts[:len(p.commands)], verdicts[len(p.commands):]
		if p.durable && restsOnJournal(p, &g.Found) {
			waiting = append(waiting, p)
		} else {
			l.finish(p, nil)
		}
	}
	if len(waiting) == 0 {
		return
	}
	// All that the verdicts rest on is at or before the head.
	l.syncer.Await(applied.Head, deadline, func(fate syncer.Fate) {
		if fate == syncer.Expired {
			l.fail(waiting, inDoubt("the database did not commit in time"))
			return
		}
		for _, p := range waiting {
			p.unproven = fate != syncer.Committed
			l.finish(p, nil)
		}
	})
}

// restsOnJournal reports whether a verdict is about a key that the look-up did not find in SQL.
func restsOnJournal(p *piece, found *journal.Found) bool {
	for i := range p.verdicts {
		verdict := &p.verdicts[i]
		if !needsProof(verdict) {
			continue
		}
		id := journal.KeyID{Account: p.commands[i].Account, Key: p.commands[i].Key}
		if verdict.Line != nil {
			id.Key = verdict.Line.Key
		}
		if found.Keys[id] == nil {
			return true
		}
	}
	return false
}
