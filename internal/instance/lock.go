package instance

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Lock says how far the past is locked.
func (in *Instance) Lock(ctx context.Context) (ledger.Lock, error) {
	cursor, err := in.Engine.DB.Cursor(ctx, 0)
	if err != nil {
		return ledger.Lock{}, in.Engine.ProblemOf(err)
	}
	return ledger.Lock{Before: journal.Time(cursor.LockedBefore)}, nil
}

// SetLock closes the past before a time. Every step is safe to repeat.
func (in *Instance) SetLock(ctx context.Context, before time.Time) (ledger.Lock, error) {
	at := history.Millis(before)
	if err := in.prepareLock(ctx, at); err != nil {
		return ledger.Lock{}, in.Engine.ProblemOf(err)
	}
	if err := in.storeLock(ctx, at); err != nil {
		return ledger.Lock{}, ledger.Refuse(ledger.OutcomeUnknown,
			"the lock may not have reached every partition (%s); send it again", in.Engine.ProblemOf(err).Detail)
	}
	return ledger.Lock{Before: journal.Time(at)}, nil
}

// prepareLock checks a lock's time, and writes all that fell due before it.
func (in *Instance) prepareLock(ctx context.Context, at int64) error {
	present, err := in.Lock(ctx)
	if err != nil {
		return err
	}
	if journal.Time(at).Before(present.Before) {
		return ledger.Refuse(ledger.PeriodLocked,
			"the ledger is locked before %s, and the lock only moves forward", present.Before.Format(time.RFC3339Nano))
	}
	isPast, err := in.Engine.HasReached(ctx, at)
	if err != nil {
		return err
	}
	if !isPast {
		return ledger.Invalid("before must not be in the future; the ledger's time is %s",
			in.Engine.Now().UTC().Format(time.RFC3339))
	}

	// The jobs see only what is committed.
	if err := in.Engine.SyncAll(ctx); err != nil {
		return err
	}
	return in.Jobs.WriteDue(ctx, at)
}

func (in *Instance) storeLock(ctx context.Context, at int64) error {
	if err := in.Engine.DB.AddLock(ctx, at, access.From(ctx).Name); err != nil {
		return err
	}
	if err := in.Engine.EnforceLock(ctx); err != nil {
		return err
	}
	return in.Engine.DB.NoteLockEnforced(ctx, at)
}
