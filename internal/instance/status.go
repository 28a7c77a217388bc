package instance

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const incidentsShown = 20

// report says that the instance runs. It is a real write, so on an idle ledger
// too it finds a database that is read-only or full.
func (in *Instance) report(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, persist.ReportEvery)
	defer cancel()
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() { in.Engine.ReadClock(ctx) })
	err := in.Engine.DB.Report(ctx, persist.Instance{ID: in.traffic.instance, SeenAt: in.Engine.Now().UnixMilli(), Traffic: in.traffic.roll(time.Now())})
	if err == nil || persist.Away(err) {
		// A database that is away or slow shows in other ways.
		in.unwritten.Store(nil)
	} else {
		in.unwritten.Store(&err)
	}
	if err := in.Engine.DB.CheckSchema(ctx); errors.Is(err, persist.ErrNewerSchema) {
		in.outdated.Store(&err)
	}
}

func (in *Instance) reportEverySecond(ctx context.Context) {
	ticker := time.NewTicker(persist.ReportEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			in.report(ctx)
		}
	}
}

// Ready fails once a later release has migrated the database, so that callers are sent elsewhere.
func (in *Instance) Ready() error {
	if err := in.outdated.Load(); err != nil {
		return *err
	}
	return nil
}

// Status asks both stores how they are.
func (in *Instance) Status(ctx context.Context) ledger.Status {
	status := ledger.Status{Writable: true, Partitions: make([]ledger.PartitionStatus, in.Engine.Partitions), Incidents: []ledger.Incident{}}
	status.Stores.Redis = ledger.Store{Kind: "redis", OK: true}
	if in.Engine.Embedded {
		status.Ack, status.Stores.Redis.Kind = ledger.AckDatabase, "embedded"
	}
	cursors, instances, err := in.askDatabase(ctx, &status)
	refusal := in.Ready()
	if unwritten := in.unwritten.Load(); refusal == nil && unwritten != nil {
		refusal = *unwritten
	}
	status.Stores.Database = ledger.Store{Kind: in.Engine.DB.Kind(), OK: true}
	if err = errors.Join(err, refusal); err != nil {
		status.Stores.Database.OK, status.Stores.Database.Error = false, err.Error()
	}
	status.Traffic, status.Instances = in.traffic.with(instances)

	ctx, cancel := engine.Briefly(ctx)
	defer cancel()
	failures := make([]error, in.Engine.Partitions)
	in.Engine.Each(func(p *engine.Partition) { status.Partitions[p.Index], failures[p.Index] = p.Status(ctx, cursors) })
	for i := range status.Partitions {
		partition := &status.Partitions[i]
		if partition.Writable && refusal != nil {
			partition.Writable, partition.Problem = false, "the database takes no writes: "+refusal.Error()
		}
		status.Writable = status.Writable && partition.Writable
		status.Backlog, status.LagMS = status.Backlog+partition.Backlog, max(status.LagMS, partition.LagMS)
		if failures[i] != nil {
			status.Stores.Redis.OK, status.Stores.Redis.Error = false, failures[i].Error()
		}
	}
	return status
}

func (in *Instance) askDatabase(ctx context.Context, status *ledger.Status) ([]journal.Cursor, []persist.Instance, error) {
	ctx, cancel := engine.Briefly(ctx)
	defer cancel()
	incidents, err := in.Engine.DB.Incidents(ctx, incidentsShown)
	if err != nil {
		return nil, nil, err
	}
	status.Incidents = append(status.Incidents, incidents...)
	instances, err := in.Engine.DB.Instances(ctx, in.Engine.Now().Add(-persist.Silence))
	if err != nil {
		return nil, nil, err
	}
	cursors, err := in.Engine.DB.Cursors(ctx)
	return cursors, instances, err
}
