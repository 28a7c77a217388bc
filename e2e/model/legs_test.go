package model_test

import (
	"slices"

	"github.com/hotledger/hotledger/e2e/model"
)

// drawReceivers sends the money of a transfer, and sometimes that of a debit or a capture, to other accounts.
func (g *game) drawReceivers(op *model.Op) {
	if op.Type != "transfer" && g.roll(4) > 0 {
		return
	}
	var receivers []string
	for range pick(g, 1, 1, 2, 3) {
		id := pick(g, g.account(), "a~shop", "a~fees")
		// A capture has no code, and the model cannot guess the one that a register would make.
		isBarred := id == op.Account || id == register && op.Type == "capture"
		if !isBarred && !slices.Contains(receivers, id) {
			receivers = append(receivers, id)
		}
	}
	if len(receivers) == 0 {
		receivers = []string{"a~nowhere"}
	}
	if len(receivers) == 1 && g.roll(3) > 0 {
		op.To = receivers[0]
		return
	}
	var sum int64
	for i, id := range receivers {
		op.Legs[i] = model.Leg{To: id, Amount: pick(g, 10, g.between(1, 9), g.between(1, 40))}
		sum += op.Legs[i].Amount
	}
	op.Amount = pick(g, 0, sum)
	op.Partial = op.Partial && len(receivers) == 1
}

// drawLegsToTakeBack has a refund name some legs of its original, and now and then one that it has not.
func (g *game) drawLegsToTakeBack(op *model.Op) {
	i := slices.IndexFunc(g.applied, func(o model.Op) bool { return o.Account == op.Account && o.Key == op.Ref })
	if i < 0 || g.roll(2) == 0 {
		return
	}
	legs := g.applied[i].Legs.List()
	if g.roll(12) == 0 && op.Account != "a~fees" {
		legs = []model.Leg{{To: "a~fees", Amount: 3}}
	}
	for place, leg := range legs[:g.roll(len(legs)+1)] {
		op.Legs[place] = model.Leg{To: leg.To, Amount: pick(g, leg.Amount, g.between(1, leg.Amount))}
		op.Amount = 0
	}
}

func namesRegister(op model.Op) bool {
	intoRegister := func(leg model.Leg) bool { return leg.To == register }
	return op.Account == register || op.To == register || slices.ContainsFunc(op.Legs.List(), intoRegister)
}
