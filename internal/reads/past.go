package reads

import (
	"cmp"
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// lastBefore returns the figures of an account's last entry before a time. They
// are zero if the account is younger.
func (r *Reader) lastBefore(ctx context.Context, state *journal.State, before int64) (*journal.Entry, error) {
	if state.At < before {
		c := state.Count()
		return &journal.Entry{Version: state.Version, At: state.At, Balance: state.Balance, Held: state.Held, Inflow: c.Inflow, Laps: c.Laps}, nil
	}
	entry, err := r.Engine.DB.LastFigures(ctx, state.ID, before)
	if err != nil {
		return nil, r.Engine.ProblemOf(err)
	} else if entry != nil {
		return entry, nil
	}
	created, keptFrom, err := r.lifespan(ctx, state)
	if err != nil || created >= before {
		return &journal.Entry{}, err
	}
	// The entry has been retired, but the next one tells what it left.
	next, err := r.Engine.DB.Entries(ctx, state.ID, persist.Place{At: before}, persist.End, false, 1)
	switch {
	case err != nil:
		return nil, r.Engine.ProblemOf(err)
	case before < keptFrom || len(next) == 0:
		return nil, retiredBy(state.ID, before)
	default:
		return undone(&next[0], keptFrom-1), nil
	}
}

// lifespan returns when an account was opened, and from when entries are kept.
func (r *Reader) lifespan(ctx context.Context, state *journal.State) (created, keptFrom int64, err error) {
	opened, err := r.Engine.DB.CreatedAt(ctx, state.ID)
	if err == nil {
		keptFrom, err = r.Engine.DB.KeptFrom(ctx)
	}
	if err != nil {
		return 0, 0, r.Engine.ProblemOf(err)
	}
	return *cmp.Or(opened, &state.At), keptFrom, nil
}

func retiredBy(account string, at int64) error {
	return ledger.Invalid("the entries that %q had at %s have been retired", account, journal.Time(at).Format(time.RFC3339))
}

// unknown stands for what was held before a capture, whose entry does not say
// how much of the hold it freed.
const unknown = -1

// undone returns the figures that an entry started from.
func undone(entry *journal.Entry, at int64) *journal.Entry {
	before := entry.Before()
	before.At, before.Held = at, entry.Held
	switch entry.Type {
	case ledger.Hold:
		before.Held -= entry.Amount
	case ledger.Expiry:
		before.Held += entry.Amount
	case ledger.Release:
		// One that corrects the charge of an expiry gives money back, and frees nothing.
		before.Held += entry.Amount - entry.Delta
	case ledger.Capture, ledger.Renewal:
		before.Held = unknown
	}
	return before
}

// AccountAt returns an account as it was at a time.
func (r *Reader) AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error) {
	state, terms, err := r.stored(ctx, id)
	if err != nil {
		return nil, err
	}
	entry, err := r.lastBefore(ctx, state, at.UnixMilli()+1)
	if err != nil {
		return nil, err
	}
	if entry.Held == unknown {
		return nil, retiredBy(id, at.UnixMilli())
	}
	if entry.Version == 0 {
		return nil, ledger.Refuse(ledger.AccountNotFound, "account %q did not exist at %s", id, at.UTC().Format(time.RFC3339Nano)).On(id)
	}
	past := journal.State{ID: id, Balance: entry.Balance, Held: entry.Held, Version: entry.Version, At: entry.At}
	for _, shard := range routing.SplitOf(id, terms).Shards {
		if state, _, err = r.stored(ctx, shard); err == nil {
			entry, err = r.lastBefore(ctx, state, at.UnixMilli()+1)
		}
		if err != nil {
			return nil, err
		}
		past.Balance, past.Version, past.At = past.Balance+entry.Balance, past.Version+max(0, entry.Version-1), max(past.At, entry.At)
	}
	return r.settingsAt(ctx, figures(&past, terms.Terms), at.UnixMilli())
}

