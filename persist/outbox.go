package persist

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Event is a webhook that waits in the outbox.
type Event struct {
	ID       string
	At       int64
	Attempts int
	// Body is a ledger.Event as JSON.
	Body string
}

func newEvent(event ledger.Event) Event {
	// Strings, integers and times in range always encode.
	body, _ := json.Marshal(event)
	return Event{ID: event.ID, At: event.At.UnixMilli(), Body: string(body)}
}

// accountEvent has the same id whoever commits it, and however often.
func accountEvent(database string, at int64, event journal.Event) Event {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %d %s", database, event.Account, event.Version, at, event.Type))
	return newEvent(ledger.Event{ID: fmt.Sprintf("evt_%x", digest[:16]), Type: event.Type, At: journal.Time(at),
		Account: event.Account, Version: event.Version, Data: json.RawMessage(event.Data)})
}

func incidentEvent(incident ledger.Incident) Event {
	return newEvent(ledger.Event{ID: "evt_" + incident.ID, Type: ledger.EventIncident, At: incident.At, Data: incident})
}

// TakeEvents returns events that are due, and keeps them from other instances until a time.
func (db *DB) TakeEvents(ctx context.Context, now, until time.Time, limit int) (events []Event, err error) {
	due := db.Time(now)
	ids, err := Collect(db.From(ctx, "outbox", "id").Where("due_at <= ?", due).Order("due_at").Limit(limit), ScanText)
	if len(ids) == 0 {
		return nil, err
	}
	err = db.Write(ctx, func(tx *gorm.DB) error {
		events, err = Collect(tx.Raw("UPDATE outbox SET due_at = ?, attempts = attempts + 1 WHERE id IN ? AND due_at <= ? RETURNING id, at, attempts, body",
			db.Time(until), ids, due), func(r Row, e *Event) error { return r.Scan(&e.ID, (*Moment)(&e.At), &e.Attempts, &e.Body) })
		return err
	})
	return events, err
}

// PostponeEvent sets the time of an event's next attempt.
func (db *DB) PostponeEvent(ctx context.Context, id string, until time.Time) error {
	_, err := db.Exec(ctx, "UPDATE outbox SET due_at = ? WHERE id = ?", db.Time(until), id)
	return err
}

// DropEvent takes an event out of the outbox.
func (db *DB) DropEvent(ctx context.Context, id string) error {
	_, err := db.Exec(ctx, "DELETE FROM outbox WHERE id = ?", id)
	return err
}

// DropEventsBefore gives up on at most so many old events, and returns how many it did.
func (db *DB) DropEventsBefore(ctx context.Context, t time.Time, limit int) (int64, error) {
	return db.Exec(ctx, "DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE at < ? LIMIT ?)", db.Time(t), limit)
}

// Load counts the work that waits for the jobs.
func (db *DB) Load(ctx context.Context, overdue time.Time) (load ledger.Load, err error) {
	err = db.Raw(ctx, `SELECT (SELECT count(*) FROM outbox) AS events,
		(SELECT count(*) FROM claims WHERE state = 'open' AND expires_at < ?) AS overdue_claims`, db.Time(overdue)).Scan(&load).Error
	return load, err
}
