package reads

import (
	"context"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// stored reads an account's committed state.
func (r *Reader) stored(ctx context.Context, id string) (*journal.State, journal.StoredTerms, error) {
	state, err := r.Engine.DB.Account(ctx, id)
	if err != nil {
		return nil, journal.StoredTerms{}, r.Engine.ProblemOf(err)
	}
	if state == nil {
		return nil, journal.StoredTerms{}, ledger.NoAccount(id)
	}
	terms, err := state.Terms()
	return state, terms, err
}

// subject reads the account, or the shard, whose history a query is about.
func (r *Reader) subject(ctx context.Context, q ledger.HistoryQuery) (*journal.State, journal.StoredTerms, error) {
	state, terms, err := r.stored(ctx, q.Account)
	switch {
	case err != nil || q.Shard == nil:
		return state, terms, err
	case terms.Shards == 0:
		return nil, terms, ledger.Invalid("shard is only for an account with shards, which %q is not", q.Account)
	case *q.Shard < 0 || *q.Shard >= terms.Shards:
		return nil, terms, ledger.Invalid("shard of %q must be from 0 to %d", q.Account, terms.Shards-1)
	default:
		return r.stored(ctx, ledger.ShardID(q.Account, *q.Shard))
	}
}

// milliseconds rounds up, since entries are stamped in whole ones.
func milliseconds(t time.Time) int64 { return t.Add(time.Millisecond - 1).UnixMilli() }

// Entries returns a page of committed history.
func (r *Reader) Entries(ctx context.Context, q ledger.HistoryQuery) (page ledger.Page[ledger.Entry], err error) {
	if q.Ref != "" {
		return r.entriesAbout(ctx, q)
	}
	state, terms, err := r.subject(ctx, q)
	if err != nil {
		return page, err
	} else if terms.Shards > 0 {
		return r.wholeEntries(ctx, state, terms, q)
	}
	var mark persist.Place
	if q.After != "" {
		at, name, err := parseBookmark(q.After)
		if mark.Version, _ = strconv.ParseInt(name, 10, 64); err != nil || mark.Version <= 0 {
			return page, badBookmark
		}
		mark.At = at
	}
	after, before := pageRange(q, mark)
	entries, err := r.Engine.DB.Entries(ctx, state.ID, after, before, q.Descending, q.Limit+1)
	if err != nil {
		return page, r.Engine.ProblemOf(err)
	}
	if err := r.checkKept(ctx, state, after, before, entries); err != nil {
		return page, err
	}
	return pageOf(entries, q.Paging, func(entry *journal.Entry) (ledger.Entry, string) {
		return history(entry), bookmark(entry.At, strconv.FormatInt(entry.Version, 10))
	}), nil
}

// pageRange returns the places between which a page lies. mark is the last entry of the page before, if there was one.
func pageRange(q ledger.HistoryQuery, mark persist.Place) (after, before persist.Place) {
	after, before = persist.Start, persist.End
	if !q.From.IsZero() {
		after = persist.Place{At: milliseconds(q.From)}
	}
	if !q.To.IsZero() {
		before = persist.Place{At: milliseconds(q.To)}
	}
	switch {
	case mark == persist.Start:
	case q.Descending && mark.At < before.At:
		before = mark
	case !q.Descending && mark.At >= after.At:
		after = mark
	}
	return after, before
}
