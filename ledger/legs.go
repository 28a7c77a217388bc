package ledger

import (
	"cmp"
	"slices"
)

// MaxLegs bounds the receivers of one operation.
const MaxLegs = 16

// Leg is the part of a payment that goes to one receiver.
type Leg struct {
	// To is the receiver, which has the payer's currency and scale.
	To string `json:"to" required:"true" is:"id"`
	// Amount is in minor units.
	Amount int64 `json:"amount" required:"true" is:"amount"`
}

// RejectedLeg is a leg that its receiver, in another partition, turned down. It has moved no money in the end.
type RejectedLeg struct {
	To     string `json:"to" is:"id"`
	Amount int64  `json:"amount" is:"amount"`
	// Code is the receiver's reason, such as account_closed.
	Code Code `json:"code"`
}

// EachLeg yields the legs that an operation names, whether by Legs or by To.
func (o *Operation) EachLeg(yield func(Leg) bool) {
	if o.To != "" {
		yield(Leg{To: o.To, Amount: o.Amount})
		return
	}
	for _, leg := range o.Legs {
		if !yield(leg) {
			return
		}
	}
}

// NamesReceivers reports whether an operation has Legs or To.
func (o *Operation) NamesReceivers() bool { return o.To != "" || len(o.Legs) > 0 }

// Total is the operation's amount, which its legs give if Amount is left out.
func (o *Operation) Total() int64 { return cmp.Or(o.Amount, o.sumOfLegs()) }

// sumOfLegs cannot overflow once the legs have been held to their bounds.
func (o *Operation) sumOfLegs() (sum int64) {
	for _, leg := range o.Legs {
		sum += leg.Amount
	}
	return sum
}

// checkAmountAndReceivers holds the rules about amount, to and legs, which stand in for each other.
func (o *Operation) checkAmountAndReceivers() *Problem {
	switch {
	case len(o.Legs) > 0:
		return o.checkLegs()
	case o.Legs != nil:
		// It would pass for no legs, so that a debit paid nobody and a refund took back everything.
		return Invalid("legs must not be empty")
	case o.Type == Transfer && o.To == "":
		return Invalid("to is required, or else legs")
	case o.Amount == 0 && (o.Type == Transfer || o.Type == Debit):
		return Invalid("amount is required, as %s", operationFields.Field("amount").Wants())
	case o.To == o.Account:
		return Invalid("to must be another account than %q", o.Account)
	default:
		return nil
	}
}

func (o *Operation) checkLegs() *Problem {
	for i, leg := range o.Legs {
		switch {
		case leg.To == o.Account:
			return Invalid("legs: to must be another account than %q", o.Account)
		case slices.ContainsFunc(o.Legs[:i], func(earlier Leg) bool { return earlier.To == leg.To }):
			return Invalid("legs names %q twice; give each receiver one leg", leg.To)
		}
	}
	sum := o.sumOfLegs()
	switch {
	case o.To != "":
		return Invalid("to is the short form for one leg; send either to or legs")
	case o.Partial && len(o.Legs) > 1:
		return Invalid("partial works only with one leg")
	case sum > MaxAmount:
		return Invalid("the legs add up to %d; the limit is %d", sum, MaxAmount)
	case o.Amount != 0 && o.Amount != sum:
		return Invalid("amount is %d, but the legs add up to %d", o.Amount, sum)
	default:
		return nil
	}
}
