package api

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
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

// Serve answers on l until ctx ends. Then it calls h's Drain method, if it has
// one, and gives the requests in flight up to grace to finish.
func Serve(ctx context.Context, l net.Listener, h http.Handler, grace time.Duration) error {
	var unused unusedConnections
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ConnState:         unused.track,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(unused.close)
	defer server.Close()

	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(l) }()
	select {
	case err := <-stopped:
		return fmt.Errorf("serving on %s: %w", l.Addr(), err)
	case <-ctx.Done():
	}

	if drainer, ok := h.(interface{ Drain() }); ok {
		drainer.Drain()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return fmt.Errorf("requests were still running after %v: %w", grace, err)
	}
	return nil
}

// unusedConnections holds those that have sent no request yet. Browsers and
// connection pools open them ahead of need, and Shutdown would wait five
// seconds for each, though it would no longer serve what they sent.
type unusedConnections struct{ set sync.Map }

func (u *unusedConnections) track(connection net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		u.set.Store(connection, nil)
	case http.StateIdle:
	default:
		u.set.Delete(connection)
	}
}

func (u *unusedConnections) close() {
	for connection := range u.set.Range {
		connection.(net.Conn).Close()
	}
}
