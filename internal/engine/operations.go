package engine

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Apply decides operations that have passed their Check. Each sees those before it.
func (e *Engine) Apply(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	outcomes := make([]ledger.Outcome, len(ops))
	e.applyInWaves(ctx, ops, outcomes, e.ackFor(ops, ack))
	e.traffic.count(ops, outcomes)
	return outcomes
}

// ackFor raises the ack where the journal is not enough: a void ends a doubt for
// good, a flight starts from a committed entry, and the embedded Redis dies with us.
func (e *Engine) ackFor(ops []ledger.Operation, ack ledger.Ack) ledger.Ack {
	if ack != ledger.AckJournal || e.embedded {
		return ledger.AckDatabase
	}
	for i := range ops {
		if ops[i].Type == ledger.Void || e.flies(ops[i].Account, ops[i].To) {
			return ledger.AckDatabase
		}
	}
	return ack
}

func (e *Engine) applyInWaves(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, ack ledger.Ack) {
	for len(ops) > 0 {
		n := e.waveLength(ctx, ops)
		e.applyWave(ctx, ops[:n], outcomes[:n], ack)
		ops, outcomes = ops[n:], outcomes[n:]
	}
}

// waveLength counts the operations that can go to their partitions together.
// The next one depends on money that must first come from another partition.
func (e *Engine) waveLength(ctx context.Context, ops []ledger.Operation) int {
	if len(ops) == 1 {
		return 1
	}
	receiving, plans := map[string]bool{}, map[*split]*splitPlan{}
	for i := range ops {
		op := &ops[i]
		if len(receiving) > 0 && receiving[ledger.Root(op.Account)] {
			return i
		}
		if e.flies(op.Account, op.To) {
			receiving[ledger.Root(op.To)] = true
		}
		if s := e.knownSplit(op.Account); s != nil {
			if plans[s] == nil {
				plans[s] = e.planFor(ctx, s)
			}
			if !plans[s].admits(op) {
				return i
			}
		}
	}
	return len(ops)
}

func (e *Engine) applyWave(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, ack ledger.Ack) {
	commands := make([]journal.Command, len(ops))
	for i := range ops {
		commands[i] = e.toHomeShard(commandFor(&ops[i]))
	}
	verdicts := e.run(ctx, commands, ack == ledger.AckDatabase)
	e.drawForShortShards(ctx, ops, commands, verdicts, ack == ledger.AckDatabase)

	var strays []int
	for i := range verdicts {
		outcomes[i].Ack = ack
		fill(&outcomes[i], &verdicts[i])
		if p := verdicts[i].Problem; p != nil && p.Code == journal.Split && p.Account == ops[i].Account && splitTakes(&ops[i]) {
			strays = append(strays, i)
		}
	}
	if len(strays) > 0 {
		e.applyStrays(ctx, ops, outcomes, strays, ack)
	}
}

// applyStrays repeats operations that found their account to be split. Nothing
// else can depend on them, since a split account takes no transfers.
func (e *Engine) applyStrays(ctx context.Context, ops []ledger.Operation, outcomes []ledger.Outcome, strays []int, ack ledger.Ack) {
	var again []ledger.Operation
	strays = slices.DeleteFunc(strays, func(i int) bool {
		if err := e.learnSplit(ctx, ops[i].Account); err != nil {
			outcomes[i].Problem = unavailable("the shards of account %q cannot be read", ops[i].Account)
			return true
		}
		again = append(again, ops[i])
		return false
	})
	repeated := make([]ledger.Outcome, len(again))
	e.applyInWaves(ctx, again, repeated, ack)
	for i, place := range strays {
		outcomes[place] = repeated[i]
	}
}

// ApplyAtomic applies all the operations, replays them all, or returns the first refusal.
func (e *Engine) ApplyAtomic(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error) {
	if len(ops) == 0 {
		return nil, nil
	}
	commands, keys := make([]journal.Command, len(ops)), make(map[journal.KeyID]bool, len(ops))
	for i := range ops {
		if e.flies(ops[0].Account, ops[i].Account) || e.flies(ops[0].Account, ops[i].To) {
			return nil, ledger.Refuse(ledger.CrossPartition,
				"an atomic batch must stay in the partition of %q; ids that agree up to the first ~ always do", ops[0].Account).At(i)
		}
		if ops[i].Type == ledger.Void && keys[journal.KeyID{Account: ops[i].Account, Key: ops[i].Ref}] {
			// Its already_applied would tell of an operation that falls with the batch.
			return nil, ledger.Invalid("an atomic batch cannot void %q, which is one of its own keys", ops[i].Ref).At(i)
		}
		commands[i], keys[journal.KeyID{Account: ops[i].Account, Key: ops[i].Key}] = commandFor(&ops[i]), true
	}
	commands[0] = changed(commands[0], func(args *journal.Args) { args.Span = len(commands) })
	ack = e.ackFor(ops, ack)
	verdicts := e.run(ctx, commands, ack == ledger.AckDatabase)

	outcomes := make([]ledger.Outcome, len(ops))
	defer e.traffic.count(ops, outcomes)
	refused := slices.IndexFunc(verdicts, func(v journal.Verdict) bool { return v.Problem != nil || v.Line != nil && v.Line.Type == "" })
	if refused >= 0 {
		fill(&outcomes[refused], &verdicts[refused])
		problem := outcomes[refused].Problem
		if problem.Status < 500 {
			problem = problem.At(refused)
		}
		for i := range outcomes {
			outcomes[i].Problem = problem
		}
		return nil, problem
	}
	for i := range verdicts {
		outcomes[i].Ack = ack
		fill(&outcomes[i], &verdicts[i])
	}
	return outcomes, nil
}

// fill turns a verdict into what the caller sees.
func fill(outcome *ledger.Outcome, v *journal.Verdict) {
	switch {
	case v.Problem != nil:
		outcome.Problem = public(v.Problem)
		if v.Line != nil && v.Line.Type != "" {
			outcome.Problem.Operation = new(v.Line.Result())
		}
	case v.Line.Type == "":
		outcome.Problem = retired(v.Line)
	default:
		outcome.Result = v.Line.Result()
		outcome.Result.Replayed = v.Replayed
	}
}

// public returns a copy of a problem that does not speak of the service's insides.
func public(problem *ledger.Problem) *ledger.Problem {
	account, _, _ := ledger.SplitShardID(problem.Account)
	if problem.Code == journal.Split {
		problem = ledger.Invalid("account %q has shards, and takes only debits and credits: unforced, and in no atomic batch", account)
	}
	return problem.On(account)
}

func retired(line *journal.Line) *ledger.Problem {
	return public(ledger.Refuse(ledger.AlreadyApplied, "key %q applied as version %d, whose entry has been retired", line.Key, line.Version).On(line.Account))
}
