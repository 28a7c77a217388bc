// Package api is hotledger's HTTP interface: routes, access control, strict
// decoding, errors, metrics and the live stream. It holds no money rule.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/hotledger/hotledger/internal/httpserver"
	"github.com/hotledger/hotledger/ledger"
)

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
	// HasFormat1Keys says that the ledger may have keys that format 1 stored with their escapes.
	HasFormat1Keys bool
	// Pprof serves Go's profiles under /debug/pprof/ to admins.
	Pprof bool
	// TestClock is nil unless the ledger goes by one.
	TestClock TestClock
	// Ready, unless nil, fails /readyz with its error, whose text anyone may read.
	Ready func() error
	Log   *slog.Logger
}

const defaultTimeout = 5 * time.Second

// Server is the handler of every route.
type Server struct {
	ledger  Ledger
	config  Config
	router  *chi.Mux
	metrics *metrics
	streams *streams
	limits  *httpserver.Limits
	// reports and searches bound the reads that keep a core busy for seconds.
	reports, searches *httpserver.Pool
	draining          atomic.Bool
}

// maxSlowReads is the size of both of those pools. By the rule of shares, one API
// key gets two of the three, and one token gets one.
const maxSlowReads = 3

// New returns the server of a ledger.
func New(l Ledger, config Config) *Server {
	config.Ack = cmp.Or(config.Ack, ledger.AckDatabase)
	config.RequestTimeout = cmp.Or(config.RequestTimeout, defaultTimeout)
	config.Log = cmp.Or(config.Log, slog.Default())
	s := &Server{
		ledger:   l,
		config:   config,
		metrics:  newMetrics(),
		streams:  newStreams(l, config.RequestTimeout),
		limits:   httpserver.NewLimits(config.RequestTimeout, config.MaxConnections),
		reports:  httpserver.NewPool(maxSlowReads, "reports at once"),
		searches: httpserver.NewPool(maxSlowReads, "searches for accounts that need attention"),
	}
	s.metrics.registry.MustRegister(&gauges{ledger: l, streams: s.streams, timeout: config.RequestTimeout})
	s.router = s.newRouter()
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Serve answers on a listener until ctx ends. Then it drains, and gives the
// requests in flight up to grace to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener, grace time.Duration) error {
	return httpserver.Serve(ctx, listener, s, httpserver.Config{
		MaxConnections: s.config.MaxConnections,
		Drain:          s.Drain,
		Grace:          grace,
	})
}

// Drain fails /readyz and ends the streams. Other requests are still served.
func (s *Server) Drain() {
	s.draining.Store(true)
	s.streams.close()
}
