// Package outbox delivers committed events to the receivers of webhooks, and keeps those that it could not.
//
// A commit adds a row that has no receiver. Addressing replaces that by a row for each receiver that wants the
// event. Each of those has its own attempts, and is deleted once its receiver has taken it. After three days of
// failures it is no longer due, and waits for an operator to send it again.
package outbox

import (
	"context"
	"log/slog"
	"time"

	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/persist"
)

const (
	// retryFor is how long an event is tried, and keepFor how long it is kept.
	retryFor = 72 * time.Hour
	keepFor  = 30 * 24 * time.Hour

	// pause is between the steps of the jobs that should act promptly.
	pause = 250 * time.Millisecond
	// queryTimeout bounds one query, and pageSize the rows that it takes.
	queryTimeout = 5 * time.Second
	pageSize     = 1000
)

// Outbox is the events of one ledger that have not been delivered.
type Outbox struct {
	DB *persist.DB
	// LedgerNow is the clock that dates events.
	LedgerNow func() time.Time
	// Now is the clock that times attempts. Unlike a test clock, it never stands still.
	Now func() time.Time
	Log *slog.Logger
}

// Jobs returns the work of delivering to some receivers, of which there may be none.
// Once the jobs have stopped, wait waits for the attempts that are under way.
func (o *Outbox) Jobs(receivers []*Receiver) (all []jobs.Job, wait func()) {
	var senders []*sender
	for _, receiver := range receivers {
		s := newSender(o, receiver)
		senders = append(senders, s)
		all = append(all, jobs.Job{Name: "webhooks to " + receiver.Name, Every: pause, Step: s.sendDue})
	}
	if len(receivers) == 0 {
		all = append(all, jobs.Job{Name: "unwanted events", Every: time.Minute, Step: o.dropUnaddressed})
	} else {
		a := addresser{outbox: o, receivers: receivers}
		all = append(all,
			jobs.Job{Name: "new events", Every: pause, Step: a.addressNew},
			jobs.Job{Name: "abandoned events", Every: 5 * time.Second, Step: a.addressAbandoned},
		)
	}
	all = append(all, jobs.Job{Name: "old events", Every: time.Minute, Step: o.dropOld})
	return all, func() {
		for _, s := range senders {
			s.attempts.Wait()
		}
	}
}

// dropOld deletes the events that have been kept for long enough, and those whose episodes have ended.
func (o *Outbox) dropOld(ctx context.Context) error {
	return o.dropAll(ctx, "t.since < ? OR NOT "+persist.EventStillHolds, o.DB.Time(o.Now().Add(-keepFor)))
}

// dropUnaddressed bounds the outbox of a ledger that has no receiver.
func (o *Outbox) dropUnaddressed(ctx context.Context) error {
	return o.dropAll(ctx, "t.receiver = '' AND t.at < ?", o.DB.Time(o.LedgerNow().Add(-retryFor)))
}

// dropAll goes by pages, since a day's lapses can be more than one statement removes in time.
func (o *Outbox) dropAll(ctx context.Context, condition string, before any) error {
	const atOnce = 10 * pageSize
	statement := "DELETE FROM outbox WHERE (id, receiver) IN " +
		"(SELECT t.id, t.receiver FROM outbox t WHERE " + condition + " LIMIT ?)"
	for {
		pageCtx, cancel := context.WithTimeout(ctx, queryTimeout)
		dropped, err := o.DB.Exec(pageCtx, statement, before, atOnce)
		cancel()
		if err != nil || dropped < atOnce {
			return err
		}
	}
}
