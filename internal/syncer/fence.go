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
	incident.Orphaned, err = s.keepOrphans(ctx, incident.Generation)
	if err != nil && (!discard || !errors.Is(err, cache.ErrUnreadable)) {
		return err
	}
	fencing, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	if cursor, err = s.db.Fence(fencing, cursor, incident); err != nil {
		return err
	}
	s.see(cursor, nil)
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
	return s.redis.Seal(ctx, &cursor, s.Now().Add(sealFor))
}

func (s *Syncer) reset(ctx context.Context, cursor journal.Cursor, discard bool) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err := s.redis.Reset(ctx, &cursor, s.Now(), discard); err != nil {
		return err
	}
	return errAgain
}

// keepOrphans stores the journal's records that hold an operation which SQL
// lacks, and counts those operations.
func (s *Syncer) keepOrphans(ctx context.Context, generation int64) (orphaned int64, err error) {
	for after := int64(0); ; {
		records, err := s.records(ctx, after)
		if len(records) == 0 {
			return orphaned, err
		}
		count, err := s.keepOrphansOf(ctx, generation, records)
		orphaned, after = orphaned+count, records[len(records)-1].Sequence
		if err != nil || len(records) < maxRecordsRead {
			return orphaned, err
		}
	}
}

func (s *Syncer) keepOrphansOf(ctx context.Context, generation int64, records []*journal.Record) (orphaned int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var wanted journal.Wanted
	for _, record := range records {
		for _, line := range record.Lines {
			wanted.Keys = append(wanted.Keys, journal.KeyID{Account: line.Account, Key: line.Key})
		}
	}
	found, err := s.db.LookUp(ctx, s.partition, wanted)
	if err != nil {
		return 0, err
	}
	var orphans []*journal.Record
	for _, record := range records {
		before := orphaned
		for _, line := range record.Lines {
			stored := found.Keys[journal.KeyID{Account: line.Account, Key: line.Key}]
			if line.Named && (stored == nil || stored.Fingerprint != line.Fingerprint) {
				orphaned++
			}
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
		if err != nil || head.Standing == cache.OK && head.Sequence == cursor.Sequence && head.SealedUntil.After(s.Now().Add(sealFor/2)) {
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
			cursor, head, err = s.look(ctx)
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
