package reads

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Grants returns an account's live grants in spending order: now, or unless at is zero, as
// its committed entries had left them by then.
func (r *Reader) Grants(ctx context.Context, account string, at time.Time) (page ledger.Page[ledger.Grant], err error) {
	var grants []journal.Grant
	if at.IsZero() {
		grants, at, err = r.grantsNow(ctx, account)
	} else {
		grants, err = r.grantsAt(ctx, account, at)
	}
	if err != nil {
		return page, err
	}
	grants = slices.DeleteFunc(grants, func(g journal.Grant) bool { return !g.LiveAt(at.UnixMilli()) })

	// The metadata stays with the credit, so that no debit pays for it.
	var keys []journal.KeyID
	for _, g := range grants {
		if !g.OfAllowance() {
			keys = append(keys, journal.KeyID{Account: account, Key: g.Grant})
		}
	}
	credits, err := r.Engine.Of(account).Keys(ctx, keys)
	if err != nil {
		return page, r.Engine.ProblemOf(err)
	}
	page.Data = make([]ledger.Grant, len(grants))
	for i, g := range grants {
		page.Data[i] = ledger.Grant{Grant: g.Grant, Amount: g.Amount, Remaining: g.Remaining, Held: g.Held,
			Priority: g.Priority, ExpiresAt: journal.Time(g.ExpiresAt)}
		if credit := credits[journal.KeyID{Account: account, Key: g.Grant}]; credit != nil {
			page.Data[i].Metadata = credit.History().Metadata
		}
	}
	return page, nil
}

func (r *Reader) grantsNow(ctx context.Context, account string) ([]journal.Grant, time.Time, error) {
	outlooks, err := r.Router.Outlooks(ctx, []string{account})
	if err != nil {
		return nil, time.Time{}, r.Engine.ProblemOf(err)
	} else if outlooks[0] == nil {
		return nil, time.Time{}, ledger.NoAccount(account)
	}
	more, err := journal.ParseCounters(outlooks[0].Counters)
	return more.Grants, r.timeOf(outlooks[0]), err
}

func (r *Reader) grantsAt(ctx context.Context, account string, at time.Time) ([]journal.Grant, error) {
	then, err := r.AccountAt(ctx, account, at)
	if err != nil || then.Shards > 0 {
		return nil, err
	}
	count := then.Version - max(1, then.Version-then.Version%journal.GrantsEvery) + 1
	entries, err := r.Engine.DB.Entries(ctx, account, persist.Start, persist.Place{At: at.UnixMilli(), Version: then.Version + 1}, true, int(count))
	if err != nil {
		return nil, r.Engine.ProblemOf(err)
	}
	if int64(len(entries)) < count && !slices.ContainsFunc(entries, func(e journal.Entry) bool { return e.GrantsAfter != "" }) {
		return nil, retiredBy(account, at.UnixMilli())
	}
	slices.Reverse(entries)
	return journal.GrantsThrough(nil, entries)
}
