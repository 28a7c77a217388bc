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
	// Outlooks come with OK. They are those of the first ids, as many as one call's work allowed.
	// That of an id which no account has is nil.
	Outlooks []*journal.Outlook
}

// Preview asks the rules what accounts can spend, and stores nothing.
func (p *Partition) Preview(ctx context.Context, call *Call, ids []string) (Previewed, error) {
	callText, err := p.encodeCall(call, false)
	if err != nil {
		return Previewed{}, err
	}
	idsText, err := json.Marshal(ids)
	if err != nil {
		return Previewed{}, err
	}
	relation, reply, err := p.run(ctx, previewScript, &call.Found.Cursor, callText, idsText)
	if relation == Need {
		return Previewed{Relation: Need, Needs: decodeNeeds(reply)}, nil
	}
	if relation != OK {
		return Previewed{Relation: relation}, err
	}

	previews := list(reply[1])
	outlooks := make([]*journal.Outlook, len(previews))
	for i, preview := range previews {
		if len(list(preview)) == 0 {
			continue
		}
		outlooks[i] = &journal.Outlook{At: number(reply[0])}
		if err := decodePreview(outlooks[i], ids[i], list(preview)); err != nil {
			return Previewed{}, err
		}
		if outlooks[i].State.Settings == "" && call.Found.Accounts[ids[i]] != nil {
			outlooks[i].State.Settings = call.Found.Accounts[ids[i]].Settings
		}
	}
	return Previewed{Relation: OK, Outlooks: outlooks}, nil
}

// decodePreview reads the values that lua/preview.lua lists.
func decodePreview(outlook *journal.Outlook, id string, values []any) error {
	if err := outlook.State.ParseRow(id, text(values[0])); err != nil {
		return err
	}
	outlook.Balance = outlook.State.Balance
	outlook.Counters = outlook.State.Counters
	if len(values) > 1 {
		outlook.State.Settings = text(values[1])
	}
	if len(values) <= 2 {
		return nil
	}

	if row := text(values[2]); row != "" {
		var caughtUp journal.State
		if err := caughtUp.ParseRow(id, row); err != nil {
			return err
		}
		outlook.Balance = caughtUp.Balance
		outlook.Counters = caughtUp.Counters
	}
	outlook.Lasts = number(values[4])
	blocked := &ledger.Blocked{}
	if len(values) > 5 {
		said := decodeRefusal(values[5:])
		blocked = &ledger.Blocked{Code: said.code, Account: said.account, RetryAt: journal.Time(said.retryAt)}
	}
	// While SQL is away an ancestor may not be at hand, and there is then no verdict.
	if spendable := number(values[3]); spendable >= 0 && blocked.Code != ledger.Unavailable {
		outlook.Spendable = &spendable
		outlook.BlockedBy = blocked
	}
	return nil
}
