package games

import "slices"

// drawReceivers gives a transfer, and now and then a debit or a capture, one receiver or several.
func (g *game) drawReceivers(op operation) {
	switch {
	case op.kind != "transfer" && !g.oneIn(4):
	case g.oneIn(2):
		op.body["to"] = g.drawWalletID()
	default:
		var legs []object
		named := []string{op.account}
		for range g.between(2, 4) {
			if id := g.drawWalletID(); !slices.Contains(named, id) {
				named = append(named, id)
				legs = append(legs, object{"to": id, "amount": g.between(1, 20)})
			}
		}
		op.body["legs"] = legs
		delete(op.body, "amount")
		delete(op.body, "partial")
	}
}

// drawLegToTakeBack has some refunds name one leg of their original.
func (g *game) drawLegToTakeBack(op operation) {
	original, found := g.drawReceipt(func(r receipt) bool { return r.key == op.body["ref"] })
	legs, _ := original.body["legs"].([]object)
	if !found || len(legs) == 0 {
		return
	}
	delete(op.body, "amount")
	if g.oneIn(2) {
		op.body["legs"] = []object{{"to": pick(g, legs...)["to"], "amount": g.between(1, 10)}}
	}
}

// oneSided is the part of a spending entry's delta that no other account has got or given.
func (e entry) oneSided() int64 {
	if e.Type == "refund" && (len(e.Legs) > 0 || e.Counterparty != "") {
		return 0
	}
	delta := e.Delta
	for _, leg := range e.Legs {
		delta += leg.Amount
	}
	return delta
}

// refundsTransfer reports whether an entry gives back a transfer, which was plain money and no spending.
func (g *game) refundsTransfer(e entry) bool {
	isOriginal := func(r receipt) bool { return r.kind == "transfer" && r.key == e.Ref }
	return e.Type == "refund" && slices.ContainsFunc(g.applied, isOriginal)
}

// withRefundsJoined makes one entry of those that a refund between partitions writes under its key. It leaves
// out one that gave nothing back, since its receivers all rejected it.
func withRefundsJoined(entries []entry) (joined []entry) {
	places := map[string]int{}
	for _, e := range entries {
		place, isLater := places[e.Key]
		switch {
		case e.Type != "refund" || e.Copy:
			joined = append(joined, e)
		case e.Delta == 0:
		case isLater:
			joined[place].Delta += e.Delta
			joined[place].Amount += e.Amount
		default:
			places[e.Key] = len(joined)
			joined = append(joined, e)
		}
	}
	return joined
}
