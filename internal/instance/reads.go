package instance

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// problemOf gives the caller's view of a read's error. It names damage, which would otherwise pass
// for an outage.
func (in *Instance) problemOf(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, journal.ErrDamagedRun):
		in.Engine.Log.Error("history cannot be read", "error", err.Error())
		return engine.Unavailable("some entries are missing or damaged; hotledger reconcile names them")
	default:
		return in.Engine.ProblemOf(err)
	}
}

// Account returns an account as it is now.
func (in *Instance) Account(ctx context.Context, id string) (*ledger.Account, error) {
	account, err := in.Reader.Account(ctx, id)
	return account, in.problemOf(err)
}

// AccountFor is Account with what a debit that has some metadata could spend.
func (in *Instance) AccountFor(ctx context.Context, id string, metadata ledger.Metadata) (*ledger.Account, error) {
	account, err := in.Reader.AccountFor(ctx, id, metadata)
	return account, in.problemOf(err)
}

// Live returns accounts as they are now, with nil for an id that is unknown.
func (in *Instance) Live(ctx context.Context, ids []string) ([]*ledger.Account, error) {
	accounts, err := in.Reader.Live(ctx, ids)
	return accounts, in.problemOf(err)
}

// Accounts lists a page of accounts.
func (in *Instance) Accounts(ctx context.Context, query ledger.AccountQuery) (ledger.Page[ledger.Account], error) {
	page, err := in.Reader.Accounts(ctx, query)
	return page, in.problemOf(err)
}

// AccountAt returns an account as it was at a time.
func (in *Instance) AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error) {
	account, err := in.Reader.AccountAt(ctx, id, at)
	return account, in.problemOf(err)
}

// Operation returns the result of the operation that used a key.
func (in *Instance) Operation(ctx context.Context, account, key string) (*ledger.Result, error) {
	result, err := in.Reader.Operation(ctx, account, key)
	return result, in.problemOf(err)
}

// OperationState says what became of an operation.
func (in *Instance) OperationState(ctx context.Context, query ledger.OperationQuery) (*ledger.OperationState, error) {
	state, err := in.Reader.OperationState(ctx, query)
	return state, in.problemOf(err)
}

// Entries lists a page of an account's history.
func (in *Instance) Entries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error) {
	page, err := in.Reader.Entries(ctx, query)
	return page, in.problemOf(err)
}

// Summaries lists an account's figures for each period.
func (in *Instance) Summaries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Summary], error) {
	page, err := in.Reader.Summaries(ctx, query)
	return page, in.problemOf(err)
}

// Grants lists an account's grants at a time, or now if the time is zero.
func (in *Instance) Grants(ctx context.Context, account string, at time.Time) (ledger.Page[ledger.Grant], error) {
	page, err := in.Reader.Grants(ctx, account, at)
	return page, in.problemOf(err)
}

// Holds lists a page of an account's open holds.
func (in *Instance) Holds(ctx context.Context, query ledger.HoldQuery) (ledger.Page[ledger.OpenHold], error) {
	page, err := in.Reader.Holds(ctx, query)
	return page, in.problemOf(err)
}

// Items lists a page of an account's open items.
func (in *Instance) Items(
	ctx context.Context, account string, paging ledger.Paging,
) (ledger.Page[ledger.OpenItem], error) {
	page, err := in.Reader.Items(ctx, account, paging)
	return page, in.problemOf(err)
}

// Balances lists each account's figures over a period.
func (in *Instance) Balances(ctx context.Context, query ledger.BalancesQuery) (ledger.BalancesPage, error) {
	page, err := in.Reader.Balances(ctx, query)
	return page, in.problemOf(err)
}

// Usage totals operations by period and group.
func (in *Instance) Usage(ctx context.Context, query ledger.UsageQuery) (ledger.Page[ledger.Usage], error) {
	page, err := in.usage.Report(ctx, query)
	return page, in.problemOf(err)
}

// Feed returns the entries that follow a cursor, and does not wait for more.
func (in *Instance) Feed(ctx context.Context, query ledger.FeedQuery) (ledger.FeedPage, error) {
	page, err := in.feed.Page(ctx, query)
	return page, in.problemOf(err)
}

// AwaitFeed waits until there may be entries after a cursor.
func (in *Instance) AwaitFeed(ctx context.Context, after string) {
	in.feed.Await(ctx, after)
}

// Eligibility streams whether each account under a prefix can spend an amount, or anything if that is 0.
func (in *Instance) Eligibility(ctx context.Context, prefix string, amount int64) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		for events, err := range in.eligibility.Stream(ctx, prefix, amount) {
			if !yield(events, in.problemOf(err)) {
				return
			}
		}
	}
}
