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

// change is a request to change an account's settings, and what has become of it.
type change struct {
	ledger.AccountUpdate
	// terms are the account's as they would be afterwards, and args is what the script needs to store them.
	terms     journal.StoredTerms
	args      *journal.Extra
	wasClosed bool
	problem   *ledger.Problem
}

func (c *change) setsPosting() bool { return c.Posting != nil && slices.Contains(c.Names, "posting") }

func (c *change) isOutdated() bool { return hasCode(c.problem, journal.Outdated) }

// concernsOthers reports whether the change must be checked against other accounts. A shard only
// copies what its account has been allowed, and its caller already holds a lock.
func (c *change) concernsOthers() bool {
	_, _, isShard := ledger.SplitShardID(c.ID)
	return !isShard && !c.wasClosed && (c.terms.Status == ledger.Closed || c.setsPosting())
}

// Change replaces the named settings of an account.
func (r *Router) Change(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	if problem := r.ChangeAll(ctx, []ledger.AccountUpdate{{ID: id, AccountChange: to, Names: names}})[0]; problem != nil {
		return problem
	}
	return nil
}

// Try says what a change would do, or why it would be refused. It stores nothing.
func (r *Router) Try(ctx context.Context, id string, names []string, to ledger.AccountChange) (*journal.Trial, error) {
	to.DryRun = true
	err := r.Change(ctx, id, names, to)
	if problem, ok := errors.AsType[*ledger.Problem](err); ok && problem.Code == journal.DryRun {
		return journal.ParseTrial(id, problem.Detail)
	}
	return nil, err
}

// changeTogether makes one attempt at the changes of different accounts.
func (r *Router) changeTogether(ctx context.Context, changes []*change) {
	ids := make([]string, len(changes))
	for i, c := range changes {
		ids[i] = c.ID
	}
	states, err := r.States(ctx, ids)
	if err != nil {
		r.refuseAll(changes, err)
		return
	}
	var ready []*change
	for i, c := range changes {
		c.problem = r.prepare(c, states[i])
		if c.problem == nil && len(c.Names) > 0 {
			ready = append(ready, c)
		}
	}
	if !slices.ContainsFunc(ready, (*change).concernsOthers) {
		r.storeSettings(ctx, ready)
		return
	}

	err = r.Engine.DB.Exclusive(ctx, postingLock, func() error {
		var allowed []*change
		for _, c := range ready {
			if err := r.checkOthers(ctx, c); err != nil {
				c.problem = r.Engine.ProblemOf(err)
			} else {
				allowed = append(allowed, c)
			}
		}
		r.storeSettings(ctx, allowed)
		return nil
	})
	if err != nil {
		r.refuseAll(ready, err)
	}
}

func (r *Router) refuseAll(changes []*change, err error) {
	problem := r.Engine.ProblemOf(err)
	for _, c := range changes {
		c.problem = problem
	}
}

// prepare makes the new settings from the present ones. The script stores them only if the
// present ones are still the same.
func (r *Router) prepare(c *change, state engine.Live) *ledger.Problem {
	apply, problem := c.Apply(c.Names)
	if problem != nil {
		return problem
	}
	if state.State == nil {
		return ledger.NoAccount(c.ID)
	}
	terms, err := state.Terms()
	if err != nil {
		return r.Engine.ProblemOf(err)
	}
	was := terms.Settings
	terms.Settings = was.Replace(c.Names, c.Settings)
	c.terms = terms
	c.wasClosed = was.Status == ledger.Closed
	c.args = &journal.Extra{
		Settings:        terms.Encode(),
		Previous:        state.Settings,
		Changes:         journal.Changes(was, applied(terms.Settings, apply)),
		SettingsVersion: c.SettingsVersion,
		Apply:           apply,
		DryRun:          c.DryRun,
	}
	return checkChanged(c.ID, terms.Terms, c.setsPosting())
}

// checkOthers refuses a posting or a closing that other accounts forbid. Its caller holds postingLock.
func (r *Router) checkOthers(ctx context.Context, c *change) (err error) {
	if !c.concernsOthers() {
		return nil
	}
	if c.setsPosting() {
		err = r.checkPosting(ctx, c.ID, c.terms.Terms, map[string]*journal.State{})
	}
	if err == nil && c.terms.Status == ledger.Closed {
		c.args.NewestBudget, err = r.checkClosing(ctx, c.ID)
	}
	return err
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

func (r *Router) storeSettings(ctx context.Context, changes []*change) {
	commands := make([]journal.Command, len(changes))
	for i, c := range changes {
		op := ledger.Operation{Type: ledger.Changed, Account: c.ID, Key: "§settings/" + rand.Text()}
		commands[i] = journal.OwnCommand(op, c.args)
		commands[i].Actor = access.From(ctx).Name
	}
	for i, verdict := range r.submit(ctx, commands, ledger.AckDatabase) {
		changes[i].problem = verdict.Problem
	}
}
