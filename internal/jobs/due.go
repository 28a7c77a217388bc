package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// shortPeriodsWait is how long the job may leave the periods of an allowance unturned, if they are short.
const shortPeriodsWait = time.Hour

var errStillDue = ledger.Refuse(ledger.Unavailable,
	"not all that fell due before that time is written yet; send the request again")

// WriteDue does the jobs' work now, and fails unless all that fell due by a past time is then committed.
func (l Ledger) WriteDue(ctx context.Context, by int64) error {
	// An expiry can free part of a grant that then lapses, and either can leave money to post.
	if err := NewClaims(l).Step(ctx); err != nil {
		return err
	}
	if err := NewScheduledEntries(l).catchUp(ctx, by+shortPeriodsWait.Milliseconds()); err != nil {
		return err
	}
	// A posting that the ledger refuses may stay refused, and must not keep the books from closing.
	err := NewPosting(l).Step(ctx)
	if problem, isRefusal := errors.AsType[*ledger.Problem](err); err != nil && (!isRefusal || problem.Status >= 500) {
		return err
	}

	claims, err := dueClaims(ctx, l.DB, journal.Claim{}, by)
	if err != nil {
		return err
	}
	accounts, err := dueAccounts(ctx, l.DB, dueAccount{}, by)
	if len(claims)+len(accounts) > 0 {
		return errStillDue
	}
	return err
}
