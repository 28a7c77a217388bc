package httpserver

import (
	"context"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// connection records how long its caller has kept the server waiting, so that
// the listener can choose one to evict.
type connection struct {
	net.Conn
	listener *listener
	// waitingSince is when the server began to wait for headers or a body, in
	// ticks. It is zero while the server itself is at work.
	waitingSince atomic.Int64
	// inHeaders says that what is read now belongs to a request's line and
	// headers, and headerBytes counts it.
	inHeaders   atomic.Bool
	headerBytes atomic.Int64
	// used says that the connection has sent a request.
	used atomic.Bool
}

var started = time.Now()

// ticks turns a reading of the monotonic clock into an integer above zero.
func ticks(t time.Time) int64 { return int64(t.Sub(started)) + 1 }

type connectionKey struct{}

// withConnection is the server's ConnContext.
func withConnection(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

// trackState is the server's ConnState. A connection becomes active once a request's headers are whole.
func trackState(accepted net.Conn, state http.ConnState) {
	c := accepted.(*connection)
	switch state {
	case http.StateActive:
		c.used.Store(true)
		c.waitingSince.Store(0)
		c.inHeaders.Store(false)
		if c.headerBytes.Swap(0) > ordinaryHeaders {
			c.listener.endLongHeaders(c)
		}
	case http.StateIdle:
		c.awaitHeaders()
	}
}

func (c *connection) awaitHeaders() {
	c.waitingSince.Store(ticks(time.Now()))
	c.inHeaders.Store(true)
}

// setWaitingSince sets that field of a request's connection. A request that did
// not come through Serve has none.
func setWaitingSince(r *http.Request, since int64) {
	if c, ok := r.Context().Value(connectionKey{}).(*connection); ok {
		c.waitingSince.Store(since)
	}
}

func (c *connection) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if c.inHeaders.Load() {
		after := c.headerBytes.Add(int64(n))
		before := after - int64(n)
		if before <= ordinaryHeaders && after > ordinaryHeaders {
			c.listener.beginLongHeaders(c)
		}
	}
	return n, err
}

func (c *connection) Close() error {
	c.listener.remove(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http end a connection without cutting off its last reply.
func (c *connection) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
