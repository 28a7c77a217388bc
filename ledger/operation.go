package ledger

import (
	"cmp"
	"slices"
	"time"
)

// Type is the type of an operation or of an entry.
type Type string

// The operations that callers send. Each but Transfer is also the type of the
// entry that it writes.
const (
	Debit    Type = "debit"
	Credit   Type = "credit"
	Transfer Type = "transfer"
	Hold     Type = "hold"
	Capture  Type = "capture"
	Release  Type = "release"
	Refund   Type = "refund"
	Void     Type = "void"
)

// OperationTypes lists the operations that callers send.
var OperationTypes = []Type{Debit, Credit, Transfer, Hold, Capture, Release, Refund, Void}

// bodyFields lists what each type takes besides metadata.
var bodyFields = map[Type][]string{
	Debit:    {"amount", "partial", "force", "code"},
	Credit:   {"amount", "code"},
	Transfer: {"to", "amount", "code"},
	Hold:     {"amount", "partial", "expires_in"},
	Capture:  {"ref", "amount", "final", "partial", "force"},
	Release:  {"ref"},
	Refund:   {"ref", "amount"},
	Void:     {"ref"},
}

// Takes reports whether an operation of this type has the named body field.
func (t Type) Takes(field string) bool {
	return field == "metadata" || slices.Contains(bodyFields[t], field)
}

// Operation is one request that moves or reserves money, named by its account
// and key. In JSON it is an item of a batch.
type Operation struct {
	Type    Type   `json:"type,omitempty"`
	Account string `json:"account,omitempty"`
	Key     string `json:"key,omitempty"`

	// Amount is in minor units. Zero on a capture or refund means all that is left.
	Amount int64 `json:"amount,omitempty"`
	// To is the account that receives a transfer.
	To string `json:"to,omitempty"`
	// Ref is the key of the operation that a capture, release, refund or void is about.
	Ref string `json:"ref,omitempty"`
	// Code names an item of a suspense register.
	Code string `json:"code,omitempty"`
	// Partial takes what funds and caps allow, if that is above zero.
	Partial bool `json:"partial,omitempty"`
	// Force skips funds, caps, the rate limit and a freeze.
	Force bool `json:"force,omitempty"`
	// Final, unless it is false, makes a capture free the rest of its hold.
	Final *bool `json:"final,omitempty"`
	// ExpiresIn is how long a hold lasts; zero means DefaultHold.
	ExpiresIn Duration `json:"expires_in,omitempty"`
	Metadata  Metadata `json:"metadata,omitempty"`
}

// KeepsHold reports whether a capture leaves the rest of its hold in place.
func (o *Operation) KeepsHold() bool { return o.Final != nil && !*o.Final }

// Lifetime is how long a hold lasts.
func (o *Operation) Lifetime() time.Duration {
	return cmp.Or(time.Duration(o.ExpiresIn), DefaultHold)
}

// Check refuses an operation that no state of the ledger could accept.
func (o *Operation) Check() *Problem {
	if !slices.Contains(OperationTypes, o.Type) {
		return Invalid("type %.40q is not one of %v", o.Type, OperationTypes)
	}
	if problem := cmp.Or(CheckID("account", o.Account), CheckKey("key", o.Key), o.checkAmount(), o.checkTarget()); problem != nil {
		return problem
	}
	if lifetime := o.Lifetime(); lifetime < time.Millisecond || lifetime > MaxHold {
		return Invalid("expires_in must be from 1ms to %dh", int(MaxHold.Hours()))
	}
	if o.Code != "" {
		return cmp.Or(CheckKey("code", o.Code), o.Metadata.Check())
	}
	return o.Metadata.Check()
}

// Refers reports whether operations of this type are about an earlier one.
func (t Type) Refers() bool { return t == Capture || t == Release || t == Refund || t == Void }

func (o *Operation) checkAmount() *Problem {
	switch {
	case o.Amount != 0:
		return CheckRange("amount", o.Amount, 1)
	case o.Type.Refers():
		return nil
	default:
		return Invalid("amount is required, as an integer from 1 to %d", MaxAmount)
	}
}

func (o *Operation) checkTarget() *Problem {
	switch {
	case o.Type == Transfer && o.To == o.Account:
		return Invalid("to must be another account than %q", o.Account)
	case o.Type == Transfer:
		return CheckID("to", o.To)
	case o.Type.Refers() && o.Ref == o.Key:
		return Invalid("ref must name another operation; this one needs a key of its own")
	case o.Type.Refers():
		return CheckKey("ref", o.Ref)
	default:
		return nil
	}
}

// Result is the reply to an operation that applied. The figures are the
// account's just after it, and never change on a replay.
type Result struct {
	Account string `json:"account"`
	Key     string `json:"key"`
	Type    Type   `json:"type"`
	// Amount is what was taken, given, reserved or freed.
	Amount int64 `json:"amount"`
	// Requested is the amount that a partial operation asked for.
	Requested int64     `json:"requested,omitempty"`
	Balance   int64     `json:"balance"`
	Held      int64     `json:"held"`
	Available int64     `json:"available"`
	Version   int64     `json:"version"`
	At        time.Time `json:"at"`
	To        string    `json:"to,omitempty"`
	Ref       string    `json:"ref,omitempty"`
	Code      string    `json:"code,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Shard is the shard of a split account whose figures these are.
	Shard    *int     `json:"shard,omitempty"`
	Metadata Metadata `json:"metadata,omitempty"`

	// Replayed is set in a batch. A single operation says so in a header.
	Replayed bool `json:"replayed,omitempty"`
	// Committed is set by a look-up: whether the operation is in SQL yet.
	Committed *bool `json:"committed,omitempty"`
}
