package journal

import (
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// SentLeg is a leg that went to another partition, with the entries of its steps so far.
type SentLeg struct {
	Leg
	// Sent is the payer's entry. Verdict and Settlement are nil until they are known to be committed.
	Sent, Verdict, Settlement *Entry
}

// Transit names the leg and its steps.
func (l *SentLeg) Transit() Transit { return l.Sent.TransitOf(l.Leg) }

// IsRejected reports whether the receiver has turned the leg down.
func (l *SentLeg) IsRejected() bool { return l.Verdict != nil && l.Verdict.Type == ledger.Rejection }

// PaysAtSettlement reports whether the leg's last step gives the payer money. The verdict must be known.
func (l *SentLeg) PaysAtSettlement() bool { return l.IsRejected() != (l.Sent.Type == ledger.Refund) }

// Ending is what has become of the legs of an entry that went to other partitions.
type Ending struct {
	Sent      *Entry
	InTransit []*SentLeg
}

// NewEnding lists those legs, with no step known but the first.
func NewEnding(sent *Entry) *Ending {
	ending := &Ending{Sent: sent}
	for _, leg := range sent.LegList() {
		if leg.Version == 0 {
			ending.InTransit = append(ending.InTransit, &SentLeg{Leg: leg, Sent: sent})
		}
	}
	return ending
}

// HasEnded reports whether each leg has its verdict, and the payer all the money that it is to get.
func (n *Ending) HasEnded() bool {
	return !slices.ContainsFunc(n.InTransit, func(leg *SentLeg) bool {
		return leg.Verdict == nil || leg.PaysAtSettlement() && leg.Settlement == nil
	})
}

// AllRejected reports whether every leg of the entry went to another partition, and was rejected there.
func (n *Ending) AllRejected() bool {
	mayStand := func(leg *SentLeg) bool { return !leg.IsRejected() }
	return !slices.ContainsFunc(n.InTransit, mayStand) && len(n.InTransit) == len(n.Sent.LegList())
}

// Amend makes the reply to the payer's entry tell how its legs have ended. The amount and the legs are then
// what has moved, and the figures are those after the last settlement that gave the payer money.
func (n *Ending) Amend(result *ledger.Result) {
	var direction int64 = -1
	if n.Sent.Type == ledger.Refund {
		direction = 1
	}
	for _, leg := range n.InTransit {
		if leg.IsRejected() {
			shown := leg.Shown()
			result.Legs = slices.DeleteFunc(result.Legs, func(other ledger.Leg) bool { return other == shown })
			rejected := ledger.RejectedLeg{To: shown.To, Amount: shown.Amount, Code: ledger.Code(leg.Verdict.Ref)}
			result.Rejected = append(result.Rejected, rejected)
		}
		settlement := leg.Settlement
		if settlement == nil || settlement.Delta == 0 {
			continue
		}
		result.Amount += direction * settlement.Delta
		result.Lapsed += settlement.Lapsed
		result.LapsedAbove += settlement.LapsedAbove
		result.Grants = addParts(result.Grants, settlement.Parts(), direction)
		if settlement.Version > result.Version {
			result.Balance = settlement.Balance - settlement.Lapsed
			result.Held = settlement.Held
			result.Available = result.Balance - result.Held
			result.Version = settlement.Version
			result.At = Time(settlement.At)
		}
	}
}

// addParts adds what a settlement gave back to each grant to the parts of a refund, or takes it off those of a payment.
func addParts(parts, givenBack []ledger.GrantPart, direction int64) []ledger.GrantPart {
	for _, more := range givenBack {
		i := slices.IndexFunc(parts, func(part ledger.GrantPart) bool {
			return part.Grant == more.Grant && part.Account == more.Account
		})
		switch {
		case i >= 0:
			parts[i].Amount += direction * more.Amount
			parts[i].Repaid += more.Repaid
		case direction > 0:
			parts = append(parts, more)
		}
	}
	return parts
}
