// Package instance is one running server, less its HTTP: it wires the engine, the
// router, the reads and the jobs together, and knows how healthy they are.
package instance

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/internal/reads"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Instance serves one ledger. Every call returns by its context's deadline.
type Instance struct {
	Engine *engine.Engine
	Router *routing.Router
	Reader *reads.Reader

	redis   *cache.Cache
	traffic *traffic
	// unwritten is why the last report could not be written, and outdated that the schema is a later release's.
	unwritten, outdated atomic.Pointer[error]

	stop      context.CancelFunc
	reporting sync.WaitGroup
}

// Start recovers and runs each partition. The jobs wait for RunJobs.
func Start(ctx context.Context, db *persist.DB, redis *cache.Cache, config engine.Config) (*Instance, error) {
	e, err := engine.Start(ctx, db, redis, config)
	if err != nil {
		return nil, err
	}
	router := routing.New(e)
	in := &Instance{
		Engine:  e,
		Router:  router,
		Reader:  &reads.Reader{Engine: e, Router: router},
		redis:   redis,
		traffic: newTraffic(),
	}
	in.report(ctx)
	ctx, in.stop = context.WithCancel(context.WithoutCancel(ctx))
	in.reporting.Go(func() { in.reportEverySecond(ctx) })
	return in, nil
}

// RunJobs runs the background jobs until the context ends. webhooks is nil if there is no receiver.
func (in *Instance) RunJobs(ctx context.Context, webhooks *jobs.Webhooks) {
	jobs.Run(ctx, in.Reader, webhooks)
}

// Close stops the instance, and flushes the journals. Calls must have returned.
func (in *Instance) Close(ctx context.Context) error {
	in.stop()
	in.reporting.Wait()
	return errors.Join(in.Engine.Close(ctx), in.Engine.DB.Leave(ctx, in.traffic.instance, in.Engine.Now().Add(-time.Hour)))
}

// Apply decides operations that have passed their Check. Each sees those before it.
func (in *Instance) Apply(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	outcomes := in.Router.Apply(ctx, ops, ack)
	in.traffic.count(ops, outcomes)
	return outcomes
}

// ApplyAtomic applies all the operations, replays them all, or returns the first refusal.
func (in *Instance) ApplyAtomic(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error) {
	outcomes, err := in.Router.ApplyAtomic(ctx, ops, ack)
	if err != nil {
		in.traffic.countRefused(ops, err)
		return nil, err
	}
	in.traffic.count(ops, outcomes)
	return outcomes, nil
}

// CreateAccounts creates accounts that have passed their Check, in their order.
func (in *Instance) CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created {
	created := make([]ledger.Created, len(accounts))
	for i, opening := range in.Router.Open(ctx, accounts) {
		created[i].Error = opening.Problem
		if opening.Problem == nil {
			created[i].Account = reads.Opened(&opening.Request, opening.Entry)
			created[i].Replayed = opening.Replayed
		}
	}
	return created
}

// Change replaces the named settings of an account, and returns the account.
func (in *Instance) Change(ctx context.Context, id string, names []string, to ledger.AccountChange) (*ledger.Account, error) {
	if err := in.Router.Change(ctx, id, names, to); err != nil {
		return nil, err
	}
	account, err := in.Reader.Account(ctx, id)
	if err != nil {
		return nil, ledger.Refuse(ledger.OutcomeUnknown, "the change was applied, but the account could not be read back")
	}
	return account, nil
}
