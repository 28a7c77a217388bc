package syncer

import (
	"context"
	"errors"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Drain pauses writes and syncs the journal to its end. It returns the cursor
// there. Writes resume at the next reset, or after ten seconds.
func (s *Syncer) Drain(ctx context.Context) (journal.Cursor, error) {
	for range maxAttempts {
		if err := s.Pass(ctx); err != nil {
			return journal.Cursor{}, err
		}
		if err := s.seal(ctx, s.Cursor()); err != nil {
			return journal.Cursor{}, err
		}
		if err := s.Pass(ctx); err != nil {
			return journal.Cursor{}, err
		}
		cursor, head, err := s.look(ctx)
		if err != nil {
			return cursor, err
		}
		// The caller needs some of the pause for its own work.
		if head.Relation == cache.OK && head.Sequence == cursor.Sequence && head.Sealed > sealFor/2 {
			return cursor, nil
		}
	}
	return journal.Cursor{}, errors.New("the journal cannot be drained to its end")
}

// Rebuild drains the journal, and then starts Redis afresh from SQL. With
// discard it also does so where the partition is halted, and what only Redis
// held is lost.
func (s *Syncer) Rebuild(ctx context.Context, discard bool) error {
	for range maxAttempts {
		cursor, err := s.Drain(ctx)
		incident := ledger.Incident{
			Generation: cursor.Generation + 1,
			Kind:       "repair",
			Detail:     "an operator rebuilt Redis",
		}
		if discard && isHalt(err) {
			cursor, incident, err = s.prepareDiscard(ctx)
		}
		if err != nil {
			return err
		}
		err = s.fence(ctx, cursor, incident, discard)
		if errors.Is(err, errAgain) {
			return nil
		}
		if !errors.Is(err, persist.ErrMoved) {
			return err
		}
	}
	return persist.ErrMoved
}

// prepareDiscard returns the cursor and the incident with which to fence a halted partition.
func (s *Syncer) prepareDiscard(ctx context.Context) (journal.Cursor, ledger.Incident, error) {
	cursor, head, err := s.look(ctx)
	if err == nil && head.Relation.ContinuesCursor() {
		// An instance that has not met the fault would go on writing behind it.
		err = s.seal(ctx, cursor)
	}
	incident := ledger.Incident{
		Generation: max(cursor.Generation, head.Generation) + 1,
		Kind:       "redis_discarded",
		Detail:     "an operator discarded what Redis held",
	}
	return cursor, incident, err
}
