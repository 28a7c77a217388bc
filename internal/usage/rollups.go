package usage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A run costs a report as much for one entry as for ten, and the entries of a steady customer come
// one by one. So a job keeps rollups: the report on a range of an account's runs, by quarter hour,
// under each grouping. A report adds up the rollups that fit it, and reads the runs between them.
// Its result is the same without any.

const (
	// quarterHour divides the hours of every time zone.
	quarterHour = int64(15 * time.Minute / time.Millisecond)
	// maxRollupRows and maxNames bound a range's rollups, because metadata may have a new value
	// or a new name on every entry.
	maxRollupRows = 2500
	maxNames      = 16
	// byAbsentName is the grouping that stands for every name which the range's metadata lacks.
	byAbsentName = byMetadata
	// impossibleName is a name that no metadata can have.
	impossibleName  = "\x00"
	rollupsPerQuery = 32
)

// rollupRow is a row of a rollup, as it is stored.
type rollupRow struct {
	Start    int64  `json:"t"`
	Group    string `json:"g,omitzero"`
	Count    int64  `json:"n,omitzero"`
	Spent    int64  `json:"s,omitzero"`
	Refunded int64  `json:"r,omitzero"`
	Credited int64  `json:"c,omitzero"`
	Lapsed   int64  `json:"l,omitzero"`
	Repaid   int64  `json:"p,omitzero"`
	Carried  int64  `json:"o,omitzero"`
}

// countSource adds the entries of one account to a report, by its rollups where it can.
func countSource(ctx context.Context, db *persist.DB, s source, t *tally) error {
	ids, counted := history.IDs{First: s.id}, map[string]history.Money{s.id: s.Money}
	// uncounted is the runs that follow the last rollup that was added.
	uncounted := history.Sweep{IDs: ids}
	query := rollupsQuery{account: s.id, groupings: t.usableGroupings(s)}
	query.from, _, query.to = t.runTimes()

	for more := query.groupings != nil; more; {
		rollups, err := query.run(ctx, db)
		if err != nil {
			return err
		}
		more = len(rollups) == rollupsPerQuery
		for _, rollup := range rollups {
			if rollup.after.Version < query.fromVersion {
				// The range has already come, under a grouping that fits better.
				continue
			}
			query.fromVersion = rollup.last.Version
			added, err := t.addRollup(rollup, s)
			if err != nil {
				return err
			}
			if !added {
				continue
			}
			if rollup.after != uncounted.After {
				gap := history.Sweep{IDs: ids, After: uncounted.After, Last: rollup.after}
				if err := countRuns(ctx, db, gap, counted, t); err != nil {
					return err
				}
			}
			uncounted.After = rollup.last
		}
		if err := t.addHeirs(ctx, db); err != nil {
			return err
		}
	}
	return countRuns(ctx, db, uncounted, counted, t)
}

// usableGroupings names the rollups that can serve a report. Rollups count as a report on their one
// account does, and as for a caller who sees the grants of all its ancestors.
func (t *tally) usableGroupings(s source) []string {
	switch {
	case len(t.groupings) == 0:
		return []string{byType}
	case len(t.groupings) > 1:
		return nil
	case t.splitsByGrant && s.parent == "":
		return []string{byGrant}
	case t.groupsBy(byGrantMetadata):
		// A rollup does not say which level a grant is of, and so which credit gave it.
		return nil
	case t.splitsByGrant && !t.visible.Has(ledger.Root(s.id)):
		return nil
	case t.byOwnMetadata:
		return []string{t.GroupBy, byAbsentName}
	default:
		return []string{t.GroupBy}
	}
}

// addRollup counts a rollup. It leaves out one that has no sums, or that has a quarter hour which
// one of the report's bounds divides.
func (t *tally) addRollup(r rollup, s source) (added bool, err error) {
	if r.sums == "" {
		return false, nil
	}
	var rows []rollupRow
	if err := json.Unmarshal([]byte(r.sums), &rows); err != nil {
		return false, fmt.Errorf("the rollup of %q up to version %d is unreadable: %w", r.account, r.last.Version, err)
	}
	if slices.ContainsFunc(rows, t.dividesRow) {
		return false, nil
	}

	var it heir
	it.Money = s.Money
	for _, row := range rows {
		if !t.setPeriod(&it.item, row.Start) {
			continue
		}
		if t.splitsByGrant {
			t.setGrantGroups(&it, journal.KeyID{Account: s.id, Key: row.Group})
		} else if t.GroupBy != "" {
			it.groups[0] = row.Group
		}
		it.count = row.Count
		sums := [figureCount]int64{row.Spent, row.Refunded, row.Credited, row.Lapsed, row.Repaid, row.Carried}
		for f, amount := range sums {
			if amount == 0 && it.count == 0 {
				continue
			}
			it.figure = figure(f)
			it.amount = amount
			t.addOrKeep(&it)
			it.count = 0
		}
	}
	return true, nil
}

