// Package reads answers all that changes nothing: live figures, history and reports.
package reads

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
)

// Reader reads one ledger.
type Reader struct {
	Engine *engine.Engine
	Router *routing.Router

	lookout lookout
	watcher watcher
}

// Account returns an account as it is now.
func (r *Reader) Account(ctx context.Context, id string) (*ledger.Account, error) {
	accounts, err := r.Live(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	if accounts[0] == nil {
		return nil, ledger.NoAccount(id)
	}
	return accounts[0], nil
}

// Live returns accounts as they are now, with nil for an id that is unknown.
func (r *Reader) Live(ctx context.Context, ids []string) ([]*ledger.Account, error) {
	outlooks, err := r.Router.Outlooks(ctx, ids)
	if err != nil {
		return nil, r.Engine.ProblemOf(err)
	}
	accounts := make([]*ledger.Account, len(ids))
	for i, outlook := range outlooks {
		if outlook == nil {
			continue
		}
		if accounts[i], err = r.view(ctx, outlook); err != nil {
			return nil, r.Engine.ProblemOf(err)
		}
	}
	return accounts, nil
}

// timeOf is when an outlook holds: by Redis's clock, or while that is away by this instance's.
func (r *Reader) timeOf(o *journal.Outlook) time.Time {
	return time.UnixMilli(max(o.State.At, cmp.Or(o.At, r.Engine.Now().UnixMilli())))
}

func (r *Reader) view(ctx context.Context, o *journal.Outlook) (*ledger.Account, error) {
	state := o.State
	terms, err := state.Terms()
	if err != nil {
		return nil, engine.Unavailable("%v", err)
	}
	state.Balance = o.Balance
	if terms.Shards > 0 {
		t, err := r.Router.Total(ctx, routing.SplitOf(state.ID, terms))
		if err != nil {
			return nil, err
		}
		state.Balance, state.Version, state.At = t.Least, state.Version+t.Version, max(state.At, t.At)
	}
	if a := terms.Allowance; a != nil {
		more, err := journal.ParseCounters(o.Counters)
		if err != nil {
			return nil, engine.Unavailable("%v", err)
		}
		a.Anchor, a.RenewsAt = journal.Time(more.Allowance.Anchor), journal.Time(more.Allowance.Ends)
	}
	account := present(&state, terms.Terms, state.Count(), r.timeOf(o))
	account.Spendable, account.BlockedBy = o.Spendable, o.BlockedBy
	if terms.Shards > 0 && o.Spendable != nil {
		if account.Spendable = new(state.Balance); terms.Status == ledger.Frozen {
			account.Spendable, account.BlockedBy = new(int64), &ledger.Blocked{Account: state.ID, Code: ledger.AccountFrozen}
		} else if state.Balance == 0 {
			account.BlockedBy = &ledger.Blocked{Account: state.ID, Code: ledger.InsufficientFunds}
		}
	}
	return account, nil
}

// Opened shows a new account as its opening, and the first grant of its allowance, left it.
func Opened(account *ledger.NewAccount, opening *journal.Entry) *ledger.Account {
	state, terms := journal.State{ID: account.ID, Balance: account.OpeningBalance, Version: 1, At: opening.At}, account.Terms()
	if a := terms.Allowance; a != nil {
		state.Balance, state.Version = min(ledger.MaxAmount, state.Balance+a.Amount), 2
		a.Anchor = cmp.Or(a.Anchor, journal.Time(state.At))
	}
	return present(&state, terms, journal.Counters{Rare: journal.Rare{PostedVersion: 1}}, time.UnixMilli(state.At))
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
		start, c.ResetsAt = counters.Window(c.Period, now, terms.Location())
		c.Spent = new(int64)
		if state.At >= start.UnixMilli() {
			*c.Spent = counters.Spent[slices.Index(ledger.CapPeriods[:], c.Period)]
		}
	}
	if terms.Posting != nil {
		terms.Posting.PostedVersion = counters.PostedVersion
	}
	account := figures(state, terms)
	account.SettingsVersion = max(1, counters.SettingsVersion)
	return account
}

func (r *Reader) key(ctx context.Context, account, key string) (entry *journal.Entry, committed bool, err error) {
	return r.Engine.Of(account).Key(ctx, journal.KeyID{Account: account, Key: key})
}

// Operation returns what a key applied. A transfer to another partition counts
// as committed once its receiver's verdict is; a rejected one gives its refusal.
func (r *Reader) Operation(ctx context.Context, account, key string) (*ledger.Result, error) {
	entry, committed, err := r.key(ctx, account, key)
	if err == nil && entry == nil {
		var terms journal.StoredTerms
		if _, terms, err = r.Router.State(ctx, account); terms.Shards > 0 {
			entry, committed, err = r.Router.KeyOf(ctx, routing.SplitOf(account, terms), key)
		}
	}
	switch {
	case err != nil:
		return nil, r.Engine.ProblemOf(err)
	case entry == nil:
		return nil, ledger.Refuse(ledger.OperationNotFound, "account %q has no operation with the key %q", account, key).On(account)
	case entry.Fingerprint == journal.Voided:
		return nil, ledger.Refuse(ledger.OperationNotFound, "key %q of account %q was voided, and can never apply", key, account).On(account)
	case entry.Flown():
		var verdict *journal.Entry
		if verdict, committed, err = r.key(ctx, entry.Counterparty, journal.AcceptKey(account, key)); err != nil {
			return nil, r.Engine.ProblemOf(err)
		}
		if committed && routing.Rejection(verdict) != nil {
			return nil, routing.Rejection(verdict)
		}
	}
	if entry.Retired {
		return nil, routing.Retired(entry)
	}
	var result ledger.Result
	routing.Reply(&result, entry, nil)
	result.Committed = &committed
	return &result, nil
}

// Holds returns a page of an account's committed open holds, oldest first.
func (r *Reader) Holds(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenHold], error) {
	claims, err := r.openClaims(ctx, account, journal.ClaimHold, paging)
	return pageOf(claims, paging, func(c *journal.Claim) (ledger.OpenHold, string) {
		return ledger.OpenHold{Key: c.Name, Amount: c.Amount, Remaining: c.Remaining, At: journal.Time(c.At),
			ExpiresAt: journal.Time(c.ExpiresAt)}, bookmark(c.At, c.Name)
	}), err
}

// Items returns a page of a register's committed open items, oldest first.
func (r *Reader) Items(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenItem], error) {
	claims, err := r.openClaims(ctx, account, journal.ClaimItem, paging)
	return pageOf(claims, paging, func(c *journal.Claim) (ledger.OpenItem, string) {
		return ledger.OpenItem{Code: c.Name, Amount: c.Amount, Remaining: c.Remaining, At: journal.Time(c.At),
			Counterparty: c.Counterparty}, bookmark(c.At, c.Name)
	}), err
}

func (r *Reader) openClaims(ctx context.Context, account, kind string, paging ledger.Paging) ([]journal.Claim, error) {
	at, name, err := parseBookmark(paging.After)
	if err != nil {
		return nil, err
	}
	claims, err := r.Engine.DB.OpenClaims(ctx, account, kind, at, name, paging.Limit+1)
	if err == nil && len(claims) == 0 {
		_, _, err = r.stored(ctx, account)
	}
	if err != nil {
		return nil, r.Engine.ProblemOf(err)
	}
	return claims, nil
}
