package reads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// The feed is the rows of format 1, by account, and then each epoch's commits. A
// partition's commits become visible in their order, since each moves its cursor,
// and an account stays in one partition for an epoch. So a sequence for each
// partition marks a place that nothing can later appear behind.

// searchTime is how long a page looks for entries among those of other accounts.
const searchTime = 250 * time.Millisecond

var (
	errOtherLedger  = ledger.Invalid("after is a cursor of another ledger")
	errOtherHistory = ledger.Invalid("after follows commits that this database does not have, as when it was restored from a backup; " +
		"read the feed again from its start")
	errRetiredFeed = ledger.Invalid("entries that follow after have been retired; leave after out to start at the oldest that is kept")
)

// feed is the reading of one page.
type feed struct {
	*position
	db    *persist.DB
	scope access.Scope
	// cursors were read before any commit, so all up to them can be seen. The page goes no further:
	// a failover would take back what the standby lacks, and leave the caller's cursor leading nowhere.
	cursors []journal.Cursor
	// room is for entries in the page, and commits is how many were last asked for.
	room, commits int
	page          ledger.FeedPage
}

// Feed returns the caller's entries that follow a cursor. It does not wait.
func (r *Reader) Feed(ctx context.Context, q ledger.FeedQuery) (ledger.FeedPage, error) {
	f := &feed{db: r.Engine.DB, scope: access.From(ctx).Scope.Under(q.Prefix), room: q.Limit}
	err := f.open(ctx, r.Engine, q.After)
	f.page.More = true
	for started := time.Now(); err == nil && f.page.More && f.room > 0 && time.Since(started) < searchTime; {
		if f.epoch == formatOne {
			err = f.readFormatOne(ctx)
		} else {
			err = f.readCommits(ctx)
		}
	}
	if err != nil {
		return ledger.FeedPage{}, r.problemOfRuns(err)
	}
	f.page.Next = f.String()
	return f.page, nil
}

// problemOfRuns names damage, which would otherwise pass for an outage.
func (r *Reader) problemOfRuns(err error) error {
	if errors.Is(err, journal.ErrDamagedRun) {
		r.Engine.Log.Error("history cannot be read", "error", err.Error())
		return engine.Unavailable("some entries are missing or damaged; hotledger reconcile names them")
	}
	return r.Engine.ProblemOf(err)
}

func (f *feed) open(ctx context.Context, e *engine.Engine, after string) (err error) {
	fresh := after == "" || after == ledger.FeedNow
	if !fresh {
		if f.position, err = parsePosition(after); err != nil {
			return err
		}
	}
	if f.cursors, err = e.DurableCursors(ctx); err != nil {
		return err
	} else if len(f.cursors) == 0 {
		return persist.ErrNoPartition
	}
	if !fresh {
		return f.check(ctx)
	}
	f.position = &position{ledger: ledgerMark(f.cursors[0].Database), epoch: formatOne}
	if f.floor, err = f.db.KeptFrom(ctx); err != nil || after == "" {
		return err
	}
	f.epoch = f.cursors[0].Epoch
	for _, cursor := range f.cursors {
		f.sequences = append(f.sequences, cursor.Sequence)
	}
	return nil
}

// check refuses a position that this database never gave out.
func (f *feed) check(ctx context.Context) error {
	switch now := f.cursors[0]; {
	case f.ledger != ledgerMark(now.Database):
		return errOtherLedger
	case f.epoch > now.Epoch || f.epoch == now.Epoch && len(f.sequences) != len(f.cursors):
		return errOtherHistory
	case f.epoch == now.Epoch && !slices.EqualFunc(f.sequences, f.cursors, func(read int64, c journal.Cursor) bool { return read <= c.Sequence }):
		return errOtherHistory
	case f.epoch == formatOne || f.at == 0:
		return nil
	}
	// A restored database uses the same sequences again, but not at the same times.
	sequence := f.sequences[f.partition]
	last, err := f.db.CommitFrom(ctx, f.epoch, int(f.partition), sequence+min(1, f.version))
	if last != nil && (f.version == 0 && last.Sequence == sequence || f.version > 0 && last.Previous == sequence) && last.At != f.at {
		return errOtherHistory
	}
	return err
}

// show gives an entry as the feed does.
func show(e *journal.Entry) ledger.Entry {
	shown := history(e)
	shown.Copy = isCopy(e.Type, e.PeerVersion)
	return shown
}

// isCopy tells an ancestor's entry. The only others that name a peer are the two sides of a move.
func isCopy(t ledger.Type, peerVersion int64) bool {
	return peerVersion != 0 && t != ledger.TransferIn && t != ledger.TransferOut && t != ledger.Posted
}

