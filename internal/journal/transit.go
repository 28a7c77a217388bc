package journal

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// Transit names one leg whose receiver is in another partition. While it is under way its payer has
// a claim of the kind ClaimTransit with this name; lua/legs.lua makes it.
type Transit struct {
	Payer, Receiver string
	// Name is the payer's key, and then one of the marks below and the receiver. The one leg of a
	// posting, or of a transfer whose request had "to", has the key alone.
	Name string
}

// The marks that tell a leg of a payment from one of a refund.
const (
	paysMark     = "§to/"
	reversesMark = "§from/"
)

// Key is that of the payer's entry.
func (t Transit) Key() KeyID {
	key, _, _ := strings.Cut(t.Name, paysMark)
	key, _, _ = strings.Cut(key, reversesMark)
	return KeyID{Account: t.Payer, Key: key}
}

// Reverses reports whether the leg is a refund's, whose money leaves the receiver first and reaches the payer last.
func (t Transit) Reverses() bool { return strings.Contains(t.Name, reversesMark) }

// Verdict names the entry with which the receiver accepts or rejects the leg.
func (t Transit) Verdict() KeyID {
	return KeyID{Account: t.Receiver, Key: AcceptKey(t.Payer, t.Key().Key)}
}

// Settlement names the entry that ends the leg on its payer.
func (t Transit) Settlement() KeyID { return KeyID{Account: t.Payer, Key: SettleKey(t.Name)} }

// Claim names the payer's claim.
func (t Transit) Claim() ClaimID { return ClaimID{Account: t.Payer, Kind: ClaimTransit, Name: t.Name} }

// Transit returns the leg that a claim of the kind ClaimTransit stands for.
func (c *Claim) Transit() Transit {
	return Transit{Payer: c.Account, Receiver: c.Counterparty, Name: c.Name}
}

// TransitOf names a leg of the entry that went to another partition.
func (e *Entry) TransitOf(leg Leg) Transit {
	transit := Transit{Payer: e.Account, Receiver: leg.To, Name: e.Key}
	switch {
	case e.Type == ledger.Refund:
		transit.Name += reversesMark + leg.To
	case e.Legs != "":
		transit.Name += paysMark + leg.To
	}
	return transit
}

// WentInTransit reports whether any leg of the entry went to another partition.
func (e *Entry) WentInTransit() bool {
	if e.Legs == "" {
		return e.PeerVersion == 0 && e.isOneLeg()
	}
	return strings.Count(e.Legs, `"version":`) < strings.Count(e.Legs, "{")
}

// ReceiverDelta is what a leg of the entry does to its receiver's balance.
func (e *Entry) ReceiverDelta(leg Leg) int64 {
	if e.Type == ledger.Refund {
		return -leg.Amount
	}
	return leg.Amount
}

// Receiver is an account in another partition, which the script cannot read.
type Receiver struct {
	ID string
	// State is nil if there is no such account.
	State *State
	// HasCode says that it has an item with the command's code already.
	HasCode bool
}

// appendReceivers writes the member "remote" of an op; see lua/legs.lua. Only a refund needs their figures.
func (c *Command) appendReceivers(b []byte) []byte {
	before := `,"remote":{`
	for _, receiver := range c.Remote {
		b = append(appendText(append(b, before...), receiver.ID), ':')
		before = ","
		switch {
		case receiver.State == nil:
			b = append(b, "{}"...)
		case c.Type == ledger.Refund:
			account := receiver.State.LookedUp()
			account.Settings = ""
			// The figures have been parsed, so they encode.
			object, _ := json.Marshal(account)
			b = append(b, object...)
		default:
			// The rule refuses as damaged a receiver whose settings cannot be read.
			terms, _ := TermsForRules(receiver.State.Settings)
			b = appendText(append(b, `{"terms":`...), terms)
			if receiver.HasCode {
				b = append(b, `,"has_code":true`...)
			}
			b = append(b, '}')
		}
	}
	return append(b, '}')
}

// Reversing is what the script cannot find out by itself about a refund whose original has legs.
// lua/reversals.lua reads it. For most refunds it is all zero.
type Reversing struct {
	// Unread says that Go could not read the original, and so does not know which receivers are remote.
	Unread bool `json:"unread"`
	// Settled says that each leg of the original that went to another partition has its verdict.
	// CameBack has the receivers that rejected theirs.
	Settled  bool            `json:"settled"`
	CameBack map[string]bool `json:"came_back"`
	// MayNotTransfer says that the caller lacks the rights of a transfer.
	MayNotTransfer bool `json:"may_not_transfer"`
	// Scope is the caller's, unless that is every account.
	Scope []ScopeSpan `json:"scope"`
}

// ScopeSpan is one id if it is Exact, and otherwise all that start with Prefix.
type ScopeSpan struct {
	Prefix string `json:"prefix"`
	Exact  bool   `json:"exact"`
}
