package jobs

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/persist"
)

// event is a row of the outbox.
type event struct {
	id string
	// attempts counts the present one too.
	attempts int
	// body is a ledger.Event as JSON.
	body string
}

// takeEvents returns events that are due now, and keeps them from other instances until a time.
func takeEvents(ctx context.Context, db *persist.DB, now, until time.Time) ([]event, error) {
	// Reading first spares an empty outbox a write at every step.
	query := db.From(ctx, "outbox", "id").Where("due_at <= ?", db.Time(now)).Order("due_at").Limit(eventsAtOnce)
	ids, err := persist.Collect(query, persist.ScanText)
	if len(ids) == 0 {
		return nil, err
	}
	var events []event
	err = db.Write(ctx, func(tx *gorm.DB) (err error) {
		update := tx.Raw(`UPDATE outbox SET due_at = ?, attempts = attempts + 1
			WHERE id IN ? AND due_at <= ?
			RETURNING id, attempts, body`, db.Time(until), ids, db.Time(now))
		events, err = persist.Collect(update, func(row persist.Row, e *event) error {
			return row.Scan(&e.id, &e.attempts, &e.body)
		})
		return err
	})
	return events, err
}

// postponeEvent sets the time of an event's next attempt.
func postponeEvent(ctx context.Context, db *persist.DB, id string, until time.Time) error {
	_, err := db.Exec(ctx, "UPDATE outbox SET due_at = ? WHERE id = ?", db.Time(until), id)
	return err
}

func dropEvent(ctx context.Context, db *persist.DB, id string) error {
	_, err := db.Exec(ctx, "DELETE FROM outbox WHERE id = ?", id)
	return err
}

// dropEventsBefore deletes at most so many events from before a time, and counts them.
func dropEventsBefore(ctx context.Context, db *persist.DB, t time.Time, limit int) (int64, error) {
	const statement = "DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE at < ? LIMIT ?)"
	return db.Exec(ctx, statement, db.Time(t), limit)
}
