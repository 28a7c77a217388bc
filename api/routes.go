package api

import (
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/hotledger/hotledger/api/dashboard"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

//go:generate go test -run TestTheDocumentIsFresh -update

// A handler writes its reply, or returns an error and writes nothing.
type handler func(*call) error

type (
	route      = declared.Route[handler]
	parameters = []declared.Parameter
	replies    = []declared.Reply
)

const (
	get, post, patch  = http.MethodGet, http.MethodPost, http.MethodPatch
	inPath, byHandler = declared.InPath, declared.ByHandler
)

// routes is the whole HTTP interface, from which openapi.json is made.
func (s *Server) routes() []*route {
	page := plain(dashboard.Handler())
	routes := []*route{
		{
			Method: post, Path: "/v1/accounts", Role: admin, Scope: byHandler, Handle: s.createAccount,
			ID: "createAccount", Tag: "Accounts", Summary: "Create an account", Body: ledger.NewAccount{}, Refusals: []int{404, 409},
			Replies: replies{
				{Status: 200, Description: "The same request had already created it.", Body: ledger.Account{}},
				{Status: 201, Description: "Created.", Body: ledger.Account{}},
			},
		},
		{
			Method: post, Path: "/v1/batch/accounts", Role: admin, Scope: byHandler, Handle: s.createAccounts,
			ID: "createAccounts", Tag: "Accounts", Summary: "Create many accounts",
			Body: "AccountBatch", Replies: ok("A result for each.", "AccountBatchResults"),
		},
		{
			Method: get, Path: "/v1/accounts", Role: read, Scope: byHandler, Handle: s.accounts,
			ID: "listAccounts", Tag: "Accounts", Summary: "List live accounts",
			Parameters: parameters{prefixParameter,
				{Name: "parent", Tags: `is:"id"`, Description: "Only the budgets directly under this account."},
				{Name: "contains", MayBeEmpty: true, Description: "Only ids that have this anywhere, in any case."},
				{Name: "attention", Value: false, Description: "Only accounts that are blocked, or below their `low_available`. " +
					"A page ends after 200,000 accounts were examined, so it may be short and still have a `next`."},
				limitParameter, afterParameter},
			Replies: ok("A page, by id.", ledger.Page[ledger.Account]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}", Role: read, Scope: inPath, Handle: s.account,
			ID: "getAccount", Tag: "Accounts", Summary: "Read an account",
			Parameters: parameters{{Name: "at", Value: time.Time{}, Description: "Gives the figures and the settings at this past time."}},
			Replies:    ok("The account.", ledger.Account{}),
		},
		{
			Method: patch, Path: "/v1/accounts/{id}", Role: admin, Scope: inPath, Handle: s.changeAccount,
			ID: "changeAccount", Tag: "Accounts", Summary: "Change settings", Body: ledger.AccountChange{}, Refusals: []int{409},
			Replies: ok("The account after the change.", ledger.Account{}),
		},
		{
			Method: post, Path: "/v1/batch", Role: spend, Scope: byHandler, Handle: s.batch,
			ID: "batch", Tag: "Operations", Summary: "Apply many operations",
			Description: "Each sees those before it. An atomic batch that is refused answers with its first refusal and that operation's `index`.",
			Parameters:  parameters{ackParameter}, Body: "Batch", Refusals: operationRefusals,
			Replies: replies{{Status: 200, Description: "A result for each.", Body: "BatchResults", Headers: []string{ackHeader}}},
		},
		{
			Method: get, Path: "/v1/accounts/{id}/operations", Role: read, Scope: inPath, Handle: s.lookUp,
			ID: "getOperation", Tag: "History", Summary: "Look up an operation",
			Description: "A 404 does not show that the key will never apply; a void does.",
			Parameters:  parameters{{Name: "key", Tags: `is:"key" required:"true"`, Description: "The operation's key."}},
			Replies:     ok("Its reply, with `committed`.", ledger.Result{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/entries", Role: read, Scope: inPath, Handle: s.entries,
			ID: "listEntries", Tag: "History", Summary: "List committed entries",
			Parameters: parameters{fromParameter, toParameter, {Name: "order", Tags: `enum:"asc,desc" default:"asc"`, Description: "By version."},
				{Name: "ref", Tags: `is:"key"`, Description: "Only those about this key. A page searches 20,000 entries, so it may be empty and still have a `next`."},
				shardParameter, limitParameter, afterParameter},
			Replies: ok("A page.", ledger.Page[ledger.Entry]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/summary", Role: read, Scope: inPath, Handle: s.summary,
			ID: "listSummaries", Tag: "History", Summary: "Total the entries of each period",
			Description: "Periods follow the account's zone. Empty ones are included.",
			Parameters: parameters{fromParameter, toParameter, {Name: "period", Tags: `enum:"minute,hour,day,month" default:"day"`, Description: "The length of a row."},
				shardParameter, limitParameter, afterParameter},
			Replies: ok("A page, oldest first.", ledger.Page[ledger.Summary]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/grants", Role: read, Scope: inPath, Handle: s.grants,
			ID: "listGrants", Tag: "Accounts", Summary: "List live grants",
			Parameters: parameters{{Name: "at", Value: time.Time{}, Description: "Gives them as they were at this past time."}},
			Replies:    ok("All of them, in spending order.", ledger.Page[ledger.Grant]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/holds", Role: read, Scope: inPath, Handle: s.holds,
			ID: "listHolds", Tag: "History", Summary: "List open holds",
			Parameters: parameters{limitParameter, afterParameter}, Replies: ok("A page.", ledger.Page[ledger.OpenHold]{}),
		},
		{
			Method: get, Path: "/v1/accounts/{id}/items", Role: read, Scope: inPath, Handle: s.items,
			ID: "listItems", Tag: "History", Summary: "List open suspense items",
			Parameters: parameters{limitParameter, afterParameter}, Replies: ok("A page.", ledger.Page[ledger.OpenItem]{}),
		},
		{
			Method: get, Path: "/v1/stream", Role: read, Scope: byHandler, Handle: s.stream, Endless: true,
			ID: "stream", Tag: "Service", Summary: "Watch accounts",
			Description: "Server-sent events, and a comment every 5 seconds. Give either `account` or `prefix`.\n\n" +
				"With `account`: `balance` events whose data is an Account: its state now, then its changes, merged to at most ten a second.\n\n" +
				"With `prefix`: `eligibility` events whose data is an Eligibility: one for every account under the prefix, then the event `ready`, " +
				"then one for each new account and whenever `blocked_by` changes.",
			Parameters: parameters{{Name: "account", Value: []string{}, Tags: `is:"id" min:"1" max:"100"`, Description: "Repeat for each account."},
				{Name: "prefix", MayBeEmpty: true, Description: "Watches the eligibility of the ids that start with this. If it is empty, of all."}, tokenParameter},
			Replies: text("The stream.", "text/event-stream"), Refusals: []int{404},
		},
		{
			Method: post, Path: "/v1/tokens", Role: read, Scope: byHandler, Handle: s.createToken,
			ID: "createToken", Tag: "Service", Summary: "Make a token for a browser", Body: ledger.NewToken{},
			Description: "It reads within the scope of the key that made it, on any instance, until it expires or that key is removed.",
			Replies:     replies{{Status: 201, Description: "The token.", Body: ledger.Token{}}},
		},
		{
			Method: get, Path: "/v1/status", Role: read, Scope: byHandler, Handle: s.status,
			ID: "getStatus", Tag: "Service", Summary: "Read the service's health and load",
			Replies: ok("The status, also while a store is down.", ledger.Status{}),
		},
		{
			Method: get, Path: "/healthz", Role: anyone, Handle: s.alive,
			ID: "alive", Tag: "Service", Summary: "Liveness probe", Replies: ok("The process is alive.", probe{}),
		},
		{
			Method: get, Path: "/readyz", Role: anyone, Handle: s.ready,
			ID: "ready", Tag: "Service", Summary: "Readiness probe", Replies: ok("Ready.", probe{}), Refusals: []int{503},
			Description: "Fails while starting or draining, and when this instance cannot serve the stored format. A store outage removes no instance.",
		},
		{
			Method: get, Path: "/metrics", Role: read, Handle: plain(s.metrics.handler()),
			ID: "metrics", Tag: "Service", Summary: "Prometheus metrics", Replies: text("The text format.", "text/plain"),
		},
		{
			Method: get, Path: "/openapi.json", Role: anyone, Handle: serveOpenAPI,
			ID: "openapi", Tag: "Service", Summary: "This document", Replies: ok("OpenAPI 3.1.", map[string]any{}),
		},
		{
			Method: get, Path: "/", Role: anyone, Handle: page,
			ID: "dashboard", Tag: "Service", Summary: "The dashboard", Replies: text("The page, which asks for a key where one is needed.", "text/html"),
		},
		{Method: get, Path: "/assets/*", Role: anyone, Handle: page},
	}
	routes = append(routes, s.reportRoutes()...)
	for _, t := range ledger.OperationTypes {
		routes = append(routes, s.operationRoute(t.Declaration()))
	}
	if s.config.Pprof {
		for path, h := range map[string]http.HandlerFunc{"*": pprof.Index, "profile": pprof.Profile, "trace": pprof.Trace} {
			routes = append(routes, &route{Method: get, Path: "/debug/pprof/" + path, Role: admin, Handle: plain(h), Endless: true})
		}
	}
	return routes
}

func (s *Server) operationRoute(o *declared.Operation) *route {
	return &route{
		Method: post, Path: "/v1/accounts/{id}/" + o.Path, Role: o.Role, Scope: inPath, Handle: s.operate, Operation: o,
		ID: o.Type, Tag: "Operations", Summary: o.Summary, Description: o.Description,
		Parameters: parameters{keyParameter, ackParameter}, Refusals: operationRefusals,
		Replies: replies{{Status: 201, Description: "Applied, now or earlier.", Body: ledger.Result{}, Headers: []string{ackHeader, replayedHeader}}},
	}
}

var operationRefusals = []int{402, 404, 409, 422, 429}

// The parameters that routes share.
var (
	keyParameter = declared.Parameter{Name: keyHeader, Header: true, Tags: `required:"true"`,
		Description: "The operation's name within the account: up to 255 printable ASCII characters, bare or as a structured-field string. UUIDv7 is fastest."}
	ackParameter = declared.Parameter{Name: ackHeader, Header: true, Tags: `enum:"database,journal"`,
		Description: "Overrides the server's default. `database`: committed in SQL. `journal`: in the Redis journal, if the server allows that. The reply says which was given."}

	tokenParameter  = declared.Parameter{Name: "access_token", Description: "A token, for an EventSource, which can send no header. It takes no API key."}
	prefixParameter = declared.Parameter{Name: "prefix", MayBeEmpty: true, Description: "Only ids that start with this."}
	limitParameter  = declared.Parameter{Name: "limit", Value: 0, Tags: `min:"1" max:"1000" default:"100"`, Description: "Rows in the page."}
	afterParameter  = declared.Parameter{Name: "after", MayBeEmpty: true, Description: "The `next` of the page before."}
	fromParameter   = declared.Parameter{Name: "from", Value: time.Time{}, Description: "Included."}
	toParameter     = declared.Parameter{Name: "to", Value: time.Time{}, Description: "Excluded."}
	shardParameter  = declared.Parameter{Name: "shard", Value: 0, Tags: `min:"0" max:"63"`, Description: "Of a split account, only this shard, with its own versions and balance."}
)

func ok(description string, body any) replies {
	return replies{{Status: http.StatusOK, Description: description, Body: body}}
}

func text(description, mediaType string) replies {
	return replies{{Status: http.StatusOK, Description: description, Text: mediaType}}
}
