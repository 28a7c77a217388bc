package routing

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Change replaces the named settings of an account.
func (r *Router) Change(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	if err := r.changeOne(ctx, id, names, to); err != nil {
		return err
	}
	if slices.Contains(names, "status") && r.spreadStatus(ctx, id) != nil {
		return engine.InDoubt("the change was applied, but it may not have reached every shard")
	}
	return nil
}

// Try says what a change would do, or why it would be refused. It stores nothing.
func (r *Router) Try(ctx context.Context, id string, names []string, to ledger.AccountChange) (*journal.Trial, error) {
	to.DryRun = true
	err := r.changeOne(ctx, id, names, to)
	if problem, ok := errors.AsType[*ledger.Problem](err); ok && problem.Code == journal.DryRun {
		return journal.ParseTrial(id, problem.Detail)
	}
	return nil, err
}

// changeOne is Change without the shards. It starts again whenever another change comes first.
func (r *Router) changeOne(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	for {
		err := r.tryChange(ctx, id, names, to)
		if err == nil {
			return nil
		}
		if !errors.Is(err, journal.Outdated) {
			return public(r.Engine.ProblemOf(err))
		}
	}
}

// tryChange makes the new settings from the present ones. The script stores them only if the
// present ones are still the same.
func (r *Router) tryChange(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	apply, problem := to.Apply(names)
	if problem != nil {
		return problem
	}
	state, terms, err := r.State(ctx, id)
	if err != nil {
		return err
	}
	was := terms.Settings
	terms.Settings = was.Replace(names, to.Settings)
	setsPosting := terms.Posting != nil && slices.Contains(names, "posting")
	if problem := checkChanged(id, terms.Terms, setsPosting); problem != nil {
		return problem
	}
	args := &journal.Extra{
		Settings:        terms.Encode(),
		Previous:        state.Settings,
		Changes:         journal.Changes(was, applied(terms.Settings, apply)),
		SettingsVersion: to.SettingsVersion,
		Apply:           apply,
		DryRun:          to.DryRun,
	}

	closes := terms.Status == ledger.Closed
	if was.Status == ledger.Closed || !closes && !setsPosting {
		return r.storeSettings(ctx, id, args)
	}
	return r.Engine.DB.Exclusive(ctx, postingLock, func() (err error) {
		if setsPosting {
			err = r.checkPosting(ctx, id, terms.Terms, map[string]*journal.State{})
		}
		if err == nil && closes {
			args.NewestBudget, err = r.checkClosing(ctx, id)
		}
		if err != nil {
			return err
		}
		return r.storeSettings(ctx, id, args)
	})
}

// applied returns new settings as history shows them, which is with the allowance's apply.
func applied(settings ledger.Settings, apply ledger.Apply) ledger.Settings {
	if apply != "" {
		settings.Allowance = new(*settings.Allowance)
		settings.Allowance.Apply = apply
	}
	return settings
}

// checkChanged refuses changed terms that an account cannot have. A budget may have a posting
// that an earlier release stored. That posts nothing, and must not prevent a freeze.
func checkChanged(id string, terms ledger.Terms, setsPosting bool) *ledger.Problem {
	if terms.Parent != "" && !setsPosting && terms.Allowance == nil {
		terms.Posting = nil
	}
	return terms.Check(id)
}

// checkClosing refuses to close an account on which others depend. It returns the newest budget
// under the account, by which the script can tell that no budget was opened after this check.
func (r *Router) checkClosing(ctx context.Context, id string) (newestBudget string, err error) {
	// The order matters. Once SQL names a budget as the newest, it also has all before that one.
	claim := journal.NewestBudget(id)
	found, err := r.Engine.DB.Read(ctx, 0, journal.Wanted{Claims: []journal.ClaimID{claim}})
	if err != nil {
		return "", err
	}
	if newest := found.Claims[claim]; newest != nil {
		newestBudget = newest.Counterparty
	}

	budget, err := openBudget(ctx, r.Engine.DB, id)
	if err != nil {
		return "", err
	}
	if budget != nil {
		return "", ledger.Refuse(ledger.AccountNotEmpty,
			"account %q has the budget %q under it, which must be closed first", id, *budget).On(id)
	}
	source, err := postingSource(ctx, r.Engine.DB, id)
	if source != nil {
		return "", ledger.Refuse(ledger.AccountNotEmpty, "account %q is the posting target of %q", id, *source).On(id)
	}
	return newestBudget, err
}

func (r *Router) storeSettings(ctx context.Context, id string, args *journal.Extra) error {
	op := ledger.Operation{Type: ledger.Changed, Account: id, Key: "§settings/" + rand.Text()}
	command := journal.OwnCommand(op, args)
	command.Actor = access.From(ctx).Name
	if problem := r.submitOne(ctx, command, ledger.AckDatabase).Problem; problem != nil {
		return problem
	}
	return nil
}
