package api

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Reports is the part of Ledger that reads across accounts. Each call keeps to the scope of its context's caller.
type Reports interface {
	// Feed does not wait. AwaitFeed does, until there may be more after a cursor.
	Feed(ctx context.Context, query ledger.FeedQuery) (ledger.FeedPage, error)
	AwaitFeed(ctx context.Context, after string)
	Usage(ctx context.Context, query ledger.UsageQuery) (ledger.Page[ledger.Usage], error)
	Balances(ctx context.Context, query ledger.BalancesQuery) (ledger.BalancesPage, error)
}

func (s *Server) reportRoutes() []*route {
	return []*route{
		{
			Method: get, Path: "/v1/entries", Role: read, Scope: byHandler, Handle: s.feed, Endless: true,
			ID: "feed", Tag: "History", Summary: "Follow every entry of the ledger",
			Description: "Each committed entry comes once, in version order within its account.",
			Parameters: parameters{
				{Name: "after", MayBeEmpty: true, Description: "The `next` of the page before, or `now` for the end. Without it the feed starts at the first entry."},
				prefixParameter,
				{Name: "wait", Description: "How long to wait if there is no entry yet, such as `30s`; at most a minute."},
				limitParameter,
			},
			Replies: ok("A page.", ledger.FeedPage{}),
		},
		{
			Method: get, Path: "/v1/usage", Role: read, Scope: byHandler, Handle: s.usage, Endless: true,
			ID: "getUsage", Tag: "History", Summary: "Total operations by period and group",
			Description: "Each committed operation counts once, at its `occurred_at` or else its `at`. " +
				"The range is at most 400 days, and the reply at most 50,000 rows.",
			Parameters: parameters{
				{Name: "account", Tags: `is:"id"`, Description: "This account, with the budgets under it. Give this or `prefix`."},
				prefixParameter,
				{Name: "from", Value: time.Time{}, Description: "Included. By default the start of the month."},
				{Name: "to", Value: time.Time{}, Description: "Excluded. By default the present."},
				{Name: "period", Tags: `enum:"minute,hour,day,week,month"`, Description: "The length of a row. By default the whole range."},
				{Name: "timezone", Description: "The zone of the periods. By default the account's, or UTC."},
				{Name: "group_by", Description: "`account`, `type`, `grant` or `metadata.NAME`."},
			},
			Replies: ok("The rows that have any operation, by start and group, in one page.", ledger.Page[ledger.Usage]{}), Refusals: []int{404, 409},
		},
		{
			Method: get, Path: "/v1/balances", Role: read, Scope: byHandler, Handle: s.balances,
			ID: "listBalances", Tag: "History", Summary: "List each account's figures over a period",
			Description: "A `to` that is absent or in the future is the present. A page may be short before the last.",
			Parameters:  parameters{prefixParameter, fromParameter, toParameter, limitParameter, afterParameter},
			Replies:     ok("A page, by id.", ledger.BalancesPage{}), Refusals: []int{409},
		},
	}
}
