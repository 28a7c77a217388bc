package persist

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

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

func lowBalanceEvent(database string, at int64, low journal.LowBalance) Event {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %d", database, low.Account, low.Version, at))
	return newEvent(ledger.Event{
		ID: fmt.Sprintf("evt_%x", digest[:16]), Type: ledger.EventBalanceLow, At: journal.Time(at), Account: low.Account,
		Version: low.Version, Data: map[string]int64{"balance": low.Balance, "low_balance": low.Limit},
	})
}

func incidentEvent(incident ledger.Incident) Event {
	return newEvent(ledger.Event{ID: "evt_" + incident.ID, Type: ledger.EventIncident, At: incident.At, Data: incident})
}

// TakeEvents returns events that are due, and keeps them from other instances until a time.
func (db *DB) TakeEvents(ctx context.Context, now, until time.Time, limit int) ([]Event, error) {
	due := db.dialect.time(now)
	ids, err := collect(ctx, db.reads, scanID,
		"SELECT id FROM outbox WHERE due_at <= ? ORDER BY due_at LIMIT ?", due, limit)
	if len(ids) == 0 {
		return nil, err
	}
	return collect(ctx, db.writes, func(r row, e *Event) error { return r.Scan(&e.ID, (*moment)(&e.At), &e.Attempts, &e.Body) },
		"UPDATE outbox SET due_at = ?, attempts = attempts + 1 WHERE id IN ? AND due_at <= ? RETURNING id, at, attempts, body",
		db.dialect.time(until), ids, due)
}

// PostponeEvent sets the time of an event's next attempt.
func (db *DB) PostponeEvent(ctx context.Context, id string, until time.Time) error {
	return db.writes.WithContext(ctx).Exec("UPDATE outbox SET due_at = ? WHERE id = ?", db.dialect.time(until), id).Error
}

// DropEvent takes an event out of the outbox.
func (db *DB) DropEvent(ctx context.Context, id string) error {
	return db.writes.WithContext(ctx).Exec("DELETE FROM outbox WHERE id = ?", id).Error
}

// DropEventsBefore gives up on old events, and returns how many there were.
func (db *DB) DropEventsBefore(ctx context.Context, t time.Time) (int64, error) {
	result := db.writes.WithContext(ctx).Exec("DELETE FROM outbox WHERE at < ?", db.dialect.time(t))
	return result.RowsAffected, result.Error
}

// Load counts the work that waits for the jobs.
func (db *DB) Load(ctx context.Context, overdue time.Time) (load ledger.Load, err error) {
	err = db.reads.WithContext(ctx).Raw(`SELECT (SELECT count(*) FROM outbox) AS events,
		(SELECT count(*) FROM claims WHERE state = 'open' AND expires_at < ?) AS overdue_claims`, db.dialect.time(overdue)).Scan(&load).Error
	return load, err
}
