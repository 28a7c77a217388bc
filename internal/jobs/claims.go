package jobs

import (
	"context"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Claims expires the holds that are past their time, and finishes the flights
// that their requests left unfinished.
type Claims struct {
	engine *engine.Engine
	db     *persist.DB
}

// NewClaims returns the job.
func NewClaims(e *engine.Engine, db *persist.DB) *Claims { return &Claims{e, db} }

// Step acts on every claim that is due.
func (c *Claims) Step(ctx context.Context) error {
	now := c.engine.Now().UnixMilli()
	// Going by pages passes over the claims of a partition that is down.
	for after := (journal.Claim{}); ; {
		due, err := c.page(ctx, after, now)
		if err != nil || len(due) < page {
			return err
		}
		after = due[len(due)-1]
	}
}

func (c *Claims) page(ctx context.Context, after journal.Claim, now int64) ([]journal.Claim, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	due, err := c.db.DueClaims(ctx, after, now, page)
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
		expiries = append(expiries, journal.Command{Type: ledger.Expiry, Account: claim.Account, Key: journal.ExpiryKey(claim.Name),
			Fingerprint: engine.OwnFingerprint, Args: &journal.Args{Ref: claim.Name}})
	}
	// A refusal means that the hold has ended meanwhile, or that it stays due.
	c.engine.Run(ctx, expiries)
	return due, c.engine.LandClaims(ctx, flights)
}
