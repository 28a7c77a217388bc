package faults

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// The tree is five accounts, each the parent of the next, with grants, an
// allowance, caps and a schedule. What they allow depends on the time of each
// entry, so the model follows them afterwards, in the order that SQL gives.
var tree = []string{"acme", "acme~io", "acme~io~line", "acme~io~line~ad", "acme~io~line~ad~seat"}

func inTree(id string) bool { return slices.Contains(tree, id) }

// plantTree has the clients use the tree from now on. No instance of format 1 may be left.
func (c *crowd) plantTree(i *instance) {
	draw := rand.New(rand.NewPCG(0, 0))
	specs := []model.Spec{
		{Opening: 300, Overdraft: 40, Allowance: drawAllowance(draw)},
		{Opening: 500, Caps: drawCaps(draw), Timezone: "America/Chicago"},
		{Opening: 2_000_000, Schedule: c.drawSchedule(draw)},
		{Kind: "unfunded", Caps: drawCaps(draw)},
		{Opening: 200},
	}
	for n := range specs {
		specs[n].ID = tree[n]
		if n > 0 {
			specs[n].Parent = tree[n-1]
		}
		i.create(specs[n])
	}
	c.plantHeavy(i)
	c.tree.Store(&specs)
}

func drawAllowance(draw *rand.Rand) *model.Allowance {
	return &model.Allowance{
		Amount:      50 + draw.Int64N(200),
		Every:       pick(draw, "2s", "1m", "day"),
		RolloverMax: pick[int64](draw, 0, 150),
	}
}

func drawCaps(draw *rand.Rand) []model.Cap {
	anchor := pick(draw, time.Time{}, time.Unix(1_700_000_000+draw.Int64N(3600), 0).UTC())
	return []model.Cap{
		{Period: "hour", Amount: 200 + draw.Int64N(4000), Paced: draw.IntN(4) == 0, Anchor: anchor},
		{Period: "day", Amount: 500 + draw.Int64N(8000)},
	}
}

func (c *crowd) drawSchedule(draw *rand.Rand) *model.Schedule {
	s := &model.Schedule{EndsAt: c.now().UTC().Truncate(time.Minute).Add(48 * time.Hour), Paced: draw.IntN(3) > 0}
	if draw.IntN(4) == 0 {
		s.Hours = []model.Hours{
			{Days: []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}, From: "03:00", To: "22:00"},
		}
	}
	return s
}

var treeRefusals = []string{
	"cap_exceeded", "outside_schedule", "account_frozen", "too_many_grants", "invalid_request", "period_locked",
}

func (c *crowd) treeMove(draw *rand.Rand) {
	op, funded := debit(
		pick(draw, tree...),
		c.newKey(),
		1+draw.Int64N(40),
	), pick(
		draw,
		tree[0],
		tree[0],
		tree[1],
		tree[4],
	)
	op.Metadata.Model = pick(draw, "", "large", "small")
	now := c.now().UTC().Truncate(time.Millisecond)
	switch roll := draw.IntN(100); {
	case roll < 3:
		c.lockMove(draw)
	case roll < 15:
		op.Partial = roll < 8
		c.do(draw, op)
	case roll < 20:
		op.Force, op.OccurredAt = true, now.Add(-pick(draw, 2*time.Minute, time.Hour, 30*time.Hour))
		c.do(draw, op)
	case roll < 28:
		c.batch(draw, []model.Op{op, debit(op.Account, c.newKey(), 3), debit(op.Account, c.newKey(), 5)})
	case roll < 50:
		gift := credit(funded, op.Key, 3*op.Amount)
		if roll < 45 {
			// One that has expired by the time it arrives is refused as invalid.
			gift.Priority, gift.ExpiresAt = pick(
				draw,
				10,
				50,
				90,
			), now.Add(
				pick(draw, 300*time.Millisecond, 3*time.Second, time.Hour),
			)
		}
		if roll < 36 {
			drawGrantTerms(draw, &gift, now)
		}
		if c.do(draw, gift).OK() && draw.IntN(4) == 0 {
			c.race(
				c.revocation(draw, funded, gift.Key),
				debit(funded, c.newKey(), op.Amount),
			)
		}
	case roll < 78:
		c.lease(draw, op)
	case roll < 84:
		op.Type, op.Account, op.Partial = "adjustment", funded, roll < 80
		op.Amount *= pick[int64](draw, -1, 2)
		c.do(draw, op)
	case roll < 86:
		c.revokeAllowance(draw)
	case roll < 92:
		if c.do(draw, op).OK() {
			refund := model.Op{
				Type:    "refund",
				Account: op.Account,
				Key:     c.newKey(),
				Ref:     op.Key,
				Amount:  draw.Int64N(op.Amount),
			}
			c.race(refund, refund)
		}
	default:
		c.changeTree(draw)
	}
}

