package model_test

import (
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/internal/syncer"
)

func (g *game) get(path string, into any) model.Reply {
	reply := g.service.Get(path)
	if !reply.OK() {
		g.Fatalf("%s: %v", path, reply)
	}
	g.must(json.Unmarshal([]byte(reply.Body), into))
	return reply
}

// compareAccount returns what the account can spend.
func (g *game) compareAccount(id string) int64 {
	var got struct {
		Spendable int64
		BlockedBy struct {
			Code    string
			RetryAt time.Time `json:"retry_at"`
		} `json:"blocked_by"`
		Caps []struct {
			Period string
			Spent  int64
		}
	}
	reply := g.get("/v1/accounts/"+id, &got)
	want, _ := g.model.Account(id)
	if !(model.Verdict{Figures: want.Figures()}).Admits(reply) {
		g.Fatalf("%s\nmodel:   %+v\nservice: %v", id, want.Figures(), reply)
	}
	for _, c := range got.Caps {
		if spent := want.Spent(c.Period, g.now()); c.Spent != spent {
			g.Fatalf("%s has spent %d this %s\nservice: %v", id, spent, c.Period, reply)
		}
	}
	g.compareLimits(id, reply)
	g.compareGrants(want)
	if want.Kind == "suspense" {
		return 0
	}
	spendable, codes := g.model.Spendable(id)
	rightCode := slices.Contains(codes, got.BlockedBy.Code) || spendable > 0 && got.BlockedBy.Code == ""
	if got.Spendable != spendable || !rightCode {
		g.Fatalf("%s can spend %d, and is blocked by %v\nservice: %v", id, spendable, codes, reply)
	}
	g.compareSpendableFor(id, pick(g, models...))
	if spendable == 0 {
		g.staysBlocked(id, got.BlockedBy.RetryAt, reply)
	}
	return spendable
}

func (g *game) compareSpendableFor(id, label string) {
	var got struct{ Spendable int64 }
	reply := g.get("/v1/accounts/"+id+"?metadata.model="+label, &got)
	if want, _ := g.model.SpendableFor(id, model.Labels{Model: label}); got.Spendable != want {
		g.Fatalf("%s can spend %d on %s\nservice: %v", id, want, label, reply)
	}
}

// compareLimits checks how far a read says that the caps and the schedule have come.
func (g *game) compareLimits(id string, reply model.Reply) {
	var got struct {
		Status   string
		Caps     []struct{ Remaining int64 }
		Schedule *struct {
			Open, Paced    bool
			Planned, Spent int64
		}
	}
	g.must(json.Unmarshal([]byte(reply.Body), &got))
	if got.Status == "closed" {
		return
	}
	limits, open := g.model.Limits(id)
	right := got.Schedule == nil || got.Schedule.Open == open
	for i, c := range got.Caps {
		right = right && c.Remaining == limits[i].Left()
	}
	if s := got.Schedule; s != nil && s.Paced {
		right = right && limits[len(got.Caps)] == model.Limit{Allowed: s.Planned, Spent: s.Spent}
	}
	if !right {
		g.Fatalf("%s has the limits %+v, and is open: %t\nservice: %v", id, limits, open, reply)
	}
}

// staysBlocked lets time pass in a copy of the model, to see that retry_at is not too late.
func (g *game) staysBlocked(id string, retryAt time.Time, reply model.Reply) {
	later, now := g.model, g.now()
	if retryAt.IsZero() {
		retryAt = now.Add(50 * time.Hour)
	}
	for _, at := range []time.Time{now.Add(time.Minute), now.Add(time.Hour), now.Add(24 * time.Hour), retryAt} {
		if !at.Before(retryAt) {
			at = retryAt.Add(-time.Millisecond)
		}
		if at.Before(now) {
			return
		}
		later.Advance(at)
		for _, hold := range g.overdue(&later) {
			later.Expire(hold.Account, hold.Key)
		}
		if spendable, _ := later.Spendable(id); spendable > 0 {
			g.Fatalf("%s can spend %d at %s\nservice: %v", id, spendable, at, reply)
		}
	}
}

func (g *game) compareGrants(account model.Account) {
	var page struct{ Data []model.Grant }
	g.get("/v1/accounts/"+account.ID+"/grants", &page)
	want := account.Grants()
	for _, list := range [][]model.Grant{want, page.Data} {
		for i := range list {
			list[i].Grant = model.Public(list[i].Grant)
		}
	}
	if !slices.Equal(page.Data, want) {
		g.Fatalf("grants of %s\nmodel:   %s\nservice: %s", account.ID, text(want), text(page.Data))
	}
}

// compareBooks ends a game. A void has each account write what time has done to it.
func (g *game) compareBooks() {
	for _, id := range g.ids {
		g.single(g.note(model.Op{Type: "void", Account: id, Key: g.newKey(), Ref: "never sent"}))
		g.compareAccount(id)
		g.compareHistory(id)
		g.compareUsage(id)
	}
	auditor := reconcile.Auditor{
		DB: g.server.Engine.DB, Redis: g.server.Cache, Syncer: syncer.Config{Partitions: 1, Log: slog.Default()},
	}
	report, err := auditor.Audit(g.Context())
	g.must(err)
	if len(report.Findings) > 0 {
		g.Fatalf("reconcile found %+v", report.Findings)
	}
}

type keyedEntry struct {
	model.Entry
	Key string
}

func (g *game) history(id string) (entries []keyedEntry) {
	for after := ""; ; {
		var page struct {
			Data []keyedEntry
			Next string
		}
		g.get("/v1/accounts/"+id+"/entries?limit=1000"+after, &page)
		entries = append(entries, page.Data...)
		if page.Next == "" {
			return entries
		}
		after = "&after=" + page.Next
	}
}

// sameEntry leaves out the version and the balance once an account has had grants, since those
// depend on when lapses and allowances were written.
func sameEntry(got, want model.Entry, granted bool) bool {
	if granted {
		got.Version, got.Balance = want.Version, want.Balance
	}
	return got == want
}

// compareHistory takes lapses and allowances by their totals, since a pause may be written in any number of entries.
func (g *game) compareHistory(id string) {
	account, _ := g.model.Account(id)
	var got []model.Entry
	var allowed, activated, lapsed, revoked int64
	for _, e := range g.history(id) {
		if e.Type == "revocation" && model.Public(e.Key) == "§" {
			revoked -= e.Delta
			g.seen["revoked by the service"]++
			continue
		}
		switch e.Type {
		case "allowance":
			allowed += e.Delta
		case "activation":
			activated += e.Delta
			g.seen["activation"]++
		case "lapse":
			lapsed -= e.Delta
		case "rollover":
			g.seen["rolled over"]++
		default:
			got = append(got, e.Entry)
			g.see("charged at expiry", e.Type == "expiry" && e.Delta < 0)
			g.see("corrected after expiry", e.Type == "release" && e.Delta > 0)
		}
	}
	want := account.Entries()
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || !sameEntry(got[i], want[i], account.Granted) {
			g.Fatalf("history of %s from entry %d\nmodel:   %+v\nservice: %+v", id, i+1, want[i:], got[i:])
		}
	}
	if activated != account.Activated {
		g.Fatalf("the grants that started later gave %s %d; the service has %d", id, account.Activated, activated)
	}
	if allowed != account.Allowed || lapsed+revoked != account.Lapsed || revoked != account.Revoked {
		g.Fatalf("allowances gave %s %d, %d lapsed and %d was revoked; the service has %d, %d and %d",
			id, account.Allowed, account.Lapsed-account.Revoked, account.Revoked, allowed, lapsed, revoked)
	}
}
