package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hotledger/hotledger/ledger"
)

// router finds the route of a request. It uses only chi's tree: chi's own handler would
// add a context, a copy of the request and a map to each.
type router struct {
	paths     *chi.Mux
	endpoints map[methodAndPath]endpoint
}

type methodAndPath struct{ method, path string }

type endpoint struct {
	*route
	// duration is nil for a route that has no end.
	duration prometheus.Observer
}

func (s *Server) newRouter() router {
	r := router{chi.NewRouter(), map[methodAndPath]endpoint{}}
	for _, route := range s.routes() {
		e := endpoint{route: route}
		if !route.Endless {
			e.duration = s.metrics.durations.WithLabelValues(route.Method + " " + route.Path)
		}
		r.paths.Method(route.Method, route.Path, http.NotFoundHandler())
		r.endpoints[methodAndPath{route.Method, route.Path}] = e
	}
	return r
}

// find leaves the path's parameters in found. It matches the raw path where there is one, so that %2F is not a separator.
func (r *router) find(found *chi.Context, method string, u *url.URL) (e endpoint, exists bool) {
	if found.Reset(); method == http.MethodHead {
		method = get
	}
	e, exists = r.endpoints[methodAndPath{method, r.paths.Find(found, method, cmp.Or(u.RawPath, u.Path, "/"))}]
	return e, exists
}

// guarded puts the rules about web pages in front of the routes.
func (s *Server) guarded() http.Handler {
	switch routes := http.HandlerFunc(s.serve); {
	case s.config.Keys == nil:
		return s.guardOrigin(routes)
	case len(s.config.CORSOrigins) > 0:
		return allowOrigins(s.config.CORSOrigins)(routes)
	default:
		return routes
	}
}

// serve answers a request. Its steps share a pooled call, where middleware
// would add a context and a copy of the request for each.
func (s *Server) serve(w http.ResponseWriter, request *http.Request) {
	c := s.begin(w, request)
	defer c.end()
	e, exists := s.router.find(&c.path, request.Method, request.URL)
	if !exists {
		c.refuse(s.missing(c))
		return
	}
	c.route = e.route
	if err := s.dispatch(c); err != nil {
		c.refuse(c.screen(s.problemOf(c, err)))
	}
	if e.duration != nil {
		e.duration.Observe(time.Since(c.started).Seconds())
	}
}

// dispatch takes a request through the checks that all routes share, to its handler.
func (s *Server) dispatch(c *call) error {
	if problem := c.readPath(); problem != nil {
		return problem
	}
	if problem := s.authorize(c); problem != nil {
		return problem
	}
	if problem := c.readQuery(); problem != nil {
		return problem
	}
	if c.route.Endless {
		ctx, cancel := c.caller.During(c.r.Context())
		defer cancel()
		c.r = c.r.WithContext(ctx)
	} else if c.route.Role != anyone && !c.changes() {
		// A write is admitted once its body has come.
		if problem := c.admit(); problem != nil {
			return problem
		}
	}
	return c.route.Handle(c)
}

// readPath sets the call's account, if the path names one.
func (c *call) readPath() *ledger.Problem {
	if !strings.Contains(c.route.Path, "{id}") {
		return nil
	}
	if c.account = c.path.URLParam("id"); c.r.URL.RawPath != "" {
		var err error
		if c.account, err = url.PathUnescape(c.account); err != nil {
			return ledger.Invalid("the account id in the path: %v", err)
		}
	}
	return ledger.CheckID("account", c.account)
}

// missing is the problem of a request that matches no route.
func (s *Server) missing(c *call) *ledger.Problem {
	var allowed []string
	for _, method := range []string{get, post, patch} {
		if _, exists := s.router.find(&c.path, method, c.r.URL); exists {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return ledger.Refuse(ledger.RouteNotFound, "there is no route %.200q; /openapi.json lists them", c.r.URL.Path)
	}
	c.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return ledger.Refuse(ledger.MethodNotAllowed, "%.200q takes %s, not %.20s", c.r.URL.Path, strings.Join(allowed, " or "), c.r.Method)
}

// refuse answers a request that has reached no route.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, problem *ledger.Problem) {
	c := s.begin(w, r)
	defer c.end()
	c.refuse(problem)
}

// plain adapts a handler that writes its own replies.
func plain(h http.Handler) handler {
	return func(c *call) error {
		if c.route.Endless {
			c.allowWriting(0)
		}
		h.ServeHTTP(c.w, c.r)
		return nil
	}
}
