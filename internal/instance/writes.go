package instance

import (
	"context"

	"github.com/hotledger/hotledger/internal/reads"
	"github.com/hotledger/hotledger/ledger"
)

// Apply decides operations that have passed their Check. Each sees those before it.
func (in *Instance) Apply(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	outcomes := in.Router.Apply(ctx, ops, ack)
	in.health.Count(ops, outcomes)
	return outcomes
}

// ApplyAtomic applies all the operations, replays them all, or returns the first refusal.
func (in *Instance) ApplyAtomic(ctx context.Context, ops []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error) {
	outcomes, err := in.Router.ApplyAtomic(ctx, ops, ack)
	if err != nil {
		in.health.CountRefused(ops, err)
		return nil, err
	}
	in.health.Count(ops, outcomes)
	return outcomes, nil
}

// CreateAccounts creates accounts that have passed their Check, in their order.
func (in *Instance) CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created {
	created := make([]ledger.Created, len(accounts))
	for i, opening := range in.Router.Open(ctx, accounts) {
		created[i].Error = opening.Problem
		if opening.Problem == nil {
			created[i].Account = reads.Opened(&opening.Request, opening.Entry)
			created[i].Replayed = opening.Replayed
		}
	}
	return created
}

// Change replaces the named settings of an account, and returns the account.
func (in *Instance) Change(
	ctx context.Context, id string, names []string, to ledger.AccountChange,
) (*ledger.Account, error) {
	if to.DryRun {
		trial, err := in.Router.Try(ctx, id, names, to)
		if err != nil {
			return nil, err
		}
		return in.Reader.Tried(ctx, trial)
	}
	if err := in.Router.Change(ctx, id, names, to); err != nil {
		return nil, err
	}
	account, err := in.Reader.Account(ctx, id)
	if err != nil {
		return nil, notReadBack()
	}
	return account, nil
}

func notReadBack() *ledger.Problem {
	return ledger.Refuse(ledger.OutcomeUnknown, "the change was applied, but the account could not be read back")
}

// ChangeAccounts makes each change by itself, and returns the accounts as they are after them all.
func (in *Instance) ChangeAccounts(ctx context.Context, updates []ledger.AccountUpdate) []ledger.Updated {
	updated := make([]ledger.Updated, len(updates))
	var changed []*ledger.Updated
	var ids []string
	for i, problem := range in.Router.ChangeAll(ctx, updates) {
		updated[i].Error = problem
		if problem == nil {
			changed = append(changed, &updated[i])
			ids = append(ids, updates[i].ID)
		}
	}
	accounts, err := in.Reader.Live(ctx, ids)
	for i, result := range changed {
		if err != nil || accounts[i] == nil {
			result.Error = notReadBack()
		} else {
			result.Account = accounts[i]
		}
	}
	return updated
}