// drawGrantTerms restricts a grant, or has it start shortly and last from then on, or both.
func drawGrantTerms(draw *rand.Rand, gift *model.Op, now time.Time) {
	terms := pick(draw, "restricted", "later", "both")
	if terms != "later" {
		gift.AppliesTo.Model = [2]string{"large", "vision"}
	}
	if terms != "restricted" {
		gift.StartsAt = now.Add(pick(draw, 50*time.Millisecond, time.Second))
		gift.ExpiresAt = time.Time{}
		gift.ExpiresIn = pick(draw, "300ms", "3s", "1h")
	}
}

// revocation takes all of a credit or a grant, or a part.
func (c *crowd) revocation(draw *rand.Rand, account, ref string) model.Op {
	amount := pick(draw, 0, 1+draw.Int64N(30))
	return model.Op{Type: "revocation", Account: account, Key: c.newKey(), Ref: ref, Amount: amount}
}

// revokeAllowance revokes a grant of the tree's allowance. Its period may have ended by then.
func (c *crowd) revokeAllowance(draw *rand.Rand) {
	var live struct{ Data []model.Grant }
	// A read that a fault has spoilt lists nothing.
	_ = json.Unmarshal([]byte(pick(draw, c.callers...).Get("/v1/accounts/"+tree[0]+"/grants").Body), &live)
	for _, grant := range live.Data {
		if strings.HasPrefix(grant.Grant, "§") && draw.IntN(2) == 0 {
			c.do(draw, c.revocation(draw, tree[0], grant.Grant))
		}
	}
}

// lease renews a hold a few times, each time against a second holder or the job, and may abandon it.
func (c *crowd) lease(draw *rand.Rand, hold model.Op) {
	hold.Type, hold.Partial = "hold", true
	hold.ExpiresIn, hold.OnExpiry = pick(draw, "20ms", "200ms", "1s"), pick(draw, "", "capture")
	if !c.do(draw, hold).OK() {
		return
	}
	var used int64
	renewal := func() model.Op {
		used += draw.Int64N(12)
		return model.Op{
			Type:    "renewal",
			Account: hold.Account,
			Key:     c.newKey(),
			Ref:     hold.Key,
			Used:    used,
			Amount:  draw.Int64N(40),
			Partial: draw.IntN(2) == 0,
		}
	}
	for range draw.IntN(3) {
		c.race(renewal(), renewal())
	}
	closing := renewal()
	closing.Amount, closing.Closing = 0, true
	if draw.IntN(4) > 0 {
		c.race(
			closing,
			model.Op{Type: pick(draw, "release", "capture"), Account: hold.Account, Key: c.newKey(), Ref: hold.Key},
		)
	}
}

