package ledger

import "time"

// Lock closes the past. No operation can be dated before it, so a report of an earlier time never changes.
type Lock struct {
	// Before is the first moment that is still open. It is absent if nothing has been locked.
	Before time.Time `json:"before,omitzero"`
}

// NewLock is the request that moves the lock forward.
type NewLock struct {
	// Before is the first moment that stays open. It cannot be in the future, or before the present lock.
	Before time.Time `json:"before" required:"true"`
}

// Check refuses a request that has no time.
func (l *NewLock) Check() *Problem {
	if l.Before.UnixMilli() <= 0 {
		return Invalid("before is required, and must be a time after 1970, such as 2026-04-01T00:00:00Z")
	}
	return nil
}
