package routing

import (
	"context"
	"slices"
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

// ackFor raises the ack where the journal is not enough: a void ends a doubt for
// good, a flight starts from a committed entry, and the embedded Redis dies with us.
func (r *Router) ackFor(ops []ledger.Operation, ack ledger.Ack) ledger.Ack {
	if ack != ledger.AckJournal || r.Engine.Embedded {
		return ledger.AckDatabase
	}
	for i := range ops {
		if ops[i].Type == ledger.Void || r.flies(ops[i].Account, ops[i].To) {
			return ledger.AckDatabase
		}
	}
	return ack
}

// applyInSteps sends as much of a batch at once as it can. An operation waits for
// the next step if its verdict depends on money in another partition.
func (r *Router) applyInSteps(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, ack ledger.Ack) {
	n := r.independent(ctx, ops)
	if n < len(ops) {
		// A batch of many steps may take several requests. Each starts where the last one stopped.
		n = max(n, r.repeated(ctx, ops))
	}
	for len(ops) > 0 {
		r.applyTogether(ctx, ops[:n], outcomes[:n], ack)
		ops, outcomes = ops[n:], outcomes[n:]
		n = r.independent(ctx, ops)
	}
}

// independent counts the first operations, of which none depends on another by way of a second partition.
func (r *Router) independent(ctx context.Context, ops []ledger.Operation) int {
	if len(ops) <= 1 || r.Engine.Partitions == 1 && !r.anySplit() {
		return len(ops)
	}
	receiving, plans := map[string]bool{}, splitPlans{}
	for i := range ops {
		op := &ops[i]
		if len(receiving) > 0 && receiving[ledger.Root(op.Account)] || !plans.admit(ctx, r, op) {
			return i
		}
		if r.flies(op.Account, op.To) {
			receiving[ledger.Root(op.To)] = true
		}
	}
	return len(ops)
}

// repeated counts the first operations whose keys are committed. They can only be
// replays, so their order does not matter.
func (r *Router) repeated(ctx context.Context, ops []ledger.Operation) (n int) {
	keys := make([]journal.KeyID, len(ops))
	for i := range ops {
		keys[i] = journal.KeyID{Account: r.holder(ops[i].Account, ops[i].Key), Key: ops[i].Key}
	}
	// After an error there are no leads, which is only slower.
	leads, _ := r.Engine.DB.Leads(ctx, keys)
	known := make(map[journal.KeyID]bool, len(leads))
	for _, lead := range leads {
		known[lead.KeyID] = true
	}
	for n < len(keys) && known[keys[n]] {
		n++
	}
	return n
}

func (r *Router) applyTogether(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, ack ledger.Ack) {
	commands, actor, durable := make([]journal.Command, len(ops)), access.From(ctx).Name, ack == ledger.AckDatabase
	for i := range ops {
		commands[i] = journal.NewCommand(&ops[i], actor)
	}
	verdicts := r.runSplit(ctx, commands, durable)
	for i := range verdicts {
		outcomes[i].Ack = ack
		fill(&outcomes[i], &ops[i], &verdicts[i])
	}
	r.applyToNewSplits(ctx, ops, verdicts, outcomes, ack)
}

// ApplyAtomic applies all the operations, replays them all, or returns the first refusal.
func (r *Router) ApplyAtomic(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error) {
	if len(ops) == 0 {
		return nil, nil
	}
	commands, keys, actor := make([]journal.Command, len(ops)), make(map[journal.KeyID]bool, len(ops)), access.From(ctx).Name
	for i := range ops {
		if r.flies(ops[0].Account, ops[i].Account) || r.flies(ops[0].Account, ops[i].To) {
			return nil, ledger.Refuse(ledger.CrossPartition,
				"an atomic batch must stay in the partition of %q; ids that agree up to the first ~ always do", ops[0].Account).At(i)
		}
		if ops[i].Type == ledger.Void && keys[journal.KeyID{Account: ops[i].Account, Key: ops[i].Ref}] {
			// Its already_applied would tell of an operation that falls with the batch.
			return nil, ledger.Invalid("an atomic batch cannot void %q, which is one of its own keys", ops[i].Ref).At(i)
		}
		if ops[i].Type == ledger.Adjustment && ops[i].Partial {
			return nil, ledger.Invalid("an atomic batch takes no partial adjustment, since the halves of a move could differ").At(i)
		}
		commands[i] = journal.NewCommand(&ops[i], actor)
		keys[commands[i].ID()] = true
	}
	commands[0].Unit, ack = len(commands), r.ackFor(ops, ack)
	verdicts := r.run(ctx, commands, ack == ledger.AckDatabase)

	outcomes := make([]ledger.Outcome, len(ops))
	refused := slices.IndexFunc(verdicts, func(v journal.Verdict) bool { return v.Problem != nil || v.Entry != nil && v.Entry.Retired })
	if refused >= 0 {
		fill(&outcomes[refused], &ops[refused], &verdicts[refused])
		problem := outcomes[refused].Problem
		if problem.Status < 500 {
			problem = problem.At(refused)
		}
		return nil, problem
	}
	for i := range verdicts {
		outcomes[i].Ack = ack
		fill(&outcomes[i], &ops[i], &verdicts[i])
	}
	return outcomes, nil
}

// fill turns a verdict into what the caller sees.
func fill(outcome *ledger.Outcome, op *ledger.Operation, v *journal.Verdict) {
	switch {
	case v.Problem != nil:
		outcome.Problem = public(v.Problem)
		if v.Entry != nil && !v.Entry.Retired {
			outcome.Problem.Operation = &ledger.Result{}
			Reply(outcome.Problem.Operation, v.Entry, nil)
		}
	case v.Entry.Retired:
		outcome.Problem = Retired(v.Entry)
	default:
		Reply(&outcome.Result, v.Entry, op.Metadata)
		outcome.Result.Replayed = v.Replayed
	}
}

// Retired is the answer for a key whose entry is no longer in the ledger.
func Retired(e *journal.Entry) *ledger.Problem {
	return public(ledger.Refuse(ledger.AlreadyApplied, "key %q applied by version %d, and its entry has been retired", e.Key, e.Version).On(e.Account))
}
