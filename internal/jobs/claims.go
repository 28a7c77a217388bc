package jobs

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Claims expires the holds that are past their time, and finishes the transfers that their
// requests left in transit.
type Claims struct{ ledger Ledger }

// NewClaims returns the job.
func NewClaims(l Ledger) *Claims { return &Claims{ledger: l} }

// Step acts on every claim that is due. Each page starts after the last, so the claims of a
// partition that is down do not hold up the others.
func (c *Claims) Step(ctx context.Context) error {
	now := c.ledger.Now().UnixMilli()
	var after journal.Claim
	return c.ledger.inPages(ctx, func(ctx context.Context) (bool, error) {
		due, err := dueClaims(ctx, c.ledger.DB, after, now)
		if len(due) == 0 {
			return false, err
		}
		after = due[len(due)-1]
		return len(due) == pageSize, c.act(ctx, due)
	})
}

func (c *Claims) act(ctx context.Context, due []journal.Claim) error {
	var expiries []journal.Command
	var inTransit []journal.Claim
	for _, claim := range due {
		if claim.Kind == journal.ClaimTransit {
			inTransit = append(inTransit, claim)
			continue
		}
		expiries = append(expiries, journal.OwnCommand(ledger.Operation{
			Type:    ledger.Expiry,
			Account: claim.Account,
			Key:     journal.ExpiryKey(claim.Name),
			Ref:     claim.Name,
		}, nil))
	}
	// A refusal means that the hold has ended meanwhile, or else it stays due for the next step.
	c.ledger.Writer.Run(ctx, expiries)
	return c.ledger.Writer.FinishTransfers(ctx, inTransit)
}

// dueClaims returns a page of the open claims whose time has come, earliest first.
func dueClaims(ctx context.Context, db *persist.DB, after journal.Claim, now int64) ([]journal.Claim, error) {
	query := db.From(ctx, "claims", persist.ClaimColumns).
		Where("t.state = 'open' AND t.expires_at >= ? AND t.expires_at <= ?", db.At(after.ExpiresAt), db.At(now)).
		Where("(t.expires_at, t.account, t.name) > (?, ?, ?)", db.At(after.ExpiresAt), after.Account, after.Name).
		Order("t.expires_at, t.account, t.name").
		Limit(pageSize)
	return persist.Collect(query, persist.ScanClaim)
}
