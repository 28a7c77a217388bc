package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
)

// changesAtOnce bounds the changes that are read, checked and stored together. The checks of closings
// hold a lock, for which other callers wait.
const changesAtOnce = 500

// ChangeAll makes each change by itself, and returns why any was refused. The changes of one
// account apply in their order. An account can be closed in the same batch as the budgets under it.
func (r *Router) ChangeAll(ctx context.Context, updates []ledger.AccountUpdate) []*ledger.Problem {
	changes := make([]change, len(updates))
	// An account's nth change goes in the nth round.
	var rounds [][]*change
	seen := map[string]int{}
	for i, update := range updates {
		changes[i].AccountUpdate = update
		round := seen[update.ID]
		seen[update.ID]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], &changes[i])
	}
	for _, round := range rounds {
		r.changeRound(ctx, round)
	}

	problems := make([]*ledger.Problem, len(changes))
	for i := range changes {
		c := &changes[i]
		problems[i] = c.problem
		spreads := c.problem == nil && c.terms.Shards > 0 && slices.ContainsFunc(c.Names, isShardSetting)
		if spreads && r.spreadSettings(ctx, SplitOf(c.ID, c.terms)) != nil {
			problems[i] = engine.InDoubt("the change was applied, but it may not have reached every shard")
		}
	}
	return problems
}

// changeRound gives each of the changes of different accounts its verdict. It tries one again if
// another change has come first, or if it is a closing that one of the others may have made possible.
func (r *Router) changeRound(ctx context.Context, pending []*change) {
	for len(pending) > 0 {
		for _, group := range groupChanges(pending) {
			r.changeTogether(ctx, group)
		}
		anyApplied := slices.ContainsFunc(pending, func(c *change) bool { return c.problem == nil })
		var again []*change
		for _, c := range pending {
			if c.isOutdated() || anyApplied && hasCode(c.problem, ledger.AccountNotEmpty) {
				again = append(again, c)
			} else if c.problem != nil {
				c.problem = public(c.problem)
			}
		}
		pending = again
	}
}

// groupChanges divides changes into those that can be made together. One that sets a posting goes
// alone, because its check must see all the others that are committed.
func groupChanges(changes []*change) (groups [][]*change) {
	for len(changes) > 0 {
		size := min(len(changes), changesAtOnce)
		if first := slices.IndexFunc(changes[:size], (*change).setsPosting); first >= 0 {
			size = max(1, first)
		}
		groups = append(groups, changes[:size])
		changes = changes[size:]
	}
	return groups
}
