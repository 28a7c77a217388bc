package engine

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
)

// maxPreviewed keeps a script call to a few milliseconds, during which writes wait.
const maxPreviewed = 250

// Previews reads accounts of the partition with what they can spend, and nil for an id
// that is unknown. While Redis is away they are as SQL has them, with no verdict.
func (p *Partition) Previews(ctx context.Context, ids []string, probe journal.Probe) ([]*journal.Preview, error) {
	all := make([]*journal.Preview, 0, len(ids))
	most := maxPreviewed
	for len(all) < len(ids) {
		next := ids[len(all):min(len(ids), len(all)+most)]
		previews, err := p.preview(ctx, next, probe)
		if err != nil {
			return nil, err
		}
		all = append(all, previews...)
		// A call that ran out of work would do so again.
		most = min(maxPreviewed, 2*len(previews))
	}
	return all, nil
}

// preview returns the previews of the first of some ids, as many as one script call gives.
func (p *Partition) preview(ctx context.Context, ids []string, probe journal.Probe) ([]*journal.Preview, error) {
	call := &cache.Call{Questions: p.zones.list(), QuestionsAt: p.engine.Now()}
	// Redis's own row wins, so SQL is not asked for those that Redis probably has.
	call.Wanted.Accounts = slices.DeleteFunc(withLikelyAncestors(ids), p.engine.cached.hasAccount)
	p.readFor(ctx, call, false)
	hasRecovered := false
	for range maxCalls {
		call.Now = p.engine.Now()
		brief, cancel := Briefly(ctx)
		reply, err := p.redis.Preview(brief, call, ids, probe)
		cancel()
		switch {
		case err != nil:
			return p.committedPreviews(ctx, ids)
		case reply.Relation == cache.OK && call.Offline && slices.Contains(reply.Previews, nil):
			// A database that was only slow gets the rest of the time.
			p.readFor(ctx, call, true)
			if call.Offline {
				return nil, noDatabase
			}
		case reply.Relation == cache.OK:
			return reply.Previews, nil
		case reply.Relation == cache.Need:
			read := len(call.Wanted.Accounts)
			call.Wanted.Accounts = withOthers(call.Wanted.Accounts, withLikelyAncestors(reply.Needs.Rows.Accounts))
			call.Questions = append(call.Questions, reply.Needs.Questions...)
			call.QuestionsAt = reply.Needs.At
			p.zones.add(reply.Needs.Questions)
			if len(call.Wanted.Accounts) > read {
				p.readFor(ctx, call, false)
			}
		case reply.Relation == cache.Stale:
			p.readFor(ctx, call, false)
		case !hasRecovered && p.recoverBriefly(ctx, call):
			hasRecovered = true
			p.readFor(ctx, call, false)
		default:
			return p.committedPreviews(ctx, ids)
		}
	}
	return p.committedPreviews(ctx, ids)
}

// recoverBriefly lets a read have its verdict from a Redis that has only just been emptied.
func (p *Partition) recoverBriefly(ctx context.Context, call *cache.Call) bool {
	ctx, cancel := Briefly(ctx)
	defer cancel()
	return !call.Offline && p.syncer.Halted() == nil && p.syncer.Recover(ctx) == nil
}

// withOthers adds ids to a list, and leaves it sorted with each id once.
func withOthers(ids, others []string) []string {
	all := slices.Concat(ids, others)
	slices.Sort(all)
	return slices.Compact(all)
}

// withLikelyAncestors adds each start of an id that ends before a "~". The script names any other ancestor.
func withLikelyAncestors(ids []string) []string {
	var ancestors []string
	for _, id := range ids {
		for id = likelyParent(id); id != ""; id = likelyParent(id) {
			ancestors = append(ancestors, id)
		}
	}
	return withOthers(ids, ancestors)
}

// readFor gives a call its cursor and its rows from SQL.
func (p *Partition) readFor(ctx context.Context, call *cache.Call, patient bool) {
	err := error(noDatabase)
	if !p.engine.outage.Load() {
		call.Found, err = p.readDatabase(ctx, call.Wanted, patient)
	}
	call.Offline = err != nil
	if call.Offline {
		call.Found = journal.Found{Cursor: p.syncer.Cursor()}
	}
}

// committedPreviews gives accounts as SQL has them, for want of Redis.
func (p *Partition) committedPreviews(ctx context.Context, ids []string) ([]*journal.Preview, error) {
	call := &cache.Call{Wanted: journal.Wanted{Accounts: ids}}
	p.readFor(ctx, call, true)
	if call.Offline {
		return nil, noDatabase
	}
	previews := make([]*journal.Preview, len(ids))
	for i, id := range ids {
		if state := call.Found.Accounts[id]; state != nil {
			previews[i] = journal.Unjudged(*state)
		}
	}
	return previews, nil
}
