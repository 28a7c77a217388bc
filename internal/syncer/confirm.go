package syncer

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// Fate is what became of a position that a caller waited for.
type Fate int

const (
	// Committed means that the position's own token was committed.
	Committed Fate = iota
	// Passed means that the cursor is past the position's number, which proves
	// nothing: after a rollback another record can have it. Only the keys in SQL can tell.
	Passed
	// Expired means that the wait ended first.
	Expired
)

type waiter struct {
	position journal.Position
	deadline time.Time
	tell     func(Fate)
}

// Await syncs at once, and calls tell with the position's fate. tell must not block.
func (s *Syncer) Await(position journal.Position, deadline time.Time, tell func(Fate)) {
	s.mu.Lock()
	s.waiters = append(s.waiters, waiter{position: position, deadline: deadline, tell: tell})
	s.settle(nil)
	s.mu.Unlock()
	s.signal()
}

// Saw notes a cursor from a look-up, which may show another instance's commits.
func (s *Syncer) Saw(cursor journal.Cursor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cursor.Partitions == s.Partitions && !s.seen.Reached(cursor.Position) {
		s.setSeen(cursor)
	}
}

// noteRead notes the cursor as the database has just given it.
func (s *Syncer) noteRead(cursor journal.Cursor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setSeen(cursor)
}

// setSeen notes a cursor that was read. The caller holds the lock.
//
// Where commits wait for a standby, reading a cursor does not prove it durable. Postgres shows a
// commit whose wait was cut short, although a failover would take it back.
func (s *Syncer) setSeen(cursor journal.Cursor) {
	s.seen = cursor
	if !cursor.Replicated {
		s.proven = cursor
		s.settle(nil)
	}
}

// noteDurable notes a cursor that this process has just committed, with some records or none.
func (s *Syncer) noteDurable(cursor journal.Cursor, committed []*journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = cursor
	s.proven = cursor
	s.committedAt = time.Now()
	s.settle(committed)
}

// prove makes sure that the last cursor seen is durable.
func (s *Syncer) prove(ctx context.Context) error {
	s.mu.Lock()
	isProven := s.proven.Position == s.seen.Position
	s.mu.Unlock()
	if isProven {
		return nil
	}
	ctx, done := s.committing(ctx)
	defer done()
	cursor, err := s.db.Prove(ctx, s.partition)
	if err == nil && cursor.Partitions == s.Partitions {
		s.noteDurable(cursor, nil)
	}
	return err
}

// settle tells the waiters whose fate is known. committed are the records that this process has
// just committed, if any. The caller holds the lock.
func (s *Syncer) settle(committed []*journal.Record) {
	s.waiters = slices.DeleteFunc(s.waiters, func(w waiter) bool {
		// After a restore, what was once proven may be gone.
		if !s.proven.Reached(w.position) || !s.seen.Reached(s.proven.Position) {
			return false
		}
		if s.proven.Covers(w.position) || hasRecordAt(committed, w.position) {
			w.tell(Committed)
		} else {
			w.tell(Passed)
		}
		return true
	})
}

// hasRecordAt reports whether one of some consecutive records is at the position.
func hasRecordAt(records []*journal.Record, position journal.Position) bool {
	if len(records) == 0 {
		return false
	}
	i := position.Sequence - records[0].Sequence
	return i >= 0 && i < int64(len(records)) && records[i].Position == position
}

// expireWaiters ends the waits that are over, and reports whether any are left.
func (s *Syncer) expireWaiters() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.waiters = slices.DeleteFunc(s.waiters, func(w waiter) bool {
		over := now.After(w.deadline)
		if over {
			w.tell(Expired)
		}
		return over
	})
	return len(s.waiters) > 0
}
