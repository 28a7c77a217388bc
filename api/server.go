// Package api is hotledger's HTTP interface: routes, access control, strict
// decoding, errors, metrics and the live stream. It holds no money rule.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Writer is the part of a ledger that takes writes. Its inputs have passed
// their Check, and its calls return by their context's deadline.
type Writer interface {
	CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created
	Account(ctx context.Context, id string) (*ledger.Account, error)
	// Apply decides the operations in order, each on its own.
	Apply(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) []ledger.Outcome
}

// Ledger is all that the routes ask of the service. Its errors are *ledger.Problem.
type Ledger interface {
	Writer
	// ApplyAtomic applies all the operations, or returns the first refusal with its Index.
	ApplyAtomic(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error)
	// Change replaces the named settings, and checks the settings that result.
	Change(ctx context.Context, id string, names []string, to ledger.Settings) (*ledger.Account, error)
	// Live reads accounts in one round trip. An unknown id gives nil.
	Live(ctx context.Context, ids []string) ([]*ledger.Account, error)
	Accounts(ctx context.Context, prefix string, paging ledger.Paging) (ledger.Page[ledger.Account], error)
	AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error)
	Operation(ctx context.Context, account, key string) (*ledger.Result, error)
	Entries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error)
	Summaries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Summary], error)
	Holds(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenHold], error)
	Items(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenItem], error)
	// Status leaves Ack and Role for this package to fill in.
	Status(ctx context.Context) ledger.Status
	Load(ctx context.Context) (ledger.Load, error)
}

// Config is how a Server is set up. The zero value serves this machine only.
type Config struct {
	// Ack is given to requests that ask for none.
	Ack ledger.Ack
	// RequestTimeout bounds a request from its headers to its reply.
	RequestTimeout time.Duration
	// Keys, unless nil, are the API keys that callers must present.
	Keys *Keys
	// NoAuth serves callers with no key under any host name.
	NoAuth bool
	// Pprof serves Go's profiles under /debug/pprof/ to admins.
	Pprof bool
	Log   *slog.Logger
}

const defaultTimeout = 5 * time.Second

// Server is the handler of every route.
type Server struct {
	writer  Writer
	ledger  Ledger
	config  Config
	router  *router
	metrics *metrics
	streams *streams
	// Reads have their own limits, so that a flood of writes can be watched.
	reads, writes *limits
	draining      atomic.Bool
}

// New returns the server of a ledger.
func New(l Ledger, c Config) *Server {
	s := newServer(l, c)
	s.ledger = l
	s.streams = newStreams(l, s.config.RequestTimeout)
	s.metrics.registry.MustRegister(&gauges{ledger: l, streams: s.streams, timeout: s.config.RequestTimeout})
	s.router = newRouter(s.routes(), s.metrics)
	return s
}

// Baseline puts the same stack in front of a benchmark's baseline, with only
// the routes that a Writer can serve.
func Baseline(w Writer) http.Handler {
	s := newServer(w, Config{})
	s.router = newRouter(s.routes(), s.metrics)
	return s
}

func newServer(w Writer, c Config) *Server {
	c.Ack = cmp.Or(c.Ack, ledger.AckDatabase)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, defaultTimeout)
	c.Log = cmp.Or(c.Log, slog.Default())
	return &Server{
		writer:  w,
		config:  c,
		metrics: newMetrics(),
		reads:   newLimits(maxReads, readMemory),
		writes:  newLimits(maxWrites, writeMemory),
	}
}

// Drain fails /readyz and ends the streams. Other requests are still served.
func (s *Server) Drain() {
	if !s.draining.Swap(true) && s.streams != nil {
		s.streams.close()
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := s.begin(w, r)
	defer c.end()
	if err := s.dispatch(c); err != nil {
		c.refuse(s.problemOf(c, err))
	}
}

// dispatch takes a request through the checks that all routes share, to its handler.
func (s *Server) dispatch(c *call) error {
	if problem := s.checkOrigin(c.r); problem != nil {
		return problem
	}
	if problem := s.router.find(c); problem != nil {
		return problem
	}
	if problem := s.authorize(c); problem != nil {
		return problem
	}
	if problem := c.readQuery(); problem != nil {
		return problem
	}
	if c.route.role != anyone && !c.route.endless {
		if problem := c.admit(); problem != nil {
			return problem
		}
		defer c.leave()
	}
	return c.route.handle(c)
}

func (s *Server) alive(c *call) error {
	return c.reply(http.StatusOK, map[string]string{"status": "ok"})
}

// ready ignores the stores: their outage is the same for every instance, and
// an instance that stays in the pool can say what is wrong.
func (s *Server) ready(c *call) error {
	if s.draining.Load() {
		return errDraining
	}
	return s.alive(c)
}

func (s *Server) status(c *call) error {
	status := s.ledger.Status(c.ctx)
	// A ledger that always gives the stronger ack has said so itself.
	status.Ack = cmp.Or(status.Ack, s.config.Ack)
	status.Role = c.role.String()
	return c.reply(http.StatusOK, status)
}