func (t *tally) dividesRow(row rollupRow) bool {
	next, _ := slices.BinarySearch(t.bounds, row.Start+1)
	return next < len(t.bounds) && t.bounds[next] < row.Start+quarterHour
}

// tallyRange reports on a range under each grouping. firstAt is the time of its first run.
// It reads the runs once if it is given all the names of their metadata, and otherwise twice.
func tallyRange(ctx context.Context, db *persist.DB, r rollupRange, firstAt int64, names []string) ([]*tally, error) {
	bounds := quarterHours(firstAt-maxBackdating.Milliseconds(), r.last.At+maxPostdating.Milliseconds())
	known := newOriginals()
	newRollup := func(grouping string) *tally {
		query := ledger.UsageQuery{Account: r.account, GroupBy: grouping, Paging: ledger.Paging{Limit: maxRollupRows}}
		// A name of the metadata may have a comma, so the grouping is not split.
		t := newTally(query, []string{grouping}, access.Everything, known)
		t.bounds = bounds
		t.isRollup = true
		return t
	}
	sweep := history.Sweep{IDs: history.IDs{First: r.account}, After: r.after, Last: r.last}
	counted := map[string]history.Money{r.account: {}}

	absent := newRollup(byAbsentName)
	absent.groupings[0].name = impossibleName
	absent.namesSeen = map[string]bool{}
	tallies := []*tally{newRollup(byType), newRollup(byAccount), newRollup(byGrant), absent}
	for _, name := range names {
		tallies = append(tallies, newRollup(byMetadata+name))
	}
	if err := countRuns(ctx, db, sweep, counted, tallies...); err != nil {
		return nil, err
	}
	if len(absent.namesSeen) > maxNames {
		// Some names went unseen, so a name that has no rollup of its own may not be absent.
		absent.abandoned = true
	}

	var byNewNames []*tally
	for _, name := range slices.Sorted(maps.Keys(absent.namesSeen)) {
		if !slices.Contains(names, name) {
			byNewNames = append(byNewNames, newRollup(byMetadata+name))
		}
	}
	if len(byNewNames) == 0 {
		return tallies, nil
	}
	return append(tallies, byNewNames...), countRuns(ctx, db, sweep, counted, byNewNames...)
}

// quarterHours returns the bounds of the quarter hours that hold two times and all between them.
func quarterHours(first, last int64) (bounds []int64) {
	for at := first / quarterHour * quarterHour; at <= last+quarterHour; at += quarterHour {
		bounds = append(bounds, at)
	}
	return bounds
}

// countInEach counts in every tally. A rollup that grows too large is abandoned, and the others go on.
func countInEach(tallies []*tally, count func(*tally) error) error {
	for _, t := range tallies {
		if t.abandoned {
			continue
		}
		if err := count(t); err != nil {
			return err
		}
		t.abandoned = t.isRollup && t.page.next != nil
	}
	return nil
}

// sums returns a rollup's text, which is empty if it has too many rows or a sum out of range.
func (t *tally) sums() string {
	totals := t.rows()
	overflows := slices.ContainsFunc(totals, func(row ledger.Usage) bool { return row.Overflow })
	if t.abandoned || t.page.next != nil || overflows {
		return ""
	}
	rows := make([]rollupRow, 0, len(totals))
	for _, row := range totals {
		rows = append(rows, rollupRow{
			Start:    row.Start.UnixMilli(),
			Group:    row.Group,
			Count:    row.Count,
			Spent:    row.Spent,
			Refunded: row.Refunded,
			Credited: row.Credited,
			Lapsed:   row.Lapsed,
			Repaid:   row.Repaid,
			Carried:  row.Carried,
		})
	}
	text, err := json.Marshal(rows)
	if err != nil {
		// Only text that is not UTF-8 could fail, and reports then read the runs.
		return ""
	}
	return string(text)
}
