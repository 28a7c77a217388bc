package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// EnforceLock returns once every partition enforces the lock that SQL has now.
//
// Each look-up brings the lock to its script call, but a call may have been looked up before the lock was
// stored. So each partition commits a record which states the lock. A later call either finds the lock in
// Redis's head, or has a cursor from after that record, or is on a chain that can never be committed.
func (e *Engine) EnforceLock(ctx context.Context) error {
	problems := make([]*ledger.Problem, len(e.partitions))
	e.Each(func(p *Partition) {
		command := journal.OwnCommand(ledger.Operation{Type: journal.Lock, Key: journal.LockKey}, nil)
		problems[p.Index] = p.Send(ctx, []journal.Command{command}, true).Wait(ctx)[0].Problem
	})
	if problem := cmp.Or(problems...); problem != nil {
		return problem
	}
	return nil
}

// SyncAll commits all that the journals have now.
func (e *Engine) SyncAll(ctx context.Context) error {
	failures := make([]error, len(e.partitions))
	e.Each(func(p *Partition) { failures[p.Index] = p.Sync(ctx) })
	return errors.Join(failures...)
}

// HasReached reports whether a time has come, by this instance's clock and by that of every partition.
func (e *Engine) HasReached(ctx context.Context, at int64) (bool, error) {
	earliest := e.Now().UnixMilli()
	for _, p := range e.partitions {
		clock, err := p.Clock(ctx)
		if err != nil {
			return false, noRedis
		}
		earliest = min(earliest, clock.UnixMilli())
	}
	return at <= earliest, nil
}
