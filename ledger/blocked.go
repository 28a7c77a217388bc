package ledger

import (
	"encoding/json"
	"time"
)

// Blocked is the refusal that a debit would get.
type Blocked struct {
	// Account is the one that refuses, which may be an ancestor.
	Account string `json:"account"`
	Code    Code   `json:"code"`
	// RetryAt is no later than the first time at which the refusal may end by itself.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// MarshalJSON writes an empty Blocked as null. So an account that nothing blocks has a
// blocked_by of null, and one for which there is no verdict has no blocked_by at all.
func (b Blocked) MarshalJSON() ([]byte, error) {
	if b.Code == "" {
		return []byte("null"), nil
	}
	type plain Blocked
	return json.Marshal(plain(b))
}

// Blocked reports whether the account is known to refuse every debit.
func (a *Account) Blocked() bool { return a.BlockedBy != nil && a.BlockedBy.Code != "" }
