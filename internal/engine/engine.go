// Package engine takes operations through merge, look-up, apply and confirm,
// and answers reads.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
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

// Engine serves one ledger. Every call returns by its context's deadline.
type Engine struct {
	Config
	db       *persist.DB
	embedded bool
	lanes    []*lane
	outage   outage
	traffic  traffic
	// splits maps the id of each split account seen so far to its *split.
	splits sync.Map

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
	if err := db.Begin(ctx, config.Partitions); err != nil {
		return nil, err
	}
	e := &Engine{Config: config, db: db, embedded: redis.Embedded(), traffic: traffic{instance: instanceID()}}
	e.running, e.stop = context.WithCancel(context.WithoutCancel(ctx))
	for partition := range config.Partitions {
		e.lanes = append(e.lanes, startLane(e, redis, partition))
	}
	e.report(ctx)
	e.workers.Go(e.reportEverySecond)

	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	// The syncers log what goes wrong, and keep trying.
	e.eachLane(func(l *lane) { _ = l.syncer.Recover(ctx) })
	return e, nil
}

// Close stops the engine, and flushes the journals. Calls must have returned.
func (e *Engine) Close(ctx context.Context) error {
	e.stop()
	e.workers.Wait()
	failures := make([]error, len(e.lanes))
	e.eachLane(func(l *lane) {
		if l.syncer.Halted() == nil {
			failures[l.partition] = l.syncer.Pass(ctx)
		}
	})
	return errors.Join(append(failures, e.db.Leave(ctx, e.traffic.instance, e.Now().Add(-time.Hour)))...)
}

func (e *Engine) eachLane(work func(*lane)) {
	var all sync.WaitGroup
	for _, l := range e.lanes {
		all.Go(func() { work(l) })
	}
	all.Wait()
}

func (e *Engine) laneOf(account string) *lane {
	return e.lanes[ledger.PartitionOf(account, len(e.lanes))]
}

func unavailable(format string, args ...any) *ledger.Problem {
	return ledger.Refuse(ledger.Unavailable, format, args...)
}

func inDoubt(cause string) *ledger.Problem {
	return ledger.Refuse(ledger.OutcomeUnknown, "%s; the operation may have been applied, so send it again with the same key", cause)
}

// The stores' own messages name hosts and users, so they go to the log and the status.
var (
	noDatabase = unavailable("the database is unavailable")
	noRedis    = unavailable("Redis is unavailable or refuses writes")
	tooLate    = unavailable("the request timed out before it was applied")
)

// problemOf gives the caller's view of an error from the database or the engine.
func (e *Engine) problemOf(err error) *ledger.Problem {
	var problem *ledger.Problem
	if errors.As(err, &problem) {
		return problem
	}
	e.Log.Debug("a query failed", "error", err.Error())
	return noDatabase
}
