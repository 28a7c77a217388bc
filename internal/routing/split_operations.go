package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// isSpending reports whether an operation that a split account takes is one that takes money out of it.
func isSpending(op *ledger.Operation) bool {
	return op.Type == ledger.Debit || op.Type == ledger.Transfer
}

// splitTakes reports whether a split account takes such an operation. The force of a refund is
// about its receivers, and so does not matter here.
func splitTakes(op *ledger.Operation) bool {
	return isSpending(op) && !op.Force || op.Type == ledger.Credit || followsRef(op)
}

func (r *Router) splitRefuses(command journal.Command) bool {
	return !splitTakes(command.Operation) && r.knownSplit(command.Account) != nil
}

// shardedStep is one step of a batch, some of whose commands may be for split accounts.
type shardedStep struct {
	commands []journal.Command
	// splits has the account of each command that has been sent to a shard, and otherwise nil.
	splits []*Split
	// followers are the places of the refunds and voids among those.
	followers []int
}

// runOnShards is run, but with a shard in place of each split account, whether it pays or receives.
func (r *Router) runOnShards(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	if !r.anySplit() {
		verdicts := r.run(ctx, commands, ack)
		// A refund finds its receivers in its original, so it may meet a shard all the same.
		r.retryShort(ctx, commands, verdicts, ack)
		return verdicts
	}
	if slices.ContainsFunc(commands, r.splitRefuses) {
		return r.runThoseTaken(ctx, commands, ack)
	}
	step := r.toShards(commands)
	firstAck := ack
	if len(step.followers) > 0 {
		if err := r.followRefs(ctx, step); err != nil {
			problem := engine.Unavailable("not every shard has answered: %s", r.Engine.ProblemOf(err).Detail)
			return refuseAll(problem, len(commands))
		}
		// A pointer is committed, so the entry that it points to must be committed too.
		firstAck = ledger.AckDatabase
	}
	verdicts := r.run(ctx, step.commands, firstAck)
	r.retryShort(ctx, step.commands, verdicts, firstAck)
	r.leavePointers(ctx, step, verdicts)
	return verdicts
}

// runThoseTaken refuses the commands that their split accounts do not take, and runs the others.
func (r *Router) runThoseTaken(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	verdicts := make([]journal.Verdict, len(commands))
	var taken portion[journal.Command]
	for i, command := range commands {
		if r.splitRefuses(command) {
			verdicts[i].Problem = notForSplit(command.Account)
			continue
		}
		taken.places = append(taken.places, i)
		taken.items = append(taken.items, command)
	}
	for i, verdict := range r.runOnShards(ctx, taken.items, ack) {
		verdicts[taken.places[i]] = verdict
	}
	return verdicts
}

func notForSplit(account string) *ledger.Problem {
	return ledger.Invalid("account %q has shards, so its own operations are only credits, refunds, voids, "+
		"and unforced debits and transfers, in no atomic batch", account).On(account)
}

// toShards replaces each command for a split account by a copy for its key's home shard, and each
// receiver that is split by one of its shards.
func (r *Router) toShards(commands []journal.Command) *shardedStep {
	step := &shardedStep{commands: commands, splits: make([]*Split, len(commands))}
	for i, asked := range commands {
		if split := r.knownSplit(asked.Account); split != nil && splitTakes(asked.Operation) {
			step.splits[i] = split
			commands[i] = toHomeShard(asked, split)
			if followsRef(asked.Operation) {
				step.followers = append(step.followers, i)
			}
		}
		commands[i] = r.toReceivingShards(commands[i])
	}
	return step
}

// toHomeShard asks the shard for all of a partial amount, since the other shards may have what it lacks.
func toHomeShard(asked journal.Command, split *Split) journal.Command {
	command := asked.With(func(op *ledger.Operation) {
		op.Account = split.Home(op.Key)
		op.Partial = false
	})
	if asked.Partial {
		command.Extra = &journal.Extra{Requested: asked.Total()}
	}
	return command
}

// toReceivingShards has each leg into a split account land on one of its shards. The payer's entry keeps
// that shard, which is how a refund finds it. The command's fingerprint stays that of the request.
func (r *Router) toReceivingShards(command journal.Command) journal.Command {
	if command.Type == ledger.Refund || !r.paysSplit(command.Operation) {
		return command
	}
	return command.With(func(op *ledger.Operation) {
		op.To = r.receiverFor(op.Account, op.To)
		op.Legs = slices.Clone(op.Legs)
		for i := range op.Legs {
			op.Legs[i].To = r.receiverFor(op.Account, op.Legs[i].To)
		}
	})
}

func (r *Router) paysSplit(op *ledger.Operation) bool {
	for leg := range op.EachLeg {
		if r.knownSplit(leg.To) != nil {
			return true
		}
	}
	return false
}

// receiverFor returns the account or the shard on which a payer's money for an account lands.
func (r *Router) receiverFor(payer, to string) string {
	if split := r.knownSplit(to); split != nil {
		return split.nearest[r.Engine.Of(payer).Index]
	}
	return to
}

// applyToNewSplits repeats the operations that met a split account of which this instance did not know.
// A partition decides none of a batch after such an operation, so they keep their order.
func (r *Router) applyToNewSplits(
	ctx context.Context, ops []ledger.Operation, verdicts []journal.Verdict, outcomes []ledger.Outcome, ack ledger.Ack,
) {
	var again portion[ledger.Operation]
	failed := map[string]bool{}
	for i := range verdicts {
		problem := verdicts[i].Problem
		if !hasCode(problem, journal.Split) {
			continue
		}
		if failed[problem.Account] || r.learnSplit(ctx, problem.Account) != nil {
			failed[problem.Account] = true
			outcomes[i].Problem = engine.Unavailable("the shards of account %q cannot be read", problem.Account)
			continue
		}
		again.places = append(again.places, i)
		again.items = append(again.items, ops[i])
	}
	if len(again.items) == 0 {
		return
	}
	repeated := make([]ledger.Outcome, len(again.items))
	r.applyInSteps(ctx, again.items, repeated, ack)
	for i, place := range again.places {
		outcomes[place] = repeated[i]
	}
}

// learnReceivers reports whether an operation names a receiver that is split, of which this instance did not know.
func (r *Router) learnReceivers(ctx context.Context, op *ledger.Operation) (learned bool) {
	for leg := range op.EachLeg {
		if r.knownSplit(leg.To) != nil {
			continue
		}
		terms, err := r.committedTerms(ctx, leg.To)
		if err == nil && terms.Shards > 0 && r.learnSplit(ctx, leg.To) == nil {
			learned = true
		}
	}
	return learned
}
