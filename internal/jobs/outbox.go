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
	db  *persist.DB
	now func() time.Time
	log *slog.Logger
	// receiver is nil if there is none.
	receiver *Webhooks

	// An attempt holds one of the turns until it ends or proves slow, and one of the connections
	// until it ends.
	turns       chan struct{}
	connections *semaphore.Weighted
	attempts    sync.WaitGroup
	// gone says that the receiver has answered 410.
	gone atomic.Bool
	// quietUntil is the end of the pause that a 429 asked for, in Unix milliseconds.
	quietUntil atomic.Int64
}

func newOutbox(db *persist.DB, now func() time.Time, receiver *Webhooks, log *slog.Logger) *outbox {
	return &outbox{
		db:          db,
		now:         now,
		log:         log,
		receiver:    receiver,
		turns:       make(chan struct{}, eventsAtOnce),
		connections: semaphore.NewWeighted(mostAttempts),
	}
}

// sendDue starts an attempt at every event that is due, and does not wait for the answers.
func (o *outbox) sendDue(ctx context.Context) error {
	for !o.gone.Load() && o.now().UnixMilli() >= o.quietUntil.Load() {
		if err := o.connections.Acquire(ctx, eventsAtOnce); err != nil {
			return err
		}
		events, err := o.take(ctx)
		o.connections.Release(int64(eventsAtOnce - len(events)))
		for _, event := range events {
			o.start(ctx, event)
		}
		if len(events) < eventsAtOnce {
			return err
		}
	}
	return nil
}

// take keeps events from other instances for a little longer than an attempt can last.
// That is also how long they wait if this instance crashes.
func (o *outbox) take(ctx context.Context) ([]event, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	now := o.now()
	return takeEvents(ctx, o.db, now, now.Add(sendTimeout+pageTimeout))
}

// start waits for a turn, and then makes an attempt in the background. The caller has acquired
// its connection.
func (o *outbox) start(ctx context.Context, e event) {
	o.turns <- struct{}{}
	endTurn := sync.OnceFunc(func() { <-o.turns })
	o.attempts.Go(func() {
		slow := time.AfterFunc(slowAfter, endTurn)
		o.attempt(ctx, e)
		slow.Stop()
		endTurn()
		o.connections.Release(1)
	})
}

func (o *outbox) attempt(ctx context.Context, e event) {
	failure := o.receiver.send(ctx, e)
	// What became of the event is worth storing even while the instance shuts down.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pageTimeout)
	defer cancel()
	var err error
	if failure == nil {
		err = dropEvent(ctx, o.db, e.id)
	} else {
		wait := max(backoff(e.attempts), o.heed(failure))
		o.log.Warn("a webhook was not delivered", "event", e.id, "attempt", e.attempts, "error", failure.Error())
		err = postponeEvent(ctx, o.db, e.id, o.now().Add(wait))
	}
	if err != nil {
		o.log.Warn("a webhook's outcome was not stored, so it will be sent again", "event", e.id, "error", err.Error())
	}
}

// heed does what a refusal asks of all events, and returns the wait that it asks for this one.
func (o *outbox) heed(failure error) time.Duration {
	refused, ok := errors.AsType[*refusal](failure)
	if !ok {
		return 0
	}
	if refused.status == http.StatusGone && !o.gone.Swap(true) {
		o.log.Error("the webhook receiver answered 410 Gone, " +
			"so this instance sends no more until it is restarted; events wait in the outbox")
	}
	if refused.status == http.StatusTooManyRequests {
		until := o.now().Add(max(time.Second, refused.retryAfter))
		o.quietUntil.Store(max(o.quietUntil.Load(), until.UnixMilli()))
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
	const atOnce = 10 * pageSize
	for {
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		dropped, err := dropEventsBefore(pageCtx, o.db, o.now().Add(-retryFor), atOnce)
		cancel()
		if dropped > 0 && o.receiver != nil {
			o.log.Error("giving up on webhooks after 72 hours", "events", dropped)
		}
		if err != nil || dropped < atOnce {
			return err
		}
	}
}
