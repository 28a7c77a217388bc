package syncer

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// sealFor is how long writes stay paused if the process that sealed them dies.
const sealFor = 10 * time.Second

// fence starts a new generation from the cursor that the finding was made on,
// keeps the records that are left behind, and resets Redis. With discard it also
// overwrites what belongs to another database. It returns errAgain once that is done.
func (s *Syncer) fence(ctx context.Context, cursor journal.Cursor, incident ledger.Incident, discard bool) error {
	incident.At = s.Now().UTC().Truncate(time.Millisecond)
	incident.Partition = s.partition
	orphaned, err := s.keepOrphans(ctx, incident.Generation)
	if err != nil {
		return err
	}
	incident.Orphaned = orphaned
	fencing, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	cursor, err = s.db.Fence(fencing, cursor, incident)
	if err != nil {
		return err
	}
	s.noteRead(cursor)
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
	incident := ledger.Incident{
		Generation: cursor.Generation + 1,
		Kind:       "entry_mismatch",
		Detail:     fmt.Sprintf("record %d: %v; run hotledger reconcile", cursor.Sequence+1, mismatch),
	}
	return s.fence(ctx, cursor, incident, false)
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
