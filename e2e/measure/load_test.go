package measure

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

const (
	singleConnections = 256
	// batchConnections keeps every stage busy without a queue of seconds.
	batchConnections = 16
	batchSize        = 1000
)

// load is one way to send operations to one stack.
type load struct {
	name string
	*stack
	generator *bench.Generator
	ack       ledger.Ack
	// beside, if set, runs alongside each round until the function it returns is called.
	beside func() (stop func())
}

// load fills in the usual options: one hot account, 256 connections, single
// requests and random keys, under the database ack.
func (s *stack) load(tb testing.TB, name string, o bench.Options) *load {
	tb.Helper()
	if o.Batch > 1 {
		o.Connections = cmp.Or(o.Connections, batchConnections)
	}
	o.URL, o.Connections, o.Keys = s.service.URL, cmp.Or(
		o.Connections,
		singleConnections,
	), cmp.Or(
		o.Keys,
		bench.RandomKeys,
	)
	o.Accounts, o.Batch = cmp.Or(o.Accounts, 1), cmp.Or(o.Batch, 1)
	for _, peer := range s.peers {
		o.Peers = append(o.Peers, peer.URL)
	}
	generator, err := bench.New(tb.Context(), o)
	testbed.Must(tb, err)
	return &load{name: name, stack: s, generator: generator, ack: o.Ack}
}

// sample is one round of one load.
type sample struct {
	bench.Report
	// The CPU times are in microseconds per acknowledged operation, and include
	// committing the backlog that was left.
	serviceCPU, redisCPU, postgresCPU, generatorCPU float64
	peakMB                                          float64
	backlog                                         int64
}

func (l *load) run(tb testing.TB, length time.Duration) sample {
	tb.Helper()
	if l.beside != nil {
		defer l.beside()()
	}
	before := cpuTimes()
	report, err := l.generator.Run(tb.Context(), length, nil)
	testbed.Must(tb, err)
	if report.Acknowledged == 0 {
		tb.Fatalf("%s: nothing was acknowledged: %+v", l.name, report)
	}
	if report.Ack != l.ack {
		tb.Fatalf("%s: asked for the %s ack, and got the %s one", l.name, l.ack, report.Ack)
	}
	s := sample{Report: report, backlog: l.backlog(tb)}
	l.drain(tb)
	after := cpuTimes()
	cost := func(pid int) float64 {
		return float64((after[pid] - before[pid]).Microseconds()) / float64(report.Acknowledged)
	}
	s.generatorCPU = cost(os.Getpid())
	for _, instance := range l.instances() {
		s.serviceCPU += cost(instance.PID())
	}
	if l.redis != nil {
		s.redisCPU, s.postgresCPU = cost(l.redis.PID()), cost(l.postgres.PID())
	}
	s.peakMB = megabytes(l.service.PID(), peakResident)
	return s
}

func (l *load) warmUp(tb testing.TB) {
	tb.Helper()
	testbed.Must(tb, l.generator.WarmUp(tb.Context(), duration/5))
	l.drain(tb)
}

// round is a run that counts.
func (l *load) round(tb testing.TB) sample {
	tb.Helper()
	if profileDir != "" && !l.baseline {
		done := make(chan error, 1)
		go func() { done <- l.profile(tb.Name()) }()
		defer func() { testbed.Must(tb, <-done) }()
	}
	s := l.run(tb, duration)
	say("  %-28s %8.0f/s   %v", l.name, s.Throughput, s.Latency)
	return s
}

func (l *load) profile(benchmark string) error {
	response, err := http.Get(
		fmt.Sprintf("%s/debug/pprof/profile?seconds=%d", l.service.URL, max(1, duration/time.Second)),
	)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return cmp.Or(err, fmt.Errorf("profiling: %s", profile))
	}
	name := strings.TrimPrefix(benchmark, "BenchmarkRelease/") + " " + l.name
	name = strings.NewReplacer("/", "-", " ", "-", ",", "").Replace(name)
	if err := os.MkdirAll(profileDir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(profileDir, name+".pprof"), profile, 0o644)
}

