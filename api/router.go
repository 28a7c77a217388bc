package api

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/hotledger/hotledger/ledger"
)

// A handler writes its reply, or returns an error and writes nothing.
type handler func(*call) error

type route struct {
	method, pattern string
	// role is the least that may call the route.
	role   role
	handle handler
	// parameters are the query parameters that it takes.
	parameters []string
	// endless says that the reply may go on past the request timeout.
	endless  bool
	duration prometheus.Observer
}

type endpoint struct{ method, pattern string }

// router has chi match paths, and calls the handlers itself: chi's own
// dispatch copies the request and builds a map of path values each time.
type router struct {
	mux    *chi.Mux
	routes map[endpoint]*route
}

func newRouter(routes []*route, m *metrics) *router {
	t := &router{mux: chi.NewMux(), routes: map[endpoint]*route{}}
	for _, r := range routes {
		t.mux.Method(r.method, r.pattern, http.NotFoundHandler())
		t.routes[endpoint{r.method, r.pattern}] = r
		if !r.endless {
			r.duration = m.durations.WithLabelValues(r.method + " " + r.pattern)
		}
	}
	return t
}

// find sets the call's route, and its account if the path names one.
func (t *router) find(c *call) *ledger.Problem {
	method := c.r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if c.route = t.match(c, method); c.route == nil {
		return t.miss(c)
	}
	if !strings.Contains(c.route.pattern, "{id}") {
		return nil
	}
	id, err := url.PathUnescape(c.path.URLParam("id"))
	if err != nil {
		return ledger.Invalid("the account id in the path: %v", err)
	}
	c.account = id
	return ledger.CheckID("account", id)
}

// match uses the path as it was sent, so that %2F in an id is not a separator.
func (t *router) match(c *call, method string) *route {
	c.path.Reset()
	return t.routes[endpoint{method, t.mux.Find(&c.path, method, c.r.URL.EscapedPath())}]
}

func (t *router) miss(c *call) *ledger.Problem {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch} {
		if t.match(c, method) != nil {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return ledger.Refuse(ledger.RouteNotFound, "there is no route %.200q; /openapi.json lists them", c.r.URL.Path)
	}
	c.w.Header().Set("Allow", strings.Join(allowed, ", "))
	return ledger.Refuse(ledger.MethodNotAllowed, "%.200q takes %s, not %.20s", c.r.URL.Path, strings.Join(allowed, " or "), c.r.Method)
}