// history gives an entry as history shows it. One of a shard is shown as its account's.
func history(e *journal.Entry) ledger.Entry {
	shown := e.History()
	if account, shard, ok := ledger.SplitShardID(e.Account); ok {
		shown.Account, shown.Shard = account, new(shard)
	}
	return shown
}

// above is the least text that is greater than every id of a span, and than those of their shards.
func above(span access.Span) string {
	if span.Exact {
		return span.Prefix + "$"
	}
	return span.Prefix + "\x7f"
}

// readFormatOne reads rows by account. Those of format 1 never change, and are the first of their account.
func (f *feed) readFormatOne(ctx context.Context) error {
	i := slices.IndexFunc(f.scope, func(span access.Span) bool { return above(span) > f.account })
	if i < 0 || !f.db.Upgraded() {
		return f.enter(ctx, 0)
	}
	if f.account < f.scope[i].Prefix {
		f.account, f.at, f.version = f.scope[i].Prefix, 0, 0
	}
	rows, err := f.db.RowsAfter(ctx, f.account, persist.Place{At: f.at, Version: f.version}, above(f.scope[i]), max(f.room, ledger.DefaultPage))
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		f.account, f.at, f.version = above(f.scope[i]), 0, 0
	}
	for i := 0; i < len(rows) && f.room > 0; i++ {
		row := &rows[i]
		if f.account, f.at, f.version = row.Account, persist.End.At, 0; row.Count == 0 {
			f.at, f.version, f.room = row.At, row.Version, f.room-1
			f.page.Data = append(f.page.Data, show(&row.Entry))
		}
	}
	return f.keptSince(ctx, f.floor)
}

// keptSince fails if a month after a time has been retired.
func (f *feed) keptSince(ctx context.Context, at int64) error {
	keptFrom, err := f.db.KeptFrom(ctx)
	if keptFrom > max(at, f.floor) {
		return errRetiredFeed
	}
	return err
}

// enter goes to the first commits of an epoch that are not before the floor.
func (f *feed) enter(ctx context.Context, epoch int64) error {
	sequences, since := []int64{0}, persist.End.At
	if epoch == f.cursors[0].Epoch {
		sequences = make([]int64, len(f.cursors))
		for partition, cursor := range f.cursors {
			sequences[partition] = cursor.Sequence
		}
	}
	for partition := ledger.MaxPartitions; partition >= 0; partition-- {
		last, err := f.db.LastCommit(ctx, epoch, partition)
		if err != nil {
			return err
		} else if last == nil {
			break
		}
		partition = last.Partition
		sequences = append(sequences, make([]int64, max(0, partition+1-len(sequences)))...)
		if sequences[partition], err = f.lastBeforeFloor(ctx, epoch, last); err != nil {
			return err
		}
		// Retiring leaves the last of the commits that it deletes, so the first shows whether there were any.
		first, err := f.db.CommitFrom(ctx, epoch, partition, sequences[partition]+1)
		if err != nil {
			return err
		} else if first != nil {
			since = min(since, first.FirstAt)
		}
	}
	*f.position = position{ledger: f.ledger, floor: f.floor, epoch: epoch, sequences: sequences}
	return f.keptSince(ctx, since)
}

// lastBeforeFloor searches the partition of a commit, which is its last, by halves.
func (f *feed) lastBeforeFloor(ctx context.Context, epoch int64, last *persist.Commit) (int64, error) {
	if last.At < f.floor {
		return last.Sequence, nil
	}
	// The answer is from low to high. The first probe is nearly always the only one.
	low, high := int64(0), last.Previous
	for probe := int64(1); low < high; probe = (low + high + 1) / 2 {
		found, err := f.db.CommitFrom(ctx, epoch, last.Partition, probe)
		switch {
		case err != nil || found == nil:
			return 0, cmp.Or[error](err, errRetiredFeed)
		case found.At < f.floor:
			low = found.Sequence
		case probe == low+1:
			return found.Previous, nil
		default:
			high = found.Previous
		}
	}
	return high, nil
}

// behind returns the sequence to go on from in each partition that may have later commits.
func (f *feed) behind() map[int]int64 {
	after := map[int]int64{}
	for partition, sequence := range f.sequences {
		if f.epoch < f.cursors[0].Epoch || sequence < f.cursors[partition].Sequence {
			after[partition] = sequence
		}
	}
	return after
}

