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

// Account returns an account as it is now.
func (r *Reader) Account(ctx context.Context, id string) (*ledger.Account, error) {
	return r.AccountFor(ctx, id, nil)
}

// AccountFor is Account with what a debit that has some metadata could spend.
func (r *Reader) AccountFor(ctx context.Context, id string, metadata ledger.Metadata) (*ledger.Account, error) {
	accounts, err := r.live(ctx, []string{id}, journal.Probe{Metadata: metadata})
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
	return r.live(ctx, ids, journal.Probe{})
}

func (r *Reader) live(ctx context.Context, ids []string, probe journal.Probe) ([]*ledger.Account, error) {
	previews, err := r.router.Previews(ctx, ids, probe)
	if err != nil {
		return nil, err
	}
	return r.showAll(ctx, previews, probe)
}

func (r *Reader) showAll(
	ctx context.Context, previews []*journal.Preview, probe journal.Probe,
) (accounts []*ledger.Account, err error) {
	accounts = make([]*ledger.Account, len(previews))
	for i, preview := range previews {
		if preview == nil {
			continue
		}
		accounts[i], err = r.showLive(ctx, preview, probe)
		if err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

// timeOf is when a preview holds: by Redis's clock, or by this instance's while Redis is away.
func (r *Reader) timeOf(preview *journal.Preview) time.Time {
	now := cmp.Or(preview.At, r.engine.Now().UnixMilli())
	return time.UnixMilli(max(preview.State.At, now))
}

// showLive makes an account of what the rules said about it.
func (r *Reader) showLive(ctx context.Context, preview *journal.Preview, probe journal.Probe) (*ledger.Account, error) {
	live, err := decode(new(preview.State))
	if err != nil {
		return nil, err
	}
	live.Balance = preview.Balance
	if live.isSplit() {
		total, err := r.router.Total(ctx, routing.SplitOf(live.ID, live.terms))
		if err != nil {
			return nil, err
		}
		live.Balance = total.Least
		live.Version += total.Version
		live.At = max(live.At, total.At)
	}
	stored := live.Count()
	var counters journal.Counters
	if live.terms.Allowance != nil || stored.Restricted > 0 {
		if counters, err = journal.ParseCounters(preview.Counters); err != nil {
			return nil, engine.Unavailable("%v", err)
		}
	}
	if allowance := live.terms.Allowance; allowance != nil {
		allowance.Anchor = journal.Time(counters.Allowance.Anchor)
		allowance.RenewsAt = journal.Time(counters.Allowance.Ends)
		allowance.Running = counters.RunningTerms()
	}

	account := showFigures(live.State, live.terms.Terms)
	for _, grant := range counters.Grants {
		if grant.AppliesTo != "" {
			account.Restricted += grant.Remaining - grant.Held
		}
	}
	addProgress(account, stored, r.timeOf(preview))
	addLimits(account, preview)
	account.Spendable = preview.Spendable
	account.BlockedBy = preview.BlockedBy
	if live.isSplit() && preview.Spendable != nil {
		judgeSplit(account, probe)
	}
	return account, nil
}

// addLimits adds what the rules said of an account's caps and its schedule, if they could be asked.
func addLimits(account *ledger.Account, preview *journal.Preview) {
	if account.Schedule != nil {
		account.Schedule.Open = preview.Open
	}
	for i, limit := range preview.Limits {
		if i == len(account.Caps) {
			account.Schedule.Planned = &limit.Allowed
			account.Schedule.Spent = &limit.Spent
			break
		}
		account.Caps[i].Remaining = &limit.Left
		if account.Caps[i].Paced {
			account.Caps[i].Planned = &limit.Allowed
		}
	}
}

// judgeSplit says what a split account can spend. The script cannot, because it sees one partition.
func judgeSplit(account *ledger.Account, probe journal.Probe) {
	account.Spendable = new(account.Balance)
	switch {
	case account.Status == ledger.Frozen:
		account.Spendable = new(int64)
		account.BlockedBy = &ledger.Blocked{Account: account.ID, Code: ledger.AccountFrozen}
	case account.Balance < max(1, probe.Amount):
		account.BlockedBy = &ledger.Blocked{Account: account.ID, Code: ledger.InsufficientFunds}
	}
}

// Tried shows an account as a change of its settings would leave it. It has no verdict on spending.
func (r *Reader) Tried(ctx context.Context, trial *journal.Trial) (*ledger.Account, error) {
	state := trial.State
	preview := journal.Unjudged(state)
	preview.At = state.At
	account, err := r.showLive(ctx, preview, journal.Probe{})
	if err == nil && trial.NextEndsAt != 0 {
		account.Allowance.AtOnce = new(state.Balance - trial.BalanceBefore)
		account.Allowance.Next = &ledger.NextGrant{
			Amount:   trial.NextAmount,
			StartsAt: account.Allowance.RenewsAt,
			EndsAt:   journal.Time(trial.NextEndsAt),
		}
	}
	return account, err
}

// Opened shows a new account as its opening, and the first grant of its allowance, left it.
func Opened(request *ledger.NewAccount, opening *journal.Entry) *ledger.Account {
	state := journal.State{ID: request.ID, Balance: request.OpeningBalance, Version: 1, At: opening.At}
	terms := request.Terms()
	if allowance := terms.Allowance; allowance != nil {
		state.Balance = min(ledger.MaxAmount, state.Balance+allowance.Amount)
		state.Version = 2
		allowance.Anchor = cmp.Or(allowance.Anchor, journal.Time(state.At))
	}
	account := showFigures(&state, terms)
	addProgress(account, journal.Counters{Rare: journal.Rare{PostedVersion: 1}}, time.UnixMilli(state.At))
	return account
}

// showFigures shows an account with its settings as they were given.
func showFigures(state *journal.State, terms ledger.Terms) *ledger.Account {
	return &ledger.Account{
		ID:        state.ID,
		Terms:     terms,
		Balance:   state.Balance,
		Held:      state.Held,
		Available: state.Balance - state.Held,
		Version:   state.Version,
		UpdatedAt: journal.Time(state.At),
	}
}

// addProgress adds how far an account's caps and its posting have got, and its settings' version.
func addProgress(account *ledger.Account, counters journal.Counters, now time.Time) {
	for i := range account.Caps {
		limit := &account.Caps[i]
		start, end := counters.Window(&account.Settings, limit.Period, now)
		limit.ResetsAt = end
		limit.Spent = new(int64)
		// The counters are of the periods that hold the account's last entry.
		if !account.UpdatedAt.Before(start) {
			*limit.Spent = counters.Spent[slices.Index(ledger.CapPeriods[:], limit.Period)]
		}
	}
	// The shards of a split account each post by themselves, so it has no one version that it has posted to.
	if account.Posting != nil && account.Shards == 0 {
		account.Posting.PostedVersion = counters.PostedVersion
	}
	account.SettingsVersion = max(1, counters.SettingsVersion)
}
