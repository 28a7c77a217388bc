package journal

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

// Receipt is what the rules are told of an earlier operation; lua/keys.lua says what they make of it.
type Receipt struct {
	Type       ledger.Type `json:"type,omitzero"`
	Amount     int64       `json:"amount"`
	At         int64       `json:"at"`
	Covered    int64       `json:"covered,omitzero"`
	CoveredAt  int64       `json:"covered_at,omitzero"`
	Force      bool        `json:"force,omitzero"`
	OccurredAt int64       `json:"occurred_at,omitzero"`
	// Paid has the shares of the grants that paid, and Debts those of the debt that the operation made.
	Paid  jsontext.Value `json:"paid,omitzero"`
	Debts jsontext.Value `json:"debts,omitzero"`
	// Legs is a list as in Details, also where the entry has its one leg in another form.
	Legs jsontext.Value `json:"legs,omitzero"`
	// Metadata is that of a hold, which decides what restricted grants pay of its captures.
	Metadata jsontext.Value `json:"metadata,omitzero"`

	Voided bool `json:"voided,omitzero"`
	// Pointer is set if the receipt comes from the journal. Lost says that its record was gone.
	Pointer Pointer `json:"pointer,omitzero"`
	Lost    bool    `json:"lost,omitzero"`
}

// Receipt tells the rules of the entry that a key stands for.
func (e *Entry) Receipt() *Receipt {
	if e.Fingerprint == Voided {
		return &Receipt{Voided: true}
	}
	receipt := &Receipt{
		Type:       e.Type,
		Amount:     e.Amount,
		At:         e.At,
		Covered:    e.Covered,
		CoveredAt:  e.CoveredAt,
		Force:      e.Forced != 0,
		OccurredAt: e.OccurredAt,
	}
	if e.Paid != "" {
		receipt.Paid = jsontext.Value(e.Paid)
	} else if e.Delta < 0 && e.Grants != "" {
		receipt.Paid = jsontext.Value(e.Grants)
	}
	if e.Type == ledger.Hold && e.Metadata != "" {
		receipt.Metadata = jsontext.Value(e.Metadata)
	}
	if e.Debts != "" {
		receipt.Debts = jsontext.Value(e.Debts)
	}
	switch {
	case !e.HasLegs():
	case e.Retired:
		// What is left of it serves a replay, and is nothing to refund.
		receipt.Type = ""
	case e.Legs == "":
		receipt.Legs = jsontext.Value(withLeg("", e.LegList()[0]))
	default:
		receipt.Legs = jsontext.Value(e.Legs)
	}
	if receipt.Type == ledger.TransferOut {
		receipt.Type = ledger.Transfer
	}
	return receipt
}
