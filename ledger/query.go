package ledger

import "time"

// Outcome is what became of one operation: its Result, unless there is a Problem.
type Outcome struct {
	Result  Result
	Problem *Problem
	// Ack is the ack that was given, which may be stronger than the one asked for.
	Ack Ack
}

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
	// Period is the length of a summary's rows.
	Period Period
	Paging
}

// Load counts work that waits in SQL for the background jobs.
type Load struct {
	// Events counts the webhooks not yet delivered.
	Events int64
	// OverdueClaims counts holds past their expiry and transfers stuck in flight.
	OverdueClaims int64
}
