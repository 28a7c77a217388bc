package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
)

// Total is what a split account's shards hold together.
type Total struct {
	// Least and most bound the account's balance at one moment during the read.
	Least, most int64
	// Version counts the shards' entries after their openings, and At is the time of the latest.
	Version, At int64

	shards []engine.Live
	// inTransit is money that one shard has sent and another has not yet taken.
	inTransit int64
}

// Total reads the shards twice, since they cannot be read at one moment.
//
// A shard owns its balance plus the net that it has sent to other shards, and no rebalance
// changes that sum. Between the two reads it was at least the second figure less what was
// credited meanwhile, and at most the first figure plus that.
func (r *Router) Total(ctx context.Context, split *Split) (Total, error) {
	first, err := r.States(ctx, split.Shards)
	if err != nil {
		return Total{}, err
	}
	second, err := r.States(ctx, split.Shards)
	if err != nil {
		return Total{}, err
	}
	total := Total{shards: second}
	for i := range split.Shards {
		if first[i].State == nil || second[i].State == nil {
			// The shard is still being opened.
			total.Least += split.Share(i)
			total.most += split.Share(i)
			continue
		}
		total.add(first[i], second[i])
	}
	total.Least = max(0, total.Least)
	return total, nil
}

// add counts one shard, given its two reads.
func (t *Total) add(first, second engine.Live) {
	was, is := first.Count(), second.Count()
	// The total of money in is kept in a high word and a low word of 53 bits.
	cameIn := (is.TotalInHigh-was.TotalInHigh)<<53 + is.TotalInLow - was.TotalInLow
	fromOtherShards := max(0, was.Lent-is.Lent)
	credited := max(0, cameIn-fromOtherShards)

	t.Least += second.Balance + is.Lent - credited
	t.most += first.Balance + was.Lent + credited
	t.inTransit += is.Lent
	t.Version += second.Version - 1
	t.At = max(t.At, second.At)
}

func (t *Total) allOpened() bool {
	return !slices.ContainsFunc(t.shards, func(shard engine.Live) bool { return shard.State == nil })
}
