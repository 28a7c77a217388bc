package faults

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

// The market is accounts of several partitions that pay each other in legs, and take those back. No money enters
// or leaves it, and the replies alone say who has how much, so it is judged by itself.

const (
	marketPrefix  = "market-"
	marketOpening = 400
)

var traders = []string{marketPrefix + "a", marketPrefix + "a~till", marketPrefix + "b", marketPrefix + "c"}

func inMarket(id string) bool { return strings.HasPrefix(id, marketPrefix) }

// marketMove makes a payment, and mostly has refunds or a void compete for it.
func (c *crowd) marketMove(draw *rand.Rand) {
	order := draw.Perm(len(traders))
	payment := model.Op{Type: pick(draw, "transfer", "debit"), Account: traders[order[0]], Key: c.newKey()}
	for i := range 1 + draw.IntN(len(payment.Legs)) {
		payment.Legs[i] = model.Leg{To: traders[order[i+1]], Amount: 1 + draw.Int64N(150)}
	}
	switch draw.IntN(6) {
	case 0:
		c.race(payment, c.void(payment))
	case 1:
		c.payWhileClosing(payment)
	default:
		if !c.do(draw, payment).OK() {
			return
		}
	}

	all := model.Op{Type: "refund", Account: payment.Account, Key: c.newKey(), Ref: payment.Key}
	leg := pick(draw, payment.Legs.List()...)
	part := all
	part.Key = c.newKey()
	part.Legs[0] = model.Leg{To: leg.To, Amount: 1 + draw.Int64N(leg.Amount)}
	// A receiver that pays all its money on may be short by the time that it is asked.
	spending := model.Op{
		Type:    "transfer",
		Account: leg.To,
		Key:     c.newKey(),
		To:      payment.Account,
		Amount:  9999,
		Partial: true,
	}
	c.race(part, pick(draw, all, all, part, spending, c.void(part)))
}

// payWhileClosing sends a payment's first leg to a new account, which closes at the same time.
func (c *crowd) payWhileClosing(payment model.Op) {
	stall := model.Spec{ID: fmt.Sprint(marketPrefix, "stall-", c.keys.Add(1))}
	created, _ := c.retry(0, 0, func(caller model.Caller) model.Reply { return caller.Create(stall) })
	if !created.OK() {
		return
	}
	payment.Key = c.newKey()
	payment.Legs[0] = model.Leg{To: stall.ID, Amount: 1}
	paid := later(func() model.Reply { return c.perform(payment, 0, 0) })
	c.retry(1, 0, func(caller model.Caller) model.Reply { return caller.Patch(stall.ID, "status", "closed") })
	<-paid
	c.perform(model.Op{Type: "refund", Account: payment.Account, Key: c.newKey(), Ref: payment.Key}, 1, 0)
}

// legsOf returns the legs that a successful call has moved, as its reply tells them.
func legsOf(made call) []model.Leg {
	var reply struct{ Legs []model.Leg }
	_ = json.Unmarshal([]byte(made.reply.Body), &reply)
	if made.op.To != "" {
		return []model.Leg{{To: made.op.To, Amount: made.reply.Amount}}
	}
	return reply.Legs
}

// checkMarket wants each account to hold what the replies say, and no leg to have given back more than it moved.
func (r *rig) checkMarket(c *crowd, b books) {
	type leg struct{ payment, to string }
	balances, left, answers := map[string]int64{}, map[leg]int64{}, map[string]string{}
	for _, id := range traders {
		balances[id] = marketOpening
	}
	for _, made := range c.marketCalls {
		op, answer := made.op, strings.TrimSpace(made.reply.Body)
		if !made.reply.OK() {
			continue
		}
		if first, isRepeat := answers[op.Key]; isRepeat {
			equal(r, "the second answer to "+op.Key, answer, first)
			continue
		}
		answers[op.Key] = answer
		payment, sign := op.Key, int64(1)
		if op.Type == "refund" {
			payment, sign = op.Ref, -1
		}
		balances[op.Account] -= sign * made.reply.Amount
		for _, moved := range legsOf(made) {
			balances[moved.To] += sign * moved.Amount
			left[leg{payment, moved.To}] += sign * moved.Amount
		}
	}
	for leg, amount := range left {
		if amount < 0 {
			r.Errorf("%s has given back %d more than it got of %s", leg.to, -amount, leg.payment)
		}
	}
	for id, a := range b {
		if inMarket(id) && a.balance != balances[id] {
			r.Errorf("%s holds %d, but the replies add up to %d", id, a.balance, balances[id])
		}
	}
}

// checkMarketCutOffs wants the market's money to be all there just after some of its entries, balances and
// what is in transit together.
func (r *rig) checkMarketCutOffs(i *instance, b books) {
	const cutOffs = 8
	var times []int64
	var opened int64
	for _, id := range traders {
		opened = max(opened, b[id].entries[0].AtMilli)
		for _, e := range b[id].entries[1:] {
			times = append(times, e.AtMilli+1)
		}
	}
	times = slices.DeleteFunc(times, func(at int64) bool { return at <= opened })
	slices.Sort(times)
	for n := 0; n < len(times); n += 1 + len(times)/cutOffs {
		type closing struct{ Closing int64 }
		var page struct {
			Data     []closing
			InFlight []closing `json:"in_flight"`
		}
		to := time.UnixMilli(times[n]).UTC().Format(time.RFC3339Nano)
		i.decode("/v1/balances?limit=1000&prefix="+marketPrefix+"&to="+to, &page)
		var total int64
		for _, row := range slices.Concat(page.Data, page.InFlight) {
			total += row.Closing
		}
		equal(r, "the market's money at "+to, total, int64(marketOpening*len(traders)))
	}
}
