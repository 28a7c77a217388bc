// Package demo fills a ledger with simulated advertising: wallets, campaign
// budgets with paced caps, bids that are held and then captured, and payments
// through a suspense register. It uses only the public API.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

const (
	stepsPerSecond = 5
	// An advertiser pays in every paymentSteps, and the money waits in the
	// register until parkedPayments more have come.
	paymentSteps   = 3 * stepsPerSecond
	parkedPayments = 4
)

var placements = []string{"news/top", "news/article", "sport/live", "weather/app", "video/pre-roll"}

// Simulation is the advertisers and their ad server.
type Simulation struct {
	client *client.Client
	random *rand.Rand
	steps  int
	// bids are the holds whose auctions end in the next step.
	bids []*ledger.Result
	// parked are the payments in the register, oldest first.
	parked []*ledger.Result
}

// New creates the simulation's accounts.
func New(ctx context.Context, c *client.Client) (*Simulation, error) {
	for _, account := range accounts() {
		if _, err := c.CreateAccount(ctx, account); err != nil {
			return nil, fmt.Errorf("creating the demo account %s: %w", account.ID, err)
		}
	}
	return &Simulation{client: c, random: rand.New(rand.NewPCG(1, 1))}, nil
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
	operations := slices.Concat(s.settleBids(), s.auctions(), s.payments())
	s.steps++
	for _, outcome := range s.client.Batch(ctx, operations) {
		switch result := outcome.Result; {
		case outcome.Err != nil:
			if !isVerdict(outcome.Err) {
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

// isVerdict tells the refusals that are part of the show, or that a visitor
// causes by freezing an account, from a failure.
func isVerdict(err error) bool {
	problem, ok := errors.AsType[*ledger.Problem](err)
	return ok && slices.Contains([]int{http.StatusPaymentRequired, http.StatusConflict, http.StatusTooManyRequests}, problem.Status)
}

// auctions follow a wave of each campaign's own, so that the charts have a shape.
func (s *Simulation) auctions() (operations []ledger.Operation) {
	seconds := float64(s.steps) / stepsPerSecond
	for i, c := range campaigns {
		wave := 1 + 0.45*math.Sin(seconds/float64(7+2*i)+float64(i))
		for range int(c.perSecond/stepsPerSecond*wave + s.random.Float64()) {
			op := ledger.Operation{
				Type: ledger.Debit, Account: c.id, Amount: c.price/2 + s.random.Int64N(c.price),
				Metadata: ledger.Metadata{"placement": placements[s.random.IntN(len(placements))]},
			}
			if c.bids {
				op.Type, op.ExpiresIn = ledger.Hold, ledger.Duration(10*time.Second)
			}
			operations = append(operations, op)
		}
	}
	return operations
}

// settleBids pays for most bids, frees those that lost, and leaves a few to expire.
func (s *Simulation) settleBids() (operations []ledger.Operation) {
	for _, bid := range s.bids {
		op := ledger.Operation{Type: ledger.Release, Account: bid.Account, Ref: bid.Key}
		luck := s.random.IntN(100)
		if luck < 70 {
			op.Type, op.Amount = ledger.Capture, bid.Amount-s.random.Int64N(bid.Amount/3+1)
		}
		if luck < 99 {
			operations = append(operations, op)
		}
	}
	s.bids = nil
	return operations
}

// payments parks one payment, passes the oldest on to a wallet, and raises one
// campaign's budget by as much, so that the demo can run all day.
func (s *Simulation) payments() []ledger.Operation {
	if s.steps%paymentSteps != 0 {
		return nil
	}
	operations := []ledger.Operation{{Type: ledger.Transfer, Account: bank, To: register, Amount: (2 + s.random.Int64N(6)) * dollar}}
	if len(s.parked) < parkedPayments {
		return operations
	}
	payment, c := s.parked[0], campaigns[s.steps/paymentSteps%len(campaigns)]
	s.parked = s.parked[1:]
	return append(operations,
		ledger.Operation{Type: ledger.Transfer, Account: register, To: ledger.Root(c.id), Amount: payment.Amount, Code: payment.Code},
		ledger.Operation{Type: ledger.Credit, Account: c.id, Amount: payment.Amount})
}
