package syncer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

const (
	// soloRecords is how many records in a row show that no other instance writes.
	soloRecords = 4
	// maxYield bounds the wait for another instance's commit.
	maxYield = 10 * time.Millisecond
	// maxOfferedSize bounds the journal bytes of the records that wait here for a commit.
	maxOfferedSize = 3 * maxCommitSize
)

// Offer hands over a record that this process wrote. Past maxOfferedSize,
// records are left to be read back from the journal.
func (s *Syncer) Offer(record *journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteOwn(record.Sequence)
	if s.offeredSize < maxOfferedSize {
		s.offered = append(s.offered, record)
		// Of two script calls under way, the later may be the first to offer its record.
		slices.SortFunc(s.offered, func(a, b *journal.Record) int {
			return cmp.Or(cmp.Compare(a.Generation, b.Generation), cmp.Compare(a.Sequence, b.Sequence))
		})
		s.offeredSize += record.Size()
	}
}

// noteOwn tells from the sequences of this process's records whether another instance writes between them.
// A gap alone does not show that, because of two script calls under way the later may offer its record
// first. The gap must still be there when the next record comes. The caller holds the lock.
func (s *Syncer) noteOwn(sequence int64) {
	if s.skipped > 0 && sequence < s.lastOffered {
		s.skipped--
		return
	}
	if s.skipped > 0 {
		s.sharedUntil = sequence + soloRecords
	}
	if s.lastOffered != 0 {
		s.skipped = max(0, sequence-s.lastOffered-1)
	}
	s.lastOffered = sequence
}

// Shared reports whether another instance has lately written to the partition.
func (s *Syncer) Shared() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastOffered < s.sharedUntil
}

// catchUp makes sure that this process's own records get committed.
// It does not compare the stores. It reports whether the cursor moved, and if it did not, a pass
// finds out why.
//
// Losing the race for the cursor costs as much as a commit, so instances take turns. The
// one that wrote the next record commits the whole journal, and the others watch the
// cursor for as long as it keeps moving. Nothing but speed depends on that.
func (s *Syncer) catchUp(ctx context.Context) (moved bool, err error) {
	s.mu.Lock()
	cursor, offered := s.seen, s.offered
	s.offered = nil
	s.offeredSize = 0
	s.mu.Unlock()

	// stalled says that the cursor stood still during the last round.
	stalled := false
	for {
		offered = slices.DeleteFunc(offered, func(r *journal.Record) bool { return cursor.Reached(r.Position) })
		if len(offered) == 0 {
			return moved, nil
		}
		before := cursor.Position
		ourTurn := stalled || !s.Shared() || offered[0].Follows(before)
		if ourTurn {
			cursor, err = s.commitNext(ctx, cursor, offered)
		} else {
			time.Sleep(min(s.commitTime, maxYield))
			cursor, err = s.readCursor(ctx)
		}
		stalled = cursor.Position == before
		if err != nil || stalled && ourTurn {
			return false, err
		}
		if stalled {
			continue
		}
		if err := s.prove(ctx); err != nil {
			return false, err
		}
		moved = true
	}
}

// commitNext commits a commit's worth of what follows the cursor, and returns the
// cursor as it is then.
func (s *Syncer) commitNext(
	ctx context.Context,
	cursor journal.Cursor,
	offered []*journal.Record,
) (journal.Cursor, error) {
	started := time.Now()
	records, err := s.nextRecords(ctx, cursor.Position, offered)
	if err != nil {
		return cursor, err
	}
	if len(records) == 0 {
		return s.readCursor(ctx)
	}
	cursor, err = s.commit(ctx, cursor, records)
	if errors.Is(err, persist.ErrMoved) {
		return s.readCursor(ctx)
	}
	// This is a moving average.
	s.commitTime += (time.Since(started) - s.commitTime) / 4
	return cursor, err
}

// nextRecords returns a commit's worth of the records that follow a position. It reads back from
// the journal only what may be another instance's.
func (s *Syncer) nextRecords(
	ctx context.Context,
	from journal.Position,
	offered []*journal.Record,
) ([]*journal.Record, error) {
	own := continuing(from, offered, s.commitSize)
	if len(own) == 0 {
		return s.read(ctx, from, s.commitSize)
	}
	room := s.commitSize - sizeOf(own)
	if room <= 0 || !s.Shared() {
		return own, nil
	}
	// What stands before a fault is committed first. The next read meets the fault again.
	others, _ := s.read(ctx, own[len(own)-1].Position, room)
	return slices.Concat(own, others), nil
}
