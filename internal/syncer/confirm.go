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
	s.waiters = append(s.waiters, waiter{position, deadline, tell})
	s.settle(nil)
	s.mu.Unlock()
	s.signal()
}

// Saw takes a cursor from a look-up, which may show another instance's commits.
func (s *Syncer) Saw(cursor journal.Cursor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cursor.Partitions == s.Partitions && !s.seen.Reached(cursor.Position) {
		s.take(cursor, false, nil)
	}
}

// see takes the cursor as it is now. It is proven if this process has just
// committed it, with these records or none.
func (s *Syncer) see(cursor journal.Cursor, proven bool, committed []*journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.take(cursor, proven, committed)
}

// take is see for a caller that holds the lock. Where commits wait for a standby,
// one whose wait was cut short can be seen although a failover would take it back.
func (s *Syncer) take(cursor journal.Cursor, proven bool, committed []*journal.Record) {
	if s.seen = cursor; proven || !cursor.Replicated {
		s.proven = cursor
		s.settle(committed)
	}
}

// prove makes sure that the last cursor seen is durable.
func (s *Syncer) prove(ctx context.Context) error {
	s.mu.Lock()
	proven := s.proven.Position == s.seen.Position
	s.mu.Unlock()
	if proven {
		return nil
	}
	ctx, done := s.committing(ctx)
	defer done()
	cursor, err := s.db.Prove(ctx, s.partition)
	if err == nil && cursor.Partitions == s.Partitions {
		s.see(cursor, true, nil)
	}
	return err
}

// settle tells the waiters whose fate is known. The caller holds the lock.
func (s *Syncer) settle(committed []*journal.Record) {
	s.waiters = slices.DeleteFunc(s.waiters, func(w waiter) bool {
		// After a restore, what was once proven may be gone.
		if !s.proven.Reached(w.position) || !s.seen.Reached(s.proven.Position) {
			return false
		}
		if s.proven.Covers(w.position) || holds(committed, w.position) {
			w.tell(Committed)
		} else {
			w.tell(Passed)
		}
		return true
	})
}

// holds reports whether one of some consecutive records is at the position.
func holds(records []*journal.Record, position journal.Position) bool {
	if len(records) == 0 {
		return false
	}
	i := position.Sequence - records[0].Sequence
	return i >= 0 && i < int64(len(records)) && records[i].Position == position
}

// waiting ends the waits that are over, and reports whether any are left.
func (s *Syncer) waiting() bool {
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
