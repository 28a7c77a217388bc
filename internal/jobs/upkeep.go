package jobs

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// duePage is small, since each account may write four entries, and callers wait while the script runs.
const duePage = 250

// Upkeep writes the lapses, allowances and reminders of accounts that have had no
// operation since those fell due. An operation does the same for its own accounts.
func Upkeep(ctx context.Context, r *routing.Router) error {
	now := r.Engine.Now().UnixMilli()
	// Going by pages passes over the accounts of a partition that is down.
	for after := (persist.Due{}); ; {
		began := time.Now()
		due, err := upkeepPage(ctx, r, after, now)
		if err != nil || len(due) < duePage {
			return err
		}
		after = due[len(due)-1]
		GiveWay(ctx, r, began)
	}
}

func upkeepPage(ctx context.Context, r *routing.Router, after persist.Due, now int64) ([]persist.Due, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	due, err := r.Engine.DB.DueAccounts(ctx, after, now, duePage)
	commands := make([]journal.Command, len(due))
	for i := range due {
		commands[i] = journal.OwnCommand(ledger.Operation{Type: journal.Upkeep, Account: due[i].Account, Key: journal.UpkeepKey}, nil)
	}
	// A refusal means that something else has done the work, or that the account stays due.
	r.Run(ctx, commands)
	return due, err
}
