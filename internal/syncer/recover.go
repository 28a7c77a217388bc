package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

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
		if _, halts := errors.AsType[*Halt](err); err == nil || halts {
			s.setHalted(err)
		}
		return err
	}
	return errContended
}

// HaltAt is the halt before a record that cannot be synced, for a reason.
func HaltAt(reason string) *Halt {
	return &Halt{reason + "; all before it is synced. Mend the cause or run the release that wrote it, or, " + discardHint +
		", which keeps the rest in the table orphans"}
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
		s.see(cursor, false, nil)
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
		// If another instance has committed as far as the head, this pass is done.
		if drained, err = s.readCursor(ctx); err != nil || drained.Generation != cursor.Generation || drained.Sequence < until {
			return cmp.Or(err, errAgain)
		}
		return s.prove(ctx)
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

// haltForRefusal leaves the reason where reconcile finds it. Each later pass tries the record again.
func (s *Syncer) haltForRefusal(ctx context.Context, cursor journal.Cursor, refusal error) error {
	reason := fmt.Sprintf("record %d cannot be committed: %v", cursor.Sequence+1, refusal)
	if cursor.Refusal == "" {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		if err := s.db.NoteRefusal(ctx, s.partition, cursor, strings.ToValidUTF8(reason, "?")); err != nil {
			s.Log.Debug("cannot note a refusal", "error", err.Error())
		}
	}
	return HaltAt(reason)
}

// HaltFor returns why Redis must be neither used nor wiped, or nil. It may hold
// the only copy of what was acknowledged.
func HaltFor(cursor *journal.Cursor, head cache.Head) *Halt {
	switch {
	case head.Relation == cache.Foreign:
		return &Halt{"Redis holds the ledger of another database; check --redis and --postgres, or, " + discardHint}
	case head.Relation == cache.Unreadable:
		return &Halt{"Redis was written by a later release; run that one, or, " + discardHint}
	case head.Relation == cache.Newer || head.Generation == cursor.Generation && head.Trimmed > cursor.Sequence:
		return &Halt{fmt.Sprintf("the database is at %d/%d, behind the %d/%d that was once committed, as after a restore from a backup; "+
			"restore a later one, or, %s", cursor.Generation, cursor.Sequence, head.Generation, head.Trimmed, discardHint)}
	default:
		return nil
	}
}

func (s *Syncer) incidentFor(cursor *journal.Cursor, head cache.Head) ledger.Incident {
	incident := ledger.Incident{Generation: cursor.Generation + 1}
	switch head.Relation {
	case cache.Empty:
		// The embedded Redis is empty at every start, and nothing rests on it alone.
		if !s.Redis.Embedded() {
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
