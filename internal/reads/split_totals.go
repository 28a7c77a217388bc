package reads

import (
	"cmp"
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A rebalance moves money from one shard of a split account to another. For the whole account it
// is neither in nor out, and the money is in its balance all the way.

// rebalanced is what shards sent to each other and received, returns included.
type rebalanced struct{ sent, received int64 }

func (r *rebalanced) note(delta int64) {
	r.sent += max(0, -delta)
	r.received += max(0, delta)
}

// totalSplit totals a split account from each bound to the next.
func (r *Reader) totalSplit(ctx context.Context, parts []*journal.State, bounds []int64) ([]periodTotal, error) {
	totals := make([]periodTotal, len(bounds)-1)
	moves := make([]rebalanced, len(totals))
	openingVersions := map[string]int64{}
	for part, state := range parts {
		figures, err := r.figuresAtBounds(ctx, state, bounds)
		if err != nil {
			return nil, err
		}
		for i := range totals {
			own := totalBetween(figures[i], figures[i+1])
			if part > 0 && figures[i].Version == 0 && own.Count > 0 {
				// A shard's opening is part of the account's, and is not counted again.
				own.Count--
			}
			totals[i].add(own)
		}
		if part == 0 {
			continue
		}
		openingVersions[state.ID] = figures[0].Version
		if err := r.addRebalances(ctx, shardPeriods{state, bounds, figures}, moves); err != nil {
			return nil, err
		}
	}

	moving, err := r.betweenShards(ctx, parts[0].ID, openingVersions, bounds[0])
	for i := range totals {
		totals[i].Opening += moving
		moving += moves[i].sent - moves[i].received
		totals[i].Closing += moving
		totals[i].In -= moves[i].received
		totals[i].Out -= moves[i].sent
	}
	return totals, err
}

// shardPeriods is a shard, with its figures at the bounds of some periods.
type shardPeriods struct {
	shard   *journal.State
	bounds  []int64
	figures []*journal.Entry
}

// periodOf returns the period that has one of the shard's entries.
func (p shardPeriods) periodOf(version int64) int {
	next, _ := slices.BinarySearchFunc(p.figures, version, func(figures *journal.Entry, version int64) int {
		return cmp.Compare(figures.Version, version)
	})
	return next - 1
}

// addRebalances adds to each period what a shard sent to the others, and what it received.
func (r *Reader) addRebalances(ctx context.Context, p shardPeriods, moves []rebalanced) error {
	opening, closing := p.figures[0], p.figures[len(p.figures)-1]
	if opening.Version == closing.Version {
		return nil
	}
	life, err := r.readLifespan(ctx, p.shard)
	if err != nil {
		return err
	}

	// The sweep stops at the closing entry, since others may have been committed after it was read.
	sweep := history.Sweep{
		IDs:           history.IDs{First: p.shard.ID},
		From:          max(p.bounds[0], life.keptFrom),
		To:            p.bounds[len(p.bounds)-1],
		Last:          persist.PlaceOf(closing),
		OnlyTransfers: true,
	}
	var counterparties, deltas journal.Array
	addRun := func(run *journal.Run, _ history.Money) error {
		if err := run.Split([]string{"counterparty", "delta"}, &counterparties, &deltas); err != nil {
			return err
		}
		period := &moves[p.periodOf(run.Version)]
		for i := range int(run.Count) {
			if history.IsRebalance(p.shard.ID, cmp.Or(counterparties.Text(i), run.Counterparty)) {
				period.note(deltas.Number(i, run.Delta))
			}
		}
		return nil
	}
	if err := sweep.Run(ctx, r.db, addRun, nil); err != nil {
		return err
	}

	keptFrom, err := r.db.KeptFrom(ctx)
	switch {
	case err != nil:
		return err
	case keptFrom != life.keptFrom:
		return engine.Unavailable("a month was retired during the read; send it again")
	case p.bounds[0] < keptFrom && life.createdAt < keptFrom:
		return r.addRetiredRebalances(ctx, p, keptFrom, moves)
	default:
		return nil
	}
}

// addRetiredRebalances reads a shard's retired entries in what is left of them for their keys. It
// is for a range that starts before the shard was opened, since one that starts later is refused.
func (r *Reader) addRetiredRebalances(ctx context.Context, p shardPeriods, keptFrom int64, moves []rebalanced) error {
	lastRetired, err := r.figuresBefore(ctx, p.shard, keptFrom)
	if err != nil {
		return err
	}
	last := min(lastRetired.Version, p.figures[len(p.figures)-1].Version)
	for next := p.figures[0].Version + 1; next <= last; {
		rows, err := r.readRemains(ctx, p.shard.ID, next)
		if err != nil {
			return err
		}
		started := next
		for _, row := range rows {
			entries, err := row.Entries()
			if err != nil {
				return err
			}
			for _, entry := range entries {
				if entry.Version != next || next > last {
					continue
				}
				if history.IsRebalance(p.shard.ID, entry.Counterparty) {
					moves[p.periodOf(next)].note(entry.Delta)
				}
				next++
			}
		}
		if next == started {
			// A month was dropped by hand, and has left nothing.
			account, _, _ := ledger.SplitShardID(p.shard.ID)
			return errRetiredAt(account, keptFrom-1)
		}
	}
	return nil
}

// remainsPerQuery bounds one read of retired keys. A row has those of some hundred entries.
const remainsPerQuery = 32

// readRemains returns the next rows of an account's retired keys, from the one that has a version.
func (r *Reader) readRemains(ctx context.Context, account string, version int64) ([]journal.Remains, error) {
	query := r.db.From(ctx, "retired_keys", "t.account, t.version, t.lines").
		Where("t.account = ? AND t.version >= ?", account, version).
		Order("t.version").
		Limit(remainsPerQuery)
	return persist.Collect(query, func(row persist.Row, remains *journal.Remains) error {
		return row.Scan(&remains.Account, &remains.Version, &remains.Lines)
	})
}
