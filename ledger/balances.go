package ledger

import "time"

// BalancesQuery asks for the figures of many accounts over one period.
type BalancesQuery struct {
	Prefix string
	// From is included, and a zero one is before every entry. To is not included, and must not be in the future.
	From, To time.Time
	Paging
}

// Balance is one account's figures over a period.
type Balance struct {
	Account  string `json:"account"`
	Currency string `json:"currency"`
	Scale    int    `json:"scale"`
	Kind     Kind   `json:"kind"`
	Parent   string `json:"parent,omitempty"`
	// Nested says that an ancestor is listed too. That has the same spending, so totals leave this account out.
	Nested  bool  `json:"nested,omitempty"`
	Opening int64 `json:"opening"`
	In      int64 `json:"in"`
	Out     int64 `json:"out"`
	Closing int64 `json:"closing"`
	// Overflow says that more money moved than a 64-bit integer holds. In and Out are then the
	// greatest one, and Opening and Closing are exact.
	Overflow bool `json:"overflow,omitempty"`
}

// InFlight is money that the accounts had sent to another partition, and that had not arrived or come back.
type InFlight struct {
	Currency string `json:"currency"`
	Scale    int    `json:"scale"`
	Opening  int64  `json:"opening"`
	Closing  int64  `json:"closing"`
}

// BalancesPage is a page of balances.
type BalancesPage struct {
	// To is the end of the period. Later pages keep it.
	To   time.Time `json:"to"`
	Data []Balance `json:"data"`
	// InFlight has each currency that had any. Only the first page has it.
	InFlight []InFlight `json:"in_flight,omitempty"`
	// Next is passed as "after" to get the following page, and is null at the end.
	Next *string `json:"next"`
}
