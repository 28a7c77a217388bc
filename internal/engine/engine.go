// Package engine is each partition's write path: gather, look up, apply and confirm.
// It knows nothing of what spans partitions.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Config is what an engine needs beside the stores. Now and Log may be nil.
type Config struct {
	syncer.Config
	// MaxBacklog bounds a partition's unsynced operations.
	MaxBacklog int64
}

// maxBacklogBytes bounds a backlog of large operations as MaxBacklog does one of usual ones.
func (c *Config) maxBacklogBytes() int64 { return max(256*c.MaxBacklog, 64<<20) }

// Engine runs the partitions of one ledger. Every call returns by its context's deadline.
type Engine struct {
	Config
	DB *persist.DB
	// Embedded says that Redis dies with this process.
	Embedded bool

	partitions []*Partition
	outage     outage
	unused     unusedTimes
	cached     cachedRows
	clock      atomic.Pointer[clockReading]

	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// startWait is how long Start waits for the first sync, which may have a long
// journal to work through.
const startWait = 10 * time.Second

// Start checks the partition count, and recovers and runs each partition.
func Start(ctx context.Context, db *persist.DB, redis *cache.Cache, config Config) (*Engine, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Log == nil {
		config.Log = slog.Default()
	}
	// Any other error is a Redis that is away, which an instance outlasts.
	brief, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	if err := redis.Partition(0, config.Partitions).CheckRights(brief); errors.Is(err, cache.ErrDenied) {
		return nil, err
	}
	if err := db.Begin(ctx, config.Partitions); err != nil {
		return nil, err
	}
	e := &Engine{Config: config, DB: db, Embedded: redis.Embedded()}
	e.running, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	for index := range config.Partitions {
		e.partitions = append(e.partitions, startPartition(e, redis, index))
	}
	ctx, cancel = context.WithTimeout(ctx, startWait)
	defer cancel()
	// The syncers log what goes wrong, and keep trying.
	e.Each(func(p *Partition) { _ = p.Sync(ctx) })
	e.workers.Go(e.watchUnusedTimes)
	return e, nil
}

// Close stops the engine, and flushes the journals. Calls must have returned.
func (e *Engine) Close(ctx context.Context) error {
	e.stop()
	e.workers.Wait()
	failures := make([]error, len(e.partitions))
	e.Each(func(p *Partition) {
		if p.syncer.Halted() == nil {
			failures[p.Index] = p.syncer.Pass(ctx)
		}
	})
	return errors.Join(failures...)
}

// Each runs work for all partitions at once, and waits for it.
func (e *Engine) Each(work func(*Partition)) {
	var all sync.WaitGroup
	for _, p := range e.partitions {
		all.Go(func() { work(p) })
	}
	all.Wait()
}

// Of returns an account's partition.
func (e *Engine) Of(account string) *Partition {
	if len(e.partitions) == 1 {
		return e.partitions[0]
	}
	return e.partitions[ledger.PartitionOf(account, len(e.partitions))]
}

// Unavailable is the problem of a request that changed nothing, and can be sent again.
func Unavailable(format string, args ...any) *ledger.Problem {
	return ledger.Refuse(ledger.Unavailable, format, args...)
}

// InDoubt is the problem of a request that may have applied.
func InDoubt(cause string) *ledger.Problem {
	return ledger.Refuse(
		ledger.OutcomeUnknown,
		"%s; the operation may have been applied, so send it again with the same key",
		cause,
	)
}

// The stores' own messages name hosts and users, so they go to the log and the status.
var (
	noDatabase = Unavailable("the database is unavailable")
	noRedis    = Unavailable("Redis is unavailable or refuses writes")
	tooLate    = Unavailable("the request timed out before it was applied")
	overloaded = Unavailable("the service is overloaded")
	sealed     = Unavailable("writes are paused while the journal is drained")
)

// ProblemOf gives the caller's view of an error from the database or the engine.
func (e *Engine) ProblemOf(err error) *ledger.Problem {
	if problem, is := errors.AsType[*ledger.Problem](err); is {
		return problem
	}
	e.Log.Debug("a query failed", "error", err.Error())
	return noDatabase
}
