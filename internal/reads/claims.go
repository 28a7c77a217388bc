package reads

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Holds returns a page of an account's committed holds that are open, or else charged, oldest first.
func (r *Reader) Holds(ctx context.Context, query ledger.HoldQuery) (ledger.Page[ledger.OpenHold], error) {
	wanted := claimQuery{account: query.Account, kind: journal.ClaimHold, withBudgets: query.Budgets}
	wanted.charged = query.Charged
	claims, err := r.openClaims(ctx, wanted, query.Paging)
	page := ledger.Page[ledger.OpenHold]{Data: make([]ledger.OpenHold, len(claims.Data)), Next: claims.Next}
	for i, claim := range claims.Data {
		page.Data[i] = ledger.OpenHold{
			Account:   claim.Account,
			Key:       claim.Name,
			Amount:    claim.Amount,
			Remaining: claim.Remaining,
			At:        journal.Time(claim.At),
			ExpiresAt: journal.Time(claim.ExpiresAt),
		}
		if query.Charged {
			used, err := usedOf(&claim)
			if err != nil {
				return page, err
			}
			page.Data[i].Used = &used
		}
	}
	return page, err
}

// usedOf gives the total that has been reported as spent from a hold, as lua/holds.lua stores it.
func usedOf(hold *journal.Claim) (int64, error) {
	more := struct {
		Used int64 `json:"used"`
	}{Used: hold.Amount - hold.Remaining}
	err := json.Unmarshal([]byte(hold.More), &more)
	return more.Used, err
}

// Items returns a page of a suspense register's committed open items, oldest first.
func (r *Reader) Items(
	ctx context.Context, account string, paging ledger.Paging,
) (ledger.Page[ledger.OpenItem], error) {
	claims, err := r.openClaims(ctx, claimQuery{account: account, kind: journal.ClaimItem}, paging)
	page := ledger.Page[ledger.OpenItem]{Data: make([]ledger.OpenItem, len(claims.Data)), Next: claims.Next}
	for i, claim := range claims.Data {
		payer, _, _ := ledger.SplitShardID(claim.Counterparty)
		page.Data[i] = ledger.OpenItem{
			Code:         claim.Name,
			Amount:       claim.Amount,
			Remaining:    claim.Remaining,
			At:           journal.Time(claim.At),
			Counterparty: payer,
		}
	}
	return page, err
}

// shownClaimColumns leave out what only the rules read. That has a hold's share of every grant,
// and can be large, so it is read only for the charged ones.
const shownClaimColumns = "t.account, t.name, t.amount, t.remaining, t.at, t.expires_at, COALESCE(t.counterparty, '')"

func scanShownClaim(row persist.Row, c *journal.Claim) error {
	return row.Scan(&c.Account, &c.Name, &c.Amount, &c.Remaining,
		(*persist.Moment)(&c.At), (*persist.Moment)(&c.ExpiresAt), &c.Counterparty, &c.More)
}

// claimQuery selects an account's open claims of one kind.
type claimQuery struct {
	account, kind string
	withBudgets   bool
	// charged selects, in place of the open ones, the holds whose expiry has charged something.
	charged bool
}

// inTree is the condition for a claim of an account, or of any budget under it.
const inTree = `t.account IN (
	WITH RECURSIVE tree AS (
		SELECT id FROM accounts WHERE id = ?
		UNION ALL
		SELECT budget.id FROM accounts budget JOIN tree ON budget.parent = tree.id
	) SELECT id FROM tree)`

func (r *Reader) openClaims(
	ctx context.Context, wanted claimQuery, paging ledger.Paging,
) (page ledger.Page[journal.Claim], err error) {
	at, accountAndName, err := parseBookmark(paging.After)
	if err != nil {
		return page, err
	}
	account, name, _ := strings.Cut(accountAndName, " ")
	ofAccount := "t.account = ?"
	if wanted.withBudgets {
		ofAccount = inTree
	}
	inState, more := "t.state = 'open'", "''"
	if wanted.charged {
		inState = `t.state = 'expired' AND t.remaining > 0 AND t.more LIKE '%"on_expiry"%'`
		more = "t.more"
	}
	query := r.db.From(ctx, "claims", shownClaimColumns+", "+more).
		Where(ofAccount, wanted.account).
		Where(inState+" AND t.kind = ?", wanted.kind).
		Where("(t.at, t.name, t.account) > (?, ?, ?)", r.db.At(at), name, account).
		Order("t.at, t.name, t.account").
		Limit(paging.Limit + 1)
	page.Data, err = persist.Collect(query, scanShownClaim)
	switch {
	case err != nil:
	case len(page.Data) == 0:
		// An unknown account gets a refusal, and not an empty page.
		_, err = r.readStored(ctx, wanted.account)
	case len(page.Data) > paging.Limit:
		page.Data = page.Data[:paging.Limit]
		last := page.Data[paging.Limit-1]
		page.Next = new(bookmark(last.At, last.Account+" "+last.Name))
	}
	return page, err
}
