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

// reading is what both stores hold of some accounts and keys.
type reading struct {
	// committed has no cursor if SQL did not answer.
	committed journal.Found
	// accounts and keys are Redis's, in the order in which they were wanted, with nil for each that it lacks.
	accounts []*journal.State
	keys     []*journal.Entry
}

// read asks both stores. If either is away, the other answers what it can. With needsSQL, only SQL's answer will do.
func (p *Partition) read(ctx context.Context, wanted journal.Wanted, needsSQL bool) (reading, error) {
	for range maxCalls {
		var r reading
		err := error(noDatabase)
		if !p.engine.outage.Load() {
			r.committed, err = p.readDatabase(ctx, wanted, needsSQL)
		}
		offline := err != nil
		if offline && needsSQL {
			break
		}
		if isStale := p.readRedis(ctx, wanted, &r, offline); isStale && !offline {
			continue
		}
		if offline && (slices.Contains(r.accounts, nil) || slices.Contains(r.keys, nil)) {
			// A database that was only slow gets the rest of the time.
			needsSQL = true
			continue
		}
		return r, nil
	}
	return reading{}, noDatabase
}

// readRedis fills in what Redis holds, which is nothing if it is away or out of step. It reports whether
// Redis has dropped something that was committed after SQL was read.
func (p *Partition) readRedis(ctx context.Context, wanted journal.Wanted, r *reading, offline bool) (isStale bool) {
	ctx, cancel := Briefly(ctx)
	defer cancel()
	cursor := r.committed.Cursor
	if offline {
		cursor = p.syncer.Cursor()
	}
	r.accounts = make([]*journal.State, len(wanted.Accounts))
	r.keys = make([]*journal.Entry, len(wanted.Keys))
	rows, _ := p.redis.Read(ctx, &cursor, wanted, offline)
	if rows.Relation != cache.OK {
		return rows.Relation == cache.Stale
	}
	r.accounts = rows.Accounts

	pointers := map[journal.KeyID]journal.Pointer{}
	for i, id := range wanted.Keys {
		if rows.Keys[i] != "" && r.committed.Keys[id] == nil {
			pointers[id] = rows.Keys[i]
		}
	}
	journaled, _ := p.redis.Follow(ctx, pointers)
	for i, id := range wanted.Keys {
		use, isJournaled := journaled[id]
		r.keys[i] = use.Entry
		isStale = isStale || isJournaled && use.Entry == nil && use.Pointer.Sequence() > cursor.Sequence
	}
	return isStale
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
		r, err := p.read(ctx, journal.Wanted{Accounts: some}, needsSQL)
		if err != nil {
			return nil, err
		}
		for i, id := range some {
			stored := r.committed.Accounts[id]
			states = append(states, Live{State: cmp.Or(r.accounts[i], stored), Committed: stored != nil})
		}
	}
	return states, nil
}

// Key reads the entry that a key stands for, which may be none, and says whether that is durable.
func (p *Partition) Key(ctx context.Context, id journal.KeyID) (entry *journal.Entry, committed bool, err error) {
	r, err := p.read(ctx, journal.Wanted{Keys: []journal.KeyID{id}}, false)
	if err != nil {
		return nil, false, err
	}
	if entry := r.committed.Keys[id]; entry != nil {
		return entry, !r.committed.Cursor.Replicated || p.provesDurable(ctx), nil
	}
	return r.keys[0], false, nil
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
	r, err := p.read(ctx, journal.Wanted{Keys: ids}, false)
	if err != nil {
		return nil, err
	}
	entries := make(map[journal.KeyID]*journal.Entry, len(ids))
	for i, id := range ids {
		if entry := cmp.Or(r.committed.Keys[id], r.keys[i]); entry != nil {
			entries[id] = entry
		}
	}
	return entries, nil
}
