package reads

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const (
	// longAgo and soon bound how far an entry's occurred_at lies before and after its time, with room for a slow request.
	longAgo, soon = 35*24*time.Hour + time.Hour, time.Hour
	// entriesAtOnce is about how many entries one query of a report reads.
	entriesAtOnce = 100_000
)

// Usage totals the caller's committed operations by period and group.
func (r *Reader) Usage(ctx context.Context, q ledger.UsageQuery) (page ledger.Page[ledger.Usage], err error) {
	t := newTally(q)
	t.visible = access.From(ctx).Scope
	sources, zone, err := r.usageSources(ctx, t)
	if err == nil {
		t.zone = zone
		t.bounds, err = usageBounds(q, zone, r.Engine.Now())
	}
	if err == nil {
		err = r.checkRangeKept(ctx, sources, t.bounds[0])
	}
	for i := 0; i < len(sources) && err == nil; i++ {
		err = r.count(ctx, sources[i], t)
	}
	if err != nil {
		return page, r.problemOfRuns(err)
	}
	page.Data = t.sorted()
	return page, nil
}

// usageSources returns the accounts whose runs a report reads, and its zone.
func (r *Reader) usageSources(ctx context.Context, t *tally) (sources []persist.IDs, zone *time.Location, err error) {
	var terms journal.StoredTerms
	if t.Account == "" {
		t.scope = access.From(ctx).Scope.Under(t.Prefix)
		for _, span := range t.scope {
			sources = append(sources, persist.IDs{First: span.Prefix, Below: above(span)})
		}
	} else {
		if _, terms, err = r.stored(ctx, t.Account); err != nil {
			return nil, nil, err
		}
		t.money = persist.Money{Currency: terms.Currency, Scale: terms.Scale}
		for _, id := range append(routing.SplitOf(t.Account, terms).Shards, t.Account) {
			sources = append(sources, persist.IDs{First: id})
		}
	}
	if t.Timezone == "" {
		return sources, terms.Location(), nil
	}
	if zone, err = ledger.Zone(t.Timezone); err != nil {
		return nil, nil, ledger.Invalid("timezone %.60q is not an IANA name such as Europe/Berlin", t.Timezone)
	}
	return sources, zone, nil
}

// usageBounds returns where the range starts, where each later period does, and where it ends.
func usageBounds(q ledger.UsageQuery, zone *time.Location, now time.Time) ([]int64, error) {
	from, to := q.From, q.To
	switch {
	case from.IsZero() && to.IsZero():
		from, to = ledger.Month.Window(now, zone)
	case from.IsZero():
		from, _ = ledger.Month.Window(to.Add(-time.Millisecond), zone)
	case to.IsZero():
		to = now.Add(soon)
	}
	if to.Sub(from) > ledger.MaxUsageRange {
		return nil, ledger.Invalid("the range is longer than the limit of %d days", ledger.MaxUsageRange/(24*time.Hour))
	}
	bounds := []int64{milliseconds(from)}
	for q.Period != "" {
		if _, from = q.Period.Window(from, zone); !from.Before(to) {
			break
		}
		if bounds = append(bounds, from.UnixMilli()); len(bounds) > ledger.MaxUsageRows {
			return nil, errTooManyRows
		}
	}
	return append(bounds, milliseconds(to)), nil
}

// checkRangeKept refuses a report that would silently lack retired entries.
func (r *Reader) checkRangeKept(ctx context.Context, sources []persist.IDs, from int64) error {
	keptFrom, err := r.Engine.DB.KeptFrom(ctx)
	for i := 0; i < len(sources) && from < keptFrom && err == nil; i++ {
		var older bool
		if older, err = r.Engine.DB.OpenedBefore(ctx, sources[i], keptFrom); older {
			return ledger.Invalid("the entries before %s have been retired; from must not be earlier", journal.Time(keptFrom).Format(time.RFC3339))
		}
	}
	return err
}

// sweep counts the runs of some accounts in tallies of one range. Its queries are short,
// so that none keeps a connection from others, or old rows from being cleared.
func sweep(ctx context.Context, db *persist.DB, ids persist.IDs, after, last persist.Place, tallies ...*tally) error {
	sweep := persist.Sweep{IDs: ids, After: after, Last: last, Holds: slices.ContainsFunc(tallies, func(t *tally) bool { return t.name != "" })}
	sweep.From, sweep.To, sweep.Late = tallies[0].span()
	for limit := 32; ; {
		var entries int64
		runs, err := db.SweepRuns(ctx, &sweep, limit, func(run *journal.Run, money persist.Money) error {
			entries += run.Count * int64(len(tallies))
			return each(tallies, func(t *tally) error { return t.addRun(run, money) })
		})
		if err == nil {
			err = each(tallies, func(t *tally) error { return t.inherit(ctx, db) })
		}
		if err != nil || runs < limit {
			return err
		}
		limit = min(4*limit, 1+int(entriesAtOnce*int64(runs)/entries), entriesAtOnce/10)
	}
}

// each counts in every tally. One for a subtotal is given up when it grows too large, and the others go on.
func each(tallies []*tally, count func(*tally) error) error {
	for _, t := range tallies {
		if t.givenUp {
			continue
		}
		err := count(t)
		if _, tooMuch := errors.AsType[*ledger.Problem](err); t.subtotal && (tooMuch || len(t.rows) > maxSums) {
			t.givenUp = true
		} else if err != nil {
			return err
		}
	}
	return nil
}
