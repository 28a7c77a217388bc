package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

func opening(id string, balance int64, terms journal.StoredTerms) journal.Command {
	return journal.Command{
		Type: ledger.Opening, Account: id, Key: journal.OpeningKey, Amount: balance,
		Fingerprint: journal.OpeningFingerprint(balance, terms), Args: &journal.Args{Settings: encode(terms)},
	}
}

// CreateAccounts creates accounts that have passed their Check, in their order.
func (e *Engine) CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created {
	created := make([]ledger.Created, len(accounts))
	for start := 0; start < len(accounts); {
		end := start
		for end < len(accounts) && accounts[end].Posting == nil && accounts[end].Shards <= 1 {
			end++
		}
		if end > start {
			e.open(ctx, accounts[start:end], created[start:end])
		} else if end++; accounts[start].Posting != nil {
			e.openPosting(ctx, accounts[start:end], created[start:end])
		} else {
			e.openSplit(ctx, accounts[start:end], created[start:end])
		}
		start = end
	}
	return created
}

func (e *Engine) open(ctx context.Context, accounts []ledger.NewAccount, created []ledger.Created) {
	commands := make([]journal.Command, len(accounts))
	for i := range accounts {
		terms, balance := journal.StoredTerms{Terms: accounts[i].Terms()}, accounts[i].OpeningBalance
		if terms.Shards > 0 {
			terms.Opening, balance = balance, 0
		}
		commands[i] = opening(accounts[i].ID, balance, terms)
	}
	for i, verdict := range e.submit(ctx, commands, true) {
		account := &accounts[i]
		switch {
		case verdict.Problem == nil:
			state := journal.State{ID: account.ID, Balance: account.OpeningBalance, Version: 1, At: verdict.Line.At}
			view := present(&state, account.Terms(), journal.Counters{PostedVersion: 1}, time.UnixMilli(state.At))
			created[i] = ledger.Created{Account: view, Replayed: verdict.Replayed}
		case verdict.Problem.Code == ledger.KeyReused:
			created[i].Error = ledger.Refuse(ledger.AccountExists, "account %q exists, and was created by another request", account.ID).On(account.ID)
		default:
			created[i].Error = public(verdict.Problem)
		}
	}
}

// exists reports whether a creation can only be a replay or a conflict, which
// must not depend on checks that would now fail.
func (e *Engine) exists(ctx context.Context, id string) bool {
	state, _, err := e.state(ctx, id)
	return err == nil && state.committed
}

func (e *Engine) openPosting(ctx context.Context, one []ledger.NewAccount, created []ledger.Created) {
	err := e.db.Exclusive(ctx, postingLock, func() error {
		if !e.exists(ctx, one[0].ID) {
			if err := e.checkPosting(ctx, one[0].ID, one[0].Terms()); err != nil {
				return err
			}
		}
		e.open(ctx, one, created)
		return nil
	})
	if err != nil {
		created[0].Error = e.problemOf(err)
	}
}

func (e *Engine) openSplit(ctx context.Context, one []ledger.NewAccount, created []ledger.Created) {
	if one[0].Shards > len(e.lanes) && !e.exists(ctx, one[0].ID) {
		created[0].Error = ledger.Invalid("shards is %d, but the ledger has only %d partitions", one[0].Shards, len(e.lanes))
		return
	}
	if e.open(ctx, one, created); created[0].Error == nil && e.learnSplit(ctx, one[0].ID) != nil {
		created[0] = ledger.Created{Error: inDoubt("not every shard has answered")}
	}
}

// Change replaces the named settings of an account, and returns the account.
func (e *Engine) Change(ctx context.Context, id string, names []string, to ledger.Settings) (*ledger.Account, error) {
	for {
		err := e.change(ctx, id, names, to)
		if errors.Is(err, journal.Outdated) {
			continue
		}
		if err != nil {
			return nil, public(e.problemOf(err))
		}
		account, err := e.Account(ctx, id)
		if err != nil {
			return nil, ledger.Refuse(ledger.OutcomeUnknown, "the change was applied, but the account could not be read back")
		}
		return account, nil
	}
}

// change makes the new settings from the present ones, on which they then depend.
func (e *Engine) change(ctx context.Context, id string, names []string, to ledger.Settings) error {
	state, terms, err := e.state(ctx, id)
	if err != nil {
		return err
	}
	was := terms.Settings
	terms.Settings = was.Replace(names, to)
	if problem := terms.Check(id); problem != nil {
		return problem
	}
	store := func() error {
		command := journal.Command{Type: ledger.Changed, Account: id, Key: "§settings/" + rand.Text(), Fingerprint: OwnFingerprint,
			Args: &journal.Args{Settings: encode(terms), Previous: state.Settings}}
		if problem := e.submit(ctx, []journal.Command{command}, true)[0].Problem; problem != nil {
			return problem
		}
		return nil
	}
	closes := terms.Status == ledger.Closed
	retargets := terms.Posting != nil && (was.Posting == nil || was.Posting.To != terms.Posting.To)
	if was.Status == ledger.Closed || !closes && !retargets {
		return store()
	}
	return e.db.Exclusive(ctx, postingLock, func() (err error) {
		if closes {
			err = e.checkNotTarget(ctx, id)
		} else {
			err = e.checkPosting(ctx, id, terms.Terms)
		}
		if err != nil {
			return err
		}
		return store()
	})
}
