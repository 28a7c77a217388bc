package ledger

import "time"

// The types of event.
const (
	// EventAvailableLow has the data available, low_available and cause.
	EventAvailableLow = "available.low"
	// EventGrantLapsed has the data grant and amount.
	EventGrantLapsed = "grant.lapsed"
	// EventIncident has an Incident as its data.
	EventIncident = "incident"
)

// Event is the body of a webhook. EventData gives the shape of Data for each type.
type Event struct {
	ID      string    `json:"id"`
	Type    string    `json:"type"`
	At      time.Time `json:"at"`
	Account string    `json:"account,omitempty"`
	Version int64     `json:"version,omitempty"`
	Data    any       `json:"data"`
}

// EventData gives a zero value of the Data of each type of event.
func EventData() map[string]any {
	return map[string]any{
		EventAvailableLow: AvailableLow{},
		EventGrantLapsed:  GrantLapsed{},
		EventIncident:     Incident{},
	}
}

// AvailableLow is the data of the event available.low.
type AvailableLow struct {
	// Available leaves out the grants that are restricted.
	Available    int64 `json:"available" is:"balance"`
	LowAvailable int64 `json:"low_available" is:"balance"`
	// Cause is the type of the entry that caused the event. It is reminder if a cooldown held the event back.
	Cause string `json:"cause,omitempty" open:"debit,hold,capture,renewal,expiry,transfer_out,lapse,reminder"`
}

// GrantLapsed is the data of the event grant.lapsed.
type GrantLapsed struct {
	Grant  string `json:"grant" is:"key"`
	Amount int64  `json:"amount" is:"amount"`
}
