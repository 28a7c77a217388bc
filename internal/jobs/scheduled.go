package jobs

import (
	"context"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// scheduledPageSize is small, since each account may write four entries, and callers wait while
// the script runs.
const scheduledPageSize = 250

// ScheduledEntries writes the entries that time alone causes: lapses, allowances and reminders.
// An operation writes those of its own accounts first, so this job is only for the quiet ones.
type ScheduledEntries struct{ ledger Ledger }

// NewScheduledEntries returns the job.
func NewScheduledEntries(l Ledger) *ScheduledEntries { return &ScheduledEntries{ledger: l} }

// Step writes all that is due. Each page starts after the last, so the accounts of a partition
// that is down do not hold up the others.
func (s *ScheduledEntries) Step(ctx context.Context) error {
	return s.catchUp(ctx, s.ledger.Now().UnixMilli())
}

// catchUp brings up to now each account that the job would visit by some time.
func (s *ScheduledEntries) catchUp(ctx context.Context, by int64) error {
	var after dueAccount
	return s.ledger.inPages(ctx, func(ctx context.Context) (bool, error) {
		due, err := dueAccounts(ctx, s.ledger.DB, after, by)
		if len(due) == 0 {
			return false, err
		}
		after = due[len(due)-1]
		commands := make([]journal.Command, len(due))
		for i, account := range due {
			op := ledger.Operation{Type: journal.CatchUp, Account: account.id, Key: journal.CatchUpKey}
			commands[i] = journal.OwnCommand(op, nil)
		}
		// A refusal means that the work has been done meanwhile, or else it stays due for the next step.
		s.ledger.Writer.Run(ctx, commands)
		return len(due) == scheduledPageSize, nil
	})
}

// dueAccount is an account that has an entry to write from a time on.
type dueAccount struct {
	at int64
	id string
}

// dueAccounts returns a page of the accounts whose time has come, earliest first.
func dueAccounts(ctx context.Context, db *persist.DB, after dueAccount, now int64) ([]dueAccount, error) {
	query := db.From(ctx, "accounts", "due_at, id").
		Where("due_at IS NOT NULL AND due_at <= ?", db.At(now)).
		Where("(due_at, id) > (?, ?)", db.At(after.at), after.id).
		Order("due_at, id").
		Limit(scheduledPageSize)
	return persist.Collect(query, func(row persist.Row, due *dueAccount) error {
		return row.Scan((*persist.Moment)(&due.at), &due.id)
	})
}
