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
	ID string
	At int64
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

// Load counts the work that waits for the jobs.
func (db *DB) Load(ctx context.Context, overdue time.Time) (load ledger.Load, err error) {
	err = db.Raw(ctx, `SELECT (SELECT count(*) FROM outbox) AS events,
		(SELECT count(*) FROM claims WHERE state = 'open' AND expires_at < ?) AS overdue_claims`, db.Time(overdue)).Scan(&load).Error
	return load, err
}
