package journal

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// The commands that only the service sends, beside Opening, Changed, Expiry and Posted.
const (
	// Accept offers money in flight to its receiver.
	Accept ledger.Type = "accept"
	// Settle tells the sender the receiver's verdict.
	Settle ledger.Type = "settle"
	// Upkeep writes what time has done to an account. It has no entry of its own.
	Upkeep ledger.Type = "upkeep"
)

// The refusals that the rules give and callers never see.
const (
	// Outdated refuses a command that was made from a state that has since changed.
	Outdated ledger.Code = "outdated"
	// Split refuses a command for an account whose shards must take it.
	Split ledger.Code = "split"
	// Backlogged refuses a command while too much waits for SQL.
	Backlogged ledger.Code = "backlog"
)

// Command is an operation as the script takes it. Its Type names the rule, which
// reads the operation's fields and those of Args by their JSON names.
type Command struct {
	*ledger.Operation
	// Fingerprint is as an entry's.
	Fingerprint string
	// Actor is the name of the caller's API key.
	Actor string
	// Unit makes the command the first of an atomic batch of that many.
	Unit int
	// Remote says that To is in another partition. Receiver is then its settings, if it exists.
	Remote   bool
	Receiver string
	// Args is nil, or a struct of what the service adds. Each rule lists its own.
	Args any

	metadata string
}

// NewCommand takes a caller's operation, which must not change afterwards.
func NewCommand(op *ledger.Operation, actor string) Command {
	c := Command{Operation: op, Fingerprint: Implied, Actor: actor}
	if op.Type != ledger.Debit || !Plain(op) {
		c.Fingerprint = Base36(Fingerprint(op))
	}
	if len(op.Metadata) > 0 {
		c.metadata = encodeMetadata(op.Metadata)
	}
	return c
}

// OwnCommand makes a command under one of the service's own keys.
func OwnCommand(op ledger.Operation, args any) Command {
	return Command{Operation: &op, Fingerprint: Own, Args: args}
}

// Like gives the command the metadata and the actor of the entry that it follows from.
func (c Command) Like(e *Entry) Command {
	c.metadata, c.Actor = e.Metadata, e.Actor
	return c
}

// With returns a copy whose operation is changed. The engine may still be reading the first.
func (c Command) With(change func(*ledger.Operation)) Command {
	c.Operation = new(*c.Operation)
	change(c.Operation)
	return c
}

// ID names the command's operation.
func (c *Command) ID() KeyID { return KeyID{c.Account, c.Key} }

// Mergeable reports whether the command is a plain debit.
func (c *Command) Mergeable() bool { return c.Fingerprint == Implied && c.Args == nil }

// Bare reports whether the command has only a type, an account, a key and an amount.
func (c *Command) Bare() bool {
	return c.Mergeable() && c.metadata == "" && c.Actor == "" && c.Unit == 0
}

// Size is about the bytes of text that the command adds to a record.
func (c *Command) Size() int {
	size := len(c.Account) + len(c.Key) + len(c.metadata) + len(c.Receiver)
	if sized, ok := c.Args.(interface{ Size() int }); ok {
		size += sized.Size()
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
		b = appendText(append(appendText(append(b, ','), name), ':'), m[name])
	}
	b[0] = '{'
	return string(append(b, '}'))
}

// AppendArgs writes all but the command's type, account, key and amount as a JSON object.
func (c *Command) AppendArgs(b []byte) ([]byte, error) {
	b = appendText(append(b, `{"fingerprint":`...), c.Fingerprint)
	if c.metadata != "" {
		b = appendText(append(b, `,"metadata":`...), c.metadata)
	}
	if c.Actor != "" {
		b = appendText(append(b, `,"actor":`...), c.Actor)
	}
	if c.Unit > 0 {
		b = appendNumber(append(b, `,"unit":`...), int64(c.Unit))
	}
	if c.Remote {
		b = append(b, `,"remote":true`...)
	}
	if c.Receiver != "" {
		b = appendText(append(b, `,"receiver":`...), c.Receiver)
	}
	if c.Fingerprint != Implied {
		b = AppendFields(b, c.Operation)
	}
	if c.Args != nil {
		object, err := json.Marshal(c.Args, json.OmitZeroStructFields(true))
		if err != nil {
			return nil, err
		}
		if members := object[1 : len(object)-1]; len(members) > 0 {
			b = append(append(b, ','), members...)
		}
	}
	return append(b, '}'), nil
}

// Verdict is the script's answer to one command.
type Verdict struct {
	// Entry is the command's, unless there is a Problem. With the problem
	// already_applied it is the entry that the void found.
	Entry    *Entry
	Replayed bool
	Problem  *ledger.Problem
}
