package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Range is the first Limit entries of an account that lie strictly between two places.
type Range struct {
	Account       string
	After, Before persist.Place
	// Descending starts from Before, and goes back in time.
	Descending bool
	Limit      int
}

// pageColumns are ListedColumns for a page of the default size or more. Such a page of a busy account lies
// within one run, which may take half the memory that is set aside for the page. That saves a second query.
var pageColumns = listedColumns(fmt.Sprintf(
	"(CASE WHEN earlier IS NULL THEN %d ELSE %d END)", ledger.DefaultPage*bytesPerRow/2, smallRun,
))

// EachEntry visits the committed entries of a range, until visit returns false.
func (l *Loader) EachEntry(ctx context.Context, r Range, visit func(*journal.Entry) (more bool)) error {
	columns := ListedColumns
	if r.Limit >= ledger.DefaultPage {
		columns = pageColumns
	}
	query := l.db.SelectRuns(ctx, columns, r.Account, r.After, r.Before, r.Descending, r.Limit)
	runs, err := persist.Collect(query, ScanListed)
	if err != nil {
		return err
	}
	room := int64(r.Limit)
	return l.EachRun(ctx, runs, func(run *journal.Run) (bool, error) {
		first, last := r.versionsIn(run, room)
		entries, err := EntriesOf(run, first, last)
		if err != nil {
			return false, err
		}
		if r.Descending {
			slices.Reverse(entries)
		}
		for i := range entries {
			if !visit(&entries[i]) {
				return false, nil
			}
		}
		room -= int64(len(entries))
		return room > 0, nil
	})
}

// versionsIn returns which of a run's entries come next in the range, up to so many.
func (r Range) versionsIn(run *journal.Run, room int64) (first, last int64) {
	first, last = run.First(), run.Version
	if run.At == r.After.At {
		first = max(first, r.After.Version+1)
	}
	if run.At == r.Before.At {
		last = min(last, r.Before.Version-1)
	}
	if r.Descending {
		return max(first, last-room+1), last
	}
	return first, min(last, first+room-1)
}

// EntriesOf returns a run's entries from one version to another, both included. They do not
// keep the text of the run's other entries in memory.
func EntriesOf(run *journal.Run, first, last int64) ([]journal.Entry, error) {
	entries, err := run.Entries(first, last)
	if int64(len(entries)) < run.Count {
		for i := range entries {
			entries[i].Key = strings.Clone(entries[i].Key)
		}
	}
	return entries, err
}
