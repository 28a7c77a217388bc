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

	replies := list(reply[1])
	previews := make([]*journal.Preview, len(replies))
	for i, values := range replies {
		if len(list(values)) == 0 {
			continue
		}
		previews[i] = &journal.Preview{At: number(reply[0])}
		if err := decodePreview(previews[i], ids[i], list(values)); err != nil {
			return Previewed{}, err
		}
		if previews[i].State.Settings == "" && call.Found.Accounts[ids[i]] != nil {
			previews[i].State.Settings = call.Found.Accounts[ids[i]].Settings
		}
	}
	return Previewed{Relation: OK, Previews: previews}, nil
}

// decodePreview reads the values that lua/preview.lua lists.
func decodePreview(preview *journal.Preview, id string, values []any) error {
	if err := preview.State.Unpack(id, text(values[0])); err != nil {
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
		if err := caughtUp.Unpack(id, row); err != nil {
			return err
		}
		preview.Balance = caughtUp.Balance
		preview.Counters = caughtUp.Counters
	}
	preview.Lasts = number(values[4])
	blocked := &ledger.Blocked{}
	if len(values) > 7 {
		said := decodeRefusal(values[7:])
		blocked = &ledger.Blocked{Code: said.code, Account: said.account, RetryAt: journal.Time(said.retryAt)}
	}
	// While SQL is away an ancestor may not be at hand, and there is then no verdict.
	if blocked.Code == ledger.Unavailable {
		return nil
	}
	preview.Open = new(number(values[5]) == 1)
	for _, limit := range list(values[6]) {
		figures := list(limit)
		preview.Limits = append(preview.Limits, journal.Progress{
			Allowed: number(figures[0]),
			Spent:   number(figures[1]),
			Left:    number(figures[2]),
		})
	}
	if spendable := number(values[3]); spendable >= 0 {
		preview.Spendable = &spendable
		preview.BlockedBy = blocked
	}
	return nil
}
