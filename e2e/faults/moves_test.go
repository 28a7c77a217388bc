package faults

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

// The accounts of a run. Balances are low, so that funds are often short.
var (
	// Only clients write to the hot family, so the model can follow it exactly.
	hotFamily = []string{"hot", "hot~budget", "hot~side"}
	// Wallets are spread over the partitions, and the jobs write to them too.
	wallets   = []string{"w0", "w1", "w2", "w3", "w4"}
	registers = []string{"register-each", "register-summary"}
)

const (
	clearing = "clearing"
	// fast is the only account written with the journal ack.
	fast = "fast"
)

func newCrowd(instances []*instance, split bool) *crowd {
	c := &crowd{t: instances[0].t, began: time.Now(), now: time.Now, split: split}
	c.specs = []model.Spec{
		{ID: "hot", Opening: 300}, {ID: "hot~budget", Parent: "hot", Opening: 200}, {ID: "hot~side", Opening: 100},
		{ID: fast, Opening: 1_000_000}, {ID: clearing}, {ID: closingID(0)},
	}
	for _, id := range wallets {
		c.specs = append(c.specs, model.Spec{ID: id, Opening: 300})
	}
	for _, id := range registers {
		posting := &model.Posting{To: clearing, Every: "1s", Mode: strings.TrimPrefix(id, "register-")}
		c.specs = append(c.specs, model.Spec{ID: id, Kind: "suspense", Posting: posting})
	}
	if split {
		c.specs = append(c.specs, model.Spec{ID: "split", Opening: 1_000, Shards: 3})
	}
	for _, spec := range c.specs {
		instances[0].create(spec)
	}
	for _, id := range traders {
		instances[0].open(id, marketOpening)
	}
	for _, i := range instances {
		c.callers = append(c.callers, i.Caller)
	}
	return c
}

func closingID(n int64) string { return fmt.Sprint("closing-", n) }

func pick[T any](draw *rand.Rand, from ...T) T { return from[draw.IntN(len(from))] }

func (c *crowd) move(draw *rand.Rand) {
	if c.tree.Load() != nil && draw.IntN(400) == 0 {
		c.heavyMove(draw)
		return
	}
	if c.tree.Load() != nil && draw.IntN(3) == 0 {
		c.treeMove(draw)
		return
	}
	// The tree comes once no instance of an earlier release is left, which would know no legs.
	if c.tree.Load() != nil && draw.IntN(8) == 0 {
		c.marketMove(draw)
		return
	}
	family := pick(draw, hotFamily, wallets)
	op := debit(pick(draw, family...), c.newKey(), 1+draw.Int64N(40))
	switch roll := draw.IntN(100); {
	case roll < 10:
		op.Partial = roll < 3
		c.do(draw, op)
	case roll < 14:
		ops := make([]model.Op, 2+draw.IntN(5))
		for i := range ops {
			ops[i] = debit(op.Account, c.newKey(), 1+draw.Int64N(9))
		}
		c.batch(draw, ops)
	case roll < 32:
		c.do(draw, credit(op.Account, op.Key, 2*op.Amount))
	case roll < 40:
		c.race(op, op)
	case roll < 45:
		c.race(op, c.void(op))
	case roll < 55:
		if old, found := c.recall(
			draw,
			"debit",
			"credit",
			"transfer",
			"hold",
			"capture",
			"refund",
			"renewal",
			"adjustment",
			"revocation",
		); found {
			c.perform(old, draw.IntN(2), 0)
		}
	case roll < 61:
		c.refundTwice(draw)
	case roll < 71:
		c.holdAndEnd(draw, op)
	case roll < 83:
		op.Type, op.To = "transfer", pick(draw, family...)
		if op.To != op.Account && op.To != "hot~budget" && op.Account != "hot~budget" {
			c.do(draw, op)
		}
	case roll < 88:
		c.parkAndPayOut(draw, op.Amount)
	case roll < 93 && c.split:
		c.useSplit(draw, op.Amount)
	case roll < 98:
		to := closingID(max(0, c.closing.Load()-draw.Int64N(4)/3))
		c.do(draw, model.Op{Type: "transfer", Account: pick(draw, wallets...), Key: op.Key, To: to, Amount: op.Amount})
	default:
		c.emptyAndClose(draw)
	}
}

// journalMove asks for the journal ack. It sends a new debit, or an operation that was acknowledged long ago,
// which must never apply again, however the database fares.
func (c *crowd) journalMove(draw *rand.Rand) {
	caller := pick(draw, c.callers...)
	caller.Ack = "journal"
	if old, found := c.recall(draw, "debit", "credit"); found && draw.IntN(2) == 0 {
		resent := call{op: old, start: time.Since(c.began)}
		resent.reply = c.timed(func() model.Reply { return caller.Send(old) })
		if resent.reply.Answered() {
			c.record(resent)
		}
		return
	}
	made := call{op: debit(fast, c.newKey(), 1+draw.Int64N(3)), journal: true, start: time.Since(c.began)}
	made.reply = c.timed(func() model.Reply { return caller.Send(made.op) })
	made.doubted = made.reply.InDoubt()
	c.record(made)
}

