package api

import (
	"time"

	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var shardParameter = declared.Parameter{
	Name:        "shard",
	Value:       0,
	Tags:        `min:"0" max:"63"`,
	Description: "Of a split account, only this shard, with its own versions and balance.",
}

func (s *Server) historyRoutes() []*route {
	return tagged("History", []*route{
		{
			Method: get, Path: "/v1/accounts/{id}/operations", Role: read, Scope: inPath, Handle: s.lookUp,
			ID:          "getOperation",
			Summary:     "Look up an operation",
			Description: "A 404 does not show that the key will never apply; a void does.",
			Parameters: parameters{
				{Name: "key", Tags: `is:"key" required:"true"`, Description: "The operation's key."},
			},
			Replies: ok("Its reply, with `committed`.", ledger.Result{}),
		},
		{
			Method:  get,
			Path:    "/v1/accounts/{id}/operations/state",
			Role:    read,
			Scope:   inPath,
			Handle:  s.operationState,
			ID:      "getOperationState",
			Summary: "Say what became of an operation",
			Description: "The sums come from a search of the account's later entries. A reply ends after about a " +
				"second of that, or with `limit` entries, and then has a `next`.",
			Parameters: parameters{
				{Name: "key", Tags: `is:"key" required:"true"`, Description: "The operation's key."},
				limitParameter,
				afterParameter,
			},
			Replies: ok("The operation, how it stands now, and what followed.", ledger.OperationState{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/entries", Role: read, Scope: inPath, Handle: s.entries,
			ID:      "listEntries",
			Summary: "List committed entries",
			Parameters: parameters{
				fromParameter,
				toParameter,
				{Name: "order", Tags: `enum:"asc,desc" default:"asc"`, Description: "By version."},
				{
					Name: "ref",
					Description: "Only those about this key, or this grant of an allowance. " +
						"A page searches 20,000 entries, so it may be empty and still have a `next`.",
				},
				shardParameter,
				limitParameter,
				afterParameter,
			},
			Replies: ok("A page.", ledger.Page[ledger.Entry]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/summary", Role: read, Scope: inPath, Handle: s.summary,
			ID:          "listSummaries",
			Summary:     "Total the entries of each period",
			Description: "Periods follow the account's zone. Empty ones are included.",
			Parameters: parameters{
				fromParameter,
				toParameter,
				{
					Name:        "period",
					Tags:        `enum:"minute,hour,day,month" default:"day"`,
					Description: "The length of a row.",
				},
				shardParameter,
				limitParameter,
				afterParameter,
			},
			Replies: ok("A page, oldest first.", ledger.Page[ledger.Summary]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/holds", Role: read, Scope: inPath, Handle: s.holds,
			ID:      "listHolds",
			Summary: "List open holds",
			Parameters: parameters{
				{Name: "budgets", Value: false, Description: "Also those of the budgets under the account."},
				{
					Name:  "charged",
					Value: false,
					Description: "In place of the open ones, those that were charged when they expired, " +
						"and that nobody has corrected.",
				},
				limitParameter,
				afterParameter,
			},
			Replies: ok("A page.", ledger.Page[ledger.OpenHold]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/items", Role: read, Scope: inPath, Handle: s.items,
			ID:         "listItems",
			Summary:    "List open suspense items",
			Parameters: parameters{limitParameter, afterParameter},
			Replies:    ok("A page.", ledger.Page[ledger.OpenItem]{}),
		},
		{
			Method: get, Path: "/v1/entries", Role: read, Scope: byHandler, Handle: s.feed, Endless: true,
			ID:          feedRoute,
			Summary:     "Follow every entry of the ledger",
			Description: "Each committed entry comes once, in version order within its account.",
			Parameters: parameters{
				{
					Name:       "after",
					MayBeEmpty: true,
					Description: "The `next` of the page before, or `now` for the end. " +
						"Without it the feed starts at the first entry.",
				},
				prefixParameter,
				{
					Name:        "wait",
					Description: "How long to wait if there is no entry yet, such as `30s`; at most a minute.",
				},
				limitParameter,
			},
			Replies: ok("A page.", ledger.FeedPage{}),
		},
		{
			Method: get, Path: "/v1/usage", Role: read, Scope: byHandler, Handle: s.usage, Endless: true,
			ID:      "getUsage",
			Summary: "Total operations by period and group",
			Description: "Each committed operation counts once, at its `occurred_at` or else its `at`. " +
				"The range is at most 400 days.",
			Parameters: parameters{
				{
					Name:        "account",
					Tags:        `is:"id"`,
					Description: "This account, with the budgets under it. Give this or `prefix`.",
				},
				prefixParameter,
				{Name: "from", Value: time.Time{}, Description: "Included. By default the start of the month."},
				{Name: "to", Value: time.Time{}, Description: "Excluded. By default the present."},
				{
					Name:        "period",
					Tags:        `enum:"minute,hour,day,week,month"`,
					Description: "The length of a row. By default the whole range.",
				},
				{Name: "timezone", Description: "The zone of the periods. By default the account's, or UTC."},
				{
					Name: "group_by",
					Description: "One or two of `account`, `type`, `grant`, `metadata.NAME` and `grant.metadata.NAME`, " +
						"with a comma between.",
				},
				{
					Name:        "limit",
					Value:       0,
					Tags:        `min:"1" max:"50000" default:"50000"`,
					Description: "The most rows in a page.",
				},
				afterParameter,
			},
			Replies:  ok("A page of the rows in which money moved, by start and group.", ledger.Page[ledger.Usage]{}),
			Refusals: []int{404, 409},
		},
		{
			Method:      get,
			Path:        "/v1/balances",
			Role:        read,
			Scope:       byHandler,
			Handle:      s.balances,
			ID:          "listBalances",
			Summary:     "List each account's figures over a period",
			Description: "`to` is the present by default, and must not be in the future. A page may be short before the last.",
			Parameters:  parameters{prefixParameter, fromParameter, toParameter, limitParameter, afterParameter},
			Replies:     ok("A page, by id.", ledger.BalancesPage{}),
			Refusals:    []int{409},
		},
	})
}
