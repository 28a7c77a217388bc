package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// read follows the load rule: Redis's copy wins, and SQL has the rest. If either
// store is away, the other answers what it can. rows has nil for what Redis
// lacks; found has no cursor if SQL did not answer.
func (l *lane) read(ctx context.Context, wanted journal.Wanted) (found journal.Found, rows cache.Rows, err error) {
	for range maxCalls {
		blind, cursor := true, l.syncer.Cursor()
		if !l.engine.outage.Load() {
			brief, cancel := briefly(ctx)
			if found, err = l.engine.db.LookUp(brief, l.partition, wanted); err == nil {
				blind, cursor = false, found.Cursor
			}
			cancel()
		}
		brief, cancel := briefly(ctx)
		rows, _ = l.redis.Read(brief, &cursor, wanted, blind)
		cancel()
		if rows.Standing == cache.Stale {
			continue
		}
		if rows.Standing != cache.OK {
			rows.Accounts, rows.Keys = make([]*journal.State, len(wanted.Accounts)), make([]*journal.Line, len(wanted.Keys))
		}
		if blind && (slices.Contains(rows.Accounts, nil) || slices.Contains(rows.Keys, nil)) {
			break
		}
		return found, rows, nil
	}
	return found, rows, noDatabase
}

// live is an account's present state, which is nil if there is no such account.
type live struct {
	*journal.State
	// committed says that SQL has the account, though perhaps an older state of it.
	committed bool
}

// states reads accounts of any partitions.
func (e *Engine) states(ctx context.Context, ids []string) ([]live, error) {
	places := map[*lane][]int{}
	for i, id := range ids {
		l := e.laneOf(id)
		places[l] = append(places[l], i)
	}
	states, failures := make([]live, len(ids)), make([]error, len(e.lanes))
	var reads sync.WaitGroup
	for l, places := range places {
		reads.Go(func() { failures[l.partition] = l.states(ctx, ids, places, states) })
	}
	reads.Wait()
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (l *lane) states(ctx context.Context, ids []string, places []int, states []live) error {
	// A script call must stay short.
	for some := range slices.Chunk(places, maxGroupWeight) {
		var wanted journal.Wanted
		for _, place := range some {
			wanted.Accounts = append(wanted.Accounts, ids[place])
		}
		found, rows, err := l.read(ctx, wanted)
		if err != nil {
			return err
		}
		for i, place := range some {
			stored := found.Accounts[ids[place]]
			states[place] = live{cmp.Or(rows.Accounts[i], stored), stored != nil}
		}
	}
	return nil
}

// state reads one account, which must exist.
func (e *Engine) state(ctx context.Context, id string) (live, journal.StoredTerms, error) {
	states, err := e.states(ctx, []string{id})
	if err != nil {
		return live{}, journal.StoredTerms{}, err
	}
	if states[0].State == nil {
		return live{}, journal.StoredTerms{}, ledger.NoAccount(id)
	}
	terms, err := states[0].Terms()
	return states[0], terms, err
}

// line reads what a key stands for, which may be nothing. SQL has its first use.
func (e *Engine) line(ctx context.Context, account, key string) (line *journal.Line, committed bool, err error) {
	id := journal.KeyID{Account: account, Key: key}
	found, rows, err := e.laneOf(account).read(ctx, journal.Wanted{Keys: []journal.KeyID{id}})
	if err != nil {
		return nil, false, err
	}
	return cmp.Or(found.Keys[id], rows.Keys[0]), found.Keys[id] != nil, nil
}