func (c *crowd) refundTwice(draw *rand.Rand) {
	taken, found := c.recall(draw, "debit", "capture", "renewal")
	if !found {
		return
	}
	refund := func() model.Op {
		return model.Op{
			Type:    "refund",
			Account: taken.Account,
			Key:     c.newKey(),
			Ref:     taken.Key,
			Amount:  draw.Int64N(25),
		}
	}
	c.race(refund(), refund())
}

// holdAndEnd has two operations, and on a wallet the expiry job too, compete to
// end one hold.
func (c *crowd) holdAndEnd(draw *rand.Rand, hold model.Op) {
	hold.Type, hold.ExpiresIn = "hold", "8000h"
	short := !strings.HasPrefix(hold.Account, "hot")
	if short {
		hold.ExpiresIn = pick(draw, "1ms", "10ms", "500ms")
	}
	if !c.do(draw, hold).OK() || short && draw.IntN(3) == 0 {
		return
	}
	capture := model.Op{
		Type:    "capture",
		Account: hold.Account,
		Key:     c.newKey(),
		Ref:     hold.Key,
		Amount:  1 + draw.Int64N(45),
	}
	if draw.IntN(3) == 0 && capture.Amount < hold.Amount {
		capture.Final = false
	}
	c.race(capture, model.Op{Type: "release", Account: hold.Account, Key: c.newKey(), Ref: hold.Key})
}

// parkAndPayOut pays into a register, and then asks twice for all of it.
func (c *crowd) parkAndPayOut(draw *rand.Rand, amount int64) {
	register := pick(draw, registers...)
	parked := c.do(
		draw,
		model.Op{Type: "transfer", Account: pick(draw, wallets...), Key: c.newKey(), To: register, Amount: amount},
	)
	if !parked.OK() {
		return
	}
	payout := func() model.Op {
		return model.Op{
			Type:    "transfer",
			Account: register,
			Key:     c.newKey(),
			To:      pick(draw, wallets...),
			Amount:  amount,
			Code:    parked.Code,
		}
	}
	if draw.IntN(4) > 0 {
		c.race(payout(), payout())
	}
}

// useSplit moves amounts so large that the shards must draw on each other, and
// races a void against a debit, a transfer or a refund, which may each be on any shard.
func (c *crowd) useSplit(draw *rand.Rand, amount int64) {
	c.do(draw, credit("split", c.newKey(), 10*amount))
	op := debit("split", c.newKey(), 20*amount)
	// The tree comes once no instance of an earlier release is left, which would refuse these transfers.
	if c.tree.Load() != nil && draw.IntN(2) == 0 {
		wallet := pick(draw, wallets...)
		c.do(draw, model.Op{Type: "transfer", Account: wallet, Key: c.newKey(), To: "split", Amount: amount})
		op.Type, op.To = "transfer", wallet
		c.race(op, c.void(op))
		return
	}
	if draw.IntN(2) == 0 && c.do(draw, op).OK() {
		op = model.Op{Type: "refund", Account: "split", Key: c.newKey(), Ref: op.Key, Amount: amount}
	}
	c.race(op, c.void(op))
}

// emptyAndClose tries to close the account that the other clients are paying into.
func (c *crowd) emptyAndClose(draw *rand.Rand) {
	if !c.closer.TryLock() {
		return
	}
	defer c.closer.Unlock()
	id := closingID(c.closing.Load())
	account, _ := c.retry(0, 0, func(caller model.Caller) model.Reply { return caller.Read(id) })
	if account.Balance > 0 {
		c.do(
			draw,
			model.Op{
				Type:    "transfer",
				Account: id,
				Key:     c.newKey(),
				To:      pick(draw, wallets...),
				Amount:  account.Balance,
			},
		)
	}
	var closed model.Reply
	racing := model.Op{Type: "transfer", Account: pick(draw, wallets...), Key: c.newKey(), To: id, Amount: 1}
	raced := later(func() model.Reply { return c.perform(racing, 0, 0) })
	closed, _ = c.retry(1, 0, func(caller model.Caller) model.Reply { return caller.Patch(id, "status", "closed") })
	<-raced
	if closed.OK() || closed.Code == "account_closed" {
		next := model.Spec{ID: closingID(c.closing.Load() + 1)}
		if created, _ := c.retry(
			0,
			0,
			func(caller model.Caller) model.Reply { return caller.Create(next) },
		); created.OK() {
			c.closing.Add(1)
		}
	}
}
