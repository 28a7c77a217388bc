// Package usage totals committed operations by period and group, and keeps the rollups that
// make such reports quick.
package usage

import (
	"context"
	"slices"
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

// Report returns a page of the totals of the caller's committed operations, by period and group.
func (r *Reporter) Report(ctx context.Context, query ledger.UsageQuery) (page ledger.Page[ledger.Usage], err error) {
	t := newTally(query, query.Groupings(), access.From(ctx).Scope, newOriginals())
	if query.After != "" {
		if err := t.resume(); err != nil {
			return page, err
		}
	}
	if query.Account != "" {
		err = r.countAccount(ctx, t)
	} else {
		err = r.countPrefix(ctx, t)
	}
	if err != nil {
		return page, err
	}

	page.Data = t.rows()
	for _, row := range page.Data {
		// A report on many accounts only marks the row, so that one account cannot fail it for all.
		if row.Overflow && query.Account != "" {
			return ledger.Page[ledger.Usage]{}, ledger.TooMuchMoved(query.Account, row.Start)
		}
	}
	page.Next, err = t.nextCursor()
	return page, err
}

func (r *Reporter) countAccount(ctx context.Context, t *tally) error {
	state, err := r.db.Account(ctx, t.Account)
	if err != nil {
		return err
	}
	if state == nil {
		return ledger.NoAccount(t.Account)
	}
	terms, err := state.Terms()
	if err != nil {
		return ledger.Refuse(ledger.Unavailable, "%v", err)
	}
	t.zone = terms.Location()
	if err := r.setRange(ctx, t, access.Scope{{Prefix: t.Account, Exact: true}}); err != nil {
		return err
	}

	s := source{parent: terms.Parent, Money: history.Money{Currency: terms.Currency, Scale: terms.Scale}}
	for shard := range terms.Shards {
		s.id = ledger.ShardID(t.Account, shard)
		if err := countSource(ctx, r.db, s, t); err != nil {
			return err
		}
	}
	s.id = t.Account
	return countSource(ctx, r.db, s, t)
}

func (r *Reporter) countPrefix(ctx context.Context, t *tally) error {
	reported := t.visible.Under(t.Prefix)
	if err := r.setRange(ctx, t, reported); err != nil {
		return err
	}
	return rootsCounter{db: r.db, tally: t, reported: reported}.count(ctx)
}

// setRange gives the tally of a report on some accounts its periods.
func (r *Reporter) setRange(ctx context.Context, t *tally, reported access.Scope) (err error) {
	if t.Timezone != "" {
		t.zone, err = ledger.Zone(t.Timezone)
		if err != nil {
			return ledger.Invalid("timezone %.60q is not an IANA name such as Europe/Berlin", t.Timezone)
		}
	}
	t.bounds, err = periodBounds(t.UsageQuery, t.zone, r.now())
	if err != nil {
		return err
	}
	return r.checkKept(ctx, reported, t.bounds[0])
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
		bounds = append(bounds, from.UnixMilli())
	}
	return append(bounds, history.Millis(to)), nil
}

// checkKept refuses a report that would silently lack retired entries.
func (r *Reporter) checkKept(ctx context.Context, reported access.Scope, from int64) error {
	keptFrom, err := r.db.KeptFrom(ctx)
	if err != nil || from >= keptFrom {
		return err
	}
	for _, span := range reported {
		older, err := anyOpenedBefore(ctx, r.db, history.IDsOf(span), keptFrom)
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

// countRuns adds the runs of a sweep to tallies, which all have the same range of time. It counts
// only the accounts whose money it is given.
func countRuns(
	ctx context.Context, db *persist.DB, sweep history.Sweep, counted map[string]history.Money, tallies ...*tally,
) error {
	sweep.From, sweep.To, sweep.Late = tallies[0].runTimes()
	sweep.Postdated = true
	sweep.HoldKeys = slices.ContainsFunc(tallies, func(t *tally) bool { return t.byOwnMetadata })
	addRun := func(run *journal.Run, _ history.Money) error {
		money, isCounted := counted[run.Account]
		if !isCounted {
			return nil
		}
		return countInEach(tallies, func(t *tally) error { return t.addRun(run, money) })
	}
	addHeirs := func() error {
		return countInEach(tallies, func(t *tally) error { return t.addHeirs(ctx, db) })
	}
	return sweep.Run(ctx, db, addRun, addHeirs)
}
