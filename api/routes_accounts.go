package api

import (
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func (s *Server) accountRoutes() []*route {
	return tagged("Accounts", []*route{
		{
			Method: post, Path: "/v1/accounts", Role: admin, Scope: byHandler, Handle: s.createAccount,
			ID:      "createAccount",
			Summary: "Create an account",
			Body:    ledger.NewAccount{},
			Replies: replies{
				{Status: 200, Description: "The same request had already created it.", Body: ledger.Account{}},
				{Status: 201, Description: "Created.", Body: ledger.Account{}},
			},
			Refusals: []int{404, 409},
		},
		{
			Method: post, Path: "/v1/batch/accounts", Role: admin, Scope: byHandler, Handle: s.createAccounts,
			ID:      "createAccounts",
			Summary: "Create many accounts",
			Body:    "AccountBatch",
			Replies: ok("A result for each.", "AccountBatchResults"),
		},
		{
			Method: patch, Path: "/v1/batch/accounts", Role: admin, Scope: byHandler, Handle: s.changeAccounts,
			ID:      "changeAccounts",
			Summary: "Change the settings of many accounts",
			Body:    "AccountUpdateBatch",
			Replies: ok("A result for each.", "AccountBatchResults"),
		},
		{
			Method: get, Path: "/v1/accounts", Role: read, Scope: byHandler, Handle: s.accounts,
			ID:      "listAccounts",
			Summary: "List live accounts",
			Parameters: parameters{
				prefixParameter,
				{Name: "parent", Tags: `is:"id"`, Description: "Only the budgets directly under this account."},
				{Name: "contains", MayBeEmpty: true, Description: "Only ids that have this anywhere, in any case."},
				{
					Name:  "attention",
					Value: false,
					Description: "Only accounts that are blocked, or below their `low_available`. " +
						"A page ends after 200,000 accounts were examined, so it may be short and still have a `next`.",
				},
				{
					Name:        "amount",
					Value:       int64(0),
					Tags:        `is:"amount"`,
					Description: "With `attention`: an account counts as blocked if it cannot spend this much.",
				},
				limitParameter,
				afterParameter,
			},
			Replies: ok("A page, by id.", ledger.Page[ledger.Account]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}", Role: read, Scope: inPath, Handle: s.account,
			ID:      "getAccount",
			Summary: "Read an account",
			Parameters: parameters{
				{Name: "at", Value: time.Time{}, Description: "Gives the figures and the settings at this past time."},
				{
					Name:       "metadata",
					Value:      ledger.Metadata{},
					MayBeEmpty: true,
					Description: "Each pair is sent as a parameter of its own, such as `metadata.model=large`. " +
						"`spendable` and `blocked_by` are then for a debit with this metadata, which restricted grants may pay.",
				},
			},
			Replies: ok("The account.", ledger.Account{}),
		},
		{
			Method: patch, Path: "/v1/accounts/{id}", Role: admin, Scope: inPath, Handle: s.changeAccount,
			ID:      "changeAccount",
			Summary: "Change settings",
			Parameters: parameters{
				{
					Name:  "dry_run",
					Value: false,
					Description: "Stores nothing, and replies with the account as the change would leave it. " +
						"Its allowance then has `next`.",
				},
			},
			Body:     ledger.AccountChange{},
			Replies:  ok("The account after the change.", ledger.Account{}),
			Refusals: []int{409},
		},
		{
			Method: get, Path: "/v1/accounts/{id}/grants", Role: read, Scope: inPath, Handle: s.grants,
			ID:      "listGrants",
			Summary: "List live grants",
			Parameters: parameters{
				{Name: "at", Value: time.Time{}, Description: "Gives them as they were at this past time."},
			},
			Replies: ok(
				"All of them, in spending order, with those that have not started.",
				ledger.Page[ledger.Grant]{},
			),
		},
	})
}
