package bench

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// Generator sends load to a set of accounts, and remembers what each should hold.
type Generator struct {
	options Options
	// endpoints has one for each instance. The first also takes what is not load.
	endpoints []*endpoint
	accounts  []account
	// wallet is the parent of the accounts, if they are budgets.
	wallet string
	zipf   zipf
}

// New creates the accounts. Their ids start with "bench-".
func New(ctx context.Context, o Options) (*Generator, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	g := &Generator{options: o}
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
		err = g.create(ctx)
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
}

func newTally() *tally {
	return &tally{latency: newHistogram(), refusalLatency: newHistogram(), sendDelay: newHistogram()}
}

// Run sends load for the duration, or until ctx ends, and then waits for the
// requests in flight. It calls progress, if not nil, four times a second.
func (g *Generator) Run(ctx context.Context, duration time.Duration, progress func(Progress)) (Report, error) {
	if duration <= 0 {
		return Report{}, fmt.Errorf("duration must be positive, not %v", duration)
	}
	t := newTally()
	workers := make([]*worker, g.options.Connections)
	for i := range workers {
		workers[i] = &worker{Generator: g, tally: t, conn: conn{endpoint: g.endpoints[i%len(g.endpoints)]}, items: make([]item, g.options.Batch)}
		defer workers[i].conn.close()
	}
	// A first request keeps the cost of connecting, on both sides, off the clock.
	if err := g.each(ctx, len(workers), func(ctx context.Context, _ *conn, i int) error {
		return persevere(ctx, func() error { return workers[i].conn.call(http.MethodGet, "/healthz", nil, &struct{}{}) })
	}); err != nil {
		return Report{}, err
	}

	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	var schedule chan time.Time
	if g.options.Rate > 0 {
		schedule = make(chan time.Time)
		group.Go(func() error { return g.pace(ctx, schedule, start, duration, t) })
	}
	for _, w := range workers {
		group.Go(func() error { return w.run(ctx, schedule, start.Add(duration)) })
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
				progress(Progress{time.Since(start), t.acknowledged.Load(), t.unavailable.Load()})
			}
		}
	}
}

// pace hands each request's scheduled time to a free worker. The schedule never
// slips: while all are busy it falls behind, and the wait counts as latency.
func (g *Generator) pace(ctx context.Context, schedule chan<- time.Time, start time.Time, duration time.Duration, t *tally) error {
	defer close(schedule)
	alarm, err := newAlarm()
	if err != nil {
		return err
	}
	defer alarm.close()
	sleepUntil := func(due time.Time) (err error) {
		for wait := time.Until(due); wait > 0 && err == nil && ctx.Err() == nil; wait = time.Until(due) {
			err = alarm.sleep(min(wait, time.Second/10))
		}
		return err
	}

	interval := float64(time.Second) * float64(g.options.Batch) / float64(g.options.Rate)
	requests := int64(float64(duration-1)/interval) + 1
	giveUp := start.Add(duration + catchUp)
	for i := range requests {
		due := start.Add(time.Duration(float64(i) * interval))
		if err := sleepUntil(due); err != nil || ctx.Err() != nil {
			return err
		}
		if time.Now().After(giveUp) {
			t.unsent.Store((requests - i) * int64(g.options.Batch))
			return nil
		}
		select {
		case schedule <- due:
		case <-ctx.Done():
		}
	}
	return sleepUntil(start.Add(duration))
}

// catchUp is how long past its end a fixed-rate run may work off its schedule.
const catchUp = time.Second
