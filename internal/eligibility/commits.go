package eligibility

import (
	"context"
	"slices"

	"github.com/hotledger/hotledger/internal/feed"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

var errLedgerMoved = ledger.Refuse(ledger.Unavailable, "the ledger was repartitioned or restored")

// readCommits marks the accounts that have new entries, whichever instance wrote them.
func (l *watchlist) readCommits(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	present, err := l.watcher.db.Cursors(ctx)
	if err != nil {
		return err
	}
	if len(l.listed) == 0 {
		l.cursors = present
	}
	leadsTo := func(read, now journal.Cursor) bool {
		return read.Epoch == now.Epoch && read.Sequence <= now.Sequence
	}
	if !slices.EqualFunc(l.cursors, present, leadsTo) {
		return errLedgerMoved
	}
	l.noteRebuilds(present)

	for {
		behind := map[int]int64{}
		for partition, read := range l.cursors {
			if read.Sequence < present[partition].Sequence {
				behind[partition] = read.Sequence
			}
		}
		if len(behind) == 0 {
			return nil
		}
		query := feed.CommitsQuery{Epoch: present[0].Epoch, After: behind, Limit: ledger.MaxPage}
		if err := l.noteCommits(ctx, query); err != nil {
			return err
		}
	}
}

// noteRebuilds marks every account if Redis has been rebuilt, because verdicts may then rest on
// entries that it lost.
func (l *watchlist) noteRebuilds(present []journal.Cursor) {
	for partition, cursor := range present {
		if cursor.Generation == l.cursors[partition].Generation {
			continue
		}
		l.cursors[partition].Generation = cursor.Generation
		for _, account := range l.accounts {
			account.stale = true
		}
	}
}

func (l *watchlist) noteCommits(ctx context.Context, query feed.CommitsQuery) error {
	commits, err := query.Run(ctx, l.watcher.db)
	if err != nil {
		return err
	}
	if len(commits) == 0 {
		return errLedgerMoved
	}
	amounts := l.amounts()
	for _, commit := range commits {
		stretches, err := commit.Stretches()
		if err != nil {
			return err
		}
		for _, stretch := range stretches {
			for _, amount := range amounts {
				l.noteEntries(stretch, amount)
			}
		}
		l.cursors[commit.Partition].Sequence = commit.Sequence
	}
	return nil
}

// noteEntries marks an account that has new entries. One that was just opened joins the list if
// a subscriber follows it.
func (l *watchlist) noteEntries(stretch feed.Stretch, amount int64) {
	id, _, _ := ledger.SplitShardID(stretch.Account)
	q := question{id, amount}
	if account, ok := l.accounts[q]; ok {
		account.holdsUntil = 0
		return
	}
	if stretch.First != 1 {
		return
	}
	// Making room changes the list of subscribers.
	for _, s := range slices.Clone(l.listed) {
		if !s.follows(q) {
			continue
		}
		if l.makeRoom(s, []string{id}) {
			l.add(q).stale = true
			return
		}
		l.watcher.dismiss(s, errTooMany)
	}
}
