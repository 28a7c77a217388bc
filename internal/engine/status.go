package engine

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const (
	incidentsShown = 20
	// overdueAfter is how late a job may be before it counts as behind.
	overdueAfter = 5 * time.Second
)

// Status asks both stores how they are.
func (e *Engine) Status(ctx context.Context) ledger.Status {
	status := ledger.Status{Writable: true, Partitions: make([]ledger.PartitionStatus, len(e.lanes)), Incidents: []ledger.Incident{}}
	status.Stores.Redis = ledger.Store{Kind: "redis", OK: true}
	if e.embedded {
		status.Ack, status.Stores.Redis.Kind = ledger.AckDatabase, "embedded"
	}
	cursors, instances, err := e.askDatabase(ctx, &status)
	status.Stores.Database = ledger.Store{Kind: e.db.Kind(), OK: err == nil}
	if err != nil {
		status.Stores.Database.Error = err.Error()
	}
	status.Traffic, status.Instances = e.traffic.with(instances)

	ctx, cancel := briefly(ctx)
	defer cancel()
	failures := make([]error, len(e.lanes))
	e.eachLane(func(l *lane) { status.Partitions[l.partition], failures[l.partition] = l.status(ctx, cursors) })
	for i, partition := range status.Partitions {
		status.Writable = status.Writable && partition.Writable
		status.Backlog, status.LagMS = status.Backlog+partition.Backlog, max(status.LagMS, partition.LagMS)
		if failures[i] != nil {
			status.Stores.Redis.OK, status.Stores.Redis.Error = false, failures[i].Error()
		}
	}
	return status
}

func (e *Engine) askDatabase(ctx context.Context, status *ledger.Status) ([]journal.Cursor, []persist.Instance, error) {
	ctx, cancel := briefly(ctx)
	defer cancel()
	incidents, err := e.db.Incidents(ctx, incidentsShown)
	if err != nil {
		return nil, nil, err
	}
	status.Incidents = append(status.Incidents, incidents...)
	instances, err := e.db.Instances(ctx, e.Now().Add(-syncer.Silence))
	if err != nil {
		return nil, nil, err
	}
	cursors, err := e.db.Cursors(ctx)
	return cursors, instances, err
}

// status also returns Redis's failure. There are no cursors if SQL did not answer.
func (l *lane) status(ctx context.Context, cursors []journal.Cursor) (ledger.PartitionStatus, error) {
	cursor, now := l.syncer.Cursor(), l.engine.Now()
	if len(cursors) == l.engine.Partitions {
		cursor = cursors[l.partition]
	}
	status := ledger.PartitionStatus{Partition: l.partition, Generation: cursor.Generation}
	head, err := l.redis.Probe(ctx, &cursor)
	if status.Backlog = head.Backlog(&cursor); status.Backlog > 0 {
		if oldest, _ := l.redis.Records(ctx, cursor.Sequence, 1); len(oldest) > 0 {
			status.LagMS = max(0, now.UnixMilli()-oldest[0].At)
		}
	}
	switch halt := l.syncer.Halted(); {
	case halt != nil:
		status.Problem = halt.Error()
	case err != nil:
		status.Problem = noRedis.Detail
	case len(cursors) == 0 || l.engine.outage.Load():
		status.Problem = noDatabase.Detail
	case head.Standing != cache.OK:
		status.Problem = "Redis is " + string(head.Standing) + ", and is not yet rebuilt"
	case head.SealedUntil.After(now):
		status.Problem = "writes are paused while the journal is drained"
	case status.Backlog >= l.engine.MaxBacklog:
		status.Problem = "the backlog has reached --max-backlog"
	default:
		status.Writable = true
	}
	return status, err
}

// Load counts the work that waits for the background jobs.
func (e *Engine) Load(ctx context.Context) (ledger.Load, error) {
	ctx, cancel := briefly(ctx)
	defer cancel()
	return e.db.Load(ctx, e.Now().Add(-overdueAfter))
}
