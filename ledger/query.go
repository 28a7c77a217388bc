package ledger

import "time"

// Paging asks for one page of a list. After is the Next of the page before.
type Paging struct {
	After string
	Limit int
}

// HistoryQuery selects part of an account's history. A zero time leaves that
// end of the range open.
type HistoryQuery struct {
	Account string
	// Shard picks one shard of a split account, in place of the whole.
	Shard    *int
	From, To time.Time
	// Descending lists entries newest first.
	Descending bool
	// Ref lists only the entries that are about this key, such as a hold's captures.
	Ref string
	// Period is the length of a summary's rows.
	Period Period
	Paging
}

// HoldQuery selects an account's open holds.
type HoldQuery struct {
	Account string
	// Budgets adds those of all the budgets under it.
	Budgets bool
	// Charged lists, in place of the open ones, those that were charged when they expired and are not yet corrected.
	Charged bool
	Paging
}

// Page is one page of a list.
type Page[T any] struct {
	Data []T `json:"data"`
	// Next is passed as "after" to get the following page, and is null at the end.
	Next *string `json:"next"`
}

// AccountQuery selects live accounts. Each condition that is set must hold.
type AccountQuery struct {
	Prefix string
	// Parent leaves only the budgets directly under this account.
	Parent string
	// Contains is any part of the id, in any case.
	Contains string
	// Attention leaves only the accounts that are blocked or low.
	Attention bool
	// Amount, with Attention, has an account count as blocked if it cannot spend so much.
	Amount int64
	Paging
}
