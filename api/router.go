package api

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hotledger/hotledger/ledger"
)

func (s *Server) newRouter() *chi.Mux {
	router := chi.NewRouter()
	if s.config.Keys == nil {
		router.Use(s.guardOrigin)
	} else if len(s.config.CORSOrigins) > 0 {
		router.Use(allowOrigins(s.config.CORSOrigins))
	}
	router.Use(middleware.GetHead)
	for _, r := range s.routes() {
		router.Method(r.Method, r.Path, s.endpoint(r))
	}
	router.NotFound(s.missing)
	router.MethodNotAllowed(s.missing)
	return router
}

// endpoint serves a route. The steps that need the route share a pooled call,
// where middleware would add a context and a copy of the request for each.
func (s *Server) endpoint(r *route) http.HandlerFunc {
	var duration prometheus.Observer
	if !r.Endless {
		duration = s.metrics.durations.WithLabelValues(r.Method + " " + r.Path)
	}
	return func(w http.ResponseWriter, request *http.Request) {
		c := s.begin(w, request)
		defer c.end()
		c.route = r
		if err := s.dispatch(c); err != nil {
			c.refuse(c.screen(s.problemOf(c, err)))
		}
		if duration != nil {
			duration.Observe(time.Since(c.started).Seconds())
		}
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
	c.account = c.r.PathValue("id")
	// chi matches the raw path where there is one, so that %2F is not a separator.
	if c.r.URL.RawPath != "" {
		var err error
		if c.account, err = url.PathUnescape(c.account); err != nil {
			return ledger.Invalid("the account id in the path: %v", err)
		}
	}
	return ledger.CheckID("account", c.account)
}

// missing answers a request that matches no route.
func (s *Server) missing(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{get, post, patch} {
		if s.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath()) {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		s.refuse(w, r, ledger.Refuse(ledger.RouteNotFound, "there is no route %.200q; /openapi.json lists them", r.URL.Path))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	s.refuse(w, r, ledger.Refuse(ledger.MethodNotAllowed, "%.200q takes %s, not %.20s", r.URL.Path, strings.Join(allowed, " or "), r.Method))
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
