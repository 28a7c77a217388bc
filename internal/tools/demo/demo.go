// Package demo fills a ledger with simulated business of three kinds: advertisers, with trees of
// paced budgets and bids that are held and then captured; customers who pay for an API from
// allowances and grants; and a payment company's shoppers and merchants. It uses only the public API.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// Impressions and calls cost fractions of a cent, so the accounts count in 1/10,000.
	scale  = 4
	dollar = 10_000

	stepsPerSecond = 5
)

// changes are made after the accounts are opened, so that their histories have settings entries.
var changes = []struct {
	account, setting string
	to               ledger.Settings
}{
	{"meadow", "status", ledger.Settings{Status: ledger.Frozen}},
	{"alpine~spring", "caps", ledger.Settings{Caps: []ledger.Cap{{Period: ledger.Day, Amount: 1_500 * dollar}}}},
	{reserved, "low_available", ledger.Settings{LowAvailable: &ledger.LowAvailable{Amount: 25 * dollar}}},
}

// Seed creates the accounts, and gives them a past.
func Seed(ctx context.Context, c *client.Client) error {
	now := time.Now()
	accounts := slices.Concat(advertisers(now), customers(), paymentCompany())
	for i := range accounts {
		accounts[i].Currency = "USD"
		accounts[i].Scale = new(scale)
	}
	for i, created := range c.CreateAccounts(ctx, accounts) {
		if created.Err != nil {
			return fmt.Errorf("creating the demo account %s: %w", accounts[i].ID, created.Err)
		}
	}
	past := slices.Concat(advertisersPast(now), customersPast(now), paymentCompanysPast())
	for _, outcome := range c.Batch(ctx, past) {
		if outcome.Err != nil {
			return fmt.Errorf("booking the demo's past: %w", outcome.Err)
		}
	}
	for _, change := range changes {
		if _, err := c.Change(ctx, change.account, change.to, change.setting); err != nil {
			return fmt.Errorf("changing the demo account %s: %w", change.account, err)
		}
	}
	// The books of last month are closed.
	thisMonth := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, now.Location())
	if _, err := c.SetLock(ctx, thisMonth); err != nil {
		return fmt.Errorf("locking the demo's past: %w", err)
	}
	return nil
}

// Simulation is the traffic on a ledger that [Seed] has filled.
type Simulation struct {
	client *client.Client
	random *rand.Rand
	steps  int
	// lastOrder counts the shoppers' orders.
	lastOrder int
	// bids are the holds whose auctions end in the next step.
	bids []*ledger.Result
	// parked are the payments in the register, oldest first.
	parked []*ledger.Result
}

// New returns a simulation that has sent nothing yet.
func New(c *client.Client) *Simulation {
	return &Simulation{client: c, random: rand.New(rand.NewPCG(1, 1))}
}

// Run sends traffic until the context ends.
func (s *Simulation) Run(ctx context.Context) {
	ticker := time.NewTicker(time.Second / stepsPerSecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if err := s.step(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("a demo operation failed", "error", err)
			}
		}
	}
}

// step sends one batch, and notes what later steps must follow up.
func (s *Simulation) step(ctx context.Context) (failure error) {
	operations := slices.Concat(s.settleBids(), s.auctions(), s.payments(), s.requests(), s.orders())
	s.steps++
	for _, outcome := range s.client.Batch(ctx, operations) {
		result := outcome.Result
		switch {
		case outcome.Err != nil:
			if !isExpected(outcome.Err) {
				failure = outcome.Err
			}
		case result.Type == ledger.Hold:
			s.bids = append(s.bids, result)
		case result.To == register:
			s.parked = append(s.parked, result)
		}
	}
	return failure
}

// isExpected tells a failure from the refusals that the demo provokes, or that a visitor causes by
// freezing an account.
func isExpected(err error) bool {
	problem, ok := errors.AsType[*ledger.Problem](err)
	expected := []int{http.StatusPaymentRequired, http.StatusConflict, http.StatusTooManyRequests}
	return ok && slices.Contains(expected, problem.Status)
}

// thisStep is how many of something happen in this step, given its rate.
func (s *Simulation) thisStep(perSecond float64) int {
	return int(perSecond/stepsPerSecond + s.random.Float64())
}

func (s *Simulation) pick(from []string) string { return from[s.random.IntN(len(from))] }
