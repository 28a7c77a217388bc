package cache

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

var previewScript = newScript("preview")

// Previewed is the reply of the script preview.
type Previewed struct {
	Relation Relation
	// Needs comes with Need.
	Needs Needs
	// Previews come with OK. They are those of the first ids, as many as one call's work allowed.
	// That of an id which no account has is nil.
	Previews []*journal.Preview
}

// Preview asks the rules what accounts can spend, and stores nothing.
func (p *Partition) Preview(ctx context.Context, call *Call, ids []string, probe journal.Probe) (Previewed, error) {
	callText, err := p.encodeCall(call, nil)
	if err != nil {
		return Previewed{}, err
	}
	idsText, err := json.Marshal(ids)
	if err != nil {
		return Previewed{}, err
	}
	probeText, err := json.Marshal(probe)
	if err != nil {
		return Previewed{}, err
	}
	relation, reply, err := p.run(ctx, previewScript, &call.Found.Cursor, callText, idsText, probeText)
	if relation == Need {
		return Previewed{Relation: Need, Needs: decodeNeeds(reply, nil)}, nil
	}
	if relation != OK {
		return Previewed{Relation: relation}, err
	}

	standings, details := texts(reply[1]), list(reply[2])
	previews := make([]*journal.Preview, len(standings))
	for i, id := range ids[:len(standings)] {
		if standings[i] == "" && len(list(details[i])) == 0 {
			continue
		}
		preview := &journal.Preview{}
		preview.Account = id
		preview.At = number(reply[0])
		if err := decodePreview(preview, standings[i], list(details[i])); err != nil {
			return Previewed{}, err
		}
		if lookedUp := call.Found.Accounts[id]; lookedUp != nil && preview.State.Settings == "" {
			preview.State.Settings = lookedUp.Settings
		}
		previews[i] = preview
	}
	return Previewed{Relation: OK, Previews: previews}, nil
}

// decodePreview reads an account's standing and its details, either of which may be empty.
func decodePreview(preview *journal.Preview, standing string, details []any) error {
	if standing != "" {
		if err := preview.Unpack(standing); err != nil {
			return err
		}
	}
	if len(details) > 0 {
		if err := decodeDetails(preview, details); err != nil {
			return err
		}
	}
	// While SQL is away an ancestor may not be at hand, and there is then no verdict.
	if preview.BlockedBy != nil && preview.BlockedBy.Code == ledger.Unavailable {
		preview.Spendable = nil
		preview.BlockedBy = nil
		preview.Open = nil
		preview.Limits = nil
	}
	return nil
}

// decodeDetails reads the values that lua/preview.lua lists.
func decodeDetails(preview *journal.Preview, values []any) error {
	if err := preview.State.Unpack(preview.Account, text(values[0])); err != nil {
		return err
	}
	preview.Balance = preview.State.Balance
	preview.Counters = preview.State.Counters
	if len(values) > 1 {
		preview.State.Settings = text(values[1])
	}
	if len(values) <= 2 {
		return nil
	}

	if row := text(values[2]); row != "" {
		var caughtUp journal.State
		if err := caughtUp.Unpack(preview.Account, row); err != nil {
			return err
		}
		preview.Balance = caughtUp.Balance
		preview.Counters = caughtUp.Counters
	}
	preview.Open = new(number(values[3]) == 1)
	for _, limit := range list(values[4]) {
		figures := list(limit)
		preview.Limits = append(preview.Limits, journal.Progress{
			Allowed: number(figures[0]),
			Spent:   number(figures[1]),
			Left:    number(figures[2]),
		})
	}
	return nil
}
