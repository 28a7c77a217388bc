package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Generator sends load to a set of accounts, and remembers what each should hold.
type Generator struct {
	options  Options
	workload workload
	// endpoints has one for each instance. The first also takes the set-up and the check.
	endpoints []*endpoint
	// accounts are those that get operations, and zipf picks among them.
	accounts []*account
	zipf     zipf
}

// New creates the accounts. Their ids start with "bench-".
func New(ctx context.Context, o Options) (*Generator, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	g := &Generator{options: o, workload: workloads[o.Load]}
	for _, address := range append([]string{o.URL}, o.Peers...) {
		endpoint, err := newEndpoint(address, o)
		if err != nil {
			return nil, err
		}
		g.endpoints = append(g.endpoints, endpoint)
	}
	var err error
	if len(o.Existing) > 0 {
		err = g.adopt(ctx)
	} else {
		err = g.workload.open(g, ctx, "bench-"+strings.ToLower(rand.Text()[:6])+"-")
	}
	if err != nil {
		return nil, err
	}
	g.zipf = newZipf(len(g.accounts), o.Skew)
	return g, nil
}

// Progress is how far a run has come.
type Progress struct {
	Elapsed      time.Duration
	Acknowledged int64
	Unavailable  int64
}

// tally is what the workers of one run count.
type tally struct {
	acknowledged, unavailable, resent, unsent atomic.Int64
	latency, refusalLatency, sendDelay        *histogram
	// sawJournalAck says that some reply was given under the journal ack.
	sawJournalAck atomic.Bool
}

func newTally() *tally {
	return &tally{latency: newHistogram(), refusalLatency: newHistogram(), sendDelay: newHistogram()}
}

// Run sends load for the duration, or until ctx ends, and then waits for the
// requests in flight. It calls progress, if not nil, four times a second.
func (g *Generator) Run(ctx context.Context, duration time.Duration, progress func(Progress)) (Report, error) {
	return g.run(ctx, g.options.Connections, duration, progress)
}

// WarmUp is a Run whose figures do not count. It keeps few batches in flight, so that it ends
// soon after the duration even where a batch is slow.
func (g *Generator) WarmUp(ctx context.Context, duration time.Duration) error {
	const operationsInFlight = 2000
	connections := min(g.options.Connections, max(1, operationsInFlight/g.options.Batch))
	_, err := g.run(ctx, connections, duration, nil)
	return err
}

func (g *Generator) run(
	ctx context.Context, connections int, duration time.Duration, progress func(Progress),
) (Report, error) {
	if duration <= 0 {
		return Report{}, fmt.Errorf("duration must be positive, not %v", duration)
	}
	t := newTally()
	workers := make([]*worker, connections)
	for i := range workers {
		workers[i] = &worker{
			Generator: g,
			tally:     t,
			conn:      conn{endpoint: g.endpoints[i%len(g.endpoints)]},
			items:     make([]item, g.options.Batch),
		}
		defer workers[i].conn.close()
	}
	// A first request keeps the cost of connecting, on both sides, off the clock.
	err := g.each(ctx, len(workers), func(ctx context.Context, _ *conn, i int) error {
		return retry(ctx, func() error {
			return workers[i].conn.call(http.MethodGet, "/healthz", nil, &struct{}{})
		})
	})
	if err != nil {
		return Report{}, err
	}

	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	work := func(w *worker) error { return w.sendUntil(ctx, start.Add(duration)) }
	if g.options.Rate > 0 {
		schedule := make(chan time.Time)
		work = func(w *worker) error { return w.follow(schedule) }
		group.Go(func() error {
			defer close(schedule)
			unsent, err := g.pace(ctx, schedule, start, duration)
			t.unsent.Store(unsent)
			return err
		})
	}
	for _, w := range workers {
		group.Go(func() error { return work(w) })
	}
	done := make(chan error, 1)
	go func() { done <- group.Wait() }()

	ticker := time.NewTicker(time.Second / 4)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return g.report(t, time.Since(start)), err
		case <-ticker.C:
			if progress != nil {
				progress(Progress{
					Elapsed:      time.Since(start),
					Acknowledged: t.acknowledged.Load(),
					Unavailable:  t.unavailable.Load(),
				})
			}
		}
	}
}
