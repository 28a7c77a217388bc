// Package feed gives every committed entry of the ledger once, in version order within each account.
//
// The feed is the rows of format 1, by account, and then the commits of each epoch, which is the
// time between two changes of the partition count. A partition's commits become visible in their
// order, because each moves its cursor, and an account stays in one partition for an epoch. So one
// sequence for each partition marks a place behind which nothing can appear later.
package feed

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

// searchTime is how long a page looks for the caller's entries among those of other accounts.
const searchTime = 250 * time.Millisecond

var (
	errOtherLedger  = ledger.Invalid("after is a cursor of another ledger")
	errOtherHistory = ledger.Invalid("after follows commits that this database does not have, " +
		"as when it was restored from a backup; read the feed again from its start")
	errRetired = ledger.Invalid("entries that follow after have been retired; " +
		"leave after out to start at the oldest that is kept")
)

// DurableCursors gives each partition's cursor at a commit that no failover can take back.
type DurableCursors func(context.Context) ([]journal.Cursor, error)

// Feed serves the feed of one ledger.
type Feed struct {
	db             *persist.DB
	loader         *history.Loader
	durableCursors DurableCursors
	recent         recentCursors
}

// New returns the feed of a ledger.
func New(db *persist.DB, loader *history.Loader, durableCursors DurableCursors) *Feed {
	return &Feed{db: db, loader: loader, durableCursors: durableCursors}
}

// pageReader is the reading of one page. Its position moves as it goes.
type pageReader struct {
	position
	db     *persist.DB
	loader *history.Loader
	scope  access.Scope
	// cursors were read before any commit, so every commit up to them can be seen. The page goes
	// no further: a failover would take back what the standby lacks, and the caller's cursor would
	// then lead nowhere.
	cursors []journal.Cursor

	page ledger.FeedPage
	// room is how many more entries the page may have, if they fit its budget of bytes.
	room   int
	budget *history.Budget
	// commitsAsked is how many commits the last query asked for.
	commitsAsked int
}

// Page returns the caller's entries that follow a cursor. It does not wait.
func (f *Feed) Page(ctx context.Context, query ledger.FeedQuery) (ledger.FeedPage, error) {
	r, err := f.open(ctx, query)
	if err != nil {
		return ledger.FeedPage{}, err
	}
	began := time.Now()
	for r.page.More && r.room > 0 && time.Since(began) < searchTime {
		if r.epoch == formatOne {
			err = r.readFormatOne(ctx)
		} else {
			err = r.readCommits(ctx)
		}
		if err != nil {
			return ledger.FeedPage{}, err
		}
	}
	r.page.Next = r.String()
	return r.page, addCurrencies(ctx, f.db, r.page.Data)
}

// open returns a reader that stands where a query starts.
func (f *Feed) open(ctx context.Context, query ledger.FeedQuery) (r *pageReader, err error) {
	r = &pageReader{
		db:     f.db,
		loader: f.loader,
		scope:  access.From(ctx).Scope.Under(query.Prefix),
		page:   ledger.FeedPage{More: true},
		room:   query.Limit,
		budget: history.NewBudget(query.Limit),
	}
	resumes := query.After != "" && query.After != ledger.FeedNow
	if resumes {
		r.position, err = parsePosition(query.After)
		if err != nil {
			return nil, err
		}
	}
	r.cursors, err = f.durableCursors(ctx)
	if err != nil {
		return nil, err
	}
	if len(r.cursors) == 0 {
		return nil, persist.ErrNoPartition
	}
	if resumes {
		return r, r.checkPosition(ctx)
	}

	r.position = position{ledger: ledgerHash(r.cursors[0].Database), epoch: formatOne}
	if query.After == ledger.FeedNow {
		r.epoch = r.presentEpoch()
		r.sequences = r.presentSequences()
	}
	r.start, err = f.db.KeptFrom(ctx)
	return r, err
}

func (r *pageReader) presentEpoch() int64 { return r.cursors[0].Epoch }

func (r *pageReader) presentSequences() []int64 {
	sequences := make([]int64, len(r.cursors))
	for partition, cursor := range r.cursors {
		sequences[partition] = cursor.Sequence
	}
	return sequences
}

// checkPosition refuses a position that this database never gave out.
func (r *pageReader) checkPosition(ctx context.Context) error {
	notPast := func(sequence int64, cursor journal.Cursor) bool { return sequence <= cursor.Sequence }
	switch {
	case r.ledger != ledgerHash(r.cursors[0].Database):
		return errOtherLedger
	case r.epoch > r.presentEpoch():
		return errOtherHistory
	case r.epoch == r.presentEpoch() && !slices.EqualFunc(r.sequences, r.cursors, notPast):
		return errOtherHistory
	case r.epoch == formatOne || r.at == 0:
		return nil
	}

	// A restored database uses the same sequences again, but not at the same times.
	finished := r.sequences[r.partition]
	wanted := finished
	if r.withinCommit() {
		wanted++
	}
	commit, err := commitFrom(ctx, r.db, r.epoch, int(r.partition), wanted)
	if commit == nil {
		return err
	}
	isLastRead := commit.Sequence == finished
	if r.withinCommit() {
		isLastRead = commit.Previous == finished
	}
	if isLastRead && commit.At != r.at {
		return errOtherHistory
	}
	return nil
}

// checkKeptSince fails if entries that the reader is owed have been retired after a time.
func (r *pageReader) checkKeptSince(ctx context.Context, at int64) error {
	keptFrom, err := r.db.KeptFrom(ctx)
	if keptFrom > max(at, r.start) {
		return errRetired
	}
	return err
}

// add puts an entry on the page, and reports whether there were enough bytes left for it.
func (r *pageReader) add(entry *journal.Entry) bool {
	shown := history.Show(entry)
	if !r.budget.TakeEntry(&shown) {
		return false
	}
	r.page.Data = append(r.page.Data, shown)
	return true
}
