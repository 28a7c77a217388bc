// Package jobs is the background work. A job reads committed rows, and submits ordinary commands
// under keys that follow from those rows. So it is safe to repeat, is safe on several instances,
// and never acts on something that a rollback takes back.
package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

const (
	// usualPause is the pause between the steps of a job that should act promptly.
	usualPause = 250 * time.Millisecond
	// pageTimeout bounds one page of a job's work.
	pageTimeout = 5 * time.Second
	// pageSize is how many rows a job takes at once.
	pageSize = 1000
)

// Job is work that is done again and again.
type Job struct {
	Name string
	// Every is the pause between its steps.
	Every time.Duration
	Step  func(context.Context) error
}

// Writer is the write path, as far as jobs use it.
type Writer interface {
	// Run decides commands under the database ack.
	Run(context.Context, []journal.Command) []journal.Verdict
	// FinishTransfers delivers the money of claims that are in transit.
	FinishTransfers(context.Context, []journal.Claim) error
	// Sync commits all that the journals have now.
	Sync(context.Context) error
	// CalledSince reports whether a caller has sent an operation since a time.
	CalledSince(time.Time) bool
}

// Ledger is what the jobs work on.
type Ledger struct {
	DB     *persist.DB
	Writer Writer
	Now    func() time.Time
}

// Runner runs the jobs of one instance.
type Runner struct {
	Ledger Ledger
	// CheckClock fails while this instance's clock is not to be trusted.
	CheckClock func() error
	Log        *slog.Logger
}

// Run runs this package's jobs, and some others, until the context ends.
func (r Runner) Run(ctx context.Context, others ...Job) {
	db, now := r.Ledger.DB, r.Ledger.Now
	all := []Job{
		{Name: "claims", Every: usualPause, Step: NewClaims(r.Ledger).Step},
		{Name: "scheduled entries", Every: usualPause, Step: NewScheduledEntries(r.Ledger).Step},
		{Name: "posting", Every: usualPause, Step: NewPosting(r.Ledger).Step},
		{Name: "months", Every: time.Minute, Step: months{db: db, now: now}.step},
	}
	if db.Upgraded() {
		all = append(all, Job{Name: "sweep", Every: usualPause, Step: (&sweep{db: db}).step})
	}

	var running sync.WaitGroup
	for _, job := range append(all, others...) {
		running.Go(func() { r.repeat(ctx, job) })
	}
	running.Wait()
}

// repeat runs a job until the context ends, and logs only the first of consecutive failures.
// It takes no step while the clock is wrong, since that could drop events as too old.
func (r Runner) repeat(ctx context.Context, job Job) {
	failing := false
	for ctx.Err() == nil {
		err := r.CheckClock()
		if err == nil {
			err = job.Step(ctx)
		}
		if err != nil && !failing && ctx.Err() == nil {
			r.Log.Warn("a job failed; retrying", "job", job.Name, "error", err.Error())
		}
		failing = err != nil
		sleep(ctx, job.Every)
	}
}

// GiveWay pauses after a page of work, if callers have sent operations since it began.
// A flood of background work then takes at most a fifth of the time that they could have had.
func (l Ledger) GiveWay(ctx context.Context, began time.Time) {
	if l.Writer.CalledSince(began) {
		sleep(ctx, min(4*time.Since(began), time.Second))
	}
}

// inPages calls work until it has no more to do or fails. Each call has its own time limit.
func (l Ledger) inPages(ctx context.Context, work func(context.Context) (more bool, err error)) error {
	for {
		began := time.Now()
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		more, err := work(pageCtx)
		cancel()
		if err != nil || !more {
			return err
		}
		l.GiveWay(ctx, began)
	}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
