package journal

import "github.com/hotledger/hotledger/ledger"

// DryRun refuses a change that was only tried. Its detail is the text of a Trial.
const DryRun ledger.Code = "dry_run"

// Trial is what a change of settings would do.
type Trial struct {
	// State is the account as the change would leave it.
	State State
	// BalanceBefore is the balance that the change has found.
	BalanceBefore int64
	// NextAmount is what the allowance would give in its next period, which would end at NextEndsAt.
	NextAmount, NextEndsAt int64
}

// ParseTrial reads what lua/rules_accounts.lua says of a dry run.
func ParseTrial(id, text string) (*Trial, error) {
	row := cells{rest: text}
	trial := &Trial{BalanceBefore: row.number(), NextAmount: row.number(), NextEndsAt: row.number()}
	settings := row.text()
	if err := trial.State.Unpack(id, row.rest); err != nil {
		return nil, err
	}
	trial.State.Settings = settings
	return trial, row.check("dry run", id)
}
