package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/persist"
)

// read takes Redis's copy where there is one, and the rest from SQL. If either
// store is away, the other answers what it can. rows has nil for what Redis
// lacks; found has no cursor if SQL did not answer. With needsSQL, only SQL's answer will do.
func (p *Partition) read(ctx context.Context, wanted journal.Wanted, needsSQL bool) (found journal.Found, rows cache.Rows, err error) {
	for range maxCalls {
		offline, cursor := true, p.syncer.Cursor()
		if !p.engine.outage.Load() {
			if found, err = p.readDatabase(ctx, wanted, needsSQL); err == nil {
				offline, cursor = false, found.Cursor
			}
		}
		if offline && needsSQL {
			break
		}
		brief, cancel := Briefly(ctx)
		rows, _ = p.redis.Read(brief, &cursor, wanted, offline)
		cancel()
		if rows.Relation == cache.Stale {
			continue
		}
		if rows.Relation != cache.OK {
			rows.Accounts, rows.Keys = make([]*journal.State, len(wanted.Accounts)), make([]*journal.Entry, len(wanted.Keys))
		}
		if offline && (slices.Contains(rows.Accounts, nil) || slices.Contains(rows.Keys, nil)) {
			// A database that was only slow gets the rest of the time.
			needsSQL = true
			continue
		}
		return found, rows, nil
	}
	return found, rows, noDatabase
}

// readDatabase tries once more after a broken connection. Unless it is patient, it leaves time to turn to Redis.
func (p *Partition) readDatabase(ctx context.Context, wanted journal.Wanted, patient bool) (journal.Found, error) {
	if !patient {
		var cancel context.CancelFunc
		ctx, cancel = Briefly(ctx)
		defer cancel()
	}
	found, err := p.engine.DB.Read(ctx, p.Index, wanted)
	if err != nil && persist.Away(err) && ctx.Err() == nil {
		return p.engine.DB.Read(ctx, p.Index, wanted)
	}
	return found, err
}

// Live is an account's present state, which is nil if there is no such account.
type Live struct {
	*journal.State
	// Committed says that SQL has the account, though perhaps an older state of it.
	Committed bool
}

// maxRead keeps a script call that reads short.
const maxRead = 1000

// States reads accounts of the partition.
func (p *Partition) States(ctx context.Context, ids []string) ([]Live, error) {
	return p.states(ctx, ids, false)
}

// SureStates is States, but fails unless SQL answers, so that an account that is not Committed is sure not to be.
func (p *Partition) SureStates(ctx context.Context, ids []string) ([]Live, error) {
	return p.states(ctx, ids, true)
}

func (p *Partition) states(ctx context.Context, ids []string, needsSQL bool) ([]Live, error) {
	states := make([]Live, 0, len(ids))
	for some := range slices.Chunk(ids, maxRead) {
		found, rows, err := p.read(ctx, journal.Wanted{Accounts: some}, needsSQL)
		if err != nil {
			return nil, err
		}
		for i, id := range some {
			stored := found.Accounts[id]
			states = append(states, Live{cmp.Or(rows.Accounts[i], stored), stored != nil})
		}
	}
	return states, nil
}

// Key reads the entry that a key stands for, which may be none. SQL has its first use.
func (p *Partition) Key(ctx context.Context, id journal.KeyID) (entry *journal.Entry, committed bool, err error) {
	found, rows, err := p.read(ctx, journal.Wanted{Keys: []journal.KeyID{id}}, false)
	if err != nil {
		return nil, false, err
	}
	return cmp.Or(found.Keys[id], rows.Keys[0]), found.Keys[id] != nil && (!found.Cursor.Replicated || p.provesDurable(ctx)), nil
}

// DurableCursors returns a cursor for each partition that is as far as SQL shows at present,
// and at the end of a commit that no failover takes back.
func (e *Engine) DurableCursors(ctx context.Context) ([]journal.Cursor, error) {
	cursors, err := e.DB.Cursors(ctx)
	if err != nil || len(cursors) != len(e.partitions) || !cursors[0].Replicated {
		return cursors, err
	}
	proven := make([]bool, len(cursors))
	e.Each(func(p *Partition) {
		// After a failover during the wait the same records are in other commits, so the cursor that was read will not do.
		proven[p.Index] = p.provesDurable(ctx)
		cursors[p.Index] = p.syncer.Proven()
	})
	if slices.Contains(proven, false) {
		return nil, Unavailable("the database's synchronous standby has not confirmed the latest commits")
	}
	return cursors, nil
}

// provesDurable reports whether the standby soon has all that SQL shows at present.
func (p *Partition) provesDurable(ctx context.Context) bool {
	ctx, cancel := Briefly(ctx)
	defer cancel()
	found, err := p.engine.DB.Read(ctx, p.Index, journal.Wanted{})
	if err != nil {
		return false
	}
	fate := make(chan syncer.Fate, 1)
	deadline, _ := ctx.Deadline()
	p.syncer.Saw(found.Cursor)
	p.syncer.Await(found.Cursor.Position, deadline, func(f syncer.Fate) { fate <- f })
	select {
	case f := <-fate:
		return f != syncer.Expired
	case <-ctx.Done():
		return false
	}
}

// Keys is Key for many, and leaves out those that stand for nothing.
func (p *Partition) Keys(ctx context.Context, ids []journal.KeyID) (map[journal.KeyID]*journal.Entry, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, rows, err := p.read(ctx, journal.Wanted{Keys: ids}, false)
	if err != nil {
		return nil, err
	}
	entries := make(map[journal.KeyID]*journal.Entry, len(ids))
	for i, id := range ids {
		if entry := cmp.Or(found.Keys[id], rows.Keys[i]); entry != nil {
			entries[id] = entry
		}
	}
	return entries, nil
}
