package routing

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Apply decides operations that have passed their Check. Each sees those before it.
func (r *Router) Apply(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	r.calledAt.Store(time.Now().UnixNano())
	outcomes := make([]ledger.Outcome, len(ops))
	r.applyInSteps(ctx, ops, outcomes, r.ackFor(ops, ack))
	return outcomes
}

// ackFor raises the ack where the journal is not enough. A void must end a doubt for good,
// a receiver in another partition acts only on a committed entry, and the embedded Redis dies
// with this process.
func (r *Router) ackFor(ops []ledger.Operation, ack ledger.Ack) ledger.Ack {
	if ack != ledger.AckJournal || r.Engine.Embedded {
		return ledger.AckDatabase
	}
	for i := range ops {
		if ops[i].Type == ledger.Void || r.anyLegCrosses(ops[i].Account, &ops[i]) {
			return ledger.AckDatabase
		}
	}
	return ack
}

// applyInSteps sends as much of a batch at once as it can. An operation waits for the next
// step if its verdict depends on money in another partition.
func (r *Router) applyInSteps(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, ack ledger.Ack) {
	paid := r.receiversOfRefs(ctx, ops)
	step := r.countIndependent(ctx, ops, paid)
	if step < len(ops) {
		// A batch of many steps may time out and be sent again. It then skips ahead to where
		// the last attempt stopped.
		step = max(step, r.countCommitted(ctx, ops))
	}
	for len(ops) > 0 {
		r.applyTogether(ctx, ops[:step], outcomes[:step], ack)
		ops, outcomes = ops[step:], outcomes[step:]
		step = r.countIndependent(ctx, ops, paid)
	}
}

// countIndependent counts the first operations, up to one that depends on an earlier one by
// way of a second partition.
func (r *Router) countIndependent(ctx context.Context, ops []ledger.Operation, paid paidTo) int {
	if len(ops) <= 1 || r.Engine.Partitions == 1 && !r.anySplit() {
		return len(ops)
	}
	transit := transitStep{paid: paid, waiting: map[string]bool{}}
	steps := newSplitSteps(paid)
	for i := range ops {
		if !transit.admit(r, &ops[i]) || !steps.admit(ctx, r, &ops[i]) {
			return i
		}
	}
	return len(ops)
}

// countCommitted counts the first operations whose keys are in SQL. They can only be replays,
// so their order does not matter.
func (r *Router) countCommitted(ctx context.Context, ops []ledger.Operation) int {
	keys := make([]journal.KeyID, len(ops))
	for i := range ops {
		keys[i] = journal.KeyID{Account: r.homeOf(ops[i].Account, ops[i].Key), Key: ops[i].Key}
	}
	// After an error no key counts as committed, which is only slower.
	candidates, _ := r.Engine.DB.Candidates(ctx, keys)
	committed := make(map[journal.KeyID]bool, len(candidates))
	for _, candidate := range candidates {
		committed[candidate.KeyID] = true
	}
	for i, key := range keys {
		if !committed[key] {
			return i
		}
	}
	return len(keys)
}

// applyTogether decides one step of a batch.
func (r *Router) applyTogether(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, ack ledger.Ack) {
	verdicts := r.runOnShards(ctx, commandsOf(ctx, ops), ack)
	for i := range verdicts {
		outcomes[i].Ack = ack
		if verdicts[i].Ending != nil {
			outcomes[i].Ack = ledger.AckDatabase
		}
		fill(&outcomes[i], &ops[i], &verdicts[i])
	}
	r.applyToNewSplits(ctx, ops, verdicts, outcomes, ack)
}

func commandsOf(ctx context.Context, ops []ledger.Operation) []journal.Command {
	caller := access.From(ctx)
	commands := make([]journal.Command, len(ops))
	for i := range ops {
		commands[i] = journal.NewCommand(&ops[i], caller.Name)
		if ops[i].Type == ledger.Refund {
			commands[i].Reversing = rightsToReverse(caller)
		}
	}
	return commands
}

// ApplyAtomic applies all the operations, replays them all, or returns the first refusal.
func (r *Router) ApplyAtomic(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error) {
	if len(ops) == 0 {
		return nil, nil
	}
	for {
		outcomes, problem := r.tryAtomic(ctx, ops, ack)
		if problem == nil {
			return outcomes, nil
		}
		// A receiver that is split has a shard in this partition, but this instance may not have known.
		mayBeSplit := problem.Code == ledger.CrossPartition || problem.Code == ledger.InvalidRequest
		if !mayBeSplit || problem.Index == nil || !r.learnReceivers(ctx, &ops[*problem.Index]) {
			return nil, problem
		}
	}
}

func (r *Router) tryAtomic(
	ctx context.Context, ops []ledger.Operation, ack ledger.Ack,
) ([]ledger.Outcome, *ledger.Problem) {
	if problem := r.checkAtomic(ops); problem != nil {
		return nil, problem
	}
	ack = r.ackFor(ops, ack)
	commands := commandsOf(ctx, ops)
	for i := range commands {
		commands[i] = r.toReceivingShards(commands[i])
	}
	commands[0].Unit = len(commands)
	verdicts := r.run(ctx, commands, ack)

	// The other operations of a refused batch may have no verdict, so the refusal comes first.
	outcomes := make([]ledger.Outcome, len(ops))
	for i := range verdicts {
		verdict := &verdicts[i]
		if verdict.Problem == nil && (verdict.Entry == nil || !verdict.Entry.Retired) {
			continue
		}
		fill(&outcomes[i], &ops[i], verdict)
		if outcomes[i].Problem.Status >= 500 {
			return nil, outcomes[i].Problem
		}
		return nil, outcomes[i].Problem.At(i)
	}
	for i := range verdicts {
		outcomes[i].Ack = ack
		fill(&outcomes[i], &ops[i], &verdicts[i])
	}
	return outcomes, nil
}

// checkAtomic refuses an atomic batch that no state of the ledger could accept.
func (r *Router) checkAtomic(ops []ledger.Operation) *ledger.Problem {
	first := ops[0].Account
	earlierKeys := make(map[journal.KeyID]bool, len(ops))
	for i := range ops {
		op := &ops[i]
		switch {
		case r.crosses(first, op.Account) || r.anyLegCrosses(first, op):
			return leavesPartition(first).At(i)
		case op.Type == ledger.Void && earlierKeys[journal.KeyID{Account: op.Account, Key: op.Ref}]:
			// The void would report as applied an operation that is dropped with the batch.
			return ledger.Invalid("an atomic batch cannot void %q, which is one of its own keys", op.Ref).At(i)
		case op.Type == ledger.Adjustment && op.Partial:
			return ledger.Invalid("an atomic batch takes no partial adjustment, " +
				"since the halves of a move could differ").At(i)
		}
		earlierKeys[journal.KeyID{Account: op.Account, Key: op.Key}] = true
	}
	return nil
}

// leavesPartition refuses an atomic batch that starts with an account, and needs one of another partition.
func leavesPartition(first string) *ledger.Problem {
	return ledger.Refuse(ledger.CrossPartition, "an atomic batch must stay in the partition of %q; "+
		"ids that agree up to the first ~ always do", first)
}
