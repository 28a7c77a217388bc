package api

import (
	"net/http"
	"slices"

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
	m.registry.MustRegister(
		m.durations,
		m.operations,
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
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
