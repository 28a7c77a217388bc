package routing

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// paidTo has the receivers of the operations that a batch's refunds are about.
type paidTo map[journal.KeyID][]string

// receiversOfRefs finds those receivers, in the stores or else in the batch itself.
func (r *Router) receiversOfRefs(ctx context.Context, ops []ledger.Operation) paidTo {
	if len(ops) <= 1 || r.Engine.Partitions == 1 {
		return nil
	}
	paid := paidTo{}
	var refs []journal.KeyID
	for i := range ops {
		if op := &ops[i]; op.Type == ledger.Refund {
			paid[journal.KeyID{Account: op.Account, Key: op.Ref}] = nil
			refs = append(refs, journal.KeyID{Account: r.homeOf(op.Account, op.Ref), Key: op.Ref})
		}
	}
	if len(refs) == 0 {
		return nil
	}
	for i := range ops {
		id := journal.KeyID{Account: ops[i].Account, Key: ops[i].Key}
		if _, isReferredTo := paid[id]; isReferredTo {
			for leg := range ops[i].EachLeg {
				paid[id] = append(paid[id], leg.To)
			}
		}
	}
	// After an error the refunds of legs are refused anyway, or tried again at the end of their step.
	originals, _ := r.originals(ctx, refs)
	for id, original := range originals {
		id.Account, _, _ = ledger.SplitShardID(id.Account)
		paid[id] = receiversOf(&ledger.Operation{}, original)
	}
	return paid
}

// transitStep finds how many of a batch's operations can be sent together, although some move money between
// partitions. That money arrives only after all of them have been decided.
type transitStep struct {
	paid paidTo
	// waiting has the roots to which an operation so far brings money from another partition.
	waiting map[string]bool
	// reverses says that the operations so far are refunds from other partitions. Those are checked against
	// what their receivers had before the step, so they share it with no other sort of operation.
	reverses bool
	count    int
}

// admit reports whether an operation can go together with those before it, and adds it to them.
func (s *transitStep) admit(r *Router, op *ledger.Operation) bool {
	var receivers []string
	if op.Type == ledger.Refund {
		receivers = s.paid[journal.KeyID{Account: op.Account, Key: op.Ref}]
	}
	reverses := slices.ContainsFunc(receivers, func(id string) bool { return r.crosses(op.Account, id) })
	if s.count > 0 && reverses != s.reverses {
		return false
	}
	s.count++
	s.reverses = reverses

	// A refund depends on the funds of its receivers, and any other operation on its account's.
	if slices.ContainsFunc(receivers, s.waits) || !reverses && s.waits(op.Account) {
		return false
	}
	if reverses {
		s.waiting[ledger.Root(op.Account)] = true
		return true
	}
	for leg := range op.EachLeg {
		if r.crosses(op.Account, leg.To) {
			s.waiting[ledger.Root(leg.To)] = true
		}
	}
	return true
}

func (s *transitStep) waits(account string) bool {
	return len(s.waiting) > 0 && s.waiting[ledger.Root(account)]
}
