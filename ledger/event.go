package ledger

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
	Available    int64 `json:"available" is:"balance"`
	LowAvailable int64 `json:"low_available" is:"balance"`
}

// GrantLapsed is the data of the event grant.lapsed.
type GrantLapsed struct {
	Grant  string `json:"grant" is:"key"`
	Amount int64  `json:"amount" is:"amount"`
}
