package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
)

// isShardSetting reports whether a split account's shards have a copy of a setting. It is they that
// refuse a debit, and that post at the midnight of its zone.
func isShardSetting(name string) bool {
	return slices.Contains([]string{"status", "posting", "timezone"}, name)
}

// spreadSettings gives a split account's settings to its shards. A change is not done until each of them has it.
func (r *Router) spreadSettings(ctx context.Context, split *Split) error {
	if err := r.learnSplit(ctx, split.ID); err != nil {
		return err
	}
	return r.Engine.DB.Exclusive(ctx, "status/"+split.ID, func() error { return r.alignShards(ctx, split) })
}

// alignShards changes the shards' settings until a read finds that they all have their account's.
func (r *Router) alignShards(ctx context.Context, split *Split) error {
	for {
		states, err := r.States(ctx, append([]string{split.ID}, split.Shards...))
		if err != nil {
			return err
		}
		wanted, shards := settingsOf(states[0]), states[1:]
		var changes []*change
		for i, shard := range shards {
			update := ledger.AccountUpdate{ID: split.Shards[i], Names: differences(settingsOf(shard), wanted)}
			update.Settings = wanted
			if len(update.Names) > 0 {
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

// differences names the settings in which a shard differs from its account.
func differences(shard, account ledger.Settings) (names []string) {
	if shard.Status != account.Status {
		names = append(names, "status")
	}
	if shard.Timezone != account.Timezone {
		names = append(names, "timezone")
	}
	bothPost := shard.Posting != nil && account.Posting != nil
	if bothPost && *shard.Posting != *account.Posting || !bothPost && shard.Posting != account.Posting {
		names = append(names, "posting")
	}
	return names
}

// settingsOf is empty if the account cannot be read.
func settingsOf(account engine.Live) ledger.Settings {
	if account.State == nil {
		return ledger.Settings{}
	}
	terms, _ := account.Terms()
	return terms.Settings
}

func isFrozen(account engine.Live) bool { return settingsOf(account).Status == ledger.Frozen }
