package games

import (
	"maps"
	"net/http"
	"slices"
	"time"
)

// An account is what the game knows of one: the terms that never change.
type account struct {
	id, parent, kind, currency string
	opening                    int64
	shards                     int
}

func (a account) isRegister() bool { return a.kind == "suspense" }

// openAccounts opens accounts of every kind. Ids that agree up to the "~" share a partition.
func (g *game) openAccounts() {
	for _, id := range []string{"ann", "ann~shop", "bob", "cat"} {
		g.open(account{id: id, opening: int64(pick(g, 0, 0, 0, 40, -30))})
	}
	g.open(account{id: "euro", currency: "EUR", opening: 200})
	g.open(account{id: pick(g, "ann~register", "register"), kind: "suspense"})
	g.open(account{id: "split", opening: 200, shards: g.between(min(2, g.partitions), g.partitions)})

	// Each budget goes under one of the last two, so that trees come both deep and wide.
	parents := []string{"ann"}
	for _, id := range []string{"ann~1", "ann~2", "ann~3", "ann~4"} {
		budget := account{id: id, parent: pick(g, parents[max(0, len(parents)-2):]...)}
		if g.oneIn(3) {
			budget.kind = "unfunded"
		} else {
			budget.opening = int64(pick(g, 0, 60, 500))
		}
		g.open(budget)
		parents = append(parents, id)
	}
	g.open(account{id: "bob~1", parent: "bob", opening: 100})
}

// open asks for any combination of settings, and drops one at a time until the service accepts the rest.
func (g *game) open(a account) {
	if a.currency == "" {
		a.currency = "USD"
	}
	settings := object{}
	for _, name := range settingNames {
		if name != "status" && g.oneIn(3) || name == "overdraft" && g.oneIn(2) {
			settings[name] = g.drawSetting(name)
		}
	}
	for {
		reply := g.call(http.MethodPost, "/v1/accounts", "", a.request(settings))
		if reply.OK() {
			break
		}
		if len(settings) == 0 {
			g.Fatalf("cannot open %s: %v", a.id, reply)
		}
		delete(settings, pick(g, slices.Sorted(maps.Keys(settings))...))
	}
	g.accounts = append(g.accounts, a)
	g.count("split account", a.shards > 1)
	g.count("register", a.isRegister())
	g.count("budget", a.parent != "")
	g.count("unfunded budget", a.kind == "unfunded")
}

func (a account) request(settings object) object {
	request := object{"id": a.id, "currency": a.currency, "opening_balance": a.opening}
	if a.parent != "" {
		request["parent"] = a.parent
	}
	if a.kind != "" {
		request["kind"] = a.kind
	}
	if a.shards != 0 {
		request["shards"] = a.shards
	}
	maps.Copy(request, settings)
	return request
}

func (g *game) count(outcome string, happened bool) {
	if happened {
		g.seen[outcome]++
	}
}

func (g *game) account(id string) account {
	return g.accounts[slices.IndexFunc(g.accounts, func(a account) bool { return a.id == id })]
}

// drawID favours the first accounts, so that operations meet each other.
func (g *game) drawID() string {
	if len(g.accounts) == 0 || g.oneIn(100) {
		return "absent"
	}
	if g.oneIn(3) {
		return pick(g, g.accounts[:min(3, len(g.accounts))]...).id
	}
	return pick(g, g.accounts...).id
}

// drawWalletID is mostly an account that has no parent, and so can take part in a transfer.
func (g *game) drawWalletID() string {
	wallets := slices.DeleteFunc(slices.Clone(g.accounts), func(a account) bool { return a.parent != "" })
	if g.oneIn(8) {
		return g.drawID()
	}
	return pick(g, wallets...).id
}

var settingNames = []string{
	"status", "overdraft", "timezone", "caps", "rate_limit", "schedule", "allowance", "low_available",
	"posting", "metadata",
}

func (g *game) drawSetting(name string) any {
	switch name {
	case "status":
		return pick(g, "active", "active", "frozen", "frozen", "frozen", "closed")
	case "overdraft":
		return pick(g, 50, 200, 1000)
	case "timezone":
		return pick(g, "UTC", "Europe/Berlin", "America/New_York", "Asia/Kathmandu", "Pacific/Kiritimati",
			"Pacific/Pago_Pago")
	case "caps":
		period := pick(g, "hour", "day", "week", "month")
		return []object{g.maybeAnchored(object{"period": period, "amount": g.between(50, 900), "paced": g.oneIn(5)})}
	case "rate_limit":
		return g.between(1, 3)
	case "schedule":
		return g.drawSchedule()
	case "allowance":
		return g.drawPlan()
	case "low_available":
		return object{"amount": g.between(0, 100), "cooldown": pick(g, "1s", "1h", "48h")}
	case "posting":
		return object{"to": g.drawID(), "every": pick(g, "1s", "1h", "24h"), "mode": pick(g, "summary", "each")}
	default:
		return g.drawMetadata()
	}
}

func (g *game) drawPlan() object {
	every := pick(g, "1h", "day", "day", "week", "month")
	return g.maybeAnchored(object{"amount": g.between(5, 80), "every": every, "rollover_max": pick(g, 0, 30, 200)})
}

func (g *game) maybeAnchored(setting object) object {
	if g.oneIn(3) {
		setting["anchor"] = january.Add(time.Duration(g.between(0, 40_000)) * 77 * time.Second)
	}
	return setting
}

// changePlan changes the allowance of an account that has one, so that it counts at once.
func (g *game) changePlan() {
	type subscriber struct {
		ID              string
		SettingsVersion int64 `json:"settings_version"`
		Allowance       *struct{ Every string }
	}
	all := read[page[subscriber]](g, "/v1/accounts").Data
	subscribers := slices.DeleteFunc(all, func(s subscriber) bool { return s.Allowance == nil })
	if len(subscribers) == 0 {
		return
	}
	s, plan, apply := pick(g, subscribers...), g.drawPlan(), pick(g, "now", "now", "restart")
	plan["apply"] = apply
	if apply == "now" {
		plan["every"] = s.Allowance.Every
		delete(plan, "anchor")
	}
	change := object{"allowance": plan, "settings_version": s.SettingsVersion}
	g.count("plan changed "+apply, g.call(http.MethodPatch, accountPath(s.ID), "", change).OK())
}

func (g *game) drawSchedule() object {
	endsAt := g.now().Truncate(time.Minute).Add(time.Duration(g.between(5, 60)) * day)
	schedule := object{"ends_at": endsAt, "paced": g.oneIn(4)}
	if g.oneIn(2) {
		schedule["hours"] = []object{{"from": pick(g, "02:30", "06:00"), "to": pick(g, "01:00", "22:00")}}
	}
	return schedule
}

func (g *game) drawMetadata() object {
	return object{pick(g, "model", "model", "region"): pick(g, "small", "large", "vision")}
}

// changeSettings sets or clears a few settings at once.
func (g *game) changeSettings() {
	change := object{}
	for range g.between(1, 2) {
		name := pick(g, settingNames...)
		change[name] = g.drawSetting(name)
		if g.oneIn(4) {
			change[name] = nil
		}
	}
	reply := g.call(http.MethodPatch, accountPath(g.drawID()), "", change)
	g.count("change of timezone", reply.OK() && change["timezone"] != nil)
}
