package routing

import (
	"context"
	"errors"
	"sync"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// States reads accounts of any partitions as they are now.
func (r *Router) States(ctx context.Context, ids []string) ([]engine.Live, error) {
	return readEach(ctx, r.Engine, ids, (*engine.Partition).States)
}

// Previews reads accounts of any partitions with what they can spend now. An unknown id gets nil.
func (r *Router) Previews(ctx context.Context, ids []string, probe journal.Probe) ([]*journal.Preview, error) {
	read := func(p *engine.Partition, ctx context.Context, ids []string) ([]*journal.Preview, error) {
		return p.Previews(ctx, ids, probe)
	}
	return readEach(ctx, r.Engine, ids, read)
}

// State reads one account, which must exist.
func (r *Router) State(ctx context.Context, id string) (engine.Live, journal.StoredTerms, error) {
	states, err := r.States(ctx, []string{id})
	if err != nil {
		return engine.Live{}, journal.StoredTerms{}, err
	}
	if states[0].State == nil {
		return engine.Live{}, journal.StoredTerms{}, ledger.NoAccount(id)
	}
	terms, err := states[0].Terms()
	return states[0], terms, err
}

// committed reads the present states of accounts, and gives nil for one that SQL does not have yet.
// It fails if SQL does not answer, since silence does not show that an account is missing.
func (r *Router) committed(ctx context.Context, ids []string) (map[string]*journal.State, error) {
	found := map[string]*journal.State{}
	var distinct []string
	for _, id := range ids {
		if _, listed := found[id]; !listed {
			found[id] = nil
			distinct = append(distinct, id)
		}
	}
	states, err := readEach(ctx, r.Engine, distinct, (*engine.Partition).SureStates)
	for i, state := range states {
		if state.Committed {
			found[distinct[i]] = state.State
		}
	}
	return found, err
}

// committedTerms is committed for the terms of one account, which must exist.
func (r *Router) committedTerms(ctx context.Context, id string) (journal.StoredTerms, error) {
	return r.cachedTerms(ctx, id, map[string]*journal.State{})
}

// cachedTerms is committedTerms, but reads only an account that known lacks, and adds it there.
func (r *Router) cachedTerms(
	ctx context.Context, id string, known map[string]*journal.State,
) (journal.StoredTerms, error) {
	if _, read := known[id]; !read {
		found, err := r.committed(ctx, []string{id})
		if err != nil {
			return journal.StoredTerms{}, err
		}
		known[id] = found[id]
	}
	if known[id] == nil {
		return journal.StoredTerms{}, ledger.NoAccount(id)
	}
	return known[id].Terms()
}

// partitionRead gives one result for each of some accounts of a partition.
type partitionRead[T any] func(*engine.Partition, context.Context, []string) ([]T, error)

// readEach reads all partitions side by side, and returns the results in the order of the ids.
func readEach[T any](ctx context.Context, e *engine.Engine, ids []string, read partitionRead[T]) ([]T, error) {
	if len(ids) == 1 {
		return read(e.Of(ids[0]), ctx, ids)
	}
	all := make([]T, len(ids))
	failures := make([]error, e.Partitions)
	var reads sync.WaitGroup
	for partition, own := range byPartition(e, ids, func(id *string) string { return *id }) {
		reads.Go(func() {
			results, err := read(partition, ctx, own.items)
			failures[partition.Index] = err
			for i, result := range results {
				all[own.places[i]] = result
			}
		})
	}
	reads.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return all, nil
}