// check fails unless the balances moved by exactly what was acknowledged.
func (l *load) check(tb testing.TB) {
	tb.Helper()
	check, err := l.generator.Check(tb.Context())
	testbed.Must(tb, err)
	if check.Differing > 0 {
		tb.Fatalf("%s: the balances are wrong: %+v", l.name, check)
	}
}

// finish checks the load and discards its stack. It empties the service's Redis first, so that
// the figures that it checks are those that Postgres has.
func (l *load) finish(tb testing.TB) {
	tb.Helper()
	if !l.baseline {
		l.redis.Do("FLUSHALL")
	}
	l.check(tb)
	l.discard(tb)
}

// series is all rounds of one load.
type series struct {
	name    string
	samples []sample
}

func (s series) all(figure func(sample) float64) (values []float64) {
	for _, sample := range s.samples {
		values = append(values, figure(sample))
	}
	return values
}

func (s series) median(figure func(sample) float64) float64 { return median(s.all(figure)) }

func (s series) throughput() float64 { return s.median(throughput) }

func (s series) percentOf(other series) float64 { return 100 * s.throughput() / other.throughput() }

func (s series) peakMB() float64 {
	return slices.Max(s.all(func(s sample) float64 { return s.peakMB }))
}

func throughput(s sample) float64  { return s.Throughput }
func serviceCPU(s sample) float64  { return s.serviceCPU }
func redisCPU(s sample) float64    { return s.redisCPU }
func postgresCPU(s sample) float64 { return s.postgresCPU }
func p50(s sample) float64         { return s.Latency.P50 }
func p99(s sample) float64         { return s.Latency.P99 }

// inTurn alternates between the loads, so that a machine whose speed drifts
// favours none of them. No two may share an account.
func inTurn(tb testing.TB, loads ...*load) []series {
	tb.Helper()
	all := make([]series, len(loads))
	for i, l := range loads {
		all[i].name = l.name
		l.warmUp(tb)
	}
	for range rounds {
		for i, l := range loads {
			all[i].samples = append(all[i].samples, l.round(tb))
		}
	}
	for _, l := range loads {
		l.check(tb)
	}
	printSeries(all)
	return all
}

// afresh is inTurn for loads that get empty stores and new processes in each
// round, so that one's vacuum or rewrite never falls into another's time.
func afresh(tb testing.TB, starts ...func() *load) []series {
	tb.Helper()
	all := make([]series, len(starts))
	for range rounds {
		for i, start := range starts {
			l := start()
			l.warmUp(tb)
			all[i].name = l.name
			all[i].samples = append(all[i].samples, l.round(tb))
			l.finish(tb)
		}
	}
	printSeries(all)
	return all
}

func printSeries(all []series) {
	say("medians of %d rounds of %v; CPU in µs per operation", rounds, duration)
	t := newTable("|per second|range|p50 ms|p99 ms|p99.9 ms|503s|backlog|peak MB|service|Redis|Postgres|generator")
	for _, s := range all {
		rates := s.all(throughput)
		t.row("%s|%.0f|%.0f-%.0f|%.2f|%.2f|%.2f|%.0f|%.0f|%.0f|%.2f|%.2f|%.2f|%.2f",
			s.name, s.throughput(), slices.Min(rates), slices.Max(rates),
			s.median(p50),
			s.median(p99),
			s.median(func(s sample) float64 { return s.Latency.P999 }),
			s.median(func(s sample) float64 { return float64(s.Unavailable) }),
			s.median(func(s sample) float64 { return float64(s.backlog) }),
			s.peakMB(),
			s.median(serviceCPU),
			s.median(redisCPU),
			s.median(postgresCPU),
			s.median(func(s sample) float64 { return s.generatorCPU }))
	}
	t.print()
}
