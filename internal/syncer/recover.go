package syncer

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Halt is a finding on which only an operator may act.
type Halt struct{ Reason string }

func (h *Halt) Error() string { return h.Reason }

const discardHint = "to drop what Redis holds, run hotledger reconcile --repair --discard-redis"

// maxAttempts bounds a pass. Only another instance's progress uses them up.
const maxAttempts = 8

// errAgain says that the stores changed, so that they must be read again.
var errAgain = errors.New("look again")

// Pass compares the stores, syncs the journal and trims it. If Redis is out of
// step, it fences and resets. It must not run beside Run.
func (s *Syncer) Pass(ctx context.Context) error {
	for range maxAttempts {
		err := s.attempt(ctx)
		if errors.Is(err, errAgain) || errors.Is(err, persist.ErrMoved) {
			continue
		}
		if errors.Is(err, cache.ErrUnreadable) {
			err = &Halt{err.Error() + "; run the release that wrote it"}
		}
		if halt := (*Halt)(nil); err == nil || errors.As(err, &halt) {
			s.setHalted(err)
		}
		return err
	}
	return nil
}

func (s *Syncer) setHalted(halt error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if halt != nil && s.halted == nil {
		s.Log.Error("writes are stopped", "reason", halt.Error())
	}
	s.halted = halt
}

// look reads the cursor, and then Redis in one call.
func (s *Syncer) look(ctx context.Context) (journal.Cursor, cache.Head, error) {
	cursor, err := s.readCursor(ctx)
	if err != nil {
		return cursor, cache.Head{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	head, err := s.redis.Inspect(ctx, &cursor)
	return cursor, head, err
}

func (s *Syncer) readCursor(ctx context.Context) (journal.Cursor, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	cursor, err := s.db.Cursor(ctx, s.partition)
	if errors.Is(err, persist.ErrNoPartition) || err == nil && cursor.Partitions != s.Partitions {
		return cursor, &Halt{"the ledger was repartitioned; restart this instance with the new --partitions"}
	}
	if err == nil {
		s.see(cursor, nil)
	}
	return cursor, err
}

func (s *Syncer) attempt(ctx context.Context) error {
	cursor, head, err := s.look(ctx)
	if err != nil {
		return err
	}
	if halt := HaltFor(&cursor, head); halt != nil {
		// A finding counts only if the cursor is still the same afterwards.
		if again, err := s.readCursor(ctx); err != nil {
			return err
		} else if again.Position != cursor.Position {
			return errAgain
		}
		return halt
	}

	// Whatever else is wrong, what continues from the cursor is saved first.
	until := int64(math.MaxInt64)
	if head.Standing == cache.OK {
		until = head.Sequence
	}
	drained, err := s.drain(ctx, cursor, until)
	switch {
	case errors.Is(err, persist.ErrMismatch):
		return s.fenceMismatch(ctx, drained, err)
	case err != nil:
		return err
	case drained.Sequence >= until:
		return s.trim(ctx, &drained)
	case head.Standing == cache.OK || drained.Position != cursor.Position:
		return errAgain
	case (head.Standing == cache.Empty || head.Standing == cache.Older) && cursor.Sequence == cursor.Fenced:
		// No other chain of this generation has been committed, so it can start again.
		return s.reset(ctx, cursor, false)
	default:
		return s.fence(ctx, cursor, s.incidentFor(&cursor, head), false)
	}
}

// HaltFor returns why Redis must be neither used nor wiped, or nil. It may hold
// the only copy of what was acknowledged.
func HaltFor(cursor *journal.Cursor, head cache.Head) *Halt {
	switch {
	case head.Standing == cache.Foreign:
		return &Halt{"Redis holds the ledger of another database; check --redis and --postgres, or, " + discardHint}
	case head.Standing == cache.Unreadable:
		return &Halt{"Redis was written by a later release; run that one, or, " + discardHint}
	case head.Standing == cache.Newer || head.Generation == cursor.Generation && head.Trimmed > cursor.Sequence:
		return &Halt{fmt.Sprintf("the database is at %d/%d, behind the %d/%d that was once committed, as after a restore from a backup; "+
			"restore a later one, or, %s", cursor.Generation, cursor.Sequence, head.Generation, head.Trimmed, discardHint)}
	default:
		return nil
	}
}

func (s *Syncer) incidentFor(cursor *journal.Cursor, head cache.Head) ledger.Incident {
	incident := ledger.Incident{Generation: cursor.Generation + 1}
	switch head.Standing {
	case cache.Empty:
		// The embedded Redis is empty at every start, and nothing rests on it alone.
		if !s.redis.Embedded() {
			incident.Kind, incident.Detail = "redis_empty", "Redis had lost the partition"
		}
	case cache.Older, cache.Behind:
		incident.Kind = "redis_behind"
		incident.Detail = fmt.Sprintf("Redis was at %d/%d, behind the database at %d/%d",
			head.Generation, head.Sequence, cursor.Generation, cursor.Sequence)
	case cache.Diverged:
		incident.Kind, incident.Detail = "redis_diverged", fmt.Sprintf("Redis had another record %d than the one committed", cursor.Sequence)
	default:
		incident.Kind, incident.Detail = "redis_damaged", "a key of the partition had been evicted, deleted or changed"
	}
	return incident
}