// Summaries returns a page of the periods that overlap the query's range. Each
// costs at most one index probe, since entries carry running totals.
func (r *Reader) Summaries(ctx context.Context, q ledger.HistoryQuery) (page ledger.Page[ledger.Summary], err error) {
	state, terms, err := r.subject(ctx, q)
	if err != nil {
		return page, err
	}
	parts, err := r.parts(ctx, state, routing.SplitOf(state.ID, terms))
	if err != nil {
		return page, err
	}
	latest := *state
	for _, part := range parts {
		latest.At = max(latest.At, part.At)
	}
	bounds, more, err := r.periodBounds(ctx, &latest, terms.Location(), q)
	switch {
	case err != nil:
	case terms.Shards > 0:
		page.Data, err = r.wholeSummaries(ctx, parts, bounds)
	default:
		page.Data, err = r.summaries(ctx, state, bounds)
	}
	if more {
		page.Next = new(bookmark(bounds[len(bounds)-1].UnixMilli(), ""))
	}
	return page, err
}

// summaries totals an account's entries from each bound to the next.
func (r *Reader) summaries(ctx context.Context, state *journal.State, bounds []time.Time) (rows []ledger.Summary, err error) {
	rows = make([]ledger.Summary, max(0, len(bounds)-1))
	var closing *journal.Entry
	for i := len(bounds) - 1; i >= 0 && err == nil; i-- {
		opening := closing
		if closing == nil || closing.At >= bounds[i].UnixMilli() {
			opening, err = r.lastBefore(ctx, state, bounds[i].UnixMilli())
		}
		if closing != nil && err == nil {
			rows[i], err = summarize(state.ID, bounds[i], opening, closing)
		}
		closing = opening
	}
	return rows, err
}

func summarize(account string, start time.Time, opening, closing *journal.Entry) (ledger.Summary, error) {
	// A lap is 2^53, and the rest and the balances add fewer than four.
	if closing.Laps-opening.Laps > 1<<10-4 {
		return ledger.Summary{}, tooMuchMoved(account, start)
	}
	in := (closing.Laps-opening.Laps)<<53 + closing.Inflow - opening.Inflow
	return ledger.Summary{Start: start, Opening: opening.Balance, In: in,
		Out: in - (closing.Balance - opening.Balance), Count: closing.Version - opening.Version, Closing: closing.Balance}, nil
}

func tooMuchMoved(account string, start time.Time) error {
	account, _, _ = ledger.SplitShardID(account)
	return ledger.Refuse(ledger.BalanceOverflow,
		"more money moved in the period from %s than a 64-bit integer holds; ask for a shorter period", start.Format(time.RFC3339)).On(account)
}

// periodBounds returns the start of each period on a page, and the end of the last.
func (r *Reader) periodBounds(ctx context.Context, state *journal.State, zone *time.Location, q ledger.HistoryQuery) (bounds []time.Time, more bool, err error) {
	from, to, period := q.From, q.To, cmp.Or(q.Period, ledger.Day)
	if to.IsZero() {
		to = time.UnixMilli(max(state.At, r.Engine.Now().UnixMilli()) + 1)
	}
	resume, _, err := parseBookmark(q.After)
	if err != nil {
		return nil, false, err
	}
	if resume != 0 {
		from = time.UnixMilli(resume)
	} else if from.IsZero() {
		created, keptFrom, err := r.lifespan(ctx, state)
		if err != nil {
			return nil, false, err
		}
		from = time.UnixMilli(created)
		if created < keptFrom {
			_, from = period.Window(time.UnixMilli(keptFrom-1), zone)
		}
	}
	for from.Before(to) && len(bounds) <= q.Limit {
		start, end := period.Window(from, zone)
		if bounds == nil {
			bounds = append(bounds, start)
		}
		bounds, from = append(bounds, end), end
	}
	return bounds, from.Before(to), nil
}
