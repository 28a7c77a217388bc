package syncer

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// maxCommitSize bounds the journal bytes of one read and of one commit, and so
// their time and memory.
const maxCommitSize = 640 << 10

// continuing returns as many of the records as form a chain from a position: at
// least one, if there is one, and then more until they pass a size.
func continuing(from journal.Position, records []*journal.Record, size int) []*journal.Record {
	for i, record := range records {
		isFull := i > 0 && size <= 0
		if isFull || !record.Follows(from) {
			return records[:i]
		}
		from = record.Position
		size -= record.Size()
	}
	return records
}

// commit stores records. If that is too slow it halves the size of later commits, and each
// success lets the size grow back by an eighth.
func (s *Syncer) commit(ctx context.Context, cursor journal.Cursor, records []*journal.Record) (journal.Cursor, error) {
	ctx, done := s.committing(ctx)
	defer done()
	cursor, err := s.db.Commit(ctx, s.partition, cursor, records)
	if err == nil {
		s.commitSize = min(maxCommitSize, s.commitSize+s.commitSize/8+1)
		s.noteDurable(cursor, records)
	} else if errors.Is(err, persist.ErrSlow) || errors.Is(err, context.DeadlineExceeded) {
		s.commitSize = sizeOf(records[:len(records)/2])
	}
	return cursor, err
}

func sizeOf(records []*journal.Record) (size int) {
	for _, record := range records {
		size += record.Size()
	}
	return size
}

// drain commits the records that continue from the cursor, until it has
// reached a sequence. It returns the cursor as far as it got.
func (s *Syncer) drain(ctx context.Context, cursor journal.Cursor, until int64) (journal.Cursor, error) {
	limit := maxCommitSize
	for cursor.Sequence < until {
		records, err := s.read(ctx, cursor.Position, min(limit, s.commitSize))
		if len(records) == 0 {
			return cursor, err
		}
		cursor, err = s.commit(ctx, cursor, records)
		switch {
		case err == nil:
		case len(records) == 1:
			return cursor, err
		case errors.Is(err, persist.ErrMismatch) || errors.Is(err, persist.ErrRefused):
			// The records before the one at fault must still be saved.
			limit = sizeOf(records[:len(records)/2])
		case errors.Is(err, persist.ErrSlow):
			// The next commit is smaller.
		default:
			return cursor, err
		}
	}
	return cursor, nil
}

// read returns the records that continue from a position. If the very next one
// cannot be read, it returns that one's fault.
func (s *Syncer) read(ctx context.Context, from journal.Position, size int) ([]*journal.Record, error) {
	records, err := s.records(ctx, from.Sequence, size)
	if len(records) > 0 && records[0].Sequence == from.Sequence+1 && records[0].Fault != nil {
		return nil, records[0].Fault
	}
	return continuing(from, records, size), err
}

func (s *Syncer) records(ctx context.Context, after int64, size int) ([]*journal.Record, error) {
	// One record can be larger than any limit, so this gets more time than other reads.
	ctx, cancel := context.WithTimeout(ctx, commitTimeout/3)
	defer cancel()
	return s.Redis.Records(ctx, after, size)
}

// trim lets Redis drop what is proven to be committed.
func (s *Syncer) trim(ctx context.Context) error {
	s.mu.Lock()
	cursor := s.proven
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return s.Redis.Trim(ctx, &cursor, s.Retention)
}
