package ledger

// EventData gives a zero value of the Data of each type of event.
func EventData() map[string]any {
	return map[string]any{
		EventBalanceLow: LowBalance{},
		EventIncident:   Incident{},
	}
}

// LowBalance is the data of the event balance.low.
type LowBalance struct {
	Balance    int64 `json:"balance" is:"balance"`
	LowBalance int64 `json:"low_balance" is:"balance"`
}
