package ledger

import "time"

// Status is the health of the service as one instance sees it.
type Status struct {
	// Writable says whether every partition takes writes under the default ack.
	Writable bool `json:"writable"`
	// Ack is this instance's default.
	Ack Ack `json:"ack" enum:"database,journal"`
	// Role is what the caller's API key may do: read, spend or admin.
	Role string `json:"role" open:"read,spend,admin"`
	// Caller is the name of that key, and Operations the types of operation that it may send.
	Caller     string   `json:"caller,omitempty"`
	Operations []string `json:"operations"`
	// Scoped says that the caller may see only some accounts. The backlog, the incidents and the
	// refusals are then withheld, and the traffic is only that of its own among the busiest.
	Scoped bool   `json:"scoped,omitempty"`
	Stores Stores `json:"stores"`
	// Backlog counts the operations that are in the journal and not yet in SQL.
	Backlog int64 `json:"backlog"`
	// LagMS is the age of the oldest of them, in milliseconds.
	LagMS      int64             `json:"lag_ms"`
	Partitions []PartitionStatus `json:"partitions"`
	// Incidents are the most recent ones, newest first.
	Incidents []Incident `json:"incidents"`
	// Instances counts the running instances, over which Traffic is summed.
	Instances int     `json:"instances"`
	Traffic   Traffic `json:"traffic"`
	// TestClock is the ledger's time, if it goes by a test clock.
	TestClock time.Time `json:"test_clock,omitzero"`
}

// Stores is the health of both stores.
type Stores struct {
	Redis    Store `json:"redis"`
	Database Store `json:"database"`
}

// Store is the health of one store.
type Store struct {
	// Kind is redis or embedded; postgres or sqlite.
	Kind  string `json:"kind" open:"redis,embedded,postgres,sqlite"`
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
}

// PartitionStatus is the health of one partition.
type PartitionStatus struct {
	Partition int  `json:"partition"`
	Writable  bool `json:"writable"`
	// Generation rises each time that Redis is rebuilt from SQL.
	Generation int64 `json:"generation"`
	Backlog    int64 `json:"backlog"`
	LagMS      int64 `json:"lag_ms"`
	// Problem says why the partition is not writable.
	Problem string `json:"problem,omitempty"`
}

// Traffic is the load of the last second.
type Traffic struct {
	OperationsPerSecond float64 `json:"operations_per_second" min:"0"`
	RefusalsPerSecond   float64 `json:"refusals_per_second" min:"0"`
	// Busiest lists up to ten accounts, busiest first. Their rates are those of the last 30 seconds.
	Busiest []Busy `json:"busiest"`
}

// Busy is the load on one account, refusals included.
type Busy struct {
	Account             string  `json:"account"`
	OperationsPerSecond float64 `json:"operations_per_second" min:"0"`
	// RefusalsPerSecond is how many of them were refused.
	RefusalsPerSecond float64 `json:"refusals_per_second" min:"0"`
}

// Incident records that Redis was out of step with SQL and was rebuilt.
type Incident struct {
	ID        string    `json:"id"`
	At        time.Time `json:"at"`
	Partition int       `json:"partition"`
	// Generation is the one that began with the incident.
	Generation int64 `json:"generation"`
	// Kind is redis_empty, redis_behind, redis_diverged, redis_damaged,
	// entry_mismatch, repair, redis_discarded or time_mended.
	Kind   string `json:"kind" open:"redis_empty,redis_behind,redis_diverged,redis_damaged,entry_mismatch,repair,redis_discarded,time_mended"`
	Detail string `json:"detail"`
	// Orphaned counts the operations found in Redis that could not be committed.
	Orphaned int64 `json:"orphaned"`
}

// Load counts work that waits in SQL for the background jobs, and tells how near writes are to failing.
type Load struct {
	// Events counts the webhooks not yet delivered.
	Events int64
	// OverdueClaims counts holds past their expiry and transfers stuck in transit.
	OverdueClaims int64
	// MonthsLeft is the time until a month that has no partition of entries. Where the
	// database needs none, it is the longest Duration.
	MonthsLeft time.Duration
	// TimeAhead is how far the ledger's time is ahead of the instance's clock.
	TimeAhead time.Duration
	// ClockSkew is how far Redis's clock is from the instance's, and RedisFullness the share
	// of its maxmemory that is used. They are of the worst node that answers.
	ClockSkew     time.Duration
	RedisFullness float64
}
