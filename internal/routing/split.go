package routing

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// The files split*.go hold all that Go knows of how a split account is written.

// Split is an account whose money is in shards, which are ordinary accounts in different
// partitions. It keeps only what can never change, so it may be cached.
type Split struct {
	ID string
	// Shards are the ids of the shards.
	Shards []string

	openingBalance int64
	// nearest has, for each partition, the shard on which money from there lands. Only the router's own have it.
	nearest []string
}

// SplitOf describes an account. One that is not split has no shards.
func SplitOf(id string, terms journal.StoredTerms) *Split {
	split := &Split{ID: id, openingBalance: terms.Opening}
	for shard := range terms.Shards {
		split.Shards = append(split.Shards, ledger.ShardID(id, shard))
	}
	return split
}

// Share is a shard's part of the opening balance. The first shards get the remainder.
func (s *Split) Share(shard int) int64 {
	count := int64(len(s.Shards))
	return (s.openingBalance + count - 1 - int64(shard)) / count
}

// Home is the one shard on which a debit, a credit or a transfer with a key can apply.
func (s *Split) Home(key string) string { return s.Shards[ledger.HomeShard(key, len(s.Shards))] }

// knownSplit returns nil unless this instance has seen that the account is split.
func (r *Router) knownSplit(id string) *Split {
	value, _ := r.splits.Load(id)
	split, _ := value.(*Split)
	return split
}

func (r *Router) anySplit() bool {
	for range r.splits.Range {
		return true
	}
	return false
}

// homeOf returns a key's home shard if its account is known to be split, and otherwise the account.
func (r *Router) homeOf(account, key string) string {
	if split := r.knownSplit(account); split != nil {
		return split.Home(key)
	}
	return account
}

// learnSplit reads a split account, and remembers it. It first finishes what an interrupted
// creation or change left undone on the shards.
func (r *Router) learnSplit(ctx context.Context, id string) error {
	if r.knownSplit(id) != nil {
		return nil
	}
	terms, err := r.committedTerms(ctx, id)
	if err != nil {
		return err
	}
	split := SplitOf(id, terms)
	if err := r.openShards(ctx, split, terms.Terms); err != nil {
		return err
	}
	if err := r.alignShards(ctx, split); err != nil {
		return err
	}
	split.findNearest(r.Engine.Partitions)
	r.splits.Store(id, split)
	return nil
}

// findNearest gives each partition a shard of its own, and shares the shards among those that have none.
func (s *Split) findNearest(partitions int) {
	s.nearest = make([]string, partitions)
	for partition := range s.nearest {
		s.nearest[partition] = s.Shards[partition%len(s.Shards)]
	}
	for _, shard := range s.Shards {
		s.nearest[ledger.PartitionOf(shard, partitions)] = shard
	}
}

// openShards opens those shards of an account that do not exist yet.
func (r *Router) openShards(ctx context.Context, split *Split, terms ledger.Terms) error {
	plain := ledger.NewAccount{Currency: terms.Currency, Scale: &terms.Scale}
	plain.Posting = terms.Posting
	plain.Timezone = terms.Timezone
	shardTerms := journal.StoredTerms{Terms: plain.Terms(), Ceiling: ledger.MaxAmount / int64(terms.Shards)}
	commands := make([]journal.Command, len(split.Shards))
	for i, shard := range split.Shards {
		commands[i] = openingCommand(shard, split.Share(i), shardTerms)
	}
	for _, verdict := range r.submit(ctx, commands, ledger.AckDatabase) {
		// A shard that was opened by an earlier release, or with other settings, has another fingerprint.
		if verdict.Problem != nil && verdict.Problem.Code != ledger.KeyReused {
			return verdict.Problem
		}
	}
	return nil
}

// splitsAtOnce lets the shards of many new accounts share script calls and commits.
const splitsAtOnce = 128

// openShardsOf opens the shards of the split accounts among some that have just been opened.
func (r *Router) openShardsOf(ctx context.Context, openings []*Opening) {
	var all errgroup.Group
	all.SetLimit(splitsAtOnce)
	for _, opening := range openings {
		if opening.Request.Shards <= 1 || opening.Problem != nil {
			continue
		}
		all.Go(func() error {
			if r.learnSplit(ctx, opening.Request.ID) != nil {
				opening.Verdict = journal.Verdict{Problem: engine.InDoubt("not every shard has answered")}
			}
			return nil
		})
	}
	_ = all.Wait()
}
