// Package routing is what spans partitions: batches, transfers in flight, split
// accounts, and the checks of a posting's target. It calls the engine, and never the reverse.
package routing

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Router takes operations to their partitions.
type Router struct {
	Engine *engine.Engine

	// splits maps the id of each split account seen so far to its *Split.
	splits sync.Map
	// calledAt is when a caller's operation last came, in Unix nanoseconds.
	calledAt atomic.Int64
}

// New returns a router over a running engine.
func New(e *engine.Engine) *Router { return &Router{Engine: e} }

// CalledSince reports whether a caller has sent an operation since a time.
func (r *Router) CalledSince(t time.Time) bool { return r.calledAt.Load() >= t.UnixNano() }

// share is the items of a list that belong to one partition, and their places in it.
type share[T any] struct {
	places []int
	items  []T
}

func divide[T any](r *Router, items []T, account func(*T) string) map[*engine.Partition]*share[T] {
	shares := map[*engine.Partition]*share[T]{}
	for i := range items {
		p := r.Engine.Of(account(&items[i]))
		if shares[p] == nil {
			shares[p] = &share[T]{}
		}
		shares[p].places, shares[p].items = append(shares[p].places, i), append(shares[p].items, items[i])
	}
	return shares
}

// submit returns a verdict for each command. Commands of one partition are
// decided in their order. With durable, a success is committed in SQL.
func (r *Router) submit(ctx context.Context, commands []journal.Command, durable bool) []journal.Verdict {
	switch {
	case len(commands) == 0:
		return nil
	case len(commands) == 1 || r.Engine.Partitions == 1:
		return r.Engine.Of(commands[0].Account).Send(ctx, commands, durable).Wait(ctx)
	}
	shares := divide(r, commands, func(c *journal.Command) string { return c.Account })
	pending := make(map[*engine.Partition]engine.Pending, len(shares))
	for p, s := range shares {
		pending[p] = p.Send(ctx, s.items, durable)
	}
	verdicts := make([]journal.Verdict, len(commands))
	for p, s := range shares {
		for i, verdict := range pending[p].Wait(ctx) {
			verdicts[s.places[i]] = verdict
		}
	}
	return verdicts
}

func (r *Router) submitOne(ctx context.Context, command journal.Command, durable bool) journal.Verdict {
	return r.submit(ctx, []journal.Command{command}, durable)[0]
}

func hasCode(problem *ledger.Problem, code ledger.Code) bool {
	return problem != nil && problem.Code == code
}

// States reads accounts of any partitions as they are now.
func (r *Router) States(ctx context.Context, ids []string) ([]engine.Live, error) {
	return readEach(ctx, r, ids, (*engine.Partition).States)
}

// Outlooks reads accounts of any partitions with what they can spend now, and nil for an id that is unknown.
func (r *Router) Outlooks(ctx context.Context, ids []string) ([]*journal.Outlook, error) {
	return readEach(ctx, r, ids, (*engine.Partition).Outlooks)
}

func readEach[T any](ctx context.Context, r *Router, ids []string, read func(*engine.Partition, context.Context, []string) ([]T, error)) ([]T, error) {
	if len(ids) == 1 {
		return read(r.Engine.Of(ids[0]), ctx, ids)
	}
	all, failures := make([]T, len(ids)), make([]error, r.Engine.Partitions)
	var reads sync.WaitGroup
	for p, s := range divide(r, ids, func(id *string) string { return *id }) {
		reads.Go(func() {
			own, err := read(p, ctx, s.items)
			failures[p.Index] = err
			for i := range own {
				all[s.places[i]] = own[i]
			}
		})
	}
	reads.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return all, nil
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

// committed reads accounts that count only once SQL has them, and leaves out the others.
// If SQL does not answer it fails, since that says nothing of what is there.
func (r *Router) committed(ctx context.Context, ids []string) (map[string]*journal.State, error) {
	found := map[string]*journal.State{}
	var distinct []string
	for _, id := range ids {
		if _, listed := found[id]; !listed {
			found[id], distinct = nil, append(distinct, id)
		}
	}
	states, err := readEach(ctx, r, distinct, (*engine.Partition).SureStates)
	for i, state := range states {
		if state.Committed {
			found[distinct[i]] = state.State
		}
	}
	return found, err
}
