package api

import (
	_ "embed"
	"net/http"
	"net/http/pprof"

	"github.com/hotledger/hotledger/api/dashboard"
	"github.com/hotledger/hotledger/ledger"
)

//go:embed openapi.json
var openAPI []byte

// routes is the whole HTTP interface.
func (s *Server) routes() []*route {
	routes := []*route{
		get("/healthz", anyone, s.alive),
		get("/readyz", anyone, s.ready),

		post("/v1/accounts", admin, s.createAccount),
		post("/v1/batch/accounts", admin, s.createAccounts),
		post("/v1/batch", spend, s.batch),
	}
	for _, t := range ledger.OperationTypes {
		routes = append(routes, s.operationRoute(t))
	}
	if s.ledger == nil {
		return append(routes, get("/v1/accounts/{id}", read, s.account))
	}

	page := plain(dashboard.Handler())
	routes = append(routes,
		get("/v1/accounts", read, s.accounts, "prefix", "limit", "after"),
		get("/v1/accounts/{id}", read, s.account, "at"),
		patch("/v1/accounts/{id}", admin, s.changeAccount),
		get("/v1/accounts/{id}/operations", read, s.lookUp, "key"),
		get("/v1/accounts/{id}/entries", read, s.entries, "from", "to", "order", "shard", "limit", "after"),
		get("/v1/accounts/{id}/summary", read, s.summary, "from", "to", "period", "shard", "limit", "after"),
		get("/v1/accounts/{id}/holds", read, s.holds, "limit", "after"),
		get("/v1/accounts/{id}/items", read, s.items, "limit", "after"),
		endless(get("/v1/stream", read, s.stream, "account")),
		get("/v1/status", read, s.status),

		get("/metrics", read, plain(s.metrics.handler())),
		get("/openapi.json", anyone, serveOpenAPI),
		get("/", anyone, page),
		get("/assets/*", anyone, page),
	)
	if s.config.Pprof {
		routes = append(routes,
			endless(get("/debug/pprof/*", admin, plain(http.HandlerFunc(pprof.Index)))),
			endless(get("/debug/pprof/profile", admin, plain(http.HandlerFunc(pprof.Profile)))),
			endless(get("/debug/pprof/trace", admin, plain(http.HandlerFunc(pprof.Trace)))),
		)
	}
	return routes
}

func get(pattern string, least role, handle handler, parameters ...string) *route {
	return &route{method: http.MethodGet, pattern: pattern, role: least, handle: handle, parameters: parameters}
}

func post(pattern string, least role, handle handler) *route {
	return &route{method: http.MethodPost, pattern: pattern, role: least, handle: handle}
}

func patch(pattern string, least role, handle handler) *route {
	return &route{method: http.MethodPatch, pattern: pattern, role: least, handle: handle}
}

func endless(r *route) *route {
	r.endless = true
	return r
}

func (s *Server) operationRoute(t ledger.Type) *route {
	return post("/v1/accounts/{id}/"+t.Declaration().Path, t.Declaration().Role, func(c *call) error { return s.operate(c, t) })
}

// plain adapts a handler that writes its own replies.
func plain(h http.Handler) handler {
	return func(c *call) error {
		if c.route.endless {
			c.allowWriting(0)
		}
		h.ServeHTTP(c.w, c.r)
		return nil
	}
}

func serveOpenAPI(c *call) error {
	c.send(http.StatusOK, jsonType, openAPI)
	return nil
}
