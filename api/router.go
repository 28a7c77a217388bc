package api

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hotledger/hotledger/ledger"
)

func (s *Server) newRouter() *chi.Mux {
	router := chi.NewRouter()
	router.Use(nameRequest, echo)
	if s.config.Keys == nil {
		router.Use(s.guardOrigin)
	} else if len(s.config.CORSOrigins) > 0 {
		router.Use(allowOrigins(s.config.CORSOrigins))
	}
	router.Use(middleware.GetHead)
	for _, route := range s.routes() {
		router.Method(route.Method, route.Path, s.handlerOf(route))
	}
	router.NotFound(s.refuseRoute)
	router.MethodNotAllowed(s.refuseRoute)
	return router
}

const (
	echoHeader   = "Hotledger-Echo"
	maxEchoBytes = 64
)

// echo is the middleware that copies the echo header into the reply. By that a
// client can tell that a reply, even a refusal, answers its own request.
func echo(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if values := r.Header[echoHeader]; len(values) == 1 && len(values[0]) <= maxEchoBytes {
			w.Header()[echoHeader] = values
		}
		next.ServeHTTP(w, r)
	})
}

// handlerOf serves a route, and times it unless it is endless.
func (s *Server) handlerOf(route *route) http.HandlerFunc {
	var duration prometheus.Observer
	if !route.Endless {
		duration = s.metrics.durations.WithLabelValues(route.Method + " " + route.Path)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		c := s.begin(w, r)
		defer c.end()
		c.route = route
		if err := s.dispatch(c); err != nil {
			s.sendProblem(c, s.problemOf(c, err))
		}
		s.logRequest(c)
		if duration != nil {
			duration.Observe(c.exchange.Elapsed().Seconds())
		}
	}
}

// dispatch takes a request through the checks that all routes share, to its
// handler. The checks share a pooled call, whereas each would need a new context
// and a copy of the request if it were middleware.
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
	switch {
	case c.route.Endless:
		if problem := c.exchange.KeepConnection(); problem != nil {
			return problem
		}
		ctx, cancel := c.caller.During(c.r.Context())
		defer cancel()
		c.r = c.r.WithContext(ctx)
	case c.exchange.IsWrite():
		// A write is admitted later, once its body has come.
	case c.route.Role != anyone:
		if problem := c.exchange.Admit(c.ctx); problem != nil {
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
	c.account = chi.URLParam(c.r, "id")
	// Where there is a raw path chi matches that, so that %2F is not a separator.
	if c.r.URL.RawPath != "" {
		id, err := url.PathUnescape(c.account)
		if err != nil {
			return ledger.Invalid("the account id in the path: %v", err)
		}
		c.account = id
	}
	return ledger.CheckID("account", c.account)
}

// refuseRoute answers a request whose path, or whose method on that path, has no route.
func (s *Server) refuseRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{get, post, http.MethodPut, patch} {
		if s.router.Match(chi.NewRouteContext(), method, cmp.Or(r.URL.RawPath, r.URL.Path, "/")) {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		s.refuse(w, r, ledger.Refuse(ledger.RouteNotFound,
			"there is no route %.200q; /openapi.json lists them", r.URL.Path))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	s.refuse(w, r, ledger.Refuse(ledger.MethodNotAllowed,
		"%.200q takes %s, not %.20s", r.URL.Path, strings.Join(allowed, " or "), r.Method))
}

// refuse answers a request that has reached no route.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, problem *ledger.Problem) {
	c := s.begin(w, r)
	defer c.end()
	s.sendProblem(c, problem)
	s.logRequest(c)
}

// adapt makes a route's handler of one that writes its own replies.
func adapt(h http.Handler) handler {
	return func(c *call) error {
		if c.route.Endless {
			c.exchange.AllowWriting(0)
		}
		h.ServeHTTP(c.w, c.r)
		return nil
	}
}
