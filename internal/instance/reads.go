package instance

import (
	"context"
	"iter"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Account returns an account as it is now.
func (in *Instance) Account(ctx context.Context, id string) (*ledger.Account, error) {
	return in.Reader.Account(ctx, id)
}

// Live returns accounts as they are now, with nil for an id that is unknown.
func (in *Instance) Live(ctx context.Context, ids []string) ([]*ledger.Account, error) {
	return in.Reader.Live(ctx, ids)
}

// Accounts lists a page of accounts.
func (in *Instance) Accounts(ctx context.Context, query ledger.AccountQuery) (ledger.Page[ledger.Account], error) {
	return in.Reader.Accounts(ctx, query)
}

// AccountAt returns an account as it was at a time.
func (in *Instance) AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error) {
	return in.Reader.AccountAt(ctx, id, at)
}

// Operation returns the result of the operation that used a key.
func (in *Instance) Operation(ctx context.Context, account, key string) (*ledger.Result, error) {
	return in.Reader.Operation(ctx, account, key)
}

// Entries lists a page of an account's history.
func (in *Instance) Entries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error) {
	return in.Reader.Entries(ctx, query)
}

// Summaries lists an account's figures for each period.
func (in *Instance) Summaries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Summary], error) {
	return in.Reader.Summaries(ctx, query)
}

// Grants lists an account's grants at a time, or now if the time is zero.
func (in *Instance) Grants(ctx context.Context, account string, at time.Time) (ledger.Page[ledger.Grant], error) {
	return in.Reader.Grants(ctx, account, at)
}

// Holds lists a page of an account's open holds.
func (in *Instance) Holds(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenHold], error) {
	return in.Reader.Holds(ctx, account, paging)
}

// Items lists a page of an account's open items.
func (in *Instance) Items(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenItem], error) {
	return in.Reader.Items(ctx, account, paging)
}

// Balances lists each account's figures over a period.
func (in *Instance) Balances(ctx context.Context, query ledger.BalancesQuery) (ledger.BalancesPage, error) {
	return in.Reader.Balances(ctx, query)
}

// Usage totals operations by period and group.
func (in *Instance) Usage(ctx context.Context, query ledger.UsageQuery) (ledger.Page[ledger.Usage], error) {
	return in.Reader.Usage(ctx, query)
}

// Feed returns the entries that follow a cursor, and does not wait for more.
func (in *Instance) Feed(ctx context.Context, query ledger.FeedQuery) (ledger.FeedPage, error) {
	return in.Reader.Feed(ctx, query)
}

// AwaitFeed waits until there may be entries after a cursor.
func (in *Instance) AwaitFeed(ctx context.Context, after string) {
	in.Reader.AwaitFeed(ctx, after)
}

// Eligibility streams whether each account under a prefix can spend.
func (in *Instance) Eligibility(ctx context.Context, prefix string) iter.Seq2[[][]byte, error] {
	return in.Reader.Eligibility(ctx, prefix)
}
