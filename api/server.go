// Package api is hotledger's HTTP interface: routes, access control, strict
// decoding, errors, metrics and the live stream. It holds no money rule.
package api

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/ledger"
)

// Ledger is all that the routes ask of the service. Its inputs have passed their
// Check, its calls return by their context's deadline, and its errors are
// *ledger.Problem. The context carries the caller, for access.From.
type Ledger interface {
	CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created
	Account(ctx context.Context, id string) (*ledger.Account, error)
	// Apply decides the operations in order, each on its own.
	Apply(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) []ledger.Outcome
	// ApplyAtomic applies all the operations, or returns the first refusal with its Index.
	ApplyAtomic(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) ([]ledger.Outcome, error)
	// Change replaces the named settings, and checks the settings that result.
	Change(ctx context.Context, id string, names []string, to ledger.AccountChange) (*ledger.Account, error)
	// Live reads accounts in one round trip. An unknown id gives nil.
	Live(ctx context.Context, ids []string) ([]*ledger.Account, error)
	// Eligibility has no deadline. It gives batches of ledger.Eligibility as JSON: first all the caller's accounts
	// under the prefix, then the changes. Empty batches say that there are none.
	Eligibility(ctx context.Context, prefix string) iter.Seq2[[][]byte, error]
	Accounts(ctx context.Context, query ledger.AccountQuery) (ledger.Page[ledger.Account], error)
	AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error)
	Operation(ctx context.Context, account, key string) (*ledger.Result, error)
	Entries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Entry], error)
	Summaries(ctx context.Context, query ledger.HistoryQuery) (ledger.Page[ledger.Summary], error)
	Grants(ctx context.Context, account string, at time.Time) (ledger.Page[ledger.Grant], error)
	Holds(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenHold], error)
	Items(ctx context.Context, account string, paging ledger.Paging) (ledger.Page[ledger.OpenItem], error)
	Reports
	// Status leaves Ack and Role for this package to fill in.
	Status(ctx context.Context) ledger.Status
	Load(ctx context.Context) (ledger.Load, error)
}

// Config is how a Server is set up. The zero value serves this machine only.
type Config struct {
	// Ack is given to requests that ask for none.
	Ack ledger.Ack
	// AllowJournalAck lets a request ask for the journal ack although Ack is the database ack.
	AllowJournalAck bool
	// RequestTimeout bounds a request from its headers to its reply.
	RequestTimeout time.Duration
	// Keys, unless nil, are the API keys that callers must present.
	Keys *Keys
	// CORSOrigins are those of the pages that may use a token.
	CORSOrigins []string
	// MaxConnections bounds the open connections under Serve.
	MaxConnections int
	// NoAuth serves callers with no key under any host name.
	NoAuth bool
	// Pprof serves Go's profiles under /debug/pprof/ to admins.
	Pprof bool
	// Ready, unless nil, fails /readyz with its error, whose text anyone may read.
	Ready func() error
	Log   *slog.Logger
}

const defaultTimeout = 5 * time.Second

// Server is the handler of every route.
type Server struct {
	ledger  Ledger
	config  Config
	router  router
	handler http.Handler
	metrics *metrics
	streams *streams
	// Reads have their own limits, so that a flood of writes can be watched.
	reads, writes *limits
	deadlines     deadlines
	reports       *semaphore.Weighted
	searches      *semaphore.Weighted
	draining      atomic.Bool
}

// New returns the server of a ledger.
func New(l Ledger, c Config) *Server {
	c.Ack = cmp.Or(c.Ack, ledger.AckDatabase)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, defaultTimeout)
	c.Log = cmp.Or(c.Log, slog.Default())
	s := &Server{
		ledger:   l,
		config:   c,
		metrics:  newMetrics(),
		reports:  semaphore.NewWeighted(maxReports),
		searches: semaphore.NewWeighted(maxSearches),
		streams:  newStreams(l, c.RequestTimeout),
		reads:    newLimits(maxReads, readMemory),
		writes:   newLimits(maxWrites, writeMemory),
	}
	s.deadlines.timeout = c.RequestTimeout
	s.metrics.registry.MustRegister(&gauges{ledger: l, streams: s.streams, timeout: c.RequestTimeout})
	s.router, s.handler = s.newRouter(), s.guarded()
	return s
}

// Drain fails /readyz and ends the streams. Other requests are still served.
func (s *Server) Drain() {
	s.draining.Store(true)
	s.streams.close()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// probe is the reply of a probe that passes.
type probe struct {
	Status string `json:"status" open:"ok"`
}

func (s *Server) alive(c *call) error { return c.reply(http.StatusOK, probe{"ok"}) }

// ready ignores the stores: their outage is the same for every instance, and
// an instance that stays in the pool can say what is wrong.
func (s *Server) ready(c *call) error {
	if s.draining.Load() {
		return errDraining
	}
	if s.config.Ready != nil {
		if err := s.config.Ready(); err != nil {
			return ledger.Refuse(ledger.Unavailable, "this instance is not ready: %v", err)
		}
	}
	return s.alive(c)
}

func (s *Server) status(c *call) error {
	status := s.ledger.Status(c.ctx)
	// A ledger that always gives the stronger ack has said so itself.
	status.Ack = cmp.Or(status.Ack, s.config.Ack)
	status.Role = c.caller.Role.String()
	return c.reply(http.StatusOK, c.screenStatus(status))
}
