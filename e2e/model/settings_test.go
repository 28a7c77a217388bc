package model_test

import (
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// A theme keeps a game to a few accounts, so that its moves meet each other.
type theme int

const (
	wallets theme = iota
	credits
	campaign
	debtors
)

const register = "a~register"

func (g *game) accounts() []model.Spec {
	switch g.theme {
	case credits:
		return []model.Spec{
			{
				ID: "a", Opening: g.between(-20, 60), Overdraft: pick[int64](g, 0, 80),
				Allowance: pick(g, g.allowance(), g.allowance(), nil),
			},
			{ID: "a~seat", Parent: "a", Opening: g.between(0, 60), Allowance: pick(g, g.allowance(), nil)},
			{ID: "a~other", Opening: 40, Overdraft: 50},
		}
	case debtors:
		return []model.Spec{
			{ID: "a", Opening: g.between(-10, 30), Overdraft: 300, Allowance: pick(g, g.allowance(), nil)},
			{ID: "a~seat", Parent: "a", Overdraft: 300},
			{ID: "a~other", Overdraft: 300},
		}
	case campaign:
		return []model.Spec{
			{ID: "a", Opening: 3000, Caps: pick(g, g.caps(), nil)},
			{
				ID: "a~2", Parent: "a", Opening: g.between(1000, 4000),
				Schedule: g.schedule(), Allowance: pick(g, g.allowance(), nil, nil),
			},
			{ID: "a~2~3", Parent: "a~2", Kind: "unfunded", Caps: g.caps()},
			{ID: "a~2~3~4", Parent: "a~2~3", Opening: 600},
			{ID: "a~2~3~4~5", Parent: "a~2~3~4", Kind: "unfunded"},
		}
	default:
		return []model.Spec{
			{ID: "a", Opening: g.between(0, 400), Overdraft: g.between(0, 30)},
			{ID: "a~budget", Parent: "a", Opening: g.between(0, 200), Caps: g.caps()},
			{ID: "a~capped", Opening: 300, Caps: g.caps()},
			{ID: register, Kind: "suspense"},
			{ID: "a~empty"},
			{ID: "a~euro", Currency: "EUR", Opening: model.Max - g.between(0, 60)},
		}
	}
}

// setting draws a change, and returns the present value too.
func (g *game) setting(a model.Account) (name string, was, value any) {
	switch pick(g, [][]string{
		wallets:  {"status", "status", "status", "overdraft", "caps"},
		credits:  {"status", "overdraft", "allowance", "allowance", "allowance", "caps", "schedule"},
		campaign: {"status", "overdraft", "allowance", "caps", "schedule", "schedule"},
		debtors:  {"allowance"},
	}[g.theme]...) {
	case "status":
		if a.Status == "frozen" {
			return "status", a.Status, "active"
		}
		return "status", a.Status, pick(g, "active", "frozen", "closed")
	case "overdraft":
		return "overdraft", a.Overdraft, g.between(0, 50)
	case "allowance":
		return "allowance", a.Allowance, g.planChange(a.Allowance)
	case "schedule":
		return "schedule", a.Schedule, pick(g, g.schedule(), g.schedule(), nil)
	default:
		return "caps", a.Caps, pick(g, g.caps(), g.caps(), nil)
	}
}

// span is a long time. Only where nothing is paced is it weeks.
func (g *game) span() time.Duration {
	if g.theme == campaign {
		return time.Duration(g.between(1, 30)) * time.Hour
	}
	return pick[time.Duration](g, 13, 24, 75, 24*16) * time.Hour
}

func (g *game) caps() (caps []model.Cap) {
	for i, period := range []string{"hour", "day", "week", "month"} {
		if g.roll(3) == 0 || period == "month" && caps == nil {
			limit := model.Cap{Period: period, Amount: g.between(20, 250) << i, Paced: g.roll(4) == 0}
			limit.Anchor = g.anchor()
			caps = append(caps, limit)
		}
	}
	return caps
}

func (g *game) allowance() *model.Allowance {
	return &model.Allowance{
		Amount:      pick(g, 30, 100, g.between(1, 120)),
		RolloverMax: pick(g, 0, 40, 250, g.between(1, 120)),
		Every:       pick(g, "90s", "10m", "1h", "day", "day", "week", "month", "year"),
		Priority:    pick(g, nil, nil, new(0), new(70)),
		Anchor:      g.anchor(),
	}
}

// anchor draws none, or else the 31st, a leap day, or a time that Berlin or New York skips or repeats.
func (g *game) anchor() time.Time {
	if g.roll(2) == 0 {
		return time.Time{}
	}
	anchor := pick(g, "2029-12-31 09:00:00", "2028-02-29 00:00:00", "2030-01-01 01:30:00", "2030-01-01 07:30:00",
		"2031-05-05 05:05:05")
	return testbed.MustGet(time.Parse(time.DateTime, anchor))
}

// planChange draws a new allowance, or none. One that applies now mostly keeps the periods, as it must.
func (g *game) planChange(was *model.Allowance) *model.Allowance {
	if g.roll(6) == 0 {
		return nil
	}
	plan := g.allowance()
	plan.Apply = pick(g, "", "next_period", "now", "now", "now", "restart")
	if plan.Apply == "now" && was != nil && g.roll(8) > 0 {
		plan.Every, plan.Anchor = was.Every, time.Time{}
	}
	return plan
}

func (g *game) schedule() *model.Schedule {
	minute := g.now().Truncate(time.Minute)
	s := &model.Schedule{EndsAt: minute.Add(pick[time.Duration](g, 1, 9, 60, 200) * time.Hour), Paced: g.roll(3) > 0}
	if g.roll(4) == 0 {
		s.StartsAt = minute.Add(time.Duration(g.between(-5, 30)) * time.Minute)
	}
	for range g.roll(3) {
		s.Hours = append(s.Hours, model.Hours{
			Days: []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}[g.roll(3) : 7-g.roll(2)],
			From: pick(g, "00:00", "02:30", "06:00", "21:00"), To: pick(g, "02:15", "18:45", "24:00"),
		})
	}
	return s
}
