package syncer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
)

// Halt is a finding on which only an operator may act. Its partition takes no writes meanwhile.
type Halt struct{ Reason string }

func (h *Halt) Error() string { return h.Reason }

func isHalt(err error) bool {
	_, is := errors.AsType[*Halt](err)
	return is
}

const discardHint = "to drop what Redis holds, run hotledger reconcile --repair --discard-redis"

// HaltAt is the halt before a record that cannot be synced, for a reason.
func HaltAt(reason string) *Halt {
	return &Halt{reason + "; all before it is synced. Mend the cause or run the release that wrote it, or, " +
		discardHint + ", which keeps the rest in the table orphans"}
}

// HaltFor returns why Redis must be neither used nor wiped, or nil. It may hold
// the only copy of what was acknowledged.
func HaltFor(cursor *journal.Cursor, head cache.Head) *Halt {
	// Redis trims only what has been committed.
	lostCommits := head.Generation == cursor.Generation && head.Trimmed > cursor.Sequence
	switch {
	case head.Relation == cache.Foreign:
		return &Halt{"Redis holds the ledger of another database; check --redis and --postgres, or, " + discardHint}
	case head.Relation == cache.Unreadable:
		return &Halt{"Redis was written by a later release; run that one, or, " + discardHint}
	case head.Relation == cache.Newer || lostCommits:
		return &Halt{fmt.Sprintf("the database is at %d/%d, behind the %d/%d that was once committed, "+
			"as after a restore from a backup; restore a later one, or, %s",
			cursor.Generation, cursor.Sequence, head.Generation, head.Trimmed, discardHint)}
	default:
		return nil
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

// setHalted starts a halt, or with nil ends it.
func (s *Syncer) setHalted(halt error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if halt != nil && s.halted == nil {
		s.Log.Error("writes are stopped", "reason", halt.Error())
	}
	s.halted = halt
}

// Halted returns why the partition must take no writes, or nil.
func (s *Syncer) Halted() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.halted
}
