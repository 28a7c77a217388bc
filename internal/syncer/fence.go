package syncer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// sealFor is how long writes stay paused if the process that sealed them dies.
const sealFor = 10 * time.Second

// fence starts a new generation from the cursor that the finding was made on,
// keeps the records that are left behind, and resets Redis. It returns errAgain
// once that is done.
func (s *Syncer) fence(ctx context.Context, cursor journal.Cursor, incident ledger.Incident, discard bool) error {
	incident.At, incident.Partition = s.Now().UTC().Truncate(time.Millisecond), s.partition
	var err error
	if incident.Orphaned, err = s.keepOrphans(ctx, incident.Generation); err != nil {
		return err
	}
	fencing, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	if cursor, err = s.db.Fence(fencing, cursor, incident); err != nil {
		return err
	}
	s.see(cursor, false, nil)
	if incident.Kind != "" {
		s.Log.Warn("rebuilding Redis from the database", "kind", incident.Kind, "detail", incident.Detail,
			"generation", incident.Generation, "orphaned", incident.Orphaned)
	}
	return s.reset(ctx, cursor, discard)
}

// fenceMismatch first pauses writes, which Redis is still taking, so that every
// record that is left behind is kept.
func (s *Syncer) fenceMismatch(ctx context.Context, cursor journal.Cursor, mismatch error) error {
	if err := s.seal(ctx, cursor); err != nil {
		return err
	}
	return s.fence(ctx, cursor, ledger.Incident{Generation: cursor.Generation + 1, Kind: "entry_mismatch",
		Detail: fmt.Sprintf("record %d: %v; run hotledger reconcile", cursor.Sequence+1, mismatch)}, false)
}

func (s *Syncer) seal(ctx context.Context, cursor journal.Cursor) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return s.Redis.Seal(ctx, &cursor, sealFor)
}

func (s *Syncer) reset(ctx context.Context, cursor journal.Cursor, discard bool) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err := s.Redis.Reset(ctx, &cursor, discard); err != nil {
		return err
	}
	return errAgain
}

// keepOrphans stores the journal's records that cannot be read or that hold an
// operation which SQL lacks, and counts those operations.
func (s *Syncer) keepOrphans(ctx context.Context, generation int64) (orphaned int64, err error) {
	for after := int64(0); ; {
		records, err := s.records(ctx, after, maxCommitSize)
		if len(records) == 0 {
			return orphaned, err
		}
		count, err := s.keepOrphansOf(ctx, generation, records)
		if orphaned, after = orphaned+count, records[len(records)-1].Sequence; err != nil {
			return orphaned, err
		}
	}
}

func (s *Syncer) keepOrphansOf(ctx context.Context, generation int64, records []*journal.Record) (orphaned int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var wanted journal.Wanted
	for _, record := range records {
		for i := range record.Entries {
			if e := &record.Entries[i]; e.Named() {
				wanted.Keys = append(wanted.Keys, e.ID())
			}
		}
	}
	found, err := s.db.LookUp(ctx, s.partition, wanted)
	if err != nil {
		return 0, err
	}
	var orphans []*journal.Record
	for _, record := range records {
		before := orphaned
		for i := range record.Entries {
			e := &record.Entries[i]
			if stored := found.Keys[e.ID()]; e.Named() && (stored == nil || stored.Request() != e.Request()) {
				orphaned++
			}
		}
		if record.Fault != nil {
			// It held at least one.
			orphaned++
		}
		if orphaned > before {
			orphans = append(orphans, record)
		}
	}
	return orphaned, s.db.KeepOrphans(ctx, s.partition, generation, orphans)
}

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
		if err != nil || head.Relation == cache.OK && head.Sequence == cursor.Sequence && head.Sealed > sealFor/2 {
			return cursor, err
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
		incident := ledger.Incident{Generation: cursor.Generation + 1, Kind: "repair", Detail: "an operator rebuilt Redis"}
		if halt := (*Halt)(nil); discard && errors.As(err, &halt) {
			var head cache.Head
			if cursor, head, err = s.look(ctx); err == nil && head.Relation == cache.OK {
				// An instance that has not met the fault would go on writing behind it.
				err = s.seal(ctx, cursor)
			}
			incident = ledger.Incident{Generation: max(cursor.Generation, head.Generation) + 1, Kind: "redis_discarded",
				Detail: "an operator discarded what Redis held"}
		}
		if err != nil {
			return err
		}
		if err = s.fence(ctx, cursor, incident, discard); errors.Is(err, errAgain) {
			return nil
		} else if !errors.Is(err, persist.ErrMoved) {
			return err
		}
	}
	return persist.ErrMoved
}
