package routing

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// termsArgs are an account's whole terms as JSON and, for a change, those that they replace.
type termsArgs struct {
	Settings string `json:"settings"`
	Previous string `json:"previous"`
	// Changes is the entry's column. SettingsVersion is the caller's, if it named one.
	Changes         string `json:"changes"`
	SettingsVersion int64  `json:"settings_version"`
}

func (a termsArgs) Size() int { return len(a.Settings) + len(a.Changes) }

func opening(id string, balance int64, terms journal.StoredTerms, actor string) journal.Command {
	c := journal.OwnCommand(ledger.Operation{Type: ledger.Opening, Account: id, Key: journal.OpeningKey, Amount: balance}, termsArgs{Settings: terms.Encode()})
	c.Fingerprint, c.Actor = journal.Base36(journal.OpeningFingerprint(balance, terms)), actor
	return c
}

// Open creates accounts that have passed their Check, as if in their order.
func (r *Router) Open(ctx context.Context, accounts []ledger.NewAccount) []journal.Verdict {
	verdicts := make([]journal.Verdict, len(accounts))
	open := func() error {
		for _, places := range openingOrder(accounts) {
			r.openTogether(ctx, accounts, places, verdicts)
		}
		return nil
	}
	if !slices.ContainsFunc(accounts, func(a ledger.NewAccount) bool { return a.Posting != nil }) {
		_ = open()
	} else if err := r.Engine.DB.Exclusive(ctx, postingLock, open); err != nil {
		for i := range verdicts {
			verdicts[i].Problem = r.Engine.ProblemOf(err)
		}
	}
	return verdicts
}

// openingOrder sorts accounts into sets that can each be opened at once. A posting's
// target must be committed first, so its source goes in a later set.
func openingOrder(accounts []ledger.NewAccount) (sets [][]int) {
	// after has, for each id so far, one more than the number of its set.
	after := make(map[string]int, len(accounts))
	for i := range accounts {
		a := &accounts[i]
		set := max(after[a.ID]-1, after[a.Parent]-1, 0)
		if a.Posting != nil {
			set = max(set, after[a.Posting.To])
		}
		if after[a.ID] = set + 1; set == len(sets) {
			sets = append(sets, nil)
		}
		sets[set] = append(sets[set], i)
	}
	return sets
}

func (r *Router) openTogether(ctx context.Context, accounts []ledger.NewAccount, places []int, verdicts []journal.Verdict) {
	// These need checks that no script can make.
	var checked []string
	for _, i := range places {
		if a := &accounts[i]; a.Posting != nil {
			checked = append(checked, a.ID, a.Posting.To)
		} else if a.Shards > r.Engine.Partitions {
			checked = append(checked, a.ID)
		}
	}
	known, unread := r.committed(ctx, checked)

	var commands []journal.Command
	places = slices.DeleteFunc(places, func(i int) bool {
		a := &accounts[i]
		terms, balance, err := journal.StoredTerms{Terms: a.Terms()}, a.OpeningBalance, unread
		switch {
		case a.Posting == nil && a.Shards <= r.Engine.Partitions:
			err = nil
		case err != nil || known[a.ID] != nil:
			// For an account that exists this is a replay or a conflict, even if a check would now fail.
		case a.Posting != nil:
			err = r.checkPosting(ctx, a.ID, terms.Terms, known)
		default:
			err = ledger.Invalid("shards is %d, but the ledger has only %d partitions", a.Shards, r.Engine.Partitions)
		}
		if err != nil {
			verdicts[i].Problem = r.Engine.ProblemOf(err)
			return true
		}
		if terms.Shards > 0 {
			terms.Opening, balance = balance, 0
		}
		commands = append(commands, opening(a.ID, balance, terms, access.From(ctx).Name))
		return false
	})
	for n, verdict := range r.submit(ctx, commands, true) {
		if id := commands[n].Account; verdict.Problem != nil && verdict.Problem.Code == ledger.KeyReused {
			verdict.Problem = ledger.Refuse(ledger.AccountExists, "account %q exists, and was created by another request", id).On(id)
		} else if verdict.Replayed && verdict.Entry.Fingerprint == journal.Lost {
			verdict = journal.Verdict{Problem: ledger.Refuse(ledger.AccountExists, "account %q exists, and the request that created it is no longer known", id).On(id)}
		} else if verdict.Problem != nil {
			verdict.Problem = public(verdict.Problem)
		}
		verdicts[places[n]] = verdict
	}
	r.openShardsOf(ctx, accounts, places, verdicts)
}

// Change replaces the named settings of an account.
func (r *Router) Change(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	if err := r.changeOne(ctx, id, names, to); err != nil {
		return err
	}
	return r.spreadStatus(ctx, id, names)
}

func (r *Router) changeOne(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	for {
		if err := r.change(ctx, id, names, to); err == nil {
			return nil
		} else if !errors.Is(err, journal.Outdated) {
			return public(r.Engine.ProblemOf(err))
		}
	}
}

// change makes the new settings from the present ones, on which they then depend.
func (r *Router) change(ctx context.Context, id string, names []string, to ledger.AccountChange) error {
	state, terms, err := r.State(ctx, id)
	if err != nil {
		return err
	}
	was := terms.Settings
	terms.Settings = was.Replace(names, to.Settings)
	if problem := terms.Check(id); problem != nil {
		return problem
	}
	store := func() error {
		command := journal.OwnCommand(ledger.Operation{Type: ledger.Changed, Account: id, Key: "§settings/" + rand.Text()},
			termsArgs{Settings: terms.Encode(), Previous: state.Settings, Changes: journal.Changes(was, terms.Settings), SettingsVersion: to.SettingsVersion})
		command.Actor = access.From(ctx).Name
		if problem := r.submit(ctx, []journal.Command{command}, true)[0].Problem; problem != nil {
			return problem
		}
		return nil
	}
	closes := terms.Status == ledger.Closed
	retargets := terms.Posting != nil && (was.Posting == nil || was.Posting.To != terms.Posting.To)
	if was.Status == ledger.Closed || !closes && !retargets {
		return store()
	}
	return r.Engine.DB.Exclusive(ctx, postingLock, func() (err error) {
		if closes {
			err = r.checkNotTarget(ctx, id)
		} else {
			err = r.checkPosting(ctx, id, terms.Terms, map[string]*journal.State{})
		}
		if err != nil {
			return err
		}
		return store()
	})
}
