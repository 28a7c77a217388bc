package jobs

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/persist"
)

const (
	// retryFor is how long an event stays in the outbox.
	retryFor = 72 * time.Hour
	// eventsAtOnce is how many attempts run side by side, not counting slow ones.
	eventsAtOnce = 32
	// slowAfter is when an attempt stops keeping the next event waiting.
	slowAfter = 100 * time.Millisecond
	// mostAttempts bounds the open connections, those of slow attempts included.
	mostAttempts = 1024
)

// outbox is the job that hands committed events to the receiver.
type outbox struct {
	db       *persist.DB
	now      func() time.Time
	log      *slog.Logger
	receiver *Webhooks

	// An attempt holds a turn until it ends or proves slow, and room until it ends.
	turns    chan struct{}
	room     *semaphore.Weighted
	attempts sync.WaitGroup
	gone     atomic.Bool
	// quietUntil is the end of the pause that a 429 asked for, in Unix milliseconds.
	quietUntil atomic.Int64
}

// runOutbox sends events, and drops those that are too old, until the context
// ends. receiver is nil if there is none.
func runOutbox(ctx context.Context, r *routing.Router, receiver *Webhooks) {
	o := &outbox{db: r.Engine.DB, now: r.Engine.Now, log: r.Engine.Log, receiver: receiver,
		turns: make(chan struct{}, eventsAtOnce), room: semaphore.NewWeighted(mostAttempts)}
	var sending sync.WaitGroup
	if receiver != nil {
		sending.Go(func() { repeat(ctx, r, "webhooks", every, o.sendDue) })
	}
	repeat(ctx, r, "outbox", time.Minute, o.dropOld)
	sending.Wait()
	o.attempts.Wait()
}

// sendDue starts an attempt at every event that is due, and does not wait for the answers.
func (o *outbox) sendDue(ctx context.Context) error {
	for !o.gone.Load() && o.now().UnixMilli() >= o.quietUntil.Load() {
		if err := o.room.Acquire(ctx, eventsAtOnce); err != nil {
			return err
		}
		events, err := o.take(ctx)
		o.room.Release(int64(eventsAtOnce - len(events)))
		for _, event := range events {
			o.turns <- struct{}{}
			o.attempts.Go(func() {
				defer o.room.Release(1)
				endTurn := sync.OnceFunc(func() { <-o.turns })
				defer endTurn()
				defer time.AfterFunc(slowAfter, endTurn).Stop()
				o.attempt(ctx, event)
			})
		}
		if len(events) < eventsAtOnce {
			return err
		}
	}
	return nil
}

// take keeps events from other instances for a little longer than an attempt,
// which is also their delay after a crash.
func (o *outbox) take(ctx context.Context) ([]persist.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return o.db.TakeEvents(ctx, o.now(), o.now().Add(sendTimeout+callTimeout), eventsAtOnce)
}

func (o *outbox) attempt(ctx context.Context, event persist.Event) {
	failure := o.receiver.send(ctx, event)
	// What became of the event is worth storing even while shutting down.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	var err error
	if failure == nil {
		err = o.db.DropEvent(ctx, event.ID)
	} else {
		wait := max(backoff(event.Attempts), o.heed(failure))
		o.log.Warn("a webhook was not delivered", "event", event.ID, "attempt", event.Attempts, "error", failure.Error())
		err = o.db.PostponeEvent(ctx, event.ID, o.now().Add(wait))
	}
	if err != nil {
		o.log.Warn("a webhook's outcome was not stored, so it will be sent again", "event", event.ID, "error", err.Error())
	}
}

// heed does what a refusal asks of all events, and returns the wait that it asks for this one.
func (o *outbox) heed(failure error) time.Duration {
	refused, ok := errors.AsType[*refusal](failure)
	if !ok {
		return 0
	}
	if refused.status == http.StatusGone && !o.gone.Swap(true) {
		o.log.Error("the webhook receiver answered 410 Gone, so this instance sends no more until it is restarted; events wait in the outbox")
	}
	if refused.status == http.StatusTooManyRequests {
		o.quietUntil.Store(max(o.quietUntil.Load(), o.now().Add(max(time.Second, refused.retryAfter)).UnixMilli()))
	}
	return refused.retryAfter
}

// backoff doubles from a second to an hour. It is cut by up to a quarter at
// random, so that events which failed together do not come back together.
func backoff(attempts int) time.Duration {
	wait := min(time.Hour, time.Second<<min(attempts-1, 12))
	return wait - rand.N(wait/4)
}

// dropOld keeps the outbox bounded, whether or not there is a receiver. It goes by
// pages, since a day's lapses can be more than one statement removes in time.
func (o *outbox) dropOld(ctx context.Context) error {
	const atOnce = 10 * page
	for {
		brief, cancel := context.WithTimeout(ctx, callTimeout)
		dropped, err := o.db.DropEventsBefore(brief, o.now().Add(-retryFor), atOnce)
		cancel()
		if dropped > 0 && o.receiver != nil {
			o.log.Error("giving up on webhooks after 72 hours", "events", dropped)
		}
		if err != nil || dropped < atOnce {
			return err
		}
	}
}
