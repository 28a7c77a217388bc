package syncer

import (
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
	if cursor.Partitions == s.Partitions && !reached(s.cursor.Position, cursor.Position) {
		s.cursor = cursor
		s.settle(nil)
	}
}

// see takes the cursor as it is now, after a read or a commit of these records.
func (s *Syncer) see(cursor journal.Cursor, committed []*journal.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cursor = cursor
	s.settle(committed)
}

func reached(cursor, position journal.Position) bool {
	return cursor.Generation > position.Generation || cursor.Generation == position.Generation && cursor.Sequence >= position.Sequence
}

// settle tells the waiters whose fate is known. The caller holds the lock.
func (s *Syncer) settle(committed []*journal.Record) {
	s.waiters = slices.DeleteFunc(s.waiters, func(w waiter) bool {
		if !reached(s.cursor.Position, w.position) {
			return false
		}
		if s.cursor.Covers(w.position) || holds(committed, w.position) {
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
