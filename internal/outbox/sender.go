package outbox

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
)

const (
	// eventsAtOnce is how many attempts run side by side, not counting slow ones.
	eventsAtOnce = 32
	// slowAfter is when an attempt stops keeping the next event waiting.
	slowAfter = 100 * time.Millisecond
	// mostAttempts bounds the open connections, those of slow attempts included.
	mostAttempts = 1024
)

// sender is the job that hands one receiver its events.
type sender struct {
	receiver *Receiver
	queue    queue
	now      func() time.Time
	log      *slog.Logger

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

func newSender(o *Outbox, receiver *Receiver) *sender {
	return &sender{
		receiver:    receiver,
		queue:       queue{db: o.DB, receiver: receiver.Name},
		now:         o.Now,
		log:         o.Log.With("receiver", receiver.Name),
		turns:       make(chan struct{}, eventsAtOnce),
		connections: semaphore.NewWeighted(mostAttempts),
	}
}

// sendDue starts an attempt at every event that is due, and does not wait for the answers.
func (s *sender) sendDue(ctx context.Context) error {
	for !s.gone.Load() && s.now().UnixMilli() >= s.quietUntil.Load() {
		if err := s.connections.Acquire(ctx, eventsAtOnce); err != nil {
			return err
		}
		due, more, err := s.take(ctx)
		s.connections.Release(int64(eventsAtOnce - len(due)))
		for _, d := range due {
			s.start(ctx, d)
		}
		if err != nil || !more {
			return err
		}
	}
	return nil
}

// take keeps events from other instances for a little longer than an attempt can last.
// That is also how long they wait if this instance crashes.
func (s *sender) take(ctx context.Context) (due []delivery, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	now := s.now()
	return s.queue.take(ctx, now, now.Add(sendTimeout+queryTimeout))
}

// start waits for a turn, and then makes an attempt in the background. The caller has acquired
// its connection.
func (s *sender) start(ctx context.Context, d delivery) {
	s.turns <- struct{}{}
	endTurn := sync.OnceFunc(func() { <-s.turns })
	s.attempts.Go(func() {
		slow := time.AfterFunc(slowAfter, endTurn)
		s.attempt(ctx, d)
		slow.Stop()
		endTurn()
		s.connections.Release(1)
	})
}

func (s *sender) attempt(ctx context.Context, d delivery) {
	failure := s.receiver.send(ctx, d)
	// What became of the event is worth storing even while the instance shuts down.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	var err error
	if failure == nil {
		err = s.queue.drop(ctx, d)
	} else {
		err = s.queue.noteFailure(ctx, d, failure, s.nextAttempt(d, failure))
	}
	if err != nil {
		s.log.Warn("a webhook's outcome was not stored, so it will be sent again", "event", d.id, "error", err.Error())
	}
}

// nextAttempt logs a failure, and returns when to try again. That is zero once it is time to give up.
func (s *sender) nextAttempt(d delivery, failure error) time.Time {
	now := s.now()
	wait := max(backoff(d.attempts), s.heed(failure))
	log := s.log.With("event", d.id, "attempt", d.attempts, "error", failure.Error())
	if now.Sub(time.UnixMilli(d.since)) >= retryFor {
		log.Error("giving up on a webhook after 72 hours; hotledger events can send it again")
		return time.Time{}
	}
	log.Warn("a webhook was not delivered")
	return now.Add(wait)
}

// heed does what a refusal asks of all events, and returns the wait that it asks for this one.
func (s *sender) heed(failure error) time.Duration {
	refused, ok := errors.AsType[*refusal](failure)
	if !ok {
		return 0
	}
	if refused.status == http.StatusGone && !s.gone.Swap(true) {
		s.log.Error("the webhook receiver answered 410 Gone, " +
			"so this instance sends no more to it until it is restarted; events wait in the outbox")
	}
	if refused.status == http.StatusTooManyRequests {
		until := s.now().Add(max(time.Second, refused.retryAfter))
		s.quietUntil.Store(max(s.quietUntil.Load(), until.UnixMilli()))
	}
	return refused.retryAfter
}

// backoff doubles from a second to an hour. It is cut by up to a quarter at
// random, so that events which failed together do not come back together.
func backoff(attempts int) time.Duration {
	wait := min(time.Hour, time.Second<<min(attempts-1, 12))
	return wait - rand.N(wait/4)
}
