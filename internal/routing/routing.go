// Package routing does what spans partitions: batches, transfers in transit, split accounts,
// and the checks that opening or changing an account needs of other accounts. It calls the
// engine, and the engine never calls it.
package routing

import (
	"context"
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

// Sync commits all that the journals have now.
func (r *Router) Sync(ctx context.Context) error { return r.Engine.SyncAll(ctx) }

// portion holds the items of a list that belong to one partition, and their places in the list.
type portion[T any] struct {
	places []int
	items  []T
}

// byPartition divides a list by the partition of each item's account.
func byPartition[T any](e *engine.Engine, items []T, account func(*T) string) map[*engine.Partition]*portion[T] {
	portions := map[*engine.Partition]*portion[T]{}
	for i := range items {
		partition := e.Of(account(&items[i]))
		own := portions[partition]
		if own == nil {
			own = &portion[T]{}
			portions[partition] = own
		}
		own.places = append(own.places, i)
		own.items = append(own.items, items[i])
	}
	return portions
}

// submit returns a verdict for each command. The commands of one partition are decided in
// their order. Under the database ack, a success is committed in SQL.
func (r *Router) submit(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	verdicts := r.sendToPartitions(ctx, commands, ack)
	r.resendUndated(ctx, commands, verdicts, ack)
	return verdicts
}

func (r *Router) sendToPartitions(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	durable := ack == ledger.AckDatabase
	switch {
	case len(commands) == 0:
		return nil
	case len(commands) == 1 || r.Engine.Partitions == 1:
		return r.Engine.Of(commands[0].Account).Send(ctx, commands, durable).Wait(ctx)
	}

	// Every partition gets its commands before any is waited for, so that they work side by side.
	portions := byPartition(r.Engine, commands, func(c *journal.Command) string { return c.Account })
	pending := make(map[*engine.Partition]engine.Pending, len(portions))
	for partition, own := range portions {
		pending[partition] = partition.Send(ctx, own.items, durable)
	}
	verdicts := make([]journal.Verdict, len(commands))
	for partition, own := range portions {
		for i, verdict := range pending[partition].Wait(ctx) {
			verdicts[own.places[i]] = verdict
		}
	}
	return verdicts
}

func (r *Router) submitOne(ctx context.Context, command journal.Command, ack ledger.Ack) journal.Verdict {
	return r.submit(ctx, []journal.Command{command}, ack)[0]
}
