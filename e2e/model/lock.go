package model

import (
	"net/http"
	"time"
)

// Lock closes the past before a time. It returns the code of its refusal, or "".
func (l *Ledger) Lock(before time.Time) string {
	switch {
	case before.Before(l.lockedBefore):
		return "period_locked"
	case before.After(l.now):
		return "invalid_request"
	default:
		l.lockedBefore = before
		return ""
	}
}

// Lock asks the service to close the past before a time.
func (c Caller) Lock(before time.Time) Reply {
	return c.Do(http.MethodPut, "/v1/lock", "", map[string]any{"before": before})
}
