// Package usage totals committed operations by period and group, and keeps the rollups that
// make such reports quick.
package usage

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// These bound how far an entry's occurred_at lies from its own time, with room for a slow request.
const (
	maxBackdating = 35*24*time.Hour + time.Hour
	maxPostdating = time.Hour
)

// Reporter makes the usage reports of one ledger.
type Reporter struct {
	db  *persist.DB
	now func() time.Time
}

// NewReporter returns a reporter that goes by the given clock.
func NewReporter(db *persist.DB, now func() time.Time) *Reporter {
	return &Reporter{db: db, now: now}
}

// Report totals the caller's committed operations by period and group.
func (r *Reporter) Report(ctx context.Context, query ledger.UsageQuery) (page ledger.Page[ledger.Usage], err error) {
	t := newTally(query, access.From(ctx).Scope)
	sources, err := r.findSources(ctx, t)
	if err != nil {
		return page, err
	}
	if query.Timezone != "" {
		t.zone, err = ledger.Zone(query.Timezone)
		if err != nil {
			return page, ledger.Invalid("timezone %.60q is not an IANA name such as Europe/Berlin", query.Timezone)
		}
	}
	t.bounds, err = periodBounds(query, t.zone, r.now())
	if err != nil {
		return page, err
	}
	if err := r.checkKept(ctx, sources, t.bounds[0]); err != nil {
		return page, err
	}

	for _, ids := range sources {
		if err := countWithRollups(ctx, r.db, ids, t); err != nil {
			return page, err
		}
	}
	page.Data = t.sortedRows()
	return page, nil
}

// findSources returns the accounts whose runs a report reads. It gives the tally the scope of
// its prefix, or the money and the zone of its account.
func (r *Reporter) findSources(ctx context.Context, t *tally) (sources []history.IDs, err error) {
	if t.Account == "" {
		t.reported = t.visible.Under(t.Prefix)
		for _, span := range t.reported {
			sources = append(sources, history.IDsOf(span))
		}
		return sources, nil
	}

	state, err := r.db.Account(ctx, t.Account)
	if err != nil {
		return nil, err
	}
	if state == nil {
		return nil, ledger.NoAccount(t.Account)
	}
	terms, err := state.Terms()
	if err != nil {
		return nil, ledger.Refuse(ledger.Unavailable, "%v", err)
	}
	t.money = history.Money{Currency: terms.Currency, Scale: terms.Scale}
	t.zone = terms.Location()
	for shard := range terms.Shards {
		sources = append(sources, history.IDs{First: ledger.ShardID(t.Account, shard)})
	}
	return append(sources, history.IDs{First: t.Account}), nil
}

// periodBounds returns where the range starts, where each later period does, and where it ends.
func periodBounds(query ledger.UsageQuery, zone *time.Location, now time.Time) ([]int64, error) {
	from, to := query.From, query.To
	switch {
	case from.IsZero() && to.IsZero():
		from, to = ledger.Month.Window(now, zone)
	case from.IsZero():
		from, _ = ledger.Month.Window(to.Add(-time.Millisecond), zone)
	case to.IsZero():
		to = now.Add(maxPostdating)
	}
	if to.Sub(from) > ledger.MaxUsageRange {
		days := ledger.MaxUsageRange / (24 * time.Hour)
		return nil, ledger.Invalid("the range is longer than the limit of %d days", days)
	}

	bounds := []int64{history.Millis(from)}
	for query.Period != "" {
		_, from = query.Period.Window(from, zone)
		if !from.Before(to) {
			break
		}
		if len(bounds) == ledger.MaxUsageRows {
			return nil, errTooManyRows
		}
		bounds = append(bounds, from.UnixMilli())
	}
	return append(bounds, history.Millis(to)), nil
}

// checkKept refuses a report that would silently lack retired entries.
func (r *Reporter) checkKept(ctx context.Context, sources []history.IDs, from int64) error {
	keptFrom, err := r.db.KeptFrom(ctx)
	if err != nil || from >= keptFrom {
		return err
	}
	for _, ids := range sources {
		older, err := anyOpenedBefore(ctx, r.db, ids, keptFrom)
		if err != nil {
			return err
		}
		if older {
			return ledger.Invalid("the entries before %s have been retired; from must not be earlier",
				journal.Time(keptFrom).Format(time.RFC3339))
		}
	}
	return nil
}

func anyOpenedBefore(ctx context.Context, db *persist.DB, ids history.IDs, at int64) (bool, error) {
	// No character of an id is as low as "!", so a single id is the only one below this.
	below := max(ids.Below, ids.First+"!")
	query := db.From(ctx, "accounts", "id").
		Where("id >= ? AND id < ? AND created_at < ?", ids.First, below, db.At(at)).
		Limit(1)
	found, err := persist.Collect(query, persist.ScanText)
	return len(found) > 0, err
}

// countRuns adds the runs of a sweep to tallies, which all have the same range of time.
func countRuns(ctx context.Context, db *persist.DB, sweep history.Sweep, tallies ...*tally) error {
	sweep.From, sweep.To, sweep.Late = tallies[0].runTimes()
	sweep.Postdated = true
	for _, t := range tallies {
		sweep.HoldKeys = sweep.HoldKeys || t.metadataName != ""
	}
	addRun := func(run *journal.Run, money history.Money) error {
		return countInEach(tallies, func(t *tally) error { return t.addRun(run, money) })
	}
	addHeirs := func() error {
		return countInEach(tallies, func(t *tally) error { return t.addHeirs(ctx, db) })
	}
	return sweep.Run(ctx, db, addRun, addHeirs)
}
