package api

import (
	"context"
	"iter"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Ledger is all that the routes ask of the service. Its inputs have passed their
// Check, its calls return by their context's deadline, and its errors are
// *ledger.Problem. The context carries the caller, for access.From.
type Ledger interface {
	CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created
	Account(ctx context.Context, id string) (*ledger.Account, error)
	// AccountFor is Account with what a debit that has some metadata could spend.
	AccountFor(ctx context.Context, id string, metadata ledger.Metadata) (*ledger.Account, error)
	// Apply decides the operations in order, each on its own.
	Apply(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) []ledger.Outcome
	// ApplyAtomic applies all the operations, or returns the first refusal with its Index.
	ApplyAtomic(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error)
	// Change replaces the named settings, and checks the settings that result.
	Change(ctx context.Context, id string, names []string, to ledger.AccountChange) (*ledger.Account, error)
	// ChangeAccounts is Change for many, each on its own.
	ChangeAccounts(ctx context.Context, updates []ledger.AccountUpdate) []ledger.Updated
	// Live reads accounts in one round trip. An unknown id gives nil.
	Live(ctx context.Context, ids []string) ([]*ledger.Account, error)
	// Eligibility has no deadline. It gives batches of ledger.Eligibility as JSON: first all the caller's accounts
	// under the prefix, then the changes. Empty batches say that there are none. An amount of 0 stands for any.
	Eligibility(ctx context.Context, prefix string, amount int64) iter.Seq2[[][]byte, error]
	Accounts(ctx context.Context, query ledger.AccountQuery) (ledger.Page[ledger.Account], error)
	AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error)
	Operation(ctx context.Context, account, key string) (*ledger.Result, error)
	OperationState(ctx context.Context, query ledger.OperationQuery) (*ledger.OperationState, error)
	Entries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error)
	Summaries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Summary], error)
	Grants(ctx context.Context, account string, at time.Time) (ledger.Page[ledger.Grant], error)
	Holds(ctx context.Context, query ledger.HoldQuery) (ledger.Page[ledger.OpenHold], error)
	Items(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenItem], error)

	// The calls that read across accounts keep to the scope of their context's caller.

	// Feed does not wait. AwaitFeed does, until there may be more after a cursor.
	Feed(ctx context.Context, query ledger.FeedQuery) (ledger.FeedPage, error)
	AwaitFeed(ctx context.Context, after string)
	Usage(ctx context.Context, query ledger.UsageQuery) (ledger.Page[ledger.Usage], error)
	Balances(ctx context.Context, query ledger.BalancesQuery) (ledger.BalancesPage, error)

	// These are about all accounts. ResendEvents counts the events that it has made due.
	UndeliveredEvents(
		ctx context.Context, filter ledger.EventFilter, paging ledger.Paging,
	) (ledger.Page[ledger.UndeliveredEvent], error)
	ResendEvents(ctx context.Context, filter ledger.EventFilter) (int64, error)

	Lock(ctx context.Context) (ledger.Lock, error)
	// SetLock returns once every partition refuses what is dated before the time.
	SetLock(ctx context.Context, before time.Time) (ledger.Lock, error)

	// Status leaves Ack, and what it says of the caller, for this package to fill in.
	Status(ctx context.Context) ledger.Status
	Load(ctx context.Context) (ledger.Load, error)
}
