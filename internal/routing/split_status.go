package routing

import (
	"context"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
)

// spreadStatus gives a split account's status to its shards. It is the shards that refuse a
// debit, so a freeze is not done until each of them has it.
func (r *Router) spreadStatus(ctx context.Context, split *Split) error {
	if err := r.learnSplit(ctx, split.ID); err != nil {
		return err
	}
	return r.Engine.DB.Exclusive(ctx, "status/"+split.ID, func() error { return r.alignShards(ctx, split) })
}

// alignShards changes the shards' status until a read finds that they all have their account's.
func (r *Router) alignShards(ctx context.Context, split *Split) error {
	for {
		states, err := r.States(ctx, append([]string{split.ID}, split.Shards...))
		if err != nil {
			return err
		}
		status, shards := statusOf(states[0]), states[1:]
		var changes []*change
		for i, shard := range shards {
			if statusOf(shard) != status {
				update := ledger.AccountUpdate{ID: split.Shards[i], Names: []string{"status"}}
				update.Status = status
				changes = append(changes, &change{AccountUpdate: update})
			}
		}
		if len(changes) == 0 {
			return nil
		}
		r.changeRound(ctx, changes)
		for _, c := range changes {
			if c.problem != nil {
				return c.problem
			}
		}
	}
}

// statusOf is empty if the account cannot be read.
func statusOf(account engine.Live) ledger.AccountStatus {
	if account.State == nil {
		return ""
	}
	terms, _ := account.Terms()
	return terms.Status
}

func isFrozen(account engine.Live) bool { return statusOf(account) == ledger.Frozen }
