package api

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hotledger/hotledger/ledger"
)

// metrics counts what this instance serves. No label names an account: there
// may be millions.
type metrics struct {
	registry   *prometheus.Registry
	durations  *prometheus.HistogramVec
	operations *prometheus.CounterVec
	// applied and replayed are the children of operations, in the order of
	// ledger.OperationTypes, so that the hot path hashes no label.
	applied, replayed []prometheus.Counter
}

func newMetrics() *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "hotledger_http_request_duration_seconds",
			Help:    "Time from a request's headers to its reply.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5},
		}, []string{"route"}),
		operations: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hotledger_operations_total",
			Help: "Operations answered, batch items included. The outcome is applied, replayed or an error code.",
		}, []string{"type", "outcome"}),
	}
	for _, t := range ledger.OperationTypes {
		m.applied = append(m.applied, m.operations.WithLabelValues(string(t), "applied"))
		m.replayed = append(m.replayed, m.operations.WithLabelValues(string(t), "replayed"))
		// Alerts watch these, and rate() misses the step from no series to one.
		m.operations.WithLabelValues(string(t), string(ledger.Unavailable))
		m.operations.WithLabelValues(string(t), string(ledger.OutcomeUnknown))
	}
	m.registry.MustRegister(m.durations, m.operations,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

func (m *metrics) count(t ledger.Type, outcome *ledger.Outcome) {
	switch {
	case outcome.Problem != nil:
		m.refused(t, outcome.Problem)
	case outcome.Result.Replayed:
		m.replayed[slices.Index(ledger.OperationTypes, t)].Inc()
	default:
		m.applied[slices.Index(ledger.OperationTypes, t)].Inc()
	}
}

func (m *metrics) refused(t ledger.Type, problem *ledger.Problem) {
	if !slices.Contains(ledger.OperationTypes, t) {
		t = "unknown" // A caller's text must not become a label.
	}
	m.operations.WithLabelValues(string(t), string(problem.Code)).Inc()
}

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
	for _, d := range []*prometheus.Desc{backlogGauge, lagGauge, generationGauge, writableGauge, storeGauge, streamsGauge, outboxGauge, overdueGauge,
		monthsGauge, aheadGauge, skewGauge, fullnessGauge} {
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
