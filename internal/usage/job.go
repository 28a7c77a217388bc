package usage

import (
	"cmp"
	"context"
	"time"

	"github.com/hotledger/hotledger/persist"
)

const (
	// RollupSize is how many new entries make an account worth a rollup, and the most runs in one.
	RollupSize = 10_000
	// RollupEvery is the pause between the job's steps. It is long, because a step reads every account.
	RollupEvery = 5 * time.Minute
	// rollupTimeout bounds one search for accounts, and the work on one range.
	rollupTimeout = time.Minute
	// longRun is the mean number of entries from which runs are quick enough to read without a rollup.
	longRun = 50
)

// RollupJob sums what busy accounts have added to their histories. Several instances may run it at once.
type RollupJob struct {
	DB *persist.DB
	// Size is RollupSize in the service.
	Size int
	// GiveWay is called after each piece of work with the time at which that began. It may pause.
	GiveWay func(ctx context.Context, began time.Time)
}

// Step makes all the rollups that are due. One account's damaged run does not hold up the others.
func (j RollupJob) Step(ctx context.Context) error {
	var failure error
	for after := ""; ; {
		search, cancel := context.WithTimeout(ctx, rollupTimeout)
		starts, err := accountsToRollUp(search, j.DB, after, j.Size)
		cancel()
		if err != nil {
			return err
		}
		for _, start := range starts {
			failure = cmp.Or(failure, j.rollUpAccount(ctx, start))
			after = start.account
		}
		if len(starts) < accountsPerQuery {
			return failure
		}
	}
}

// rollUpAccount makes rollups from the start of a range on, until less than a whole range is left.
func (j RollupJob) rollUpAccount(ctx context.Context, r rollupRange) error {
	for {
		began := time.Now()
		last, more, err := j.rollUpNext(ctx, r)
		j.GiveWay(ctx, began)
		if err != nil || !more {
			return err
		}
		r.after = last
	}
}

// rollUpNext gives a range its end, and stores its rollups. It returns that end, and whether the
// range was a full one that this call stored.
func (j RollupJob) rollUpNext(ctx context.Context, r rollupRange) (last persist.Place, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, rollupTimeout)
	defer cancel()
	runs, err := nextRuns(ctx, j.DB, r, j.Size)
	if err != nil || runs.count == 0 {
		return last, false, err
	}
	r.last = runs.last

	var rollups []rollup
	if entries := runs.last.Version - runs.first.Version; entries >= longRun*int64(runs.count) {
		// A rollup with no sums only records that the range is done.
		rollups = []rollup{{rollupRange: r, groupBy: "type"}}
	} else {
		tallies, err := tallyRange(ctx, j.DB, r, runs.first.At, nil)
		if err != nil {
			return last, false, err
		}
		for _, t := range tallies {
			rollups = append(rollups, rollup{rollupRange: r, groupBy: t.GroupBy, sums: t.sums()})
		}
	}
	stored, err := storeRollups(ctx, j.DB, rollups)
	return r.last, stored && runs.count == j.Size, err
}
