package health

import (
	"cmp"
	"context"
	"errors"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const incidentsShown = 20

// Status asks both stores how they are.
func (m *Monitor) Status(ctx context.Context) ledger.Status {
	status := ledger.Status{Writable: true}
	status.Stores.Redis = ledger.Store{Kind: "redis", OK: true}
	status.Stores.Database = ledger.Store{Kind: m.engine.DB.Kind(), OK: true}
	if m.engine.Embedded {
		status.Ack = ledger.AckDatabase
		status.Stores.Redis.Kind = "embedded"
	}

	known, err := m.askDatabase(ctx)
	refusal := m.whyNoWrites()
	if err := errors.Join(err, refusal); err != nil {
		status.Stores.Database.OK = false
		status.Stores.Database.Error = err.Error()
	}
	status.Incidents = append([]ledger.Incident{}, known.incidents...)
	status.Traffic, status.Instances = m.traffic.sumWith(known.instances)

	status.Partitions, err = m.askPartitions(ctx, known.cursors)
	if err != nil {
		status.Stores.Redis.OK = false
		status.Stores.Redis.Error = err.Error()
	}
	for i := range status.Partitions {
		partition := &status.Partitions[i]
		if partition.Writable && refusal != nil {
			partition.Writable = false
			partition.Problem = "the database takes no writes: " + refusal.Error()
		}
		status.Writable = status.Writable && partition.Writable
		status.Backlog += partition.Backlog
		status.LagMS = max(status.LagMS, partition.LagMS)
	}
	return status
}

// whyNoWrites returns what the heartbeats have found to keep this instance from writing, if anything.
func (m *Monitor) whyNoWrites() error {
	if err := m.Ready(); err != nil {
		return err
	}
	if err := m.writeError.Load(); err != nil {
		return *err
	}
	return nil
}

// databaseView is what the database knows of the ledger's health.
type databaseView struct {
	incidents []ledger.Incident
	instances []persist.Instance
	cursors   []journal.Cursor
}

// askDatabase returns as much as it has read when a query fails.
func (m *Monitor) askDatabase(ctx context.Context) (view databaseView, err error) {
	ctx, cancel := engine.Briefly(ctx)
	defer cancel()
	db := m.engine.DB
	view.incidents, err = db.Incidents(ctx, incidentsShown)
	if err != nil {
		return view, err
	}
	view.instances, err = db.Instances(ctx, m.engine.Now().Add(-persist.Silence))
	if err != nil {
		return view, err
	}
	view.cursors, err = db.Cursors(ctx)
	return view, err
}

// askPartitions returns the status of every partition, and an error if Redis failed for any.
func (m *Monitor) askPartitions(ctx context.Context, cursors []journal.Cursor) ([]ledger.PartitionStatus, error) {
	ctx, cancel := engine.Briefly(ctx)
	defer cancel()
	statuses := make([]ledger.PartitionStatus, m.engine.Partitions)
	failures := make([]error, m.engine.Partitions)
	m.engine.Each(func(p *engine.Partition) {
		statuses[p.Index], failures[p.Index] = p.Status(ctx, cursors)
	})
	return statuses, cmp.Or(failures...)
}
