package ledger

import (
	"cmp"
	"time"
)

// AccountStatus says what an account accepts.
type AccountStatus string

const (
	// Active accepts everything.
	Active AccountStatus = "active"
	// Frozen refuses new spending.
	Frozen AccountStatus = "frozen"
	// Closed is final.
	Closed AccountStatus = "closed"
)

// Kind says how an account checks what leaves it.
type Kind string

const (
	// Standard checks funds.
	Standard Kind = "standard"
	// Suspense is a register: money leaves only against the code that parked it.
	Suspense Kind = "suspense"
	// Unfunded is a budget with no money of its own. Its balance is minus what it has spent.
	Unfunded Kind = "unfunded"
)

const (
	// DefaultCurrency is ISO 4217's code for no currency.
	DefaultCurrency = "XXX"
	// DefaultScale is the scale of a currency for which ISO 4217 gives no decimals.
	DefaultScale = 2
)

// Terms is all that describes an account but its figures. Settings can be
// changed; the rest is fixed at creation.
type Terms struct {
	Currency string `json:"currency" is:"currency"`
	// Scale is the digits that people see after the decimal point.
	Scale int `json:"scale" min:"0" max:"9"`
	// Kind is suspense for a register, which has no funds check: money leaves
	// only against the code that parked it. An unfunded budget has no money of its own.
	Kind Kind `json:"kind" required:"true" enum:"standard,suspense,unfunded"`
	// Parent is the wallet or budget that this budget also spends from, to five levels.
	Parent string `json:"parent,omitempty" is:"id"`
	// Shards splits the account over this many partitions.
	Shards int `json:"shards,omitempty" min:"1" max:"64"`
	Settings
}

// Account is an account as a read gives it.
type Account struct {
	ID string `json:"id" is:"id"`
	Terms
	Balance int64 `json:"balance" is:"balance"`
	// Held is what open holds reserve.
	Held int64 `json:"held" is:"sum"`
	// Available is Balance less Held.
	Available int64 `json:"available"`
	// Restricted is the part of Available that is in grants with applies_to. A read of a past time leaves it out.
	Restricted int64 `json:"restricted,omitempty" is:"sum"`
	// Version is the number of the last entry.
	Version int64 `json:"version" min:"0"`
	// UpdatedAt is the time of the last entry.
	UpdatedAt time.Time `json:"updated_at"`
	// SettingsVersion is the version of the last settings or opening entry.
	SettingsVersion int64 `json:"settings_version,omitempty"`
	// Spendable is the largest debit that would pass now, but for the rate limit. It is absent
	// where no verdict can be had: in the past, on a register, and while Redis is away.
	Spendable *int64 `json:"spendable,omitempty"`
	// BlockedBy is the refusal that a debit would get when spendable is 0, and otherwise null.
	BlockedBy *Blocked `json:"blocked_by,omitempty" nullable:"true"`
	// SettingsRecorded comes with a read of a past time. If it is false, the settings of
	// that time are unknown, and these are the present ones.
	SettingsRecorded *bool `json:"settings_recorded,omitempty"`
}

// NewAccount is the request that creates an account. Only ID is required.
type NewAccount struct {
	ID string `json:"id" required:"true" is:"id"`
	// Currency is by default the parent's, and otherwise XXX.
	Currency string `json:"currency,omitempty" is:"currency"`
	// Scale is the digits that people see after the decimal point. By default it is the parent's,
	// or else the currency's decimals in ISO 4217, or else 2.
	Scale          *int  `json:"scale,omitempty" min:"0" max:"9"`
	OpeningBalance int64 `json:"opening_balance,omitempty" is:"balance"`
	// Kind is suspense for a register, which has no funds check: money leaves
	// only against the code that parked it. An unfunded budget has no money of its own.
	Kind Kind `json:"kind,omitempty" enum:"standard,suspense,unfunded" default:"standard"`
	// Parent is the wallet or budget that this budget also spends from, to five levels.
	Parent string `json:"parent,omitempty" is:"id"`
	// Shards splits the account over this many partitions.
	Shards int `json:"shards,omitempty" min:"1" max:"64"`
	Settings
}

// Created is one result of creating accounts in a batch: the account, or the
// reason why there is none.
type Created struct {
	*Account
	// Replayed says that the same request had already created it.
	Replayed bool     `json:"replayed,omitempty"`
	Error    *Problem `json:"error,omitempty"`
}

// Under returns a copy of a budget's request that has its parent's currency, scale and time
// zone wherever it names none of its own.
func (n NewAccount) Under(parent *Terms) NewAccount {
	n.Currency = cmp.Or(n.Currency, parent.Currency)
	n.Scale = cmp.Or(n.Scale, new(parent.Scale))
	n.Timezone = cmp.Or(n.Timezone, parent.Location().String())
	return n
}

// Terms fills in the defaults. For a budget, call [NewAccount.Under] first.
func (n *NewAccount) Terms() Terms {
	terms := Terms{
		Currency: cmp.Or(n.Currency, DefaultCurrency),
		Scale:    ScaleOf(n.Currency),
		Kind:     cmp.Or(n.Kind, Standard),
		Parent:   n.Parent,
		Settings: n.WithDefaults(),
	}
	if n.Scale != nil {
		terms.Scale = *n.Scale
	}
	if n.Shards != 1 {
		terms.Shards = n.Shards
	}
	return terms
}

// Low reports whether the account is below its low_available, without its restricted grants.
func (a *Account) Low() bool {
	return a.LowAvailable != nil && a.Available-a.Restricted < a.LowAvailable.Amount
}
