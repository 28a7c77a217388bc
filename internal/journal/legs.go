package journal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/hotledger/hotledger/ledger"
)

// Leg is what one entry pays to a receiver or, if it is a refund, takes back from one.
type Leg struct {
	// To is an account, or the shard of one.
	To     string
	Amount int64
	// Version is that of the receiver's entry, or 0 if the leg went to another partition.
	Version int64
}

// HasLegs reports whether the entry is the payer's side of money that moves between accounts.
func (e *Entry) HasLegs() bool { return e.Legs != "" || e.isOneLeg() }

// isOneLeg reports whether the entry has its only leg in Counterparty and PeerVersion, and no list.
// That is so for a posting, and for a transfer whose request had "to".
func (e *Entry) isOneLeg() bool {
	return e.Type == ledger.TransferOut && e.Legs == "" || e.Type == ledger.Posted && IsPostingOf(e.Account, e.Shown())
}

// LegList returns the entry's legs, in whichever form it has them.
func (e *Entry) LegList() []Leg {
	if e.isOneLeg() {
		return []Leg{{To: e.Counterparty, Amount: -e.Delta, Version: e.PeerVersion}}
	}
	if e.Legs == "" {
		return nil
	}
	legs := make([]Leg, 0, strings.Count(e.Legs, "{"))
	for rest := e.Legs; len(legs) < cap(legs); {
		var object string
		object, rest, _ = strings.Cut(rest, "}")
		legs = append(legs, parseLeg(object))
	}
	return legs
}

// parseLeg reads what withLeg has written. Damage gives a leg that reconcile finds no other side for.
func parseLeg(object string) (leg Leg) {
	_, rest, _ := strings.Cut(object, `"to":"`)
	leg.To, rest, _ = strings.Cut(rest, `","amount":`)
	amount, version, _ := strings.Cut(rest, `,"version":`)
	leg.Amount, _ = strconv.ParseInt(amount, 10, 64)
	if version != "" {
		leg.Version, _ = strconv.ParseInt(version, 10, 64)
	}
	return leg
}

// withLeg returns a JSON list of legs, which may be "", with one more. An account's id needs no escaping.
func withLeg(list string, leg Leg) string {
	b := make([]byte, 0, 256)
	if list == "" {
		b = append(b, '[')
	} else {
		b = append(append(b, list[:len(list)-1]...), ',')
	}
	b = append(append(b, `{"to":"`...), leg.To...)
	b = appendNumber(append(b, `","amount":`...), leg.Amount)
	if leg.Version != 0 {
		b = appendNumber(append(b, `,"version":`...), leg.Version)
	}
	return string(append(b, "}]"...))
}

// Shown is the leg as callers see it, with an account in place of its shard.
func (l Leg) Shown() ledger.Leg {
	account, _, _ := ledger.SplitShardID(l.To)
	return ledger.Leg{To: account, Amount: l.Amount}
}

// shownLegs gives the list of legs that the entry has, if it has one.
func (e *Entry) shownLegs() []ledger.Leg {
	if e.Legs == "" {
		return nil
	}
	legs := e.LegList()
	shown := make([]ledger.Leg, len(legs))
	for i, leg := range legs {
		shown[i] = leg.Shown()
	}
	return shown
}

// becomeOtherSide makes the entry the receiver's side of a leg of another, and tells that one so.
func (e *Entry) becomeOtherSide(payer *Entry) {
	e.Key = payer.Key
	e.Details = Details{
		Ref:          payer.RefForReceiver(),
		Counterparty: payer.Account,
		Code:         payer.Code,
		FromVersion:  payer.FromVersion,
		ToVersion:    payer.ToVersion,
		PeerVersion:  payer.Version,
		Metadata:     payer.Metadata,
		Actor:        payer.Actor,
		OccurredAt:   payer.OccurredAt,
	}
	if e.Type == ledger.Reversal {
		e.Forced = payer.Forced
	}
	if payer.Counterparty != "" {
		payer.PeerVersion = e.Version
	} else {
		payer.Legs = withLeg(payer.Legs, Leg{To: e.Account, Amount: e.Amount, Version: e.Version})
	}
}

// RefForReceiver is the ref of the receiver's side of a leg. A capture's hold is no concern of the receiver.
func (e *Entry) RefForReceiver() string {
	if e.Type == ledger.Capture {
		return ""
	}
	return e.Ref
}

// shortForm returns the operation with its legs in the one form that fingerprints have, so that
// "to" and a list of one leg are the same request, with or without the sum.
func shortForm(op *ledger.Operation) *ledger.Operation {
	short := *op
	short.Amount = op.Total()
	if len(op.Legs) == 1 && op.Type != ledger.Refund {
		short.To = op.Legs[0].To
		short.Legs = nil
	}
	return &short
}

// paysLegs reports whether a command is a payment with a list of legs.
func (c *Command) paysLegs() bool { return len(c.Legs) > 0 && c.Type != ledger.Refund }

var legsField = operationFields.Named("legs")

// appendWithoutLegAmounts is appendFields for such a payment, whose amounts go in CommandTexts.LegAmounts.
func (c *Command) appendWithoutLegAmounts(b []byte) []byte {
	b = appendFields(b, c.Operation, refField|legsField)
	before := `,"legs":[{"to":"`
	for _, leg := range c.Legs {
		b = append(append(b, before...), leg.To...)
		before = `"},{"to":"`
	}
	return append(b, `"}]`...)
}

func encodeLegAmounts(commands []*Command) []byte {
	if !slices.ContainsFunc(commands, (*Command).paysLegs) {
		return msgp.AppendArrayHeader(nil, 0)
	}
	lists := msgp.AppendArrayHeader(make([]byte, 0, 8*len(commands)), uint32(len(commands)))
	for _, c := range commands {
		lists = msgp.AppendArrayHeader(lists, uint32(len(c.Legs)))
		for _, leg := range c.Legs {
			lists = msgp.AppendInt64(lists, leg.Amount)
		}
	}
	return lists
}
