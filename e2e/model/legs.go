package model

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Leg is what one receiver gets, or gives back.
type Leg struct {
	To     string `json:"to"`
	Amount int64  `json:"amount"`
}

// Legs is an array, so that operations can be compared. Its unused places are zero.
type Legs [3]Leg

// List returns the legs that are used.
func (l Legs) List() []Leg {
	return slices.DeleteFunc(l[:], func(leg Leg) bool { return leg.To == "" })
}

// MarshalJSON leaves out the unused places.
func (l Legs) MarshalJSON() ([]byte, error) { return json.Marshal(l.List()) }

func (l Legs) sum() (sum int64) {
	for _, leg := range l {
		sum += leg.Amount
	}
	return sum
}

// total is the amount that an operation asks for.
func (op Op) total() int64 { return cmp.Or(op.Amount, op.Legs.sum()) }

// normal gives the one form of requests that say the same in different words.
func (op Op) normal() Op {
	op.Amount = op.total()
	if len(op.Legs.List()) == 1 && op.Type != "refund" {
		op.To, op.Legs = op.Legs[0].To, Legs{}
	}
	return op
}

// payReceivers passes on what the operation has just paid. It also judges the code, which any register among
// the payer and the receivers needs.
func (d *decision) payReceivers(paid int64) {
	d.legs = d.op.Legs
	if d.op.To != "" {
		d.legs[0] = Leg{To: d.op.To, Amount: paid}
	}
	intoRegister := false
	for _, leg := range d.legs.List() {
		to := d.find(leg.To)
		if to == nil {
			d.refuse("account_not_found")
			continue
		}
		if to.Parent != "" || slices.Contains(d.chain(d.a), to) {
			d.refuse("invalid_request")
		}
		if to.Currency != d.a.Currency {
			d.refuse("currency_mismatch")
		}
		if to.Status == "closed" {
			d.refuse("account_closed")
		}
		code := ""
		if to.Kind == "suspense" {
			intoRegister, code = true, d.op.Code
		}
		if paid > 0 {
			d.receive(to, "transfer_in", code, leg.Amount)
			to.movedPlain(leg.Amount)
		}
	}
	if paid == 0 {
		d.legs = Legs{}
	}
	if d.a.Kind == "suspense" || !intoRegister {
		d.writeOff(paid)
	}
}

func (d *decision) transfer() {
	from, amount := d.a, d.allow(d.op.Amount, 1)
	if funds := from.plainFunds(); from.Kind == "" && amount > funds {
		if d.op.Partial && funds > 0 {
			amount = funds
		} else {
			d.refuse("insufficient_funds")
		}
	}
	if from.Parent != "" {
		d.refuse("invalid_request")
	}
	from.Balance -= amount
	from.movedPlain(-amount)
	d.at = d.now
	d.count(from, allocation{counts: []count{{d.now, amount}}}, +1)
	d.write(from, "transfer_out", d.op.Key, -amount)
	d.verdict.Amount = amount
	d.payReceivers(amount)
}

// wantedBack says which legs a refund asks for, given what is left of each.
func (d *decision) wantedBack(left []Leg) []Leg {
	switch {
	case d.op.Legs != Legs{}:
		return d.op.Legs.List()
	case d.op.Amount == 0:
		return slices.DeleteFunc(left, func(leg Leg) bool { return leg.Amount == 0 })
	case len(left) > 1:
		d.refuse("invalid_request")
	}
	return []Leg{{To: left[0].To, Amount: d.op.Amount}}
}

// takeBack has the receivers of an earlier operation give up what a refund asks for, and returns the sum.
func (d *decision) takeBack(taken *use) (sum int64) {
	for _, wanted := range d.wantedBack(taken.legs.List()) {
		i := slices.IndexFunc(taken.legs[:], func(leg Leg) bool { return leg.To == wanted.To })
		if i < 0 {
			d.refuse("invalid_request")
			continue
		}
		from := d.find(wanted.To)
		switch {
		case wanted.Amount > taken.legs[i].Amount:
			d.refuse("exceeds_remaining")
			continue
		case from.Status == "closed":
			d.refuse("account_closed")
		case from.Kind == "suspense":
			d.refuse("invalid_request")
		case wanted.Amount > from.plainFunds() && !d.op.Force:
			d.refuse("insufficient_funds")
		}
		taken.legs[i].Amount -= wanted.Amount
		d.fund(from, "reversal", d.op.Key, -wanted.Amount)
		from.movedPlain(-wanted.Amount)
		sum += wanted.Amount
	}
	return sum
}

// refundTransfer undoes an amount of a transfer on its payer.
func (d *decision) refundTransfer(taken use, amount int64) {
	d.a.Balance += amount
	d.a.movedPlain(amount)
	d.count(d.a, allocation{counts: []count{{taken.at, amount}}}, -1)
}
