package model_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/jobs"
)

func text(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func (g *game) judge(op model.Op, want model.Verdict, got model.Reply) {
	g.tell(text(op), want)
	if !want.Admits(got) || want.Replayed != got.Replayed {
		g.Fatalf("%s\nmodel:   %+v\nservice: %v (replayed: %t)", text(op), want, got, got.Replayed)
	}
	switch {
	case !got.OK():
		g.seen[got.Code]++
		g.see("refund past the limit of grants", op.Type == "refund" && got.Code == "too_many_grants")
		g.see("paced", strings.Contains(got.Body, `"period":"schedule"`))
	case got.Replayed:
		g.seen["replay"]++
	case op.Key != "":
		g.seen[op.Type]++
		g.applied = append(g.applied, op)
		g.plainDebits[[2]string{op.Account, op.Key}] = op.Type == "debit" && len(got.Grants) == 0
		g.see("drew on grants", op.Type == "debit" && len(got.Grants) > 0)
		g.see("refunded to grants", op.Type == "refund" && len(got.Grants) > 0)
		g.see("revoked in part", op.Type == "revocation" && op.Amount > 0)
		g.see("revoked an allowance", op.Grant != "")
		legs := strings.Count(got.Body, `{"to":`)
		g.see("paid several", op.Type == "transfer" && legs > 1)
		g.see("spent on others", op.Type == "capture" && legs > 0)
		g.see("took back from several", op.Type == "refund" && legs > 1)
		g.see("took back to grants", op.Type == "refund" && legs > 0 && len(got.Grants) > 0)
		g.see("lapsed at once", got.Lapsed > 0)
		g.see("repaid debt", strings.Contains(got.Body, `"repaid"`))
		ofPlainDebit := g.plainDebits[[2]string{op.Account, op.Ref}]
		g.see("refunded to a grant that repaid", op.Type == "refund" && ofPlainDebit && len(got.Grants) > 0)
		g.see("revoked before its start", op.Type == "revocation" && g.namesUnstarted(op))
		g.see("drew on a restricted grant", op.Type == "debit" && g.drewOnRestricted(got))
		g.see("backdated", op.Force && !op.OccurredAt.IsZero())
		g.see("five levels", op.Type == "debit" && strings.Count(op.Account, "~") == 4)
	}
}

// namesUnstarted reports whether an operation refers to a credit whose grant is yet to start.
func (g *game) namesUnstarted(op model.Op) bool {
	return slices.ContainsFunc(g.applied, func(credit model.Op) bool {
		return credit.Key == op.Ref && credit.StartsAt.After(g.now())
	})
}

func (g *game) drewOnRestricted(reply model.Reply) bool {
	return len(reply.Grants) > 0 && slices.ContainsFunc(g.applied, func(credit model.Op) bool {
		return credit.Key == reply.Grants[0].Grant && credit.AppliesTo != model.Restriction{}
	})
}

func (g *game) see(outcome string, happened bool) {
	if happened {
		g.seen[outcome]++
	}
}

func (g *game) single(op model.Op) { g.judge(op, g.model.Apply(op), g.service.Send(op)) }

func (g *game) batch(ops []model.Op) {
	reply := g.service.Batch(false, ops)
	if len(reply.Results) != len(ops) {
		g.Fatalf("batch %s: %v", text(ops), reply)
	}
	for i, op := range ops {
		g.judge(op, g.model.Apply(op), reply.Results[i])
	}
}

func (g *game) atomic() {
	ops := g.operations()
	if len(g.atomics) > 0 && g.roll(4) == 0 {
		ops = pick(g, g.atomics...)
	}
	g.atomics = append(g.atomics, ops)
	g.tell("atomic", text(ops))
	reply, want := g.service.Batch(true, ops), g.model.Atomic(ops)
	if !reply.OK() {
		g.judge(model.Op{Type: "atomic"}, want[0], reply)
		return
	}
	if len(reply.Results) != len(want) {
		g.Fatalf("atomic %s\nmodel:   %+v\nservice: %v", text(ops), want, reply)
	}
	g.seen["atomic"]++
	for i, op := range ops {
		g.judge(op, want[i], reply.Results[i])
	}
}

// patch always changes something: the contract does not say whether an empty
// change writes an entry.
func (g *game) patch() {
	id := pick(g, g.ids...)
	account, _ := g.model.Account(id)
	setting, was, value := g.setting(account)
	if plan, isPlan := value.(*model.Allowance); isPlan && plan != nil {
		g.changePlan(id, plan)
	} else if text(was) != text(value) {
		change := model.Op{Type: "patch " + setting + " " + text(value), Account: id}
		g.judge(change, g.model.Change(id, setting, value), g.service.Patch(id, setting, value))
	}
}

// changePlan tries a change first, and wants the change itself to do what the dry run said.
func (g *game) changePlan(id string, plan *model.Allowance) {
	version := g.service.Read(id).SettingsVersion
	body := map[string]any{"allowance": plan, "settings_version": version}
	tried := g.service.Do(http.MethodPatch, "/v1/accounts/"+id+"?dry_run=true", "", body)
	got := g.service.ChangePlan(id, plan, version)
	g.judge(model.Op{Type: "plan " + text(plan), Account: id}, g.model.Change(id, "allowance", plan), got)
	if tried.Code != got.Code || tried.Figures != got.Figures {
		g.Fatalf("dry run: %v\nchange:  %v", tried, got)
	}
	g.see("plan changed "+plan.Apply, got.OK())
}

// wait moves the clock, often to the very instant at which a grant or a hold ends, or just short of it.
func (g *game) wait() {
	now := g.now()
	ends := []time.Time{now.Truncate(time.Minute).Add(time.Minute), now.Truncate(time.Hour).Add(time.Hour)}
	account, _ := g.model.Account(pick(g, g.ids...))
	for _, grant := range account.Grants() {
		ends = append(ends, grant.ExpiresAt, cmp.Or(grant.StartsAt, grant.ExpiresAt))
	}
	for _, op := range g.applied {
		if due, open := g.model.Due(op.Account, op.Key); open {
			ends = append(ends, due)
		}
	}
	to := pick(g, ends...).Add(-pick[time.Duration](g, 0, 0, time.Millisecond))
	if !to.After(now) || g.roll(2) == 0 {
		to = now.Add(pick(g, time.Second, 40*time.Second, 3*time.Minute, 20*time.Minute, 5*time.Hour, g.span()))
	}
	g.tell("it is", to)
	g.setClock(to)
}

func (g *game) overdue(l *model.Ledger) []model.Op {
	holds := slices.DeleteFunc(slices.Clone(g.applied), func(op model.Op) bool {
		return !l.Overdue(op.Account,
			op.Key)
	})
	slices.SortFunc(holds, func(x, y model.Op) int {
		dueX, _ := l.Due(x.Account, x.Key)
		dueY, _ := l.Due(y.Account, y.Key)
		return cmp.Or(dueX.Compare(dueY), cmp.Compare(x.Account, y.Account), cmp.Compare(x.Key, y.Key))
	})
	return holds
}

// runJobs expires holds, or writes what time has done. The model has nothing to do for the second.
func (g *game) runJobs() {
	if g.roll(2) == 0 {
		g.tell("the job for scheduled entries runs")
		g.must(jobs.NewScheduledEntries(g.server.Jobs).Step(g.Context()))
		return
	}
	g.must(jobs.NewClaims(g.server.Jobs).Step(g.Context()))
	g.expireOverdue()
}

// lock asks for a time that may be too early or too late. Locking first expires the holds that are overdue.
func (g *game) lock() {
	before := g.now().Add(pick(g, -24*time.Hour, -time.Hour, -time.Minute, 0, time.Millisecond))
	g.tell("lock before", before)
	want, got := g.model.Lock(before), g.service.Lock(before)
	if got.Code != want || got.OK() != (want == "") {
		g.Fatalf("lock before %s\nmodel:   %q\nservice: %v", before, want, got)
	}
	if got.OK() {
		g.expireOverdue()
	}
}

func (g *game) expireOverdue() {
	for _, hold := range g.overdue(&g.model) {
		g.tell("the job expires", hold.Account, hold.Key)
		g.model.Expire(hold.Account, hold.Key)
		g.seen["expiry"]++
	}
}

// spendAll wants one more than spendable to be refused, and spendable to pass.
func (g *game) spendAll() {
	id := pick(g, g.ids...)
	spendable := g.compareAccount(id)
	for _, amount := range []int64{spendable + 1, spendable} {
		if spendable > 0 && spendable < model.Max {
			op := g.note(model.Op{Type: "debit", Account: id, Key: g.newKey(), Amount: amount})
			g.single(op)
		}
	}
}

func (g *game) must(err error) {
	if err != nil {
		g.Fatal(err)
	}
}
