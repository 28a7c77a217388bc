package jobs

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
)

// Claims expires the holds that are past their time, and finishes the flights
// that their requests left unfinished.
type Claims struct{ router *routing.Router }

// NewClaims returns the job.
func NewClaims(r *routing.Router) *Claims { return &Claims{r} }

// Step acts on every claim that is due.
func (c *Claims) Step(ctx context.Context) error {
	now := c.router.Engine.Now().UnixMilli()
	// Going by pages passes over the claims of a partition that is down.
	for after := (journal.Claim{}); ; {
		began := time.Now()
		due, err := c.page(ctx, after, now)
		if err != nil || len(due) < page {
			return err
		}
		after = due[len(due)-1]
		GiveWay(ctx, c.router, began)
	}
}

func (c *Claims) page(ctx context.Context, after journal.Claim, now int64) ([]journal.Claim, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	due, err := c.router.Engine.DB.DueClaims(ctx, after, now, page)
	if err != nil {
		return nil, err
	}
	var expiries []journal.Command
	var flights []journal.Claim
	for _, claim := range due {
		if claim.Kind == journal.ClaimFlight {
			flights = append(flights, claim)
			continue
		}
		expiries = append(expiries, journal.OwnCommand(
			ledger.Operation{Type: ledger.Expiry, Account: claim.Account, Key: journal.ExpiryKey(claim.Name), Ref: claim.Name}, nil))
	}
	// A refusal means that the hold has ended meanwhile, or that it stays due.
	c.router.Run(ctx, expiries)
	return due, c.router.FinishTransfers(ctx, flights)
}
