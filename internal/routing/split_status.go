package routing

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
)

// spreadStatus gives an account's status to its shards, if it has any. It is the shards that
// refuse a debit, so a freeze is not done until each of them has it.
func (r *Router) spreadStatus(ctx context.Context, id string) error {
	_, terms, err := r.State(ctx, id)
	if err != nil || terms.Shards == 0 {
		return err
	}
	if err := r.learnSplit(ctx, id); err != nil {
		return err
	}
	return r.Engine.DB.Exclusive(ctx, "status/"+id, func() error {
		return r.alignShards(ctx, SplitOf(id, terms))
	})
}

// alignShards changes the shards' status until a read finds that they all have their account's.
func (r *Router) alignShards(ctx context.Context, split *Split) error {
	for {
		states, err := r.States(ctx, append([]string{split.ID}, split.Shards...))
		if err != nil {
			return err
		}
		status, shards := statusOf(states[0]), states[1:]
		change := ledger.AccountChange{Settings: ledger.Settings{Status: status}}
		var changes errgroup.Group
		aligned := true
		for i, shard := range shards {
			if statusOf(shard) != status {
				aligned = false
				changes.Go(func() error { return r.changeOne(ctx, split.Shards[i], []string{"status"}, change) })
			}
		}
		if err := changes.Wait(); err != nil || aligned {
			return err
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
