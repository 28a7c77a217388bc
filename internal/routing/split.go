package routing

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// The files split*.go are all that Go knows of how a split account is written.

// Split is an account whose money is in shards, which are ordinary accounts.
// Nothing that it holds can change.
type Split struct {
	ID string
	// Shards are the ids of the shards.
	Shards []string
	terms  journal.StoredTerms
}

// SplitOf describes an account. One that is not split has no shards.
func SplitOf(id string, terms journal.StoredTerms) *Split {
	s := &Split{ID: id, terms: terms}
	for shard := range terms.Shards {
		s.Shards = append(s.Shards, ledger.ShardID(id, shard))
	}
	return s
}

// Share is a shard's part of the opening balance.
func (s *Split) Share(shard int) int64 {
	n := int64(len(s.Shards))
	return (s.terms.Opening + n - 1 - int64(shard)) / n
}

// Home is the one shard on which a debit or a credit with a key can apply.
func (s *Split) Home(key string) string { return s.Shards[ledger.HomeShard(key, len(s.Shards))] }

func (r *Router) knownSplit(id string) *Split {
	value, _ := r.splits.Load(id)
	s, _ := value.(*Split)
	return s
}

func (r *Router) anySplit() (some bool) {
	r.splits.Range(func(_, _ any) bool { some = true; return false })
	return some
}

// holder is the account on which a key is stored, as far as is known.
func (r *Router) holder(account, key string) string {
	if s := r.knownSplit(account); s != nil {
		return s.Home(key)
	}
	return account
}

