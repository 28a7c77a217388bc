package outbox

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/persist"
)

// queue is the rows of one receiver.
type queue struct {
	db       *persist.DB
	receiver string
}

// delivery is one attempt at an event.
type delivery struct {
	id string
	// attempts counts this one too, and since is when they began.
	attempts int
	since    int64
	// body is a ledger.Event as JSON.
	body string
}

func scanDelivery(row persist.Row, d *delivery) error {
	return row.Scan(&d.id, &d.attempts, (*persist.Moment)(&d.since), &d.body)
}

// take returns events that are due now, and keeps them from other instances until a time. It drops
// those whose episodes have ended. more says that there may be others.
func (q queue) take(ctx context.Context, now, until time.Time) (due []delivery, more bool, err error) {
	// Reading first spares an empty queue a write at every step.
	query := q.db.From(ctx, "outbox", "id").
		Where("receiver = ? AND due_at <= ?", q.receiver, q.db.Time(now)).
		Order("due_at").
		Limit(eventsAtOnce)
	ids, err := persist.Collect(query, persist.ScanText)
	if len(ids) == 0 {
		return nil, false, err
	}
	err = q.db.Write(ctx, func(tx *gorm.DB) (err error) {
		const dropEnded = "DELETE FROM outbox AS t WHERE t.receiver = ? AND t.id IN ? AND NOT " + persist.EventStillHolds
		if err := tx.Exec(dropEnded, q.receiver, ids).Error; err != nil {
			return err
		}
		update := tx.Raw(`UPDATE outbox SET due_at = ?, attempts = attempts + 1
			WHERE receiver = ? AND id IN ? AND due_at <= ?
			RETURNING id, attempts, since, body`, q.db.Time(until), q.receiver, ids, q.db.Time(now))
		due, err = persist.Collect(update, scanDelivery)
		return err
	})
	return due, len(ids) == eventsAtOnce, err
}

// unchanged leaves alone a row that a later event, or an operator, has started afresh during the attempt.
const unchanged = "receiver = ? AND id = ? AND since = ?"

// drop deletes an event that the receiver has taken.
func (q queue) drop(ctx context.Context, d delivery) error {
	_, err := q.db.Exec(ctx, "DELETE FROM outbox WHERE "+unchanged, q.receiver, d.id, q.db.At(d.since))
	return err
}

// longestFailure bounds the stored text of a failure, which can repeat what a receiver sent.
const longestFailure = 300

// noteFailure stores why an attempt failed, and the time of the next. That is zero if there is to be none.
func (q queue) noteFailure(ctx context.Context, d delivery, failure error, next time.Time) error {
	var dueAt any
	if !next.IsZero() {
		dueAt = q.db.Time(next)
	}
	text := failure.Error()
	text = strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), longestFailure)], "\x00", ""), "")
	_, err := q.db.Exec(ctx, "UPDATE outbox SET due_at = ?, failure = ? WHERE "+unchanged,
		dueAt, text, q.receiver, d.id, q.db.At(d.since))
	return err
}
