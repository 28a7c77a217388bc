// Package httpserver keeps an HTTP server within its limits, whatever its callers
// send: on connections, on the time that a request may take, on requests in
// flight, and on the memory that they hold. It knows nothing of routes.
package httpserver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	// DefaultMaxConnections is above maxWrites, so that a flood of writes is
	// refused with a reply and leaves room for reads.
	DefaultMaxConnections = 5000

	headerTimeout = 10 * time.Second
	// idleTimeout is above that of common clients and load balancers, so that
	// they close first and never send a write into a closing connection.
	idleTimeout = 2 * time.Minute
	// maxHeaderBytes has room for the longest token beside a stream's query with every id escaped.
	maxHeaderBytes = 64 << 10
)

// Config is how Serve runs.
type Config struct {
	// MaxConnections bounds the open connections. Zero means DefaultMaxConnections.
	MaxConnections int
	// Drain, unless nil, is called when the shutdown begins, to end the replies that would never end.
	Drain func()
	// Grace is how long the requests in flight then have to finish.
	Grace time.Duration
}

// Serve answers on a listener until ctx ends, and then shuts down.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, config Config) error {
	limited := limitConnections(listener, cmp.Or(config.MaxConnections, DefaultMaxConnections))
	server := &http.Server{
		Handler:           limited.takeTurns(handler),
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ConnContext:       withConnection,
		ConnState:         trackState,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(limited.closeUnused)
	defer server.Close()

	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(limited) }()
	select {
	case err := <-stopped:
		return fmt.Errorf("serving on %s: %w", listener.Addr(), err)
	case <-ctx.Done():
	}

	if config.Drain != nil {
		config.Drain()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), config.Grace)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return fmt.Errorf("requests were still running after %v: %w", config.Grace, err)
	}
	return nil
}
