package engine

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// Account returns an account as it is now.
func (e *Engine) Account(ctx context.Context, id string) (*ledger.Account, error) {
	accounts, err := e.Live(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	if accounts[0] == nil {
		return nil, ledger.NoAccount(id)
	}
	return accounts[0], nil
}

// Live returns accounts as they are now, with nil for an id that is unknown.
func (e *Engine) Live(ctx context.Context, ids []string) ([]*ledger.Account, error) {
	states, err := e.states(ctx, ids)
	if err != nil {
		return nil, e.problemOf(err)
	}
	accounts := make([]*ledger.Account, len(ids))
	for i, state := range states {
		if state.State == nil {
			continue
		}
		if accounts[i], err = e.view(ctx, *state.State); err != nil {
			return nil, e.problemOf(err)
		}
	}
	return accounts, nil
}

func (e *Engine) view(ctx context.Context, state journal.State) (*ledger.Account, error) {
	terms, err := state.Terms()
	if err != nil {
		return nil, unavailable("%v", err)
	}
	if terms.Shards > 0 {
		t, err := e.total(ctx, newSplit(state.ID, terms))
		if err != nil {
			return nil, err
		}
		state.Balance, state.Version, state.At = t.least, state.Version+t.version, max(state.At, t.at)
	}
	return present(&state, terms.Terms, state.Count(), time.UnixMilli(max(state.At, e.Now().UnixMilli()))), nil
}

// figures shows an account with its settings as they were given.
func figures(state *journal.State, terms ledger.Terms) *ledger.Account {
	return &ledger.Account{ID: state.ID, Terms: terms, Balance: state.Balance, Held: state.Held,
		Available: state.Balance - state.Held, Version: state.Version, UpdatedAt: journal.Time(state.At)}
}

// present adds to figures how far the caps and the posting have got.
func present(state *journal.State, terms ledger.Terms, counters journal.Counters, now time.Time) *ledger.Account {
	for i := range terms.Caps {
		c := &terms.Caps[i]
		var start time.Time
		start, c.ResetsAt = c.Period.Window(now, terms.Location())
		c.Spent = new(int64)
		if state.At >= start.UnixMilli() {
			*c.Spent = counters.Spent[slices.Index(ledger.CapPeriods[:], c.Period)]
		}
	}
	if terms.Posting != nil {
		terms.Posting.PostedVersion = counters.PostedVersion
	}
	return figures(state, terms)
}

// Accounts returns a page of the accounts whose ids have a prefix.
func (e *Engine) Accounts(ctx context.Context, prefix string, paging ledger.Paging) (page ledger.Page[ledger.Account], err error) {
	_, after, err := parseBookmark(paging.After)
	if err != nil {
		return page, err
	}
	ids, err := e.db.AccountIDs(ctx, prefix, after, paging.Limit+1)
	if err != nil {
		return page, e.problemOf(err)
	}
	accounts, err := e.Live(ctx, ids)
	accounts = slices.DeleteFunc(accounts, func(a *ledger.Account) bool { return a == nil })
	return pageOf(accounts, paging, func(a **ledger.Account) (ledger.Account, string) { return **a, bookmark(0, (*a).ID) }), err
}

// Operation returns what a key applied. A transfer to another partition counts
// as committed once its receiver's verdict is; a rejected one gives its refusal.
func (e *Engine) Operation(ctx context.Context, account, key string) (*ledger.Result, error) {
	line, committed, err := e.line(ctx, account, key)
	if err == nil && line == nil {
		var terms journal.StoredTerms
		if _, terms, err = e.state(ctx, account); terms.Shards > 0 {
			line, committed, err = e.line(ctx, newSplit(account, terms).home(key), key)
		}
	}
	switch {
	case err != nil:
		return nil, e.problemOf(err)
	case line == nil:
		return nil, ledger.Refuse(ledger.OperationNotFound, "account %q has no operation with the key %q", account, key).On(account)
	case line.Voided():
		return nil, ledger.Refuse(ledger.OperationNotFound, "key %q of account %q was voided, and can never apply", key, account).On(account)
	case line.Type == "":
		return nil, retired(line)
	case line.Flown():
		var verdict *journal.Line
		if verdict, committed, err = e.line(ctx, line.Detail.Counterparty, journal.AcceptKey(account, key)); err != nil {
			return nil, e.problemOf(err)
		}
		if committed && rejection(verdict) != nil {
			return nil, rejection(verdict)
		}
	}
	result := line.Result()
	result.Committed = &committed
	return &result, nil
}

// Holds returns a page of an account's committed open holds, oldest first.
func (e *Engine) Holds(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenHold], error) {
	claims, err := e.openClaims(ctx, account, journal.ClaimHold, paging)
	return pageOf(claims, paging, func(c *journal.Claim) (ledger.OpenHold, string) {
		return ledger.OpenHold{Key: c.Name, Amount: c.Amount, Remaining: c.Remaining, At: journal.Time(c.At),
			ExpiresAt: journal.Time(c.ExpiresAt)}, bookmark(c.At, c.Name)
	}), err
}

// Items returns a page of a register's committed open items, oldest first.
func (e *Engine) Items(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenItem], error) {
	claims, err := e.openClaims(ctx, account, journal.ClaimItem, paging)
	return pageOf(claims, paging, func(c *journal.Claim) (ledger.OpenItem, string) {
		return ledger.OpenItem{Code: c.Name, Amount: c.Amount, Remaining: c.Remaining, At: journal.Time(c.At),
			Counterparty: c.Counterparty}, bookmark(c.At, c.Name)
	}), err
}

func (e *Engine) openClaims(ctx context.Context, account, kind string, paging ledger.Paging) ([]journal.Claim, error) {
	at, name, err := parseBookmark(paging.After)
	if err != nil {
		return nil, err
	}
	claims, err := e.db.OpenClaims(ctx, account, kind, at, name, paging.Limit+1)
	if err == nil && len(claims) == 0 {
		_, _, err = e.stored(ctx, account)
	}
	if err != nil {
		return nil, e.problemOf(err)
	}
	return claims, nil
}
