package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// splitSteps finds how many of a batch's operations can go to their shards together. Shards decide in no
// common order, and one that is short decides last. So the operations must get the same verdicts in any order.
type splitSteps struct {
	paid    paidTo
	bySplit map[*Split]*splitStep
	// receiving has the roots to which a split account pays in this step.
	receiving map[string]bool
	// reversed has the originals of the step's refunds, if those take back legs into or out of a split
	// account. How much they move is not known here, so they share a step with no other sort of operation.
	reversed map[journal.KeyID]bool
	count    int
}

func newSplitSteps(paid paidTo) *splitSteps {
	return &splitSteps{
		paid:      paid,
		bySplit:   map[*Split]*splitStep{},
		receiving: map[string]bool{},
		reversed:  map[journal.KeyID]bool{},
	}
}

// splitStep describes the operations on one split account that have been admitted so far.
type splitStep struct {
	// funds is what the account is sure to have left after their spending. It is read when it is first needed.
	funds *int64
	// anySure says that one of them does not depend on more than those funds, and anyShort
	// that one is spending which does. A step has only one of the two sorts.
	anySure, anyShort bool
	// named has their keys and refs. The value is true for those of refunds and voids.
	named map[string]bool
}

func (s *splitSteps) of(split *Split) *splitStep {
	if s.bySplit[split] == nil {
		s.bySplit[split] = &splitStep{named: map[string]bool{}}
	}
	return s.bySplit[split]
}

// admit reports whether an operation can go together with those before it, and adds it to them.
func (s *splitSteps) admit(ctx context.Context, r *Router, op *ledger.Operation) bool {
	split := r.knownSplit(op.Account)
	if !s.admitSort(r, op, split != nil) || s.awaitsSplit(op) {
		return false
	}
	for leg := range op.EachLeg {
		if receiver := r.knownSplit(leg.To); receiver != nil && !s.of(receiver).admitSure() {
			return false
		}
		if split != nil {
			s.receiving[ledger.Root(leg.To)] = true
		}
	}
	if split == nil {
		return true
	}
	step := s.of(split)
	if !isSpending(op) {
		return step.admitKeys(op) && step.admitSure()
	}
	if step.funds == nil {
		// After an error the funds are zero, which is only slower.
		total, _ := r.Total(ctx, split)
		step.funds = new(total.Least)
	}
	return step.admitKeys(op) && step.admitSpending(op.Total())
}

// receiversOf returns the accounts and shards from which a refund may take money, and nil for another operation.
func (s *splitSteps) receiversOf(op *ledger.Operation) []string {
	if op.Type != ledger.Refund {
		return nil
	}
	return s.paid[journal.KeyID{Account: op.Account, Key: op.Ref}]
}

// admitSort keeps the refunds of legs into or out of a split account apart from other operations, and from
// a second refund of the same original.
func (s *splitSteps) admitSort(r *Router, op *ledger.Operation, payerIsSplit bool) bool {
	reverses := slices.ContainsFunc(s.receiversOf(op), func(id string) bool {
		_, _, isShard := ledger.SplitShardID(id)
		return payerIsSplit || isShard || r.knownSplit(id) != nil
	})
	s.count++
	if !reverses {
		return len(s.reversed) == 0
	}
	s.reversed[journal.KeyID{Account: op.Account, Key: op.Ref}] = true
	return len(s.reversed) == s.count
}

// awaitsSplit reports whether an operation needs the funds of an account to which a split one pays in this step.
func (s *splitSteps) awaitsSplit(op *ledger.Operation) bool {
	if len(s.receiving) == 0 {
		return false
	}
	isReceiving := func(id string) bool { return s.receiving[ledger.Root(id)] }
	return isReceiving(op.Account) || slices.ContainsFunc(s.receiversOf(op), isReceiving)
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

// admitSpending keeps spending that may be short apart from all that could change its verdict.
func (s *splitStep) admitSpending(amount int64) bool {
	if amount > *s.funds {
		s.anyShort = true
		return !s.anySure
	}
	*s.funds -= amount
	return s.admitSure()
}

// admitSure admits an operation whose verdict does not depend on the order of the shards.
func (s *splitStep) admitSure() bool {
	s.anySure = true
	return !s.anyShort
}
