package syncer

import (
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
)

// Offer hands over a record that this process wrote. Past a commit's worth,
// records are left to be read back from the journal.
func (s *Syncer) Offer(record *journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastOffered != 0 && record.Sequence != s.lastOffered+1 {
		s.sharedUntil = record.Sequence + soloRecords
	}
	s.lastOffered = record.Sequence
	if s.offeredSize < maxCommitSize {
		s.offered = append(s.offered, record)
		s.offeredSize += record.Size()
	}
}

// Shared reports whether another instance has lately written to the partition.
func (s *Syncer) Shared() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastOffered < s.sharedUntil
}

// catchUp sees this process's own records committed. It does not compare the stores:
// it reports whether the cursor moved, and if it did not, a pass finds out why.
//
// Losing the race for the cursor costs as much as a commit, so instances take turns. The
// one that wrote the next record commits the whole journal, and the others watch the
// cursor for as long as it keeps moving. Nothing but speed depends on that.
func (s *Syncer) catchUp(ctx context.Context) (moved bool, err error) {
	s.mu.Lock()
	cursor, offered := s.seen, s.offered
	s.offered, s.offeredSize = nil, 0
	s.mu.Unlock()

	for stalled := false; ; {
		offered = slices.DeleteFunc(offered, func(r *journal.Record) bool { return cursor.Reached(r.Position) })
		if len(offered) == 0 {
			return moved, nil
		}
		before, ourTurn := cursor.Position, stalled || !s.Shared() || offered[0].Follows(cursor.Position)
		if ourTurn {
			cursor, err = s.commitNext(ctx, cursor, offered)
		} else {
			time.Sleep(min(s.commitTime, maxYield))
			cursor, err = s.readCursor(ctx)
		}
		if stalled = cursor.Position == before; err != nil || stalled && ourTurn {
			return false, err
		} else if stalled {
			continue
		}
		if err = s.prove(ctx); err != nil {
			return false, err
		}
		moved = true
	}
}

// commitNext commits a commit's worth of what follows the cursor, and returns the
// cursor as it is then. It reads back only what may be another instance's.
func (s *Syncer) commitNext(ctx context.Context, cursor journal.Cursor, offered []*journal.Record) (journal.Cursor, error) {
	started := time.Now()
	records := slices.Clip(continuing(cursor.Position, offered, s.commitSize))
	if room := s.commitSize - sizeOf(records); len(records) == 0 || room > 0 && s.Shared() {
		end := cursor.Position
		if len(records) > 0 {
			end = records[len(records)-1].Position
		}
		// What stands before a fault is committed first, and the fault is met again.
		others, err := s.read(ctx, end, room)
		if records = append(records, others...); len(records) == 0 && err != nil {
			return cursor, err
		}
	}
	if len(records) > 0 {
		cursor, err := s.commit(ctx, cursor, records)
		if !errors.Is(err, persist.ErrMoved) {
			s.commitTime += (time.Since(started) - s.commitTime) / 4
			return cursor, err
		}
	}
	return s.readCursor(ctx)
}
