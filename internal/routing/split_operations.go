package routing

import (
	"context"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// splitTakes reports whether a split account takes such an operation.
func splitTakes(op *ledger.Operation) bool {
	return !op.Force && (op.Type == ledger.Debit || op.Type == ledger.Credit || followsRef(op))
}

// shardedStep is one step of a batch, some of whose commands may be for split accounts.
type shardedStep struct {
	commands []journal.Command
	// splits has the account of each command that has been sent to a shard, and otherwise nil.
	splits []*Split
	// followers are the places of the refunds and voids among those.
	followers []int
}

// runOnShards is run, but each command for a split account goes to one of its shards.
func (r *Router) runOnShards(ctx context.Context, commands []journal.Command, ack ledger.Ack) []journal.Verdict {
	if !r.anySplit() {
		return r.run(ctx, commands, ack)
	}
	step := r.toHomeShards(commands)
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
	r.leavePointers(ctx, step, verdicts)
	r.retryShortDebits(ctx, step, verdicts, ack)
	return verdicts
}

// toHomeShards replaces each command for a split account by a copy for its key's home shard.
func (r *Router) toHomeShards(commands []journal.Command) *shardedStep {
	step := &shardedStep{commands: commands, splits: make([]*Split, len(commands))}
	for i, asked := range commands {
		split := r.knownSplit(asked.Account)
		if split == nil || !splitTakes(asked.Operation) {
			continue
		}
		step.splits[i] = split
		commands[i] = asked.With(func(op *ledger.Operation) {
			op.Account = split.Home(op.Key)
			op.Partial = false
		})
		if asked.Partial {
			commands[i].Extra = &journal.Extra{Requested: asked.Amount}
		}
		if followsRef(asked.Operation) {
			step.followers = append(step.followers, i)
		}
	}
	return step
}

// applyToNewSplits repeats the operations whose refusal showed that their account is split.
// No other operation of the batch can depend on them, since a split account takes no transfers.
func (r *Router) applyToNewSplits(
	ctx context.Context, ops []ledger.Operation, verdicts []journal.Verdict, outcomes []ledger.Outcome, ack ledger.Ack,
) {
	var places []int
	var again []ledger.Operation
	for i := range verdicts {
		op, problem := &ops[i], verdicts[i].Problem
		if !hasCode(problem, journal.Split) || problem.Account != op.Account || !splitTakes(op) {
			continue
		}
		if err := r.learnSplit(ctx, op.Account); err != nil {
			outcomes[i].Problem = engine.Unavailable("the shards of account %q cannot be read", op.Account)
			continue
		}
		places = append(places, i)
		again = append(again, *op)
	}
	if len(again) == 0 {
		return
	}
	repeated := make([]ledger.Outcome, len(again))
	r.applyInSteps(ctx, again, repeated, ack)
	for i, place := range places {
		outcomes[place] = repeated[i]
	}
}

// splitSteps finds how many of a batch's operations can go to their shards together. Shards
// decide in no common order, so the operations must get the same verdicts in any order.
type splitSteps map[*Split]*splitStep

// splitStep describes the operations on one split account that have been admitted so far.
type splitStep struct {
	// funds is what the account is sure to have left after their debits.
	funds int64
	// anySure says that one of them does not depend on more than those funds, and anyShort
	// that one is a debit which does. A step has only one of the two sorts.
	anySure, anyShort bool
	// named has their keys and refs. The value is true for those of refunds and voids.
	named map[string]bool
}

// admit reports whether an operation can go together with those before it, and adds it to them.
func (steps splitSteps) admit(ctx context.Context, r *Router, op *ledger.Operation) bool {
	split := r.knownSplit(op.Account)
	if split == nil {
		return true
	}
	if steps[split] == nil {
		// After an error the funds are zero, which is only slower.
		total, _ := r.Total(ctx, split)
		steps[split] = &splitStep{funds: total.Least, named: map[string]bool{}}
	}
	return steps[split].admitKeys(op) && steps[split].admitAmount(op)
}

// admitKeys keeps a refund or a void apart from any other operation that names its key or its ref.
func (s *splitStep) admitKeys(op *ledger.Operation) bool {
	namedByFollower, keyIsNamed := s.named[op.Key]
	if !followsRef(op) {
		s.named[op.Key] = namedByFollower
		return !namedByFollower
	}
	_, refIsNamed := s.named[op.Ref]
	s.named[op.Key] = true
	s.named[op.Ref] = true
	return !keyIsNamed && !refIsNamed
}

// admitAmount keeps a debit that may be short apart from all that could change its verdict.
func (s *splitStep) admitAmount(op *ledger.Operation) bool {
	if op.Type == ledger.Debit {
		if op.Amount > s.funds {
			s.anyShort = true
			return !s.anySure
		}
		s.funds -= op.Amount
	}
	s.anySure = true
	return !s.anyShort
}
