package reconcile

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A refundedLeg names what money comes back from: one leg of an operation, or with no receiver the whole
// of an operation that paid nobody.
type refundedLeg struct {
	original journal.KeyID
	receiver string
}

// refundSums has what has come back to one account so far, as far as maxFollowed.
type refundSums struct {
	account string
	byLeg   map[refundedLeg]int64
}

// add returns the leg's sum with an amount more. The entries of one account come together.
func (s *refundSums) add(leg refundedLeg, amount int64) int64 {
	if s.account != leg.original.Account {
		*s = refundSums{account: leg.original.Account, byLeg: map[refundedLeg]int64{}}
	}
	earlier, isFollowed := s.byLeg[leg]
	if isFollowed || len(s.byLeg) < maxFollowed {
		s.byLeg[leg] = earlier + amount
	}
	return earlier + amount
}

// givesBack reports whether an entry returns money of the operation that its ref names, to the account that paid.
func givesBack(e *journal.Entry) bool {
	isOwnRefund := e.Type == ledger.Refund && e.PeerVersion == 0
	return isOwnRefund || e.Type == ledger.Return && e.Delta > 0
}

// checkRefunds wants no more to come back of an operation, or of any of its legs, than it moved.
func (a *audit) checkRefunds(ctx context.Context, entries []journal.Entry) error {
	var refunds []*journal.Entry
	var originals []journal.KeyID
	for i := range entries {
		if e := &entries[i]; givesBack(e) {
			refunds = append(refunds, e)
			originals = append(originals, journal.KeyID{Account: e.Account, Key: e.Ref})
		}
	}
	if len(refunds) == 0 {
		return nil
	}
	found, err := a.DB.Read(ctx, 0, journal.Wanted{Keys: originals})
	if err != nil {
		return err
	}
	for i, e := range refunds {
		original := found.Keys[originals[i]]
		// An original that is missing shows as a gap, or as a fault of the index of keys.
		if original == nil || original.Retired {
			continue
		}
		if wrong := a.refunded.check(e, original); wrong != nil {
			a.findAt(e, wrong)
		}
	}
	return nil
}

func (s *refundSums) check(e, original *journal.Entry) *fault {
	if e.Type == ledger.Refund && (e.OfTransfer != 0) != (original.Type == ledger.TransferOut) {
		return faultOf(BrokenRule, "the refund takes the %s %q for another type", original.Type, e.Ref)
	}
	moved := map[string]int64{}
	for _, leg := range original.LegList() {
		moved[leg.To] = leg.Amount
	}
	if len(moved) == 0 {
		moved[""] = original.Amount
	}
	var total int64
	for _, leg := range legsGivenBack(e) {
		total += leg.Amount
		if sum := s.add(refundedLeg{original: original.ID(), receiver: leg.To}, leg.Amount); sum > moved[leg.To] {
			return faultOf(BrokenRule, "the %s brings what has come back of %q to %d, where that moved %d",
				e.Type, e.Ref, sum, moved[leg.To])
		}
	}
	if total != e.Delta {
		return faultOf(BrokenRule, "the refund gives back %d, but takes %d from its receivers", e.Delta, total)
	}
	return nil
}

// legsGivenBack says from whom an entry's money comes. That of a leg in transit comes with a later entry.
func legsGivenBack(e *journal.Entry) (legs []journal.Leg) {
	if e.Legs == "" {
		return []journal.Leg{{To: e.Counterparty, Amount: e.Delta}}
	}
	for _, leg := range e.LegList() {
		if leg.Version != 0 {
			legs = append(legs, leg)
		}
	}
	return legs
}

// checkLegsAddUp wants a payment's legs to be all of its amount.
func checkLegsAddUp(e *journal.Entry) *fault {
	if e.Legs == "" || e.Type == ledger.Refund {
		return nil
	}
	var sum int64
	for _, leg := range e.LegList() {
		sum += leg.Amount
	}
	if sum != e.Amount {
		return faultOf(BrokenRule, "the %s of %d has legs of %d", e.Type, e.Amount, sum)
	}
	return nil
}
