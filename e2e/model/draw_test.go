package model_test

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/hotledger/hotledger/e2e/model"
)

// roll draws evenly below n. rapid's own ranges favour their ends, which would
// upset the weights of the moves.
func (g *game) roll(n int) int {
	bits := 0
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 12, 12).Draw(g.T, "roll") {
		bits *= 2
		if bit {
			bits++
		}
	}
	return bits % n
}

func pick[T any](g *game, from ...T) T { return from[g.roll(len(from))] }

func (g *game) between(low, high int64) int64 { return low + int64(g.roll(int(high-low+1))) }

func (g *game) caps() []model.Cap { return []model.Cap{{Period: "day", Amount: g.between(20, 250)}} }

// amount is mostly round, so that it often meets a balance or a remainder exactly.
func (g *game) amount() int64 {
	if g.roll(40) == 39 {
		return pick[int64](g, model.Max, model.Max-7, 123456789012345)
	}
	return pick(g, 10, 20, 30, 50, g.between(1, 9), g.between(1, 120))
}

func (g *game) newKey() string { return fmt.Sprint("k", len(g.sent)) }

func (g *game) operation() model.Op {
	op := model.Op{
		Type:    pick(g, "debit", "debit", "credit", "credit", "transfer", "transfer", "hold", "hold", "capture", "capture", "release", "refund", "refund", "void"),
		Account: g.account(), Key: g.newKey(), Ref: "unknown",
	}
	if len(g.sent) > 0 {
		earlier := pick(g, g.sent...)
		switch roll := g.roll(20); {
		case roll == 19 && earlier.ExpiresIn == "":
			return earlier
		case roll == 18:
			op.Account, op.Key = earlier.Account, earlier.Key
		case roll == 17 || op.Type == "void":
			op.Account, op.Ref = earlier.Account, earlier.Key
		default:
			g.aim(&op)
		}
	}
	return g.fill(op)
}

func (g *game) account() string {
	if g.roll(40) == 39 {
		return g.root + "~absent"
	}
	return pick(g, append(g.ids[:4:4], g.ids...)...)
}

// aim points an operation at one that it can refer to, or at a voided key.
func (g *game) aim(op *model.Op) {
	wanted := map[string][]string{
		"capture": {"hold"}, "release": {"hold"}, "refund": {"debit", "capture"}, "debit": {"void"},
	}[op.Type]
	targets := slices.DeleteFunc(slices.Clone(g.applied), func(o model.Op) bool { return !slices.Contains(wanted, o.Type) })
	if len(targets) == 0 {
		return
	}
	if target := pick(g, targets...); op.Type != "debit" {
		op.Account, op.Ref = target.Account, target.Key
	} else if g.roll(5) == 4 {
		op.Account, op.Key = target.Account, target.Ref
	}
}

// fill draws the fields that the operation's type takes.
func (g *game) fill(op model.Op) model.Op {
	is := func(types ...string) bool { return slices.Contains(types, op.Type) }
	if !is("capture", "release", "refund", "void") {
		op.Ref, op.Amount = "", g.amount()
	}
	if is("capture", "refund") && g.roll(3) > 0 {
		op.Amount = g.amount()
	}
	op.Partial = is("debit", "hold", "capture") && g.roll(4) == 3
	op.Force = is("debit", "capture") && g.roll(8) == 7
	if is("capture") && g.roll(2) == 1 {
		op.Final = false
	}
	if is("transfer") {
		if op.To = g.account(); op.To == op.Account {
			op.To = g.root + "~nowhere"
		}
	}
	if register := g.root + "~register"; is("debit", "credit", "transfer") && (op.Account == register || op.To == register) {
		op.Code, op.Partial = pick(g, "a", "b", "c"), false
	}
	g.sent = append(g.sent, op)
	return op
}
