package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
)

// Outlooks reads accounts of the partition with what they can spend, and nil for an id
// that is unknown. While Redis is away they are as SQL has them, with no verdict.
func (p *Partition) Outlooks(ctx context.Context, ids []string) ([]*journal.Outlook, error) {
	all := make([]*journal.Outlook, 0, len(ids))
	for some := range slices.Chunk(ids, maxOutlooks) {
		outlooks, err := p.outlooks(ctx, some)
		if err != nil {
			return nil, err
		}
		all = append(all, outlooks...)
	}
	return all, nil
}

// maxOutlooks keeps the script call to a few milliseconds, during which writes wait.
const maxOutlooks = 250

func (p *Partition) outlooks(ctx context.Context, ids []string) ([]*journal.Outlook, error) {
	g := &cache.Group{Wanted: journal.Wanted{Accounts: withLikelyAncestors(ids)}, ZonesAt: p.engine.Now()}
	p.readFor(ctx, g, false)
	for calls, recovered := 0, false; calls < maxCalls; calls++ {
		g.Now = p.engine.Now()
		brief, cancel := Briefly(ctx)
		reply, outlooks, err := p.redis.Outlook(brief, g, ids)
		cancel()
		switch {
		case err != nil:
			return p.committedOutlooks(ctx, g, ids)
		case reply.Relation == cache.OK && g.Offline && slices.Contains(outlooks, nil):
			// A database that was only slow gets the rest of the time.
			if p.readFor(ctx, g, true); g.Offline {
				return nil, noDatabase
			}
		case reply.Relation == cache.OK:
			return outlooks, nil
		case reply.Relation == cache.Need:
			g.Wanted.Accounts, g.Zones, g.ZonesAt = append(g.Wanted.Accounts, reply.Lacks.Accounts...), append(g.Zones, reply.Zones...), reply.At
			if len(reply.Lacks.Accounts) > 0 {
				p.readFor(ctx, g, false)
			}
		case reply.Relation == cache.Stale:
			p.readFor(ctx, g, false)
		case !recovered && p.recoverBriefly(ctx, g):
			recovered = true
			p.readFor(ctx, g, false)
		default:
			return p.committedOutlooks(ctx, g, ids)
		}
	}
	return p.committedOutlooks(ctx, g, ids)
}

// recoverBriefly lets a read have its verdict from a Redis that has only just been emptied.
func (p *Partition) recoverBriefly(ctx context.Context, g *cache.Group) bool {
	ctx, cancel := Briefly(ctx)
	defer cancel()
	return !g.Offline && p.syncer.Halted() == nil && p.syncer.Recover(ctx) == nil
}

// withLikelyAncestors adds each start of an id that ends before a "~". The script names any other ancestor.
func withLikelyAncestors(ids []string) []string {
	all := make([]string, 0, len(ids))
	for _, id := range ids {
		for ; id != ""; id = id[:max(0, strings.LastIndexByte(id, '~'))] {
			all = append(all, id)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// readFor gives a group its rows from SQL, and the zones that they name: only writes keep those in Redis.
func (p *Partition) readFor(ctx context.Context, g *cache.Group, patient bool) {
	err := error(noDatabase)
	if !p.engine.outage.Load() {
		g.Found, err = p.readDatabase(ctx, g.Wanted, patient)
	}
	if g.Offline = err != nil; g.Offline {
		g.Found = journal.Found{Cursor: p.syncer.Cursor()}
	}
	for _, state := range g.Found.Accounts {
		if zone := state.Zone(); !slices.Contains(g.Zones, zone) {
			g.Zones = append(g.Zones, zone)
		}
	}
}

func (p *Partition) committedOutlooks(ctx context.Context, g *cache.Group, ids []string) ([]*journal.Outlook, error) {
	if g.Offline {
		p.readFor(ctx, g, true)
	}
	if g.Offline {
		return nil, noDatabase
	}
	outlooks := make([]*journal.Outlook, len(ids))
	for i, id := range ids {
		if state := g.Found.Accounts[id]; state != nil {
			outlooks[i] = &journal.Outlook{State: *state, Balance: state.Balance, More: state.Count().More}
		}
	}
	return outlooks, nil
}
