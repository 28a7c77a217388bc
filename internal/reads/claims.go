package reads

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Holds returns a page of an account's committed open holds, oldest first.
func (r *Reader) Holds(
	ctx context.Context, account string, paging ledger.Paging,
) (ledger.Page[ledger.OpenHold], error) {
	claims, err := r.openClaims(ctx, account, journal.ClaimHold, paging)
	page := ledger.Page[ledger.OpenHold]{Data: make([]ledger.OpenHold, len(claims.Data)), Next: claims.Next}
	for i, claim := range claims.Data {
		page.Data[i] = ledger.OpenHold{
			Key:       claim.Name,
			Amount:    claim.Amount,
			Remaining: claim.Remaining,
			At:        journal.Time(claim.At),
			ExpiresAt: journal.Time(claim.ExpiresAt),
		}
	}
	return page, err
}

// Items returns a page of a suspense register's committed open items, oldest first.
func (r *Reader) Items(
	ctx context.Context, account string, paging ledger.Paging,
) (ledger.Page[ledger.OpenItem], error) {
	claims, err := r.openClaims(ctx, account, journal.ClaimItem, paging)
	page := ledger.Page[ledger.OpenItem]{Data: make([]ledger.OpenItem, len(claims.Data)), Next: claims.Next}
	for i, claim := range claims.Data {
		page.Data[i] = ledger.OpenItem{
			Code:         claim.Name,
			Amount:       claim.Amount,
			Remaining:    claim.Remaining,
			At:           journal.Time(claim.At),
			Counterparty: claim.Counterparty,
		}
	}
	return page, err
}

// shownClaimColumns leave out what only the rules read. That has a hold's share of every grant,
// and can be large.
const shownClaimColumns = "t.name, t.amount, t.remaining, t.at, t.expires_at, COALESCE(t.counterparty, '')"

func scanShownClaim(row persist.Row, c *journal.Claim) error {
	return row.Scan(&c.Name, &c.Amount, &c.Remaining,
		(*persist.Moment)(&c.At), (*persist.Moment)(&c.ExpiresAt), &c.Counterparty)
}

func (r *Reader) openClaims(
	ctx context.Context, account, kind string, paging ledger.Paging,
) (page ledger.Page[journal.Claim], err error) {
	at, name, err := parseBookmark(paging.After)
	if err != nil {
		return page, err
	}
	query := r.db.From(ctx, "claims", shownClaimColumns).
		Where("t.state = 'open' AND t.account = ? AND t.kind = ?", account, kind).
		Where("(t.at, t.name) > (?, ?)", r.db.At(at), name).
		Order("t.at, t.name").
		Limit(paging.Limit + 1)
	page.Data, err = persist.Collect(query, scanShownClaim)
	switch {
	case err != nil:
	case len(page.Data) == 0:
		// An unknown account gets a refusal, and not an empty page.
		_, err = r.readStored(ctx, account)
	case len(page.Data) > paging.Limit:
		page.Data = page.Data[:paging.Limit]
		last := page.Data[paging.Limit-1]
		page.Next = new(bookmark(last.At, last.Name))
	}
	return page, err
}
