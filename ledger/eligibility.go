package ledger

// Eligibility says whether an account can spend.
type Eligibility struct {
	Account string `json:"account" is:"id"`
	// Spendable is as it was when the event was made. It is absent on a register.
	Spendable *int64 `json:"spendable,omitempty"`
	// BlockedBy is the refusal that a debit would get, or null. It is absent on a register.
	BlockedBy *Blocked `json:"blocked_by,omitempty" nullable:"true"`
}

// Blocked reports whether the account refuses every debit.
func (e *Eligibility) Blocked() bool { return e.BlockedBy != nil && e.BlockedBy.Code != "" }
