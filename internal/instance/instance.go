// Package instance wires the parts of one running server together, less its HTTP.
package instance

import (
	"context"
	"errors"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/eligibility"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/feed"
	"github.com/hotledger/hotledger/internal/health"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/internal/outbox"
	"github.com/hotledger/hotledger/internal/reads"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/internal/usage"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Instance serves one ledger, and has all the methods that the API asks for. Every call returns
// by its context's deadline.
type Instance struct {
	Engine *engine.Engine
	Router *routing.Router
	Reader *reads.Reader
	// Jobs is what the background jobs work on.
	Jobs jobs.Ledger

	feed         *feed.Feed
	usage        *usage.Reporter
	eligibility  *eligibility.Watcher
	health       *health.Monitor
	outbox       *outbox.Outbox
	hasTestClock bool
}

// Start recovers and runs each partition. The jobs wait for RunJobs.
func Start(ctx context.Context, db *persist.DB, redis *cache.Cache, config engine.Config) (*Instance, error) {
	e, err := engine.Start(ctx, db, redis, config)
	if err != nil {
		return nil, err
	}
	router := routing.New(e)
	loader := history.NewLoader(db)
	reader := reads.New(e, router, loader)
	return &Instance{
		Engine:      e,
		Router:      router,
		Reader:      reader,
		Jobs:        jobs.Ledger{DB: db, Writer: router, Now: e.Now},
		feed:        feed.New(db, loader, e.DurableCursors),
		usage:       usage.NewReporter(db, e.Now),
		eligibility: eligibility.New(db, reader),
		health:      health.Start(ctx, e, redis),
		outbox:      &outbox.Outbox{DB: db, LedgerNow: e.Now, Now: e.Now, Log: e.Log},
	}, nil
}

// UseTestClock names the test clock that the engine was started with, and returns its mover.
// It must come before RunJobs.
func (in *Instance) UseTestClock(clock *persist.TestClock) *jobs.ClockMover {
	in.hasTestClock = true
	// Attempts at events go by the real time and by the moves together, so a retry comes with either.
	in.outbox.Now = func() time.Time { return time.Now().Add(clock.Now().Sub(clock.Began())) }
	return jobs.NewClockMover(in.Jobs, clock)
}

// RunJobs runs the background jobs until the context ends. There may be no receivers of events.
func (in *Instance) RunJobs(ctx context.Context, receivers []*outbox.Receiver) {
	runner := jobs.Runner{Ledger: in.Jobs, CheckClock: in.Engine.CheckClock, Log: in.Engine.Log}
	if in.hasTestClock {
		// One clock stands in for both the instance's and Redis's, so its jumps are no fault.
		runner.CheckClock = func() error { return nil }
	}
	deliveries, awaitAttempts := in.outbox.Jobs(receivers)
	defer awaitAttempts()
	rollups := jobs.Job{Name: "rollups", Every: usage.RollupEvery, Step: in.RollupJob(usage.RollupSize).Step}
	runner.Run(ctx, append(deliveries, rollups)...)
}

// RollupJob returns the job that makes rollups of up to so many runs.
func (in *Instance) RollupJob(size int) usage.RollupJob {
	return usage.RollupJob{
		DB:      in.Engine.DB,
		Size:    size,
		GiveWay: in.Jobs.GiveWay,
	}
}

// Close stops the instance, and flushes the journals. All calls must have returned.
func (in *Instance) Close(ctx context.Context) error {
	in.health.Stop()
	return errors.Join(in.Engine.Close(ctx), in.health.Leave(ctx))
}

// Ready fails when this instance should be sent no more requests.
func (in *Instance) Ready() error { return in.health.Ready() }

// Status asks both stores how they are.
func (in *Instance) Status(ctx context.Context) ledger.Status { return in.health.Status(ctx) }

// Load counts the work that waits for the background jobs, and tells how near writes are to failing.
func (in *Instance) Load(ctx context.Context) (ledger.Load, error) { return in.health.Load(ctx) }
