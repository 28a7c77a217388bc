package reads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Grants returns an account's live grants in spending order. Unless at is zero, they are as its
// committed entries had left them by then.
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

	// A grant's metadata stays with its credit, so that no debit has to carry it.
	var keys []journal.KeyID
	for _, grant := range grants {
		if !grant.OfAllowance() {
			keys = append(keys, journal.KeyID{Account: account, Key: grant.Grant})
		}
	}
	credits, err := r.engine.Of(account).Keys(ctx, keys)
	if err != nil {
		return page, err
	}

	page.Data = make([]ledger.Grant, len(grants))
	for i, grant := range grants {
		page.Data[i] = ledger.Grant{
			Grant:     grant.Grant,
			Amount:    grant.Amount,
			Remaining: grant.Remaining,
			Held:      grant.Held,
			Priority:  grant.Priority,
			ExpiresAt: journal.Time(grant.ExpiresAt),
		}
		if grant.StartsAt != 0 {
			page.Data[i].StartsAt = journal.Time(grant.StartsAt)
			page.Data[i].Remaining = grant.Amount
		}
		page.Data[i].AppliesTo, err = grant.Restriction()
		if err != nil {
			return page, engine.Unavailable("%v", err)
		}
		if credit, ok := credits[journal.KeyID{Account: account, Key: grant.Grant}]; ok {
			page.Data[i].Metadata = credit.History().Metadata
		}
	}
	return page, nil
}

func (r *Reader) grantsNow(ctx context.Context, account string) (grants []journal.Grant, now time.Time, err error) {
	previews, err := r.router.Previews(ctx, []string{account}, journal.Probe{})
	if err != nil {
		return nil, now, err
	}
	if previews[0] == nil {
		return nil, now, ledger.NoAccount(account)
	}
	counters, err := journal.ParseCounters(previews[0].Counters)
	if err != nil {
		return nil, now, engine.Unavailable("%v", err)
	}
	return counters.Grants, r.timeOf(previews[0]), nil
}

func (r *Reader) grantsAt(ctx context.Context, id string, at time.Time) ([]journal.Grant, error) {
	account, last, err := r.readAt(ctx, id, at)
	switch {
	case err != nil || account.isSplit():
		return nil, err
	case last.Version == account.Version:
		return account.Count().Grants, nil
	}

	// An entry whose version is a multiple of GrantsEvery lists its account's grants, so the replay
	// starts at the last of those, or else where the kept entries do.
	start := max(1, last.Version-last.Version%journal.GrantsEvery)
	wanted, err := r.keptRange(ctx, id, start, last)
	if err != nil {
		return nil, err
	}
	var replay grantReplay
	if wanted.After.Version >= start {
		retired, err := readCheckpoint(ctx, r.db, id, wanted.After.Version)
		if err != nil {
			return nil, err
		}
		replay = retired.grants
	}
	var replayErr error
	err = r.loader.EachEntry(ctx, wanted, func(entry *journal.Entry) bool {
		replayErr = replay.add(entry)
		return replayErr == nil
	})
	if err := cmp.Or(err, replayErr); err != nil {
		return nil, err
	}
	if !replay.known {
		return nil, errRetiredAt(id, at.UnixMilli())
	}
	return replay.list, nil
}

// keptRange returns the range of those entries from a version up to a last one that are not retired.
func (r *Reader) keptRange(
	ctx context.Context, account string, start int64, last *journal.Entry,
) (history.Range, error) {
	count := int(last.Version - start + 1)
	runs := r.db.From(ctx, "runs", "t.at, t.version, t.count").
		Where("t.account = ? AND t.at <= ? AND t.version <= ?", account, r.db.At(last.At), last.Version).
		Order("t.at DESC, t.version DESC").
		Limit(count)
	const sql = `SELECT min(t.at), COALESCE(min(t.version - COALESCE(t.count, 1)), ?)
		FROM (?) t WHERE t.version >= ?`
	wanted := history.Range{
		Account: account,
		Before:  persist.Place{At: last.At, Version: last.Version + 1},
		Limit:   count,
	}
	err := r.db.Raw(ctx, sql, last.Version, runs, start).Row().
		Scan((*persist.Moment)(&wanted.After.At), &wanted.After.Version)
	wanted.After.Version = max(wanted.After.Version, start-1)
	return wanted, err
}

// grantReplay follows an account's grants through consecutive entries.
type grantReplay struct {
	list []journal.Grant
	// known says that the list is whole, because the replay began with all the grants or has met them.
	known bool
}

func (g *grantReplay) add(entry *journal.Entry) (err error) {
	if entry.Version == 1 || entry.Version%journal.GrantsEvery == 0 || entry.GrantsAfter != "" {
		// Such an entry states every grant that its account has.
		*g = grantReplay{known: true}
	}
	g.list, err = journal.GrantsThrough(g.list, []journal.Entry{*entry})
	if err != nil {
		return engine.Unavailable("%v", err)
	}
	return nil
}
