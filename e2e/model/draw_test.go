package model_test

import (
	"slices"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

func (g *game) roll(n int) int { return g.draw.IntN(n) }

func pick[T any](g *game, from ...T) T { return from[g.roll(len(from))] }

func (g *game) between(low, high int64) int64 { return low + int64(g.roll(int(high-low+1))) }

// amount is mostly round, so that it often meets a balance or a remainder exactly.
func (g *game) amount() int64 {
	if g.theme == wallets && g.roll(30) == 29 {
		return pick[int64](g, model.Max, model.Max-7, 123456789012345)
	}
	return pick(g, 10, 20, 30, 50, g.between(1, 9), g.between(1, 120))
}

var types = [][]string{
	wallets: {"debit", "debit", "credit", "credit", "transfer", "transfer", "transfer", "hold", "hold",
		"capture", "capture",
		"release", "refund", "refund", "void", "renewal", "adjustment", "revocation"},
	credits: {"debit", "debit", "debit", "credit", "credit", "credit", "transfer", "hold", "hold", "hold",
		"capture", "capture",
		"release", "refund", "refund", "void", "renewal", "renewal", "adjustment", "revocation"},
	campaign: {"debit", "debit", "debit", "credit", "hold", "hold", "hold", "capture", "capture",
		"release", "refund", "renewal", "renewal", "renewal", "adjustment", "revocation"},
	debtors: {"debit", "debit", "debit", "credit", "credit", "credit", "credit", "transfer", "hold", "hold", "capture",
		"capture", "release", "refund", "refund", "refund", "refund", "renewal", "adjustment", "revocation"},
}

func (g *game) operation() model.Op {
	op := model.Op{Type: pick(g, types[g.theme]...), Account: g.account(), Key: g.newKey(), Ref: "unknown"}
	if len(g.sent) > 0 {
		earlier := pick(g, g.sent...)
		switch roll := g.roll(25); {
		case roll == 19:
			return earlier
		case roll == 18:
			op.Account, op.Key = earlier.Account, earlier.Key
		case roll == 17 || op.Type == "void":
			op.Account, op.Ref = earlier.Account, earlier.Key
		default:
			g.aim(&op)
		}
	}
	return g.note(g.fill(op))
}

func (g *game) note(op model.Op) model.Op {
	g.sent = append(g.sent, op)
	return op
}

func (g *game) operations() (ops []model.Op) {
	for range 1 + g.roll(4) {
		op := g.operation()
		if !slices.ContainsFunc(ops, func(o model.Op) bool { return o.Key == op.Key }) {
			ops = append(ops, op)
		}
	}
	return ops
}

// debits are plain ones, which the service decides together.
func (g *game) debits() (ops []model.Op) {
	for range 2 + g.roll(4) {
		op := model.Op{Type: "debit", Account: pick(g, g.ids[:3]...), Key: g.newKey(), Amount: g.between(1, 15)}
		ops = append(ops, g.note(op))
	}
	return ops
}

// manyGrants uses a grant up, fills the account with others, and then tries to bring the first one back.
func (g *game) manyGrants() (ops []model.Op) {
	add := func(op model.Op) string {
		op.Account, op.Key = "a", g.newKey()
		ops = append(ops, g.note(op))
		return op.Key
	}
	soon := g.now().Add(time.Minute)
	add(model.Op{Type: "credit", Amount: 1, Priority: 0, ExpiresAt: soon})
	debit := add(model.Op{Type: "debit", Amount: 1, Force: true})
	for range 101 {
		add(model.Op{Type: "credit", Amount: 2, ExpiresAt: soon})
	}
	add(model.Op{Type: "refund", Ref: debit})
	return ops
}

func (g *game) account() string {
	if g.roll(60) == 39 {
		return "a~absent"
	}
	return pick(g, slices.Concat(g.ids[:2], g.ids)...)
}

// aim points an operation at one that it can refer to, mostly a recent one, or at a voided key.
func (g *game) aim(op *model.Op) {
	wanted := map[string][]string{
		"capture": {"hold"}, "release": {"hold"}, "renewal": {"hold"},
		"refund":     {"debit", "capture", "renewal", "transfer"},
		"revocation": {"credit"}, "debit": {"void"},
	}[op.Type]
	targets := slices.DeleteFunc(slices.Clone(g.applied),
		func(o model.Op) bool { return !slices.Contains(wanted, o.Type) })
	if g.roll(8) > 0 {
		targets = slices.DeleteFunc(targets, g.closed)
	}
	if len(targets) == 0 {
		if slices.Contains(wanted, "hold") && g.roll(8) > 0 {
			op.Type = "hold"
		}
		return
	}
	recent := targets[max(0, len(targets)-pick(g, 2, 4, 100)):]
	target := pick(g, recent...)
	if op.Type != "debit" {
		op.Account, op.Ref = target.Account, target.Key
	} else if g.roll(5) == 4 {
		op.Account, op.Key = target.Account, target.Ref
	}
}

// aimAtAllowance points a revocation at a live grant of an allowance, if its account has one.
func (g *game) aimAtAllowance(op *model.Op) {
	account, exists := g.model.Account(op.Account)
	if !exists {
		return
	}
	var page struct{ Data []model.Grant }
	g.get("/v1/accounts/"+op.Account+"/grants", &page)
	for i, grant := range account.Grants() {
		if model.Public(grant.Grant) == "§" && i < len(page.Data) && (op.Grant == "" || g.roll(2) == 0) {
			op.Ref, op.Grant = page.Data[i].Grant, grant.Grant
		}
	}
}

func (g *game) closed(hold model.Op) bool {
	return slices.ContainsFunc(g.applied, func(op model.Op) bool {
		closes := op.Type == "release" || op.Closing || op.Type == "capture" && op.Final == nil
		return closes && op.Account == hold.Account && op.Ref == hold.Key
	})
}

// fill draws the fields that the operation's type takes.
func (g *game) fill(op model.Op) model.Op {
	is := func(types ...string) bool { return slices.Contains(types, op.Type) }
	if !is("capture", "release", "refund", "void", "renewal", "revocation") {
		op.Ref, op.Amount = "", g.amount()
	}
	if is("capture", "refund", "renewal") && g.roll(3) > 0 {
		op.Amount = g.amount()
	}
	op.Partial = is("debit", "hold", "capture", "adjustment", "transfer") && g.roll(4) == 3 ||
		is("renewal") && g.roll(2) == 1
	op.Force = is("debit", "capture", "revocation", "refund") && g.roll(6) == 5
	if !is("hold", "release", "void") && (g.roll(10) == 9 || op.Force && g.roll(2) == 1) {
		const oldest = 35 * 24 * time.Hour
		age := pick(g, time.Second, 2*time.Minute, time.Hour, g.span(), oldest, oldest+24*time.Hour)
		op.OccurredAt = g.now().Add(-age)
	}
	if is("hold", "renewal") {
		op.ExpiresIn = pick(g, "", "", "2s", "3h", "100h")
	}
	if is("debit", "hold", "capture", "renewal") && g.roll(2) == 0 {
		op.Metadata.Model = pick(g, models...)
	}
	g.fillByType(&op)
	if is("debit", "credit", "transfer") && namesRegister(op) {
		op.Code, op.Partial = pick(g, "a", "b", "c"), false
	}
	return op
}

var models = []string{"large", "small", "vision"}

// fillGrantTerms may restrict a grant, have it start at another time, or give it a lifetime in place of its expiry.
func (g *game) fillGrantTerms(op *model.Op) {
	if g.roll(4) == 0 {
		op.AppliesTo.Model = [2]string{pick(g, models...), pick(g, models...)}
	}
	if g.roll(4) == 0 {
		op.StartsAt = g.now().Add(pick(g, -time.Minute, 0, 20*time.Second, 5*time.Minute, g.span()))
	}
	if g.roll(5) == 0 || !op.StartsAt.IsZero() && g.roll(2) == 0 {
		op.ExpiresAt = time.Time{}
		op.ExpiresIn = pick(g, "30s", "10m", "30h")
	}
}

func (g *game) fillByType(op *model.Op) {
	switch op.Type {
	case "credit":
		if g.roll(4) < []int{wallets: 0, credits: 3, campaign: 1, debtors: 3}[g.theme] || g.roll(20) == 0 {
			op.Priority = pick[any](g, nil, nil, 0, 50, 70)
			if op.Priority == nil || g.roll(2) == 0 {
				op.ExpiresAt = g.now().Add(pick(g, 0, 30*time.Second, 10*time.Minute, time.Hour, g.span(), g.span()))
			}
			g.fillGrantTerms(op)
		}
	case "debit", "transfer":
		g.drawReceivers(op)
	case "refund":
		g.drawLegsToTakeBack(op)
	case "revocation":
		op.Amount = pick(g, 0, 0, g.between(1, 15), g.amount())
		if g.roll(3) == 0 {
			g.aimAtAllowance(op)
		}
	case "hold":
		op.OnExpiry = pick(g, "", "capture")
	case "capture":
		op.Final = pick[any](g, nil, false)
		g.drawReceivers(op)
	case "renewal":
		op.Used = pick(g, 0, g.between(1, 15), g.amount())
		if g.roll(4) == 0 {
			op.Amount, op.Closing = 0, true
		}
	case "adjustment":
		op.Amount *= pick[int64](g, 1, -1)
		if g.roll(3) == 0 {
			op.Amount, op.Balance = 0, g.between(-20, 200)
		}
	}
}
