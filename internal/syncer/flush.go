package syncer

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

const (
	// maxCommitSize bounds the journal bytes of one commit, and so its time and
	// memory. It is about 15,000 plain debits.
	maxCommitSize = 2 << 20
	// maxRecordsRead bounds one read of the journal, whose records may be large.
	maxRecordsRead = 16
)

// Offer hands over a record that this process wrote. Past a commit's worth,
// records are left to be read back from the journal.
func (s *Syncer) Offer(record *journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.offeredSize < maxCommitSize {
		s.offered = append(s.offered, record)
		s.offeredSize += record.Size()
	}
}

// commitOffered commits the offered records that continue from the cursor.
func (s *Syncer) commitOffered(ctx context.Context) (committed bool, err error) {
	s.mu.Lock()
	cursor, offered := s.cursor, s.offered
	s.offered, s.offeredSize = nil, 0
	s.mu.Unlock()

	for len(offered) > 0 && reached(cursor.Position, offered[0].Position) {
		offered = offered[1:]
	}
	records := continuing(cursor.Position, offered)
	if len(records) == 0 {
		return false, nil
	}
	if _, err = s.commit(ctx, cursor, records); err == nil && len(records) < len(offered) {
		// Another instance wrote in between.
		s.signal()
	}
	return err == nil, err
}

// continuing returns as many of the records as form a chain from a position.
func continuing(from journal.Position, records []*journal.Record) []*journal.Record {
	for i, record := range records {
		if !record.Follows(from) {
			return records[:i]
		}
		from = record.Position
	}
	return records
}

func (s *Syncer) commit(ctx context.Context, cursor journal.Cursor, records []*journal.Record) (journal.Cursor, error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	cursor, err := s.db.Commit(ctx, s.partition, cursor, records)
	if err == nil {
		s.see(cursor, records)
	}
	return cursor, err
}

// drain commits the records that continue from the cursor, until it has
// reached a sequence. It returns the cursor as far as it got.
func (s *Syncer) drain(ctx context.Context, cursor journal.Cursor, until int64) (journal.Cursor, error) {
	limit := maxCommitSize
	for cursor.Sequence < until {
		records, err := s.read(ctx, cursor.Position, limit)
		if len(records) == 0 {
			return cursor, err
		}
		cursor, err = s.commit(ctx, cursor, records)
		if errors.Is(err, persist.ErrMismatch) && len(records) > 1 {
			// The records before the one at fault must still be saved.
			limit = 0
		} else if err != nil {
			return cursor, err
		}
	}
	return cursor, nil
}

// read returns the records that continue from a position: at least one, if
// there is one, and then more until they pass a size.
func (s *Syncer) read(ctx context.Context, from journal.Position, size int) (records []*journal.Record, err error) {
	for {
		page, err := s.records(ctx, from.Sequence)
		chain := continuing(from, page)
		for _, record := range chain {
			records, from, size = append(records, record), record.Position, size-record.Size()
			if size <= 0 {
				return records, nil
			}
		}
		if len(chain) < maxRecordsRead {
			return records, err
		}
	}
}

func (s *Syncer) records(ctx context.Context, after int64) ([]*journal.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return s.redis.Records(ctx, after, maxRecordsRead)
}

func (s *Syncer) trim(ctx context.Context, cursor *journal.Cursor) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return s.redis.Trim(ctx, cursor, s.Retention, s.Now())
}
