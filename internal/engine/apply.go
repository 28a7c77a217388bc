package engine

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
)

// maxCalls bounds the script calls of one group. Each after the first supplies
// something that the last found lacking, such as one more ancestor or a zone.
const maxCalls = 16

// apply calls the script until it has what it needs, and hands out the verdicts.
func (p *Partition) apply(g *group) {
	ctx, cancel := context.WithDeadline(p.engine.running, g.deadline())
	defer cancel()
	if p.syncer.Halted() != nil && !p.recover(ctx, g) {
		return
	}
	for range maxCalls {
		if !p.keep(g, tooLate, func(r *request) bool { return r.state.CompareAndSwap(queued, sent) }) {
			return
		}
		applied, err := p.call(ctx, g)
		switch {
		case errors.Is(err, cache.ErrInDoubt):
			p.engine.Log.Warn("a script call failed", "partition", p.Index, "error", err.Error())
			p.fail(g.requests, InDoubt("Redis did not answer"))
			return
		case err != nil:
			p.noteDenial(err)
			p.fail(g.requests, noRedis)
			return
		case applied.Relation == cache.OK:
			p.deliver(g, &applied)
			return
		}
		// The script wrote nothing.
		for _, r := range g.requests {
			r.state.Store(queued)
		}
		if !p.supply(ctx, g, &applied) {
			return
		}
	}
	p.fail(g.requests, Unavailable("the stores are not in step"))
}

func (p *Partition) call(ctx context.Context, g *group) (cache.Applied, error) {
	g.Commands = make([]*journal.Command, 0, max(len(g.requests), len(g.requests[0].commands)))
	for _, r := range g.requests {
		for i := range r.commands {
			g.Commands = append(g.Commands, &r.commands[i])
		}
	}
	g.Now, g.MaxBacklog, g.MaxBacklogBytes = p.engine.Now(), p.engine.MaxBacklog, p.engine.maxBacklogBytes()
	return p.redis.Apply(ctx, &g.Group)
}

// noteDenial logs once that Redis's ACL keeps writes out.
func (p *Partition) noteDenial(err error) {
	if errors.Is(err, cache.ErrDenied) && p.denial.Swap(new(err.Error())) == nil {
		p.engine.Log.Error("writes are refused", "partition", p.Index, "error", err.Error())
	}
}

// supply readies a group for another call, and reports whether there can be one.
func (p *Partition) supply(ctx context.Context, g *group, reply *cache.Applied) bool {
	switch lacks, wanted := &reply.Lacks, &g.Wanted; reply.Relation {
	case cache.Need:
		wanted.Accounts, wanted.Keys = append(wanted.Accounts, lacks.Accounts...), append(wanted.Keys, lacks.Keys...)
		wanted.Claims, g.Zones, g.ZonesAt = append(wanted.Claims, lacks.Claims...), append(g.Zones, reply.Zones...), reply.At
		return len(lacks.Accounts)+len(lacks.Keys)+len(lacks.Claims) == 0 || p.lookUp(g)
	case cache.Stale:
		return p.lookUp(g)
	case cache.Skewed:
		// The clocks may agree, and the call have been held up on its way.
		problem := skew(reply.At, p.engine.Now())
		if problem != "" {
			p.fail(g.requests, Unavailable("%s", problem))
		}
		return problem == ""
	case cache.Sealed:
		p.fail(g.requests, sealed)
		return false
	default:
		return p.recover(ctx, g) && p.lookUp(g)
	}
}

// recover has the syncer bring the stores in step, or fails the group.
func (p *Partition) recover(ctx context.Context, g *group) bool {
	if g.Offline {
		p.fail(g.requests, Unavailable("Redis must be rebuilt, and the database is unavailable"))
		return false
	}
	err := p.syncer.Recover(ctx)
	if halt, halts := errors.AsType[*syncer.Halt](err); halts {
		p.fail(g.requests, Unavailable("writes are stopped: %s", halt.Reason))
	} else if err != nil {
		p.fail(g.requests, Unavailable("Redis is out of step with the database, and is not yet rebuilt"))
	}
	return err == nil
}

// deliver finishes the requests that need no commit, and has the others confirmed.
func (p *Partition) deliver(g *group, applied *cache.Applied) {
	if applied.Record != nil {
		p.denial.Store(nil)
		p.syncer.Offer(applied.Record)
	}
	p.noteCached(&g.Found, applied.Record)
	verdicts, waiting := applied.Verdicts, g.requests[:0]
	deadline := g.deadline()
	for _, r := range g.requests {
		r.verdicts, verdicts = verdicts[:len(r.commands):len(r.commands)], verdicts[len(r.commands):]
		if r.durable && awaitsCommit(r, &g.Found) {
			waiting = append(waiting, r)
		} else {
			p.finish(r, nil)
		}
	}
	if len(waiting) == 0 {
		return
	}
	// All that the verdicts rest on is at or before the head.
	p.syncer.Await(applied.Head, deadline, func(fate syncer.Fate) {
		if fate == syncer.Expired {
			p.fail(waiting, InDoubt("the database did not commit in time"))
			return
		}
		for _, r := range waiting {
			r.unproven = fate != syncer.Committed
			p.finish(r, nil)
		}
	})
}

// awaitsCommit reports whether a verdict is about a key that the look-up did not find
// in SQL, or found on a server where that does not make it durable.
func awaitsCommit(r *request, found *journal.Found) bool {
	for i := range r.verdicts {
		verdict := &r.verdicts[i]
		// An upkeep has no entry of its own, and its job must not run ahead of the commits.
		if !needsProof(verdict) && (verdict.Problem != nil || r.commands[i].Type != journal.Upkeep) {
			continue
		}
		id := r.commands[i].ID()
		if verdict.Entry != nil {
			id.Key = verdict.Entry.Key
		}
		if found.Cursor.Replicated || found.Keys[id] == nil {
			return true
		}
	}
	return false
}
