package usage

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// WrongRollup is a rollup that would give a report other sums than its runs have.
type WrongRollup struct {
	Account, GroupBy          string
	FirstVersion, LastVersion int64
}

// CheckRollups works out every rollup again, and tells found of each range that has a wrong one.
// It passes over those that rest on entries before keptFrom, or on a run that cannot be read.
func CheckRollups(ctx context.Context, db *persist.DB, keptFrom int64, found func(WrongRollup) error) error {
	for checked := (rollupRange{}); ; {
		rollups, err := rollupsAfter(ctx, db, checked)
		if err != nil || len(rollups) == 0 {
			return err
		}
		checked = rollups[0].rollupRange

		grouping, err := wrongGrouping(ctx, db, rollups, keptFrom)
		if err != nil && !errors.Is(err, journal.ErrDamagedRun) {
			return err
		}
		if grouping == "" {
			continue
		}
		err = found(WrongRollup{
			Account:      checked.account,
			GroupBy:      grouping,
			FirstVersion: checked.after.Version + 1,
			LastVersion:  checked.last.Version,
		})
		if err != nil {
			return err
		}
	}
}

// wrongGrouping returns a grouping whose rollup is wrong among those of one range, or nothing.
func wrongGrouping(ctx context.Context, db *persist.DB, rollups []rollup, keptFrom int64) (string, error) {
	r := rollups[0].rollupRange
	stored := map[string]string{}
	var names []string
	for _, rollup := range rollups {
		if rollup.rollupRange != r {
			return rollup.groupBy, nil
		}
		stored[rollup.groupBy] = rollup.sums
		if name, ok := strings.CutPrefix(rollup.groupBy, byMetadata); ok && name != "" {
			names = append(names, name)
		}
	}
	if r.after.At < keptFrom {
		partlyRetired, err := anyOpenedBefore(ctx, db, history.IDs{First: r.account}, keptFrom)
		if err != nil || partlyRetired {
			return "", err
		}
	}

	runs, err := nextRuns(ctx, db, r, 1)
	if err != nil {
		return "", err
	}
	tallies, err := tallyRange(ctx, db, r, cmp.Or(runs.first.At, r.last.At), names)
	if err != nil {
		return "", err
	}
	for _, t := range tallies {
		sums, ok := stored[t.GroupBy]
		if !ok && t.byOwnMetadata {
			sums = stored[byAbsentName]
		}
		// A month that format 2 retired has left no metadata to check against.
		if sums != "" && sums != t.sums() && !t.inheritedFromRetired {
			return t.GroupBy, nil
		}
	}
	return "", nil
}