// changeTree does not wait for an answer: the history says whether the change was made, and when.
func (c *crowd) changeTree(draw *rand.Rand) {
	caller, capped := pick(draw, c.callers...), pick(draw, tree[1], tree[3])
	switch draw.IntN(7) {
	case 0, 5, 6:
		plan := drawAllowance(draw)
		plan.Apply = pick(draw, "", "now", "now", "restart")
		caller.ChangePlan(tree[0], plan, caller.Read(tree[0]).SettingsVersion)
	case 1:
		caller.Patch(tree[2], "schedule", c.drawSchedule(draw))
	case 2:
		caller.Patch(tree[3], "status", pick(draw, "active", "active", "active", "frozen"))
	default:
		caller.Patch(capped, "caps", drawCaps(draw))
	}
}

// shared reports whether an operation or an entry of that type applies to every ancestor too.
func shared(kind string) bool {
	return slices.Contains([]string{"debit", "hold", "capture", "release", "refund", "renewal", "expiry"}, kind)
}

// checkTree plays the tree's history on the model, which must allow each
// operation at its time and give the reply that the client got. So nothing was
// spent that a budget, a cap, a schedule or a grant did not allow. It counts the operations.
func (r *rig) checkTree(c *crowd, b books) (played int) {
	specs := c.tree.Load()
	if specs == nil {
		return 0
	}
	acked := map[string]call{}
	for _, made := range c.calls {
		if made.reply.OK() {
			acked[made.op.Key] = made
		}
	}
	var l model.Ledger
	for _, e := range r.inOrder(b) {
		l.Advance(time.UnixMilli(e.AtMilli).UTC())
		switch e.Type {
		case "opening":
			l.Create((*specs)[slices.Index(tree, e.Account)])
		case "settings":
			var changes map[string]struct{ To json.RawMessage }
			testbed.Must(r, json.Unmarshal([]byte(cmp.Or(e.Changes, "{}")), &changes))
			if len(changes) == 0 {
				changes = map[string]struct{ To json.RawMessage }{"metadata": {}}
			}
			// A client changes one setting at a time.
			for setting, change := range changes {
				l.Change(e.Account, setting, change.To)
			}
		case "expiry":
			if !l.Overdue(e.Account, e.Ref) {
				r.Errorf("%+v ends a hold that is not due, or not open", e)
				return played
			}
			l.Expire(e.Account, e.Ref)
		default:
			made, found := acked[e.Key]
			if !found {
				return played // checkCalls reports it
			}
			if want := l.Apply(l.WithRunningGrant(made.op)); !want.Admits(made.reply) {
				r.Errorf("%+v\nmodel:   %+v\nservice: %v", made.op, want, made.reply)
				return played
			}
			played++
		}
	}
	return played
}

// inOrder merges the tree's histories into one, with each operation once. It
// leaves out what the passing of time wrote, which the model works out for itself.
func (r *rig) inOrder(b books) (all []entry) {
	var rest [5][]entry
	for n, id := range tree {
		rest[n] = slices.DeleteFunc(slices.Clone(b[id].entries), func(e entry) bool {
			return strings.HasPrefix(e.Key, "§") && !slices.Contains([]string{"opening", "settings", "expiry"}, e.Type)
		})
	}
	// An entry's turn has come when its copies are the next entries of all its ancestors.
	ready := func(n int) bool {
		return len(rest[n]) > 0 && rest[n][0].Counterparty == "" && !(shared(rest[n][0].Type) &&
			slices.ContainsFunc(rest[:n], func(above []entry) bool { return len(above) == 0 || above[0].Key != rest[n][0].Key }))
	}
	for {
		next := -1
		for n := range rest {
			if ready(n) && (next < 0 || rest[n][0].AtMilli < rest[next][0].AtMilli) {
				next = n
			}
		}
		if next < 0 {
			break
		}
		e := rest[next][0]
		for n := next; n == next || n >= 0 && shared(e.Type); n-- {
			rest[n] = rest[n][1:]
		}
		all = append(all, e)
	}
	for _, left := range rest {
		if len(left) > 0 {
			r.Errorf("the levels of the tree agree on no order from %+v", left[0])
		}
	}
	return all
}
