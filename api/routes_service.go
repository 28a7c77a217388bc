package api

import (
	"net/http"
	"net/http/pprof"

	"github.com/hotledger/hotledger/api/dashboard"
	"github.com/hotledger/hotledger/internal/declared"
	"github.com/hotledger/hotledger/ledger"
)

var tokenParameter = declared.Parameter{
	Name:        "access_token",
	Description: "A token, for an EventSource, which can send no header. It takes no API key.",
}

func (s *Server) serviceRoutes() []*route {
	page := adapt(dashboard.Handler())
	routes := []*route{
		{
			Method: get, Path: "/v1/stream", Role: read, Scope: byHandler, Handle: s.stream, Endless: true,
			ID:      "stream",
			Summary: "Watch accounts",
			Description: "Server-sent events, and a comment every 5 seconds. Give either `account` or `prefix`.\n\n" +
				"With `account`: `balance` events whose data is an Account: its state now, then its changes, " +
				"merged to at most ten a second.\n\n" +
				"With `prefix`: `eligibility` events whose data is an Eligibility: one for every account under " +
				"the prefix, then the event `ready`, then one for each new account and whenever `blocked_by` changes. " +
				"Without `amount`, one also comes when `spendable` has fallen below half of the last one sent.",
			Parameters: parameters{
				{
					Name:        "account",
					Value:       []string{},
					Tags:        `is:"id" min:"1" max:"100"`,
					Description: "Repeat for each account.",
				},
				{
					Name:        "prefix",
					MayBeEmpty:  true,
					Description: "Watches the eligibility of the ids that start with this. If it is empty, of all.",
				},
				{
					Name:        "amount",
					Value:       int64(0),
					Tags:        `is:"amount"`,
					Description: "With `prefix`: an account counts as blocked if it cannot spend this much.",
				},
				tokenParameter,
			},
			Replies:  text("The stream.", "text/event-stream"),
			Refusals: []int{404},
		},
		{
			Method: post, Path: "/v1/tokens", Role: read, Scope: byHandler, Handle: s.createToken,
			ID:      "createToken",
			Summary: "Make a token for a browser",
			Description: "It reads within the scope of the key that made it, on any instance, " +
				"until it expires or that key is removed.",
			Body:    ledger.NewToken{},
			Replies: replies{{Status: 201, Description: "The token.", Body: ledger.Token{}}},
		},
		{
			Method: get, Path: "/v1/status", Role: read, Scope: byHandler, Handle: s.status,
			ID:      "getStatus",
			Summary: "Read the service's health and load",
			Replies: ok("The status, also while a store is down.", ledger.Status{}),
		},
		{
			Method: get, Path: "/healthz", Role: anyone, Handle: s.alive,
			ID:      "alive",
			Summary: "Liveness probe",
			Replies: ok("The process is alive.", Probe{}),
		},
		{
			Method: get, Path: "/readyz", Role: anyone, Handle: s.ready,
			ID:      "ready",
			Summary: "Readiness probe",
			Description: "Fails while starting or draining, and when this instance cannot serve the stored format. " +
				"A store outage removes no instance.",
			Replies:  ok("Ready.", Probe{}),
			Refusals: []int{503},
		},
		{
			Method: get, Path: "/metrics", Role: read, Handle: adapt(s.metrics.handler()),
			ID:      "metrics",
			Summary: "Prometheus metrics",
			Replies: text("The text format.", "text/plain"),
		},
		{
			Method: get, Path: "/openapi.json", Role: anyone, Handle: serveOpenAPI,
			ID:      "openapi",
			Summary: "This document",
			Replies: ok("OpenAPI 3.1.", map[string]any{}),
		},
		{
			Method: get, Path: "/", Role: anyone, Handle: page,
			ID:      "dashboard",
			Summary: "The dashboard",
			Replies: text("The page, which asks for a key where one is needed.", "text/html"),
		},
		{Method: get, Path: "/assets/*", Role: anyone, Handle: page},
	}
	if s.config.Pprof {
		routes = append(routes,
			profileRoute("*", pprof.Index),
			profileRoute("profile", pprof.Profile),
			profileRoute("trace", pprof.Trace),
		)
	}
	return tagged("Service", routes)
}

func profileRoute(name string, profile http.HandlerFunc) *route {
	return &route{Method: get, Path: "/debug/pprof/" + name, Role: admin, Handle: adapt(profile), Endless: true}
}
