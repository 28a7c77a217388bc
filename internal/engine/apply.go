package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
)

// maxCalls bounds the script calls of one group. Each after the first supplies
// something that the last found lacking, such as one more ancestor or a zone.
const maxCalls = 16

// apply calls the script until it has what it needs, and hands out the verdicts.
func (p *Partition) apply(g *group) {
	if verdicts := committedVerdicts(g); verdicts != nil {
		p.deliver(g, &cache.Applied{Verdicts: verdicts, Head: g.Found.Cursor.Position})
		return
	}
	ctx, cancel := context.WithDeadline(p.engine.running, g.deadline())
	defer cancel()
	if p.syncer.Halted() != nil && !p.recover(ctx, g) {
		return
	}
	for range maxCalls {
		if !p.keep(g, tooLate, func(r *request) bool { return r.state.CompareAndSwap(queued, sent) }) {
			return
		}
		g.Now = p.engine.Now()
		g.MaxBacklog = p.engine.MaxBacklog
		g.MaxBacklogBytes = p.engine.maxBacklogBytes()
		applied, err := p.redis.Apply(ctx, &g.Call, g.commands())
		switch {
		case errors.Is(err, cache.ErrInDoubt):
			p.engine.Log.Warn("a script call failed", "partition", p.Index, "error", err.Error())
			p.fail(g.requests, InDoubt("Redis did not answer"))
			return
		case err != nil:
			p.noteDenial(err)
			p.fail(g.requests, noRedis)
			return
		case applied.Relation == cache.OK && (applied.Record != nil || !g.skippedLookUp):
			p.noteCached(&g.Found, &applied)
			p.deliver(g, &applied)
			return
		}
		// The script wrote no record.
		for _, r := range g.requests {
			r.state.Store(queued)
		}
		if !p.prepareAgain(ctx, g, &applied) {
			return
		}
	}
	p.fail(g.requests, Unavailable("the stores are not in step"))
}

// committedVerdicts answers a group whose every key the look-up has found, and is nil for any other.
// The script could only say that those keys are known. An atomic batch is left to it, to stand or fall whole.
func committedVerdicts(g *group) (verdicts []journal.Verdict) {
	if len(g.Found.Keys) == 0 {
		return nil
	}
	for _, command := range g.commands() {
		entry := g.Found.Keys[command.ID()]
		if entry == nil || command.Unit > 0 {
			return nil
		}
		verdicts = append(verdicts, cache.Repeat(command, entry))
	}
	return verdicts
}

// noteDenial logs once that Redis's ACL keeps writes out.
func (p *Partition) noteDenial(err error) {
	if errors.Is(err, cache.ErrDenied) && p.denial.Swap(new(err.Error())) == nil {
		p.engine.Log.Error("writes are refused", "partition", p.Index, "error", err.Error())
	}
}

// prepareAgain readies a group for another call. If there can be none, it fails the group and returns false.
func (p *Partition) prepareAgain(ctx context.Context, g *group, reply *cache.Applied) bool {
	switch reply.Relation {
	case cache.OK:
		// There is no record whose commit could stand in for the look-up that was skipped.
		return p.lookUp(g)
	case cache.Need:
		return p.supply(ctx, g, &reply.Needs)
	case cache.NeedsCare:
		g.Careful = true
		return true
	case cache.Stale:
		if g.Offline {
			// Redis has dropped keys since the database last said which times are unused.
			g.Unused = nil
			return true
		}
		return p.lookUpEveryKey(g)
	case cache.Skewed:
		// The clocks may agree, and the call have been held up on its way.
		problem := skew(reply.Clock, p.engine.Now())
		if problem != "" {
			p.fail(g.requests, Unavailable("%s", problem))
		}
		return problem == ""
	case cache.Sealed:
		p.fail(g.requests, sealed)
		return false
	default:
		return p.recover(ctx, g) && p.lookUpEveryKey(g)
	}
}

// supply fetches what the script lacked, as prepareAgain does.
func (p *Partition) supply(ctx context.Context, g *group, needs *cache.Needs) bool {
	g.Questions = append(g.Questions, needs.Questions...)
	g.QuestionsAt = needs.At
	g.Wanted.Accounts = append(g.Wanted.Accounts, needs.Rows.Accounts...)
	g.Wanted.Keys = append(g.Wanted.Keys, needs.Rows.Keys...)
	g.Wanted.Claims = append(g.Wanted.Claims, needs.Rows.Claims...)
	needsSQL := !needs.Rows.IsEmpty()

	journaled, err := p.redis.Follow(ctx, needs.Pointers)
	if err != nil {
		p.fail(g.requests, noRedis)
		return false
	}
	for _, use := range journaled {
		// A record that has left the journal has been committed since the look-up.
		needsSQL = needsSQL || use.Entry == nil && !g.Offline
	}
	if g.Journaled == nil {
		g.Journaled = map[journal.KeyID]cache.Journaled{}
	}
	maps.Copy(g.Journaled, journaled)
	return !needsSQL || p.lookUpEveryKey(g)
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

// deliver gives each request its verdicts. It finishes those that need no commit, and has the others confirmed.
func (p *Partition) deliver(g *group, applied *cache.Applied) {
	if applied.Record != nil {
		p.denial.Store(nil)
		p.syncer.Offer(applied.Record)
	}
	deadline := g.deadline()
	verdicts := applied.Verdicts
	var waiting []*request
	for _, r := range g.requests {
		decided := min(r.offered, len(verdicts))
		if decided == 0 {
			p.sendBack(r)
			continue
		}
		r.verdicts = verdicts[:decided:decided]
		verdicts = verdicts[decided:]
		if last := r.verdicts[decided-1]; metSplitAccount(&r.commands[decided-1], last) {
			// The rest may depend on that operation, which must go to a shard first. They all come back together.
			r.verdicts = append(r.verdicts, slices.Repeat([]journal.Verdict{last}, len(r.commands)-decided)...)
		} else if decided < len(r.commands) {
			r.next = r.rest(decided)
			p.inFlight.Add(-int64(len(r.next.commands)))
			p.enqueue(r.next)
		}
		if g.skippedLookUp || r.durable && awaitsCommit(r, &g.Found) {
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
			r.unconfirmed = fate != syncer.Committed
			p.finish(r, nil)
		}
	})
}

// metSplitAccount reports whether a caller's operation was refused because it names a split account.
func metSplitAccount(command *journal.Command, verdict journal.Verdict) bool {
	return verdict.Problem != nil && verdict.Problem.Code == journal.Split && command.Type.Declaration() != nil
}

// sendBack queues a request again, after a script call that ran out of work before it came to it.
func (p *Partition) sendBack(r *request) {
	r.turn = passedOver
	r.state.Store(queued)
	p.queue.putBack(r)
}

// awaitsCommit reports whether a verdict is about a key that the look-up did not find
// in SQL, or found on a server where that does not make it durable.
func awaitsCommit(r *request, found *journal.Found) bool {
	for i := range r.verdicts {
		verdict := &r.verdicts[i]
		// Scheduled entries and the lock have no key of their own, but must not run ahead of the commits.
		appliedWithNoKey := verdict.Problem == nil && !r.commands[i].HasKey()
		if !tellsOfKey(verdict) && !appliedWithNoKey {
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