// learnSplit reads a split account, and finishes what an interrupted creation
// or freeze left undone on its shards.
func (r *Router) learnSplit(ctx context.Context, id string) error {
	if r.knownSplit(id) != nil {
		return nil
	}
	found, err := r.committed(ctx, []string{id})
	if err != nil {
		return err
	} else if found[id] == nil {
		return ledger.NoAccount(id)
	}
	terms, err := found[id].Terms()
	if err != nil {
		return err
	}
	s := SplitOf(id, terms)
	shard := (&ledger.NewAccount{Currency: terms.Currency, Scale: &terms.Scale}).Terms()
	settings := journal.StoredTerms{Terms: shard, Ceiling: ledger.MaxAmount / int64(terms.Shards)}
	commands := make([]journal.Command, len(s.Shards))
	for i, id := range s.Shards {
		commands[i] = openingCommand(id, s.Share(i), settings)
	}
	for _, verdict := range r.submit(ctx, commands, true) {
		// A shard that an earlier release opened has another fingerprint, and is the same shard.
		if verdict.Problem != nil && verdict.Problem.Code != ledger.KeyReused {
			return verdict.Problem
		}
	}
	if err := r.alignShards(ctx, s); err != nil {
		return err
	}
	r.splits.Store(id, s)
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

func splitTakes(op *ledger.Operation) bool {
	return (op.Type == ledger.Debit || op.Type == ledger.Credit || refers(op)) && !op.Force
}

// wholeArgs has what a partial debit asked for. On a shard it first asks for all,
// since the other shards may have it.
type wholeArgs struct {
	Requested int64 `json:"requested"`
}

// runSplit is run, but each command for a split account goes to its key's home
// shard, which borrows from the others if it is short.
func (r *Router) runSplit(ctx context.Context, commands []journal.Command, durable bool) []journal.Verdict {
	if !r.anySplit() {
		return r.run(ctx, commands, durable)
	}
	splits := make([]*Split, len(commands))
	var referring []int
	for i, c := range commands {
		if s := r.knownSplit(c.Account); s != nil && splitTakes(c.Operation) {
			splits[i], commands[i] = s, c.With(func(op *ledger.Operation) { op.Account, op.Partial = s.Home(op.Key), false })
			if c.Partial {
				commands[i].Args = wholeArgs{c.Amount}
			} else if refers(c.Operation) {
				referring = append(referring, i)
			}
		}
	}
	if len(referring) > 0 {
		if err := r.aim(ctx, splits, commands, referring); err != nil {
			problem := engine.Unavailable("not every shard has answered: %s", r.Engine.ProblemOf(err).Detail)
			return slices.Repeat([]journal.Verdict{{Problem: problem}}, len(commands))
		}
	}
	// A pointer must not outlive what it points to.
	verdicts := r.run(ctx, commands, durable || len(referring) > 0)
	r.point(ctx, splits, verdicts, referring)
	r.borrowForShortShards(ctx, splits, commands, verdicts, durable)
	return verdicts
}

// applyToNewSplits repeats operations that found their account to be split. Nothing
// else can depend on them, since a split account takes no transfers.
func (r *Router) applyToNewSplits(ctx context.Context, ops []ledger.Operation, verdicts []journal.Verdict, outcomes []ledger.Outcome, ack ledger.Ack) {
	var places []int
	var again []ledger.Operation
	for i := range verdicts {
		if p := verdicts[i].Problem; p == nil || p.Code != journal.Split || p.Account != ops[i].Account || !splitTakes(&ops[i]) {
			continue
		}
		if err := r.learnSplit(ctx, ops[i].Account); err != nil {
			outcomes[i].Problem = engine.Unavailable("the shards of account %q cannot be read", ops[i].Account)
		} else {
			places, again = append(places, i), append(again, ops[i])
		}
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

// Reply makes a result of an entry. One of a shard is shown as its account's.
func Reply(result *ledger.Result, e *journal.Entry, metadata ledger.Metadata) {
	e.Reply(result, metadata)
	if account, shard, ok := ledger.SplitShardID(e.Account); ok {
		result.Account, result.Shard = account, new(shard)
	}
}

// public returns a copy of a problem as a caller should see it. It names an account in place
// of its shard, and has no code that is only the service's.
func public(problem *ledger.Problem) *ledger.Problem {
	account, _, isShard := ledger.SplitShardID(problem.Account)
	if problem.Code == journal.Split {
		return ledger.Invalid("account %q has shards, and takes only debits, credits, refunds and voids: "+
			"unforced, and in no atomic batch", account).On(account)
	}
	named := problem.On(account)
	if isShard {
		named.Detail = strings.Replace(named.Detail, strconv.Quote(problem.Account), strconv.Quote(account), 1)
	}
	return named
}

// Total is a split account's shards, and bounds on their sum at one moment.
type Total struct {
	shards      []engine.Live
	Least, most int64
	// inFlight is money that one shard has sent and the other not yet taken.
	inFlight int64
	// Version and At are of all shards together.
	Version, At int64
}

// Total reads the shards twice, since they cannot be read at one moment. A shard
// owns its balance plus what it has lent, which no move changes. Between the
// reads that was at least the second figure less what came in, and at most the
// first plus what came in.
func (r *Router) Total(ctx context.Context, s *Split) (t Total, err error) {
	before, err := r.States(ctx, s.Shards)
	if err != nil {
		return t, err
	}
	if t.shards, err = r.States(ctx, s.Shards); err != nil {
		return t, err
	}
	for i, after := range t.shards {
		if after.State == nil || before[i].State == nil {
			t.Least, t.most = t.Least+s.Share(i), t.most+s.Share(i)
			continue
		}
		was, is := before[i].Count(), after.Count()
		credited := max(0, (is.Laps-was.Laps)<<53+is.Inflow-was.Inflow-max(0, was.Lent-is.Lent))
		t.Least += after.Balance + is.Lent - credited
		t.most += before[i].Balance + was.Lent + credited
		t.inFlight, t.Version, t.At = t.inFlight+is.Lent, t.Version+after.Version-1, max(t.At, after.At)
	}
	t.Least = max(0, t.Least)
	return t, nil
}

func (t *Total) opened() bool {
	return !slices.ContainsFunc(t.shards, func(shard engine.Live) bool { return shard.State == nil })
}

// splitPlans says which of a batch's operations on split accounts give the same
// verdicts in any order, and so can go to their shards together.
type splitPlans map[*Split]*splitPlan

type splitPlan struct {
	room           int64
	moved, refused bool
	// named has the keys and refs so far, and is true for those of refunds and voids.
	named map[string]bool
}

func (plans splitPlans) admit(ctx context.Context, r *Router, op *ledger.Operation) bool {
	s := r.knownSplit(op.Account)
	if s == nil {
		return true
	}
	if plans[s] == nil {
		// After an error the room is zero, which is only slower.
		t, _ := r.Total(ctx, s)
		plans[s] = &splitPlan{room: t.Least, named: map[string]bool{}}
	}
	p := plans[s]
	_, keySeen := p.named[op.Key]
	_, refSeen := p.named[op.Ref]
	if p.named[op.Key] || refers(op) && (keySeen || refSeen) {
		return false
	}
	if p.named[op.Key] = refers(op); refers(op) {
		p.named[op.Ref] = true
	}
	if op.Type == ledger.Debit && op.Amount > p.room {
		p.refused = true
		return !p.moved
	}
	if op.Type == ledger.Debit {
		p.room -= op.Amount
	}
	p.moved = true
	return !p.refused
}
