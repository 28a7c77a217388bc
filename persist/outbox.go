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

// EventStillHolds is the condition that a row t of the outbox is not of an episode that has ended.
// An account's counters name its episode for as long as that lasts; see lua/alerts.lua.
// A frozen account must not have its card charged, so its events do not hold either.
const EventStillHolds = `(NOT t.in_episode OR EXISTS (
	SELECT 1 FROM accounts a WHERE a.id = t.account AND a.status <> 'frozen'
		AND a.counters LIKE '%"episode":"' || t.id || '"%'))`

// Event is a webhook that a commit adds to the outbox.
type Event struct {
	// ID is the row's own, so a commit never meets a row that is being delivered. The events of
	// one episode have another in their bodies, which they share.
	ID string
	At int64
	// Body is a ledger.Event as JSON.
	Body string
}

func newEvent(id string, event ledger.Event) Event {
	// Strings, integers and times in range always encode.
	body, _ := json.Marshal(event)
	return Event{ID: id, At: event.At.UnixMilli(), Body: string(body)}
}

// accountEvent has the same id whoever commits it, and however often.
func accountEvent(database string, at int64, event journal.Event) Event {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %d %d %s", database, event.Account, event.Version, at, event.Type))
	id := fmt.Sprintf("evt_%x", digest[:16])
	body := ledger.Event{
		ID:      id,
		Type:    event.Type,
		At:      journal.Time(at),
		Account: event.Account,
		Version: event.Version,
		Data:    json.RawMessage(event.Data),
	}
	var low struct {
		ledger.AvailableLow
		Episode string `json:"episode"`
	}
	if event.Type == ledger.EventAvailableLow && json.Unmarshal([]byte(event.Data), &low) == nil && low.Episode != "" {
		body.ID = low.Episode
		body.Data = low.AvailableLow
	}
	return newEvent(id, body)
}

func incidentEvent(incident ledger.Incident) Event {
	id := "evt_" + incident.ID
	return newEvent(id, ledger.Event{ID: id, Type: ledger.EventIncident, At: incident.At, Data: incident})
}

// Load counts the work that waits for the jobs.
func (db *DB) Load(ctx context.Context, overdue time.Time) (load ledger.Load, err error) {
	err = db.Raw(ctx, `SELECT (SELECT count(*) FROM outbox WHERE due_at IS NOT NULL) AS events,
		(SELECT count(*) FROM claims WHERE state = 'open' AND expires_at < ?) AS overdue_claims`, db.Time(overdue)).Scan(&load).Error
	return load, err
}
