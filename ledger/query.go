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
	// Ref lists only the entries that are about this key, such as a hold's captures.
	Ref string
	// Period is the length of a summary's rows.
	Period Period
	Paging
}

// Load counts work that waits in SQL for the background jobs, and tells how near writes are to failing.
type Load struct {
	// Events counts the webhooks not yet delivered.
	Events int64
	// OverdueClaims counts holds past their expiry and transfers stuck in flight.
	OverdueClaims int64
	// MonthsLeft is the time until a month that has no partition of entries. It is the longest Duration where none is needed.
	MonthsLeft time.Duration
	// TimeAhead is how far the ledger's time is ahead of the instance's clock.
	TimeAhead time.Duration
	// ClockSkew is how far Redis's clock is from the instance's, and RedisFullness the share
	// of its maxmemory that is used. They are of the worst node that answers.
	ClockSkew     time.Duration
	RedisFullness float64
}
