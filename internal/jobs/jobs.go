// Package jobs is the background work. Each job reads committed rows and submits
// ordinary commands under derived keys, so it is safe to repeat, safe on several
// instances, and never acts on something that a rollback takes back.
package jobs

import (
	"context"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
)

const (
	// every is the pause between a job's steps.
	every = 250 * time.Millisecond
	// callTimeout bounds one page of a job's work.
	callTimeout = 5 * time.Second
	// page is how many rows a job takes at once.
	page = 1000
)

// Job is background work that another package brings.
type Job struct {
	Name string
	// Every is the pause between its steps.
	Every time.Duration
	Step  func(context.Context) error
}

// Run runs this package's jobs and some others until the context ends. webhooks is nil if there is no receiver.
func Run(ctx context.Context, r *routing.Router, webhooks *Webhooks, others ...Job) {
	var all sync.WaitGroup
	start := func(name string, pause time.Duration, step func(context.Context) error) {
		all.Go(func() { repeat(ctx, r, name, pause, step) })
	}
	start("claims", every, NewClaims(r).Step)
	start("upkeep", every, func(ctx context.Context) error { return Upkeep(ctx, r) })
	start("posting", every, NewPosting(r).Step)
	start("months", time.Minute, func(ctx context.Context) error { return addMonths(ctx, r) })
	start("sweep", every, (&sweeper{r.Engine.DB, &journal.ClaimID{}}).step)
	for _, job := range others {
		start(job.Name, job.Every, job.Step)
	}
	all.Go(func() { runOutbox(ctx, r, webhooks) })
	all.Wait()
}

// repeat logs the first failure of a run of them. It takes no step by a wrong
// clock, which would drop events as too old or bring retired months back.
func repeat(ctx context.Context, r *routing.Router, name string, pause time.Duration, step func(context.Context) error) {
	for failing := false; ; {
		err := r.Engine.CheckClock()
		if err == nil {
			err = step(ctx)
		}
		if err != nil && !failing && ctx.Err() == nil {
			r.Engine.Log.Warn("a job failed; retrying", "job", name, "error", err.Error())
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// GiveWay pauses after a page of work that began at a time, if callers are about.
// A flood of work then takes at most a fifth of what they could have had.
func GiveWay(ctx context.Context, r *routing.Router, began time.Time) {
	if !r.CalledSince(began) {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(min(4*time.Since(began), time.Second)):
	}
}
