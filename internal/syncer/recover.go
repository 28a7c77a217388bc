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

// maxAttempts bounds a pass. Only another instance's progress uses them up.
const maxAttempts = 8

// errAgain says that the stores changed, so that they must be read again.
var errAgain = errors.New("look again")

var errContended = errors.New("the stores changed during each attempt to compare them")

// Pass compares the stores, syncs the journal and trims it. If Redis is out of
// step, it fences and resets. It must not run beside Run.
func (s *Syncer) Pass(ctx context.Context) error {
	for range maxAttempts {
		err := s.attempt(ctx)
		if errors.Is(err, errAgain) || errors.Is(err, persist.ErrMoved) {
			continue
		}
		if errors.Is(err, journal.ErrUnreadable) {
			err = HaltAt(err.Error())
		}
		if err == nil || isHalt(err) {
			s.setHalted(err)
		}
		return err
	}
	return errContended
}

// look reads the cursor, and then Redis in one call.
func (s *Syncer) look(ctx context.Context) (journal.Cursor, cache.Head, error) {
	cursor, err := s.readCursor(ctx)
	if err != nil {
		return cursor, cache.Head{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	head, err := s.Redis.Inspect(ctx, &cursor)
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
		s.noteRead(cursor)
	}
	return cursor, err
}

// attempt is one try at a pass. It returns errAgain if the stores have changed since it read them.
func (s *Syncer) attempt(ctx context.Context) error {
	cursor, head, err := s.look(ctx)
	if err != nil {
		return err
	}
	if halt := HaltFor(&cursor, head); halt != nil {
		// A finding counts only if the cursor is still the same afterwards.
		again, err := s.readCursor(ctx)
		if err != nil {
			return err
		}
		if again.Position != cursor.Position {
			return errAgain
		}
		return halt
	}

	if head.Relation == cache.Outdated {
		// This keeps an instance of the earlier release from writing behind the end of the last drain.
		if err := s.seal(ctx, cursor); err != nil {
			return err
		}
	}

	// Whatever else is wrong, what continues from the cursor is saved first.
	until := int64(math.MaxInt64)
	if head.Relation == cache.OK {
		until = head.Sequence
	}
	drained, err := s.drain(ctx, cursor, until)
	switch {
	case errors.Is(err, persist.ErrMismatch):
		return s.fenceMismatch(ctx, drained, err)
	case errors.Is(err, persist.ErrRefused):
		return s.haltForRefusal(ctx, drained, err)
	case errors.Is(err, persist.ErrMoved):
		return s.acceptOthersCommits(ctx, cursor.Generation, until)
	case err != nil:
		return err
	case drained.Sequence >= until:
		if err := s.prove(ctx); err != nil {
			return err
		}
		return s.trim(ctx)
	case head.Relation == cache.OK || drained.Position != cursor.Position:
		return errAgain
	case (head.Relation == cache.Empty || head.Relation == cache.Older) && cursor.Sequence == cursor.Fenced:
		// No other chain of this generation has been committed, so it can start again.
		return s.reset(ctx, cursor, false)
	default:
		return s.fence(ctx, cursor, s.incidentFor(&cursor, head), false)
	}
}

// acceptOthersCommits ends a pass if another instance has committed as far as it had to get.
func (s *Syncer) acceptOthersCommits(ctx context.Context, generation, until int64) error {
	cursor, err := s.readCursor(ctx)
	if err != nil {
		return err
	}
	if cursor.Generation != generation || cursor.Sequence < until {
		return errAgain
	}
	return s.prove(ctx)
}

// incidentFor says why Redis must be rebuilt.
func (s *Syncer) incidentFor(cursor *journal.Cursor, head cache.Head) ledger.Incident {
	incident := ledger.Incident{Generation: cursor.Generation + 1}
	switch head.Relation {
	case cache.Empty:
		// The embedded Redis is empty at every start, and nothing rests on it alone.
		if !s.Redis.Embedded() {
			incident.Kind = "redis_empty"
			incident.Detail = "Redis had lost the partition"
		}
	case cache.Outdated:
		// An upgrade is no incident. Nothing is lost, since the journal has been synced to its end.
	case cache.Older, cache.Behind:
		incident.Kind = "redis_behind"
		incident.Detail = fmt.Sprintf("Redis was at %d/%d, behind the database at %d/%d",
			head.Generation, head.Sequence, cursor.Generation, cursor.Sequence)
	case cache.Diverged:
		incident.Kind = "redis_diverged"
		incident.Detail = fmt.Sprintf("Redis had another record %d than the one committed", cursor.Sequence)
	default:
		incident.Kind = "redis_damaged"
		incident.Detail = "a key of the partition had been evicted, deleted or changed"
	}
	return incident
}
