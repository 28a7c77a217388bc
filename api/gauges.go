package api

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var (
	backlogGauge    = gauge("backlog_operations", "Operations in the journal and not yet in SQL.", "partition")
	lagGauge        = gauge("sync_lag_seconds", "Age of the oldest operation that is not yet in SQL.", "partition")
	generationGauge = gauge("generation", "Rises each time that Redis is rebuilt from SQL.", "partition")
	writableGauge   = gauge("writable", "Whether the partition takes writes.", "partition")
	storeGauge      = gauge("store_up", "Whether the store answers.", "store")
	streamsGauge    = gauge("streams", "Open streams.")
	outboxGauge     = gauge("outbox_events", "Webhooks not yet delivered.")
	overdueGauge    = gauge("overdue_claims", "Holds past their expiry, and transfers stuck in flight.")
	monthsGauge     = gauge("months_left_seconds", "Time until a month that has no partition of entries.")
	aheadGauge      = gauge("time_ahead_seconds", "How far the ledger's time is ahead of this instance's clock.")
	skewGauge       = gauge("clock_skew_seconds", "How far Redis's clock is from this instance's.")
	fullnessGauge   = gauge("redis_memory_ratio", "The share of Redis's maxmemory that is used, or 0 with no limit.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("hotledger_"+name, help, labels, nil)
}

// gauges asks the ledger for its state at each scrape.
type gauges struct {
	ledger  Ledger
	streams *streams
	timeout time.Duration
}

func (g *gauges) Describe(out chan<- *prometheus.Desc) {
	all := []*prometheus.Desc{
		backlogGauge, lagGauge, generationGauge, writableGauge, storeGauge, streamsGauge,
		outboxGauge, overdueGauge, monthsGauge, aheadGauge, skewGauge, fullnessGauge,
	}
	for _, d := range all {
		out <- d
	}
}

func (g *gauges) Collect(out chan<- prometheus.Metric) {
	// A scrape matters most when a store hangs, and must still finish then.
	ctx, cancel := context.WithTimeout(context.Background(), g.timeout/2)
	defer cancel()
	set := func(d *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	status := g.ledger.Status(ctx)
	for _, p := range status.Partitions {
		partition := strconv.Itoa(p.Partition)
		set(backlogGauge, float64(p.Backlog), partition)
		set(lagGauge, float64(p.LagMS)/1000, partition)
		set(generationGauge, float64(p.Generation), partition)
		set(writableGauge, oneIf(p.Writable), partition)
	}
	set(storeGauge, oneIf(status.Stores.Redis.OK), "redis")
	set(storeGauge, oneIf(status.Stores.Database.OK), "database")
	set(streamsGauge, float64(g.streams.count()))
	// With the database down these are unknown, which is not zero.
	if load, err := g.ledger.Load(ctx); err == nil {
		set(outboxGauge, float64(load.Events))
		set(overdueGauge, float64(load.OverdueClaims))
		set(monthsGauge, load.MonthsLeft.Seconds())
		set(aheadGauge, load.TimeAhead.Seconds())
		set(skewGauge, load.ClockSkew.Seconds())
		set(fullnessGauge, load.RedisFullness)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
