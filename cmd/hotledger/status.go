package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/tools/export"
	"github.com/hotledger/hotledger/ledger"
)

type statusCommand struct {
	jsonFlags
	serviceFlags
}

func (*statusCommand) Help() string {
	return `It exits with 1 unless every partition takes writes.

    hotledger status --url http://127.0.0.1:8080`
}

func (c *statusCommand) Run(ctx context.Context) error {
	service, err := c.client()
	if err != nil {
		return err
	}
	status, err := service.Status(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		err = c.show(status, 0)
	} else {
		err = printLines(describeStatus(status))
	}
	if err == nil && !status.Writable {
		return errDifferences
	}
	return err
}

func describeStatus(s *ledger.Status) (lines []export.Line) {
	add := func(name, format string, args ...any) {
		lines = append(lines, export.Line{Name: name, Value: fmt.Sprintf(format, args...)})
	}
	health := func(store ledger.Store) string {
		if store.OK {
			return store.Kind + ", ok"
		}
		return store.Kind + ", failing: " + store.Error
	}
	add("writable", "%t", s.Writable)
	add("redis", "%s", health(s.Stores.Redis))
	add("database", "%s", health(s.Stores.Database))
	if !s.TestClock.IsZero() {
		add("test clock", "%s", s.TestClock.Format(time.RFC3339Nano))
	}
	add("ack", "%s", s.Ack)
	add("role", "%s", s.Role)
	add("instances", "%d", s.Instances)
	add("partitions", "%d", len(s.Partitions))
	for _, p := range s.Partitions {
		if !p.Writable || p.Problem != "" {
			add(fmt.Sprint("partition ", p.Partition), "%s", cmp.Or(p.Problem, "not writable"))
		}
	}
	add("backlog", "%d operations, the oldest %d ms", s.Backlog, s.LagMS)
	add("traffic", "%.0f operations and %.0f refusals a second",
		s.Traffic.OperationsPerSecond, s.Traffic.RefusalsPerSecond)
	for _, busy := range s.Traffic.Busiest {
		add("busy", "%s, %.1f a second, %.1f refused", busy.Account, busy.OperationsPerSecond, busy.RefusalsPerSecond)
	}
	for _, i := range s.Incidents {
		detail := i.Detail
		if i.Orphaned != 0 {
			detail += fmt.Sprintf(", %d orphaned", i.Orphaned)
		}
		add("incident", "%s, partition %d, %s: %s", i.At.UTC().Format(time.RFC3339), i.Partition, i.Kind, detail)
	}
	return lines
}
