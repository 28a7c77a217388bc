package feed

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// readCommits adds the entries of the next commits to the page, or finds that the epoch has no more.
func (r *pageReader) readCommits(ctx context.Context) error {
	query := r.nextCommitsQuery()
	commits, err := query.Run(ctx, r.db)
	if err != nil {
		return err
	}
	if r.epoch == r.presentEpoch() {
		commits = slices.DeleteFunc(commits, func(c Commit) bool {
			return c.Sequence > r.cursors[c.Partition].Sequence
		})
	}

	switch {
	case len(commits) > 0 && (!r.withinCommit() || commits[0].Partition == query.FirstPartition):
		return r.addCommits(ctx, commits)
	case r.epoch < r.presentEpoch() && !r.withinCommit():
		return r.enterEpoch(ctx, r.epoch+1)
	case len(query.After) > 0 || r.withinCommit():
		// Commits that must be there are not.
		return cmp.Or[error](r.checkKeptSince(ctx, 0), errOtherHistory)
	default:
		r.page.More = false
		return nil
	}
}

func (r *pageReader) nextCommitsQuery() CommitsQuery {
	// A few large commits fill a page, and so do a thousand small ones.
	r.commitsAsked = min(max(16, 8*r.commitsAsked), ledger.MaxPage)
	query := CommitsQuery{Epoch: r.epoch, After: map[int]int64{}, FirstPartition: -1, Limit: r.commitsAsked}
	for partition, sequence := range r.sequences {
		if r.epoch < r.presentEpoch() || sequence < r.cursors[partition].Sequence {
			query.After[partition] = sequence
		}
	}
	if r.withinCommit() {
		query.FirstPartition = int(r.partition)
	}
	return query
}

// addCommits adds as many of some commits' entries as fit, and moves the position past them.
func (r *pageReader) addCommits(ctx context.Context, commits []Commit) error {
	before := r.clone()
	stretches, err := r.advance(commits)
	if err != nil {
		return err
	}
	passed, full, err := r.addStretches(ctx, stretches)
	if err != nil || !full {
		return err
	}

	// The bytes ran out before the room did, so the position has gone too far.
	r.position = before
	r.room = passed
	_, err = r.advance(commits)
	return err
}

// advance moves the position through commits while the page has room, and returns the caller's
// stretches that it passed.
func (r *pageReader) advance(commits []Commit) (passed []Stretch, err error) {
	for i := 0; i < len(commits) && r.room > 0 && err == nil; i++ {
		passed, err = r.advanceThrough(&commits[i], passed)
	}
	return passed, err
}

func (r *pageReader) advanceThrough(commit *Commit, passed []Stretch) ([]Stretch, error) {
	switch finished := r.sequences[commit.Partition]; {
	case commit.Previous > finished:
		return nil, errRetired
	case commit.Previous < finished:
		return nil, errOtherHistory
	}
	stretches, err := commit.Stretches()
	if err != nil {
		return nil, err
	}

	r.partition = int64(commit.Partition)
	r.at = commit.At
	for r.stretch < int64(len(stretches)) {
		stretch := stretches[r.stretch]
		if r.scope.Has(stretch.Account) && r.version < stretch.Last {
			stretch.First = max(stretch.First, r.version+1)
			stretch.Last = min(stretch.Last, stretch.First+int64(r.room)-1)
			passed = append(passed, stretch)
			r.room -= stretch.length()
			if r.room == 0 {
				r.version = stretch.Last
				return passed, nil
			}
		}
		r.stretch++
		r.version = 0
	}
	r.sequences[commit.Partition] = commit.Sequence
	r.stretch = 0
	return passed, nil
}

// addStretches adds the entries of some stretches to the page, until its bytes are full.
// It returns how many of their versions it passed.
func (r *pageReader) addStretches(ctx context.Context, stretches []Stretch) (passed int, full bool, err error) {
	runs, err := listRuns(ctx, r.db, stretches)
	if err != nil {
		return 0, false, err
	}
	index := indexStretches(stretches)
	slices.SortFunc(runs, func(a, b history.Listed) int {
		return cmp.Or(cmp.Compare(index.of(&a.Run), index.of(&b.Run)), cmp.Compare(a.Version, b.Version))
	})

	added := make([]int, len(stretches))
	err = r.loader.EachRun(ctx, runs, func(run *journal.Run) (bool, error) {
		i := index.of(run)
		entries, err := history.EntriesOf(run, stretches[i].First, stretches[i].Last)
		r.page.Data = slices.Grow(r.page.Data, len(entries))
		for j := range entries {
			if !r.add(&entries[j]) {
				full = true
				stretches = stretches[:i+1]
				stretches[i].Last = entries[j].Version - 1
				return false, nil
			}
			added[i]++
		}
		return true, err
	})
	if err != nil {
		return 0, false, err
	}

	for i, stretch := range stretches {
		passed += stretch.length()
		if added[i] == stretch.length() {
			continue
		}
		if err := r.explainGap(ctx, stretch); err != nil {
			return 0, false, err
		}
	}
	return passed, full, nil
}

// stretchIndex finds the stretch that a run belongs to. A run is never in two commits.
type stretchIndex struct {
	stretches []Stretch
	// byAccount has the places of each account's stretches, which are in version order.
	byAccount map[string][]int
}

func indexStretches(stretches []Stretch) stretchIndex {
	index := stretchIndex{stretches: stretches, byAccount: make(map[string][]int, len(stretches))}
	for i, stretch := range stretches {
		index.byAccount[stretch.Account] = append(index.byAccount[stretch.Account], i)
	}
	return index
}

func (index stretchIndex) of(run *journal.Run) int {
	places := index.byAccount[run.Account]
	n, _ := slices.BinarySearchFunc(places, run.First(), func(place int, version int64) int {
		return cmp.Compare(index.stretches[place].Last, version)
	})
	return places[min(n, len(places)-1)]
}

// explainGap says why a stretch's entries are not all there. It is no error if they are from
// before the reader's start.
func (r *pageReader) explainGap(ctx context.Context, stretch Stretch) error {
	if err := r.checkKeptSince(ctx, stretch.From); err != nil {
		return err
	}
	if stretch.From < r.start {
		return nil
	}
	return fmt.Errorf("the history of %q is %w: it lacks some of versions %d to %d",
		stretch.Account, journal.ErrDamagedRun, stretch.First, stretch.Last)
}
