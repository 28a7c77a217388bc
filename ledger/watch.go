package ledger

// AccountQuery selects live accounts. Each condition that is set must hold.
type AccountQuery struct {
	Prefix string
	// Parent leaves only the budgets directly under this account.
	Parent string
	// Contains is any part of the id, in any case.
	Contains string
	// Attention leaves only the accounts that are blocked or low.
	Attention bool
	Paging
}

// Low reports whether the account is below its low_available.
func (a *Account) Low() bool {
	return a.LowAvailable != nil && a.Available < a.LowAvailable.Amount
}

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
