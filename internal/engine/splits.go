package engine

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// split is an account whose money is in shards, which are ordinary accounts.
// Nothing that it holds can change.
type split struct {
	id     string
	shards []string
	terms  journal.StoredTerms
}

func newSplit(id string, terms journal.StoredTerms) *split {
	s := &split{id: id, terms: terms}
	for shard := range terms.Shards {
		s.shards = append(s.shards, ledger.ShardID(id, shard))
	}
	return s
}

// share is a shard's part of the opening balance.
func (s *split) share(shard int) int64 {
	n := int64(len(s.shards))
	return (s.terms.Opening + n - 1 - int64(shard)) / n
}

func (s *split) home(key string) string { return s.shards[ledger.HomeShard(key, len(s.shards))] }

func (e *Engine) knownSplit(id string) *split {
	value, _ := e.splits.Load(id)
	s, _ := value.(*split)
	return s
}

// learnSplit reads a split account, and opens any shard that an interrupted
// creation left unopened.
func (e *Engine) learnSplit(ctx context.Context, id string) error {
	if e.knownSplit(id) != nil {
		return nil
	}
	root, terms, err := e.state(ctx, id)
	if err != nil {
		return err
	}
	if !root.committed {
		return ledger.NoAccount(id)
	}
	s := newSplit(id, terms)
	shard := (&ledger.NewAccount{Currency: terms.Currency, Scale: &terms.Scale}).Terms()
	settings := journal.StoredTerms{Terms: shard, Ceiling: ledger.MaxAmount / int64(terms.Shards)}
	commands := make([]journal.Command, len(s.shards))
	for i, id := range s.shards {
		commands[i] = opening(id, s.share(i), settings)
	}
	for _, verdict := range e.submit(ctx, commands, true) {
		if verdict.Problem != nil {
			return verdict.Problem
		}
	}
	e.splits.Store(id, s)
	return nil
}

func splitTakes(op *ledger.Operation) bool {
	return (op.Type == ledger.Debit || op.Type == ledger.Credit) && !op.Force
}

// toHomeShard redirects a command for a split account to the one shard on which
// its key can apply. A partial debit first asks for all: other shards may have it.
func (e *Engine) toHomeShard(c journal.Command) journal.Command {
	s := e.knownSplit(c.Account)
	if s == nil || !splitTakes(&ledger.Operation{Type: c.Type, Force: c.Args != nil && c.Args.Force}) {
		return c
	}
	c.Account = s.home(c.Key)
	if c.Args != nil {
		c.Args.Partial = false
	}
	return c
}

// total is a split account's shards, and bounds on their sum at one moment.
type total struct {
	shards      []live
	least, most int64
	// inFlight is money that one shard has sent and the other not yet taken.
	inFlight int64
	// version and at are of all shards together.
	version, at int64
}

// total reads the shards twice, since they cannot be read at one moment. A shard
// owns its balance plus what it has lent, which no move changes. Between the
// reads that was at least the second figure less what came in, and at most the
// first plus what came in.
func (e *Engine) total(ctx context.Context, s *split) (t total, err error) {
	before, err := e.states(ctx, s.shards)
	if err != nil {
		return t, err
	}
	if t.shards, err = e.states(ctx, s.shards); err != nil {
		return t, err
	}
	for i, after := range t.shards {
		if after.State == nil || before[i].State == nil {
			t.least, t.most = t.least+s.share(i), t.most+s.share(i)
			continue
		}
		was, is := before[i].Count(), after.Count()
		credited := max(0, inflow(is.Inflow, is.Laps)-inflow(was.Inflow, was.Laps)-max(0, was.Lent-is.Lent))
		t.least += after.Balance + is.Lent - credited
		t.most += before[i].Balance + was.Lent + credited
		t.inFlight, t.version, t.at = t.inFlight+is.Lent, t.version+after.Version-1, max(t.at, after.At)
	}
	t.least = max(0, t.least)
	return t, nil
}

// inflow joins the parts of a running total. It wraps, but differences are right.
func inflow(part, laps int64) int64 { return laps<<53 + part }

// splitPlan says which of a batch's operations on a split account give the same
// verdicts in any order, and so can go to their shards together.
type splitPlan struct {
	room           int64
	moved, refused bool
}

func (e *Engine) planFor(ctx context.Context, s *split) *splitPlan {
	// After an error the room is zero, which is only slower.
	t, _ := e.total(ctx, s)
	return &splitPlan{room: t.least}
}

func (p *splitPlan) admits(op *ledger.Operation) bool {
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
