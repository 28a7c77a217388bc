package engine

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// stored reads an account's committed state.
func (e *Engine) stored(ctx context.Context, id string) (*ledger.State, ledger.StoredTerms, error) {
	found, err := e.db.LookUp(ctx, 0, ledger.Wanted{Accounts: []string{id}})
	if err != nil {
		return nil, ledger.StoredTerms{}, e.problemOf(err)
	}
	state := found.Accounts[id]
	if state == nil {
		return nil, ledger.StoredTerms{}, ledger.NoAccount(id)
	}
	terms, err := state.Terms()
	return state, terms, err
}

// subject reads the account, or the shard, whose history a query is about.
func (e *Engine) subject(ctx context.Context, q ledger.HistoryQuery) (*ledger.State, ledger.StoredTerms, error) {
	state, terms, err := e.stored(ctx, q.Account)
	switch {
	case err != nil || q.Shard == nil && terms.Shards == 0:
		return state, terms, err
	case terms.Shards == 0:
		return nil, terms, ledger.Invalid("shard is only for an account with shards, which %q is not", q.Account)
	case q.Shard == nil || *q.Shard < 0 || *q.Shard >= terms.Shards:
		return nil, terms, ledger.Invalid("the history of %q is per shard: give shard, from 0 to %d", q.Account, terms.Shards-1)
	default:
		return e.stored(ctx, ledger.ShardID(q.Account, *q.Shard))
	}
}

// milliseconds rounds up, since entries are stamped in whole ones.
func milliseconds(t time.Time) int64 { return t.Add(time.Millisecond - 1).UnixMilli() }

// Entries returns a page of committed history.
func (e *Engine) Entries(ctx context.Context, q ledger.HistoryQuery) (page ledger.Page[ledger.Entry], err error) {
	state, _, err := e.subject(ctx, q)
	if err != nil {
		return page, err
	}
	after, before := persist.Start, persist.End
	if !q.From.IsZero() {
		after = persist.Place{At: milliseconds(q.From)}
	}
	if !q.To.IsZero() {
		before = persist.Place{At: milliseconds(q.To)}
	}
	if q.After != "" {
		at, name, err := parseBookmark(q.After)
		version, _ := strconv.ParseInt(name, 10, 64)
		switch {
		case err != nil || version <= 0:
			return page, badBookmark
		case q.Descending && at < before.At:
			before = persist.Place{At: at, Version: version}
		case !q.Descending && at >= after.At:
			after = persist.Place{At: at, Version: version}
		}
	}
	lines, err := e.db.Lines(ctx, state.ID, after, before, q.Descending, q.Limit+1)
	if err != nil {
		return page, e.problemOf(err)
	}
	return pageOf(lines, q.Paging, func(line *ledger.Line) (ledger.Entry, string) {
		entry := line.Entry()
		entry.Account = q.Account
		return entry, bookmark(line.At, strconv.FormatInt(line.Version, 10))
	}), nil
}

// lastBefore returns the figures of an account's last entry before a time. They
// are zero if the account is younger.
func (e *Engine) lastBefore(ctx context.Context, state *ledger.State, before int64) (*ledger.Line, error) {
	if state.At < before {
		c := state.Count()
		return &ledger.Line{Version: state.Version, At: state.At, Balance: state.Balance, Held: state.Held, Inflow: c.Inflow, Laps: c.Laps}, nil
	}
	line, err := e.db.LastLine(ctx, state.ID, before)
	if line != nil {
		return line, nil
	}
	var created *int64
	if err == nil {
		created, err = e.db.CreatedAt(ctx, state.ID)
	}
	switch {
	case err != nil:
		return nil, e.problemOf(err)
	case created != nil && *created < before:
		return nil, ledger.Invalid("the entries of %q from before %s have been retired", state.ID, ledger.Time(before).Format(time.RFC3339))
	default:
		return &ledger.Line{}, nil
	}
}

// AccountAt returns an account's figures as they were at a time, with its present settings.
func (e *Engine) AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error) {
	state, terms, err := e.stored(ctx, id)
	if err != nil {
		return nil, err
	}
	line, err := e.lastBefore(ctx, state, at.UnixMilli()+1)
	if err != nil {
		return nil, err
	}
	if line.Version == 0 {
		return nil, ledger.Refuse(ledger.AccountNotFound, "account %q did not exist at %s", id, at.UTC().Format(time.RFC3339Nano)).On(id)
	}
	past := ledger.State{ID: id, Balance: line.Balance, Held: line.Held, Version: line.Version, At: line.At}
	for _, shard := range newSplit(id, terms).shards {
		if state, _, err = e.stored(ctx, shard); err == nil {
			line, err = e.lastBefore(ctx, state, at.UnixMilli()+1)
		}
		if err != nil {
			return nil, err
		}
		past.Balance, past.Version, past.At = past.Balance+line.Balance, past.Version+max(0, line.Version-1), max(past.At, line.At)
	}
	return figures(&past, terms.Terms), nil
}

// Summaries returns a page of the periods that overlap the query's range. Each
// costs at most one index probe, since entries carry running totals.
func (e *Engine) Summaries(ctx context.Context, q ledger.HistoryQuery) (page ledger.Page[ledger.Summary], err error) {
	state, terms, err := e.subject(ctx, q)
	if err != nil {
		return page, err
	}
	bounds, more, err := e.periodBounds(ctx, state, terms.Location(), q)
	if err != nil {
		return page, err
	}
	page.Data = make([]ledger.Summary, max(0, len(bounds)-1))
	var closing *ledger.Line
	for i := len(bounds) - 1; i >= 0; i-- {
		opening := closing
		if closing == nil || closing.At >= bounds[i].UnixMilli() {
			if opening, err = e.lastBefore(ctx, state, bounds[i].UnixMilli()); err != nil {
				return ledger.Page[ledger.Summary]{}, err
			}
		}
		if closing != nil {
			in := inflow(closing.Inflow, closing.Laps) - inflow(opening.Inflow, opening.Laps)
			page.Data[i] = ledger.Summary{Start: bounds[i], Opening: opening.Balance, In: in,
				Out: in - (closing.Balance - opening.Balance), Count: closing.Version - opening.Version, Closing: closing.Balance}
		}
		closing = opening
	}
	if more {
		page.Next = new(bookmark(bounds[len(bounds)-1].UnixMilli(), ""))
	}
	return page, nil
}

// periodBounds returns the start of each period on a page, and the end of the last.
func (e *Engine) periodBounds(ctx context.Context, state *ledger.State, zone *time.Location, q ledger.HistoryQuery) (bounds []time.Time, more bool, err error) {
	from, to := q.From, q.To
	if to.IsZero() {
		to = time.UnixMilli(max(state.At, e.Now().UnixMilli()) + 1)
	}
	resume, _, err := parseBookmark(q.After)
	if err != nil {
		return nil, false, err
	}
	if resume != 0 {
		from = time.UnixMilli(resume)
	} else if from.IsZero() {
		created, err := e.db.CreatedAt(ctx, state.ID)
		if err != nil {
			return nil, false, e.problemOf(err)
		}
		from = time.UnixMilli(*cmp.Or(created, &state.At))
	}
	for from.Before(to) && len(bounds) <= q.Limit {
		start, end := cmp.Or(q.Period, ledger.Day).Window(from, zone)
		if bounds == nil {
			bounds = append(bounds, start)
		}
		bounds, from = append(bounds, end), end
	}
	return bounds, from.Before(to), nil
}
