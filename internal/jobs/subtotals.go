package jobs

import (
	"cmp"
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/reads"
	"github.com/hotledger/hotledger/persist"
)

const (
	// Chapter is how many new entries make an account worth summing, and the most runs that are summed together.
	Chapter = 10_000
	// sumEvery is long, since finding such accounts reads them all.
	sumEvery   = 5 * time.Minute
	sumTimeout = time.Minute
)

// Subtotals sums what busy accounts have added to their histories, for usage reports.
func Subtotals(ctx context.Context, r *reads.Reader, chapter int) (failure error) {
	for after := ""; ; {
		brief, cancel := context.WithTimeout(ctx, sumTimeout)
		accounts, err := r.Engine.DB.Unsummed(brief, after, int64(chapter), page)
		cancel()
		for _, summed := range accounts {
			// One account's damaged run must not hold up the others.
			after, failure = summed.Account, cmp.Or(failure, sumAccount(ctx, r, summed, chapter))
		}
		if len(accounts) < page {
			return cmp.Or(err, failure)
		}
	}
}

func sumAccount(ctx context.Context, r *reads.Reader, summed persist.Chapter, chapter int) (err error) {
	for more := true; more; {
		began := time.Now()
		brief, cancel := context.WithTimeout(ctx, sumTimeout)
		summed, more, err = r.SumNext(brief, summed, chapter)
		cancel()
		giveWay(ctx, r.Router, began)
	}
	return err
}
