package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// lastBefore returns the figures of an account's last entry before a time. They
// are zero if the account is younger.
func (e *Engine) lastBefore(ctx context.Context, state *journal.State, before int64) (*journal.Line, error) {
	if state.At < before {
		c := state.Count()
		return &journal.Line{Version: state.Version, At: state.At, Balance: state.Balance, Held: state.Held, Inflow: c.Inflow, Laps: c.Laps}, nil
	}
	line, err := e.db.LastLine(ctx, state.ID, before)
	if err != nil {
		return nil, e.problemOf(err)
	} else if line != nil {
		return line, nil
	}
	created, keptFrom, err := e.lifespan(ctx, state)
	if err != nil || created >= before {
		return &journal.Line{}, err
	}
	// The entry has been retired, but the next one tells what it left.
	next, err := e.db.Lines(ctx, state.ID, persist.Place{At: before}, persist.End, false, 1)
	switch {
	case err != nil:
		return nil, e.problemOf(err)
	case before < keptFrom || len(next) == 0:
		return nil, retiredBy(state.ID, before)
	default:
		return undone(&next[0], keptFrom-1), nil
	}
}

// lifespan returns when an account was opened, and from when entries are kept.
func (e *Engine) lifespan(ctx context.Context, state *journal.State) (created, keptFrom int64, err error) {
	opened, err := e.db.CreatedAt(ctx, state.ID)
	if err == nil {
		keptFrom, err = e.db.KeptFrom(ctx)
	}
	if err != nil {
		return 0, 0, e.problemOf(err)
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
func undone(line *journal.Line, at int64) *journal.Line {
	before := &journal.Line{Version: line.Version - 1, At: at, Balance: line.Balance - line.Delta, Held: line.Held,
		Inflow: line.Inflow - max(0, line.Delta), Laps: line.Laps}
	switch line.Type {
	case ledger.Hold:
		before.Held -= line.Amount
	case ledger.Release, ledger.Expiry:
		before.Held += line.Amount
	case ledger.Capture:
		before.Held = unknown
	}
	return before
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
	if line.Held == unknown {
		return nil, retiredBy(id, at.UnixMilli())
	}
	if line.Version == 0 {
		return nil, ledger.Refuse(ledger.AccountNotFound, "account %q did not exist at %s", id, at.UTC().Format(time.RFC3339Nano)).On(id)
	}
	past := journal.State{ID: id, Balance: line.Balance, Held: line.Held, Version: line.Version, At: line.At}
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
	var closing *journal.Line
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
func (e *Engine) periodBounds(ctx context.Context, state *journal.State, zone *time.Location, q ledger.HistoryQuery) (bounds []time.Time, more bool, err error) {
	from, to, period := q.From, q.To, cmp.Or(q.Period, ledger.Day)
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
		created, keptFrom, err := e.lifespan(ctx, state)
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
