package journal

import (
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// The commands that only the service sends, beside Opening, Changed, Expiry and Posted.
const (
	// Accept offers money in transit to its receiver.
	Accept ledger.Type = "accept"
	// Settle tells the sender the receiver's verdict.
	Settle ledger.Type = "settle"
	// CatchUp writes the scheduled entries of an account. It has no entry of its own.
	CatchUp ledger.Type = "catch_up"
	// Lock has a partition commit a record that states the ledger's lock. It has no account and no entry.
	Lock ledger.Type = "lock"
)

// The refusals that the rules give and callers never see.
const (
	// Outdated refuses a command that was made from a state that has since changed.
	Outdated ledger.Code = "outdated"
	// Split refuses a command for an account whose shards must take it.
	Split ledger.Code = "split"
	// ShortShard refuses a posting or a refund that would take a shard below zero. Its problem's
	// Remaining is the amount that the shard must have.
	ShortShard ledger.Code = "short_shard"
	// Unsettled refuses a refund whose original has a leg that Go must first settle.
	Unsettled ledger.Code = "unsettled"
	// Backlogged refuses a command while too much waits for SQL.
	Backlogged ledger.Code = "backlog"
)

// Command is an operation as the script takes it. Its Type names the rule, which reads the fields of
// the operation and of the Extra by their JSON names.
type Command struct {
	*ledger.Operation
	// Fingerprint is as an entry's.
	Fingerprint string
	// Actor is the name of the caller's API key.
	Actor string
	// Unit makes the command the first of an atomic batch of that many.
	Unit int
	// Remote has the receivers that are in other partitions.
	Remote []Receiver
	// Reversing is nil except on some refunds.
	Reversing *Reversing
	// Extra is nil unless the service has something to add.
	Extra *Extra

	metadata string
}

// Extra is what the service adds to an operation, for its rule or for its entry.
type Extra struct {
	// Settings are all those of an account that is opened or changed, and Previous the ones that they replace.
	Settings string `json:"settings"`
	Previous string `json:"previous"`
	// SettingsVersion is the one that the caller of a change has named.
	SettingsVersion int64 `json:"settings_version"`
	// Apply says when a changed allowance counts. It is empty for the next period.
	Apply ledger.Apply `json:"apply"`
	// DryRun has a change refused with the code DryRun, which says what it would have done.
	DryRun bool `json:"dry_run"`
	// NewestBudget is the newest that was found under an account which is to be closed.
	NewestBudget string `json:"newest_budget"`

	// EntryType is that of the entry which an Accept or a Settle writes.
	EntryType ledger.Type `json:"-"`
	// Counterparty is the other account of money in transit.
	Counterparty string `json:"counterparty"`
	// Transit is the name of the leg that a Settle ends, and Reverses says that it is a refund's.
	Transit  string `json:"transit"`
	Reverses bool   `json:"reverses"`
	// VerdictAt is when the receiver gave its verdict, by the time of its own partition.
	VerdictAt int64 `json:"verdict_at"`
	// WasSpending says that money which comes back was counted against the caps.
	WasSpending bool `json:"was_spending"`
	// Rejected says that the key to void is that of a transfer which its receiver rejected.
	Rejected bool `json:"rejected"`

	// A posting covers the entries from FromVersion to ToVersion, the last of which has the time ToAt.
	// It applies only if its account has posted as far as After.
	After       int64 `json:"after"`
	FromVersion int64 `json:"-"`
	ToVersion   int64 `json:"to_version"`
	ToAt        int64 `json:"to_at"`

	// OccurredAt is a date that the service gives. It may be of any age, but the lock refuses it as a caller's.
	OccurredAt int64 `json:"occurred_at"`

	// These only fill the entry's columns of the same names.
	ShownKey  string `json:"-"`
	Changes   string `json:"-"`
	Requested int64  `json:"-"`
}

// NewCommand takes a caller's operation, which must not change afterwards.
func NewCommand(op *ledger.Operation, actor string) Command {
	c := Command{Operation: op, Fingerprint: Implied, Actor: actor}
	if op.Type != ledger.Debit || !Plain(op) {
		c.Fingerprint = Base36(Fingerprint(op))
	}
	if op.Amount == 0 && len(op.Legs) > 0 {
		c = c.With(func(op *ledger.Operation) { op.Amount = op.Total() })
	}
	if len(op.Metadata) > 0 {
		c.metadata = encodeMetadata(op.Metadata)
	}
	return c
}

// OwnCommand makes a command under one of the service's own keys.
func OwnCommand(op ledger.Operation, extra *Extra) Command {
	return Command{Operation: &op, Fingerprint: Own, Extra: extra}
}

// Like gives the command the metadata and the actor of the entry that it follows from.
func (c Command) Like(e *Entry) Command {
	c.metadata = e.Metadata
	c.Actor = e.Actor
	return c
}

// With returns a copy whose operation is changed. The engine may still be reading the first.
func (c Command) With(change func(*ledger.Operation)) Command {
	c.Operation = new(*c.Operation)
	change(c.Operation)
	return c
}

// HasKey reports whether the command, if it applies, writes an entry under its key.
func (c *Command) HasKey() bool { return c.Type != CatchUp && c.Type != Lock }

// ID names the command's operation.
func (c *Command) ID() KeyID { return KeyID{c.Account, c.Key} }

// RefID names the operation that the command refers to.
func (c *Command) RefID() KeyID { return KeyID{c.Account, c.Ref} }

// Size is about the bytes of text that the command adds to a script call.
func (c *Command) Size() int {
	size := len(c.Account) + len(c.Key) + len(c.Ref) + len(c.metadata)
	for _, leg := range c.Legs {
		size += len(leg.To) + len(`{"to":"","amount":1000},`)
	}
	for _, receiver := range c.Remote {
		if receiver.State != nil {
			size += len(receiver.State.Settings) + len(receiver.State.Counters)
		}
	}
	if c.Extra != nil {
		size += len(c.Extra.Settings) + len(c.Extra.Previous) + len(c.Extra.Changes)
	}
	return size
}

// Repeats reports whether the command is the request that made an entry.
func (c *Command) Repeats(e *Entry) bool {
	switch {
	case e.Fingerprint == Lost:
		return true
	case c.Fingerprint != Implied:
		return c.Fingerprint == e.Request()
	case e.Fingerprint == Implied && c.Amount == e.Amount && c.metadata == e.Metadata:
		return true
	default:
		return Base36(Fingerprint(c.Operation)) == e.Request()
	}
}

// encodeMetadata writes JSON with sorted names.
func encodeMetadata(m ledger.Metadata) string {
	names := make([]string, 0, ledger.MaxMetadataPairs)
	for name := range m {
		names = append(names, name)
	}
	slices.Sort(names)
	b := make([]byte, 0, 256)
	for _, name := range names {
		b = appendText(append(b, ','), name)
		b = appendText(append(b, ':'), m[name])
	}
	b[0] = '{'
	return string(append(b, '}'))
}

// Verdict is the script's answer to one command.
type Verdict struct {
	// Entry is the command's, unless there is a Problem. With the problem
	// already_applied it is the entry that the void found.
	Entry    *Entry
	Replayed bool
	Problem  *ledger.Problem
	// Ending is added by routing, if the entry sent legs to other partitions.
	Ending *Ending
}