func (f *feed) readCommits(ctx context.Context) error {
	after, unfinished := f.behind(), -1
	if f.version > 0 {
		unfinished = int(f.partition)
	}
	// A few large commits fill a page, and so do a thousand small ones.
	f.commits = min(max(16, 8*f.commits), ledger.MaxPage)
	commits, err := f.db.CommitsAfter(ctx, f.epoch, after, unfinished, f.commits)
	if f.epoch == f.cursors[0].Epoch {
		commits = slices.DeleteFunc(commits, func(c persist.Commit) bool { return c.Sequence > f.cursors[c.Partition].Sequence })
	}
	switch {
	case err != nil:
		return err
	case len(commits) > 0 && (unfinished < 0 || commits[0].Partition == unfinished):
	case f.epoch < f.cursors[0].Epoch && unfinished < 0:
		return f.enter(ctx, f.epoch+1)
	case len(after) > 0 || unfinished >= 0:
		return cmp.Or[error](f.keptSince(ctx, 0), errOtherHistory)
	default:
		f.page.More = false
		return nil
	}
	var stretches []persist.Stretch
	for i := 0; i < len(commits) && f.room > 0 && err == nil; i++ {
		stretches, err = f.take(&commits[i], stretches)
	}
	if err != nil {
		return err
	}
	return f.fill(ctx, stretches)
}

// take moves through a commit as far as the page has room, and adds the caller's stretches to a list.
func (f *feed) take(c *persist.Commit, taken []persist.Stretch) ([]persist.Stretch, error) {
	switch sequence := f.sequences[c.Partition]; {
	case c.Previous > sequence:
		return nil, errRetiredFeed
	case c.Previous < sequence:
		return nil, errOtherHistory
	}
	stretches, err := c.Stretches()
	if err != nil {
		return nil, err
	}
	f.partition, f.at = int64(c.Partition), c.At
	for ; f.stretch < int64(len(stretches)); f.stretch, f.version = f.stretch+1, 0 {
		stretch := stretches[f.stretch]
		if !f.scope.Has(stretch.Account) || f.version >= stretch.Last {
			continue
		}
		stretch.First = max(stretch.First, f.version+1)
		stretch.Last = min(stretch.Last, stretch.First+int64(f.room)-1)
		taken, f.room = append(taken, stretch), f.room-int(stretch.Last-stretch.First+1)
		if f.room == 0 {
			f.version = stretch.Last
			return taken, nil
		}
	}
	f.sequences[c.Partition], f.stretch, f.version = c.Sequence, 0, 0
	return taken, nil
}

// fill adds the entries of some stretches to the page.
func (f *feed) fill(ctx context.Context, stretches []persist.Stretch) error {
	// The stretches of one account follow each other, so they are read as one.
	var joined []persist.Stretch
	places := make(map[string]int, len(stretches))
	for _, stretch := range stretches {
		if i, seen := places[stretch.Account]; seen {
			joined[i].Last, joined[i].From, joined[i].To = stretch.Last, min(joined[i].From, stretch.From), max(joined[i].To, stretch.To)
		} else {
			places[stretch.Account], joined = len(joined), append(joined, stretch)
		}
	}
	runs, err := f.db.RunsOf(ctx, joined)
	if err != nil {
		return err
	}
	slices.SortFunc(runs, func(a, b journal.Run) int { return cmp.Compare(a.Version, b.Version) })
	entries, count := make([][]journal.Entry, len(joined)), 0
	for i := range runs {
		place := places[runs[i].Account]
		some, err := runs[i].Entries(joined[place].First, joined[place].Last)
		if err != nil {
			return err
		}
		if count += len(some); entries[place] != nil {
			some = append(entries[place], some...)
		}
		entries[place] = some
	}
	f.page.Data = slices.Grow(f.page.Data, count)
	for _, stretch := range stretches {
		own, n := &entries[places[stretch.Account]], 0
		for ; n < len(*own) && (*own)[n].Version <= stretch.Last; n++ {
			f.page.Data = append(f.page.Data, show(&(*own)[n]))
		}
		if *own = (*own)[n:]; int64(n) != stretch.Last-stretch.First+1 {
			if err := f.missing(ctx, stretch); err != nil {
				return err
			}
		}
	}
	return nil
}

// missing says why a stretch's entries are not all there, unless they are before the floor.
func (f *feed) missing(ctx context.Context, stretch persist.Stretch) error {
	if err := f.keptSince(ctx, stretch.From); err != nil || stretch.From < f.floor {
		return err
	}
	return fmt.Errorf("the history of %q is %w: it lacks some of versions %d to %d", stretch.Account, journal.ErrDamagedRun, stretch.First, stretch.Last)
}
