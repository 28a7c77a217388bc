package api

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
	headerTimeout = 10 * time.Second
	// idleTimeout is above that of common clients and load balancers, so that
	// they close first and never send a write into a closing connection.
	idleTimeout = 2 * time.Minute
	// maxHeaderBytes has room for a stream's query with every id escaped.
	maxHeaderBytes = 64 << 10
)

// Serve answers on l until ctx ends. Then it drains h, if that is a *Server, and
// gives the requests in flight up to grace to finish.
func Serve(ctx context.Context, l net.Listener, h http.Handler, grace time.Duration) error {
	most, drain := DefaultMaxConnections, func() {}
	if s, ok := h.(*Server); ok {
		most, drain = cmp.Or(s.config.MaxConnections, most), s.Drain
	}
	limited := limitConnections(l, most)
	server := &http.Server{
		Handler:           limited.begin(h),
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ConnContext:       withConnection,
		ConnState:         limited.track,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(limited.closeUnused)
	defer server.Close()

	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(limited) }()
	select {
	case err := <-stopped:
		return fmt.Errorf("serving on %s: %w", l.Addr(), err)
	case <-ctx.Done():
	}

	drain()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return fmt.Errorf("requests were still running after %v: %w", grace, err)
	}
	return nil
}
