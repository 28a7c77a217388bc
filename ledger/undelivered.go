package ledger

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
)

// The states of an event that has not been delivered.
const (
	// StatePending is still being tried.
	StatePending = "pending"
	// StateFailed was tried for 72 hours, and is tried no more unless it is sent again.
	StateFailed = "failed"
)

// UndeliveredEvent is an event that one receiver has not taken. It is kept for 30 days.
type UndeliveredEvent struct {
	ID      string    `json:"id"`
	Type    string    `json:"type"`
	At      time.Time `json:"at"`
	Account string    `json:"account,omitempty"`
	Version int64     `json:"version,omitempty"`
	// Data is that of the event, whose fields are those up to here.
	Data json.RawMessage `json:"data"`

	// Receiver is the host of its --webhook-url, a slash, and a hash of that URL.
	Receiver string `json:"receiver"`
	// State is pending while the event is still being tried, and failed after 72 hours of that.
	State    string `json:"state" open:"pending,failed"`
	Attempts int    `json:"attempts"`
	// Error says how the last attempt failed.
	Error string `json:"error,omitempty"`
}

// EventFilter chooses among the undelivered events. Each field that is set must match, so with none it chooses all.
type EventFilter struct {
	ID       string `json:"id,omitempty" is:"key"`
	Type     string `json:"type,omitempty" enum:"available.low,grant.lapsed,incident"`
	Account  string `json:"account,omitempty" is:"id"`
	Receiver string `json:"receiver,omitempty" is:"key"`
	State    string `json:"state,omitempty" enum:"pending,failed"`
}

var eventFilterFields = declared.Of[EventFilter]()

// Check refuses a filter that no event could match.
func (f *EventFilter) Check() *Problem {
	return checkFields("", eventFilterFields.Fields, reflect.ValueOf(f).Elem())
}

// Resent is the reply to sending events again.
type Resent struct {
	// Count is how many are now due, where an event counts once for each receiver.
	Count int64 `json:"count"`
}
