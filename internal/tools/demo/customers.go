package demo

import (
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// customer pays for an API by use: from a promotion, a monthly allowance, prepaid credit and then its balance.
	customer = "nimbus"
	// trial has a small allowance, which it uses up well before the next.
	trial = "pixel-trial"
	// reserved has all of its money held for one long job.
	reserved = "orbit"
)

var (
	// teams and models repeat some, so that they are picked more often.
	teams = []string{
		customer + "~production",
		customer + "~production",
		customer + "~production",
		customer + "~research",
	}
	models = []string{"small", "small", "small", "large", "embeddings"}
	prices = map[string]int64{"small": 20, "large": 150, "embeddings": 6}
)

func customers() []ledger.NewAccount {
	plan := func(name string) ledger.Metadata { return ledger.Metadata{"plan": name} }
	return []ledger.NewAccount{
		{ID: customer, OpeningBalance: 2_000 * dollar, Settings: ledger.Settings{
			Metadata:  plan("Team"),
			Allowance: &ledger.Allowance{Amount: 500 * dollar, Every: "month", RolloverMax: 100 * dollar},
		}},
		{ID: customer + "~production", Parent: customer, Kind: ledger.Unfunded},
		{
			ID:       customer + "~research",
			Parent:   customer,
			Kind:     ledger.Unfunded,
			Settings: capped(plainCap(ledger.Month, 300)),
		},
		{ID: trial, Settings: ledger.Settings{
			Metadata:  plan("Trial"),
			Allowance: &ledger.Allowance{Amount: dollar / 2, Every: "5m"},
		}},
		{ID: reserved, OpeningBalance: 250 * dollar, Settings: ledger.Settings{Metadata: plan("Pay as you go")}},
	}
}

// customersPast has keys that a visitor can look up.
func customersPast(now time.Time) []ledger.Operation {
	large := ledger.Metadata{"model": "large"}
	return []ledger.Operation{
		{
			Type:      ledger.Credit,
			Account:   customer,
			Key:       "launch-promotion",
			Amount:    100 * dollar,
			Priority:  new(10),
			ExpiresAt: now.Add(20 * time.Hour),
		},
		{
			Type:      ledger.Credit,
			Account:   customer,
			Key:       "prepaid-credit",
			Amount:    1_200 * dollar,
			Priority:  new(80),
			ExpiresAt: now.AddDate(1, 0, 0),
			Metadata:  ledger.Metadata{"invoice": "1042"},
		},
		{
			Type:      ledger.Credit,
			Account:   customer,
			Key:       "embeddings-trial",
			Amount:    25 * dollar,
			Priority:  new(5),
			AppliesTo: ledger.AppliesTo{"model": {"embeddings"}},
		},
		{
			Type:     ledger.Credit,
			Account:  customer,
			Key:      "next-quarter",
			Amount:   900 * dollar,
			Priority: new(90),
			StartsAt: now.AddDate(0, 3, 0),
		},
		{Type: ledger.Hold, Account: customer, Key: "job-1", Amount: 40 * dollar, Metadata: large},
		{Type: ledger.Capture, Account: customer, Key: "job-1-done", Ref: "job-1", Amount: 32 * dollar},
		{Type: ledger.Refund, Account: customer, Key: "job-1-goodwill", Ref: "job-1-done", Amount: 5 * dollar},
		{
			Type:      ledger.Hold,
			Account:   customer,
			Key:       "job-2",
			Amount:    15 * dollar,
			ExpiresIn: ledger.Duration(6 * time.Hour),
			Metadata:  large,
		},
		{
			Type:      ledger.Hold,
			Account:   reserved,
			Key:       "training-run",
			Amount:    250 * dollar,
			ExpiresIn: ledger.Duration(6 * time.Hour),
			Metadata:  large,
		},
	}
}

// requests charges the customers for their calls.
func (s *Simulation) requests() (operations []ledger.Operation) {
	charge := func(account string) {
		model := s.pick(models)
		operations = append(operations, ledger.Operation{
			Type:     ledger.Debit,
			Account:  account,
			Amount:   prices[model]/2 + s.random.Int64N(prices[model]),
			Partial:  true,
			Metadata: ledger.Metadata{"model": model},
		})
	}
	for range s.thisStep(12) {
		charge(s.pick(teams))
	}
	for range s.thisStep(4) {
		charge(trial)
	}
	return operations
}
