package routing

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
)

// spreadStatus follows a change of an account's settings. The shards are what refuses a debit,
// so a freeze is not done until each has it.
func (r *Router) spreadStatus(ctx context.Context, id string) error {
	_, terms, err := r.State(ctx, id)
	if err == nil && terms.Shards > 0 {
		if err = r.learnSplit(ctx, id); err == nil {
			err = r.Engine.DB.Exclusive(ctx, "status/"+id, func() error { return r.alignShards(ctx, SplitOf(id, terms)) })
		}
	}
	if err != nil {
		return engine.InDoubt("the change was applied, but it may not have reached every shard")
	}
	return nil
}

// alignShards gives the shards their account's status, until a reading finds that they all have it.
func (r *Router) alignShards(ctx context.Context, s *Split) error {
	for {
		states, err := r.States(ctx, append([]string{s.ID}, s.Shards...))
		if err != nil {
			return err
		}
		var changes errgroup.Group
		aligned := true
		for _, shard := range states[1:] {
			if status := statusOf(states[0]); statusOf(shard) != status {
				aligned = false
				changes.Go(func() error {
					return r.changeOne(ctx, shard.ID, []string{"status"}, ledger.AccountChange{Settings: ledger.Settings{Status: status}})
				})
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
