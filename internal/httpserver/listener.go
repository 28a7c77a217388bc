package httpserver

import (
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// ordinaryHeaders is more than a request's line and headers usually take.
	// Only maxLongHeaders connections at once may be partway through longer ones.
	ordinaryHeaders = 8 << 10
	maxLongHeaders  = 64

	// evictAfter is how long a connection must have kept us waiting before a new one
	// may take its place. Closing it sooner could cut off a request that is on its way.
	evictAfter = time.Second
	// retryInterval is how often a new connection looks again for one to evict.
	retryInterval = 50 * time.Millisecond
)

// listener limits the open connections, and the memory of the request headers
// that they have not finished sending.
type listener struct {
	net.Listener
	limit int
	// crowded asks the next reply to close its connection, to let a new one in.
	crowded atomic.Bool
	// freed wakes the new connection that waits for room.
	freed   chan struct{}
	stopped atomic.Bool

	mutex sync.Mutex
	open  map[*connection]struct{}
	// withLongHeaders are the connections that are partway through long headers, oldest first.
	withLongHeaders []*connection
}

func limitConnections(inner net.Listener, limit int) *listener {
	return &listener{
		Listener: inner,
		limit:    limit,
		freed:    make(chan struct{}, 1),
		open:     map[*connection]struct{}{},
	}
}

// Accept waits until there is room for a new connection. Meanwhile further
// callers wait in the kernel's queue.
func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: accepted, listener: l}
	for !l.add(c) {
		if stalled := l.longestStalled(); stalled != nil {
			stalled.Close()
			continue
		}
		l.crowded.Store(true)
		select {
		case <-l.freed:
		case <-time.After(retryInterval):
		}
		if l.stopped.Load() {
			accepted.Close()
			return nil, net.ErrClosed
		}
	}
	l.crowded.Store(false)
	return c, nil
}

func (l *listener) Close() error {
	l.stopped.Store(true)
	return l.Listener.Close()
}

// add counts a connection as open, if there is room for it.
func (l *listener) add(c *connection) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.open) >= l.limit {
		return false
	}
	c.awaitHeaders()
	l.open[c] = struct{}{}
	return true
}

func (l *listener) remove(c *connection) {
	l.mutex.Lock()
	delete(l.open, c)
	l.mutex.Unlock()
	l.endLongHeaders(c)
	select {
	case l.freed <- struct{}{}:
	default:
	}
}

// longestStalled returns the connection that has kept us waiting longest, or nil
// if none has done so for evictAfter.
func (l *listener) longestStalled() (stalled *connection) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	earliest := ticks(time.Now()) - int64(evictAfter)
	for c := range l.open {
		if since := c.waitingSince.Load(); since != 0 && since < earliest {
			earliest = since
			stalled = c
		}
	}
	return stalled
}

// takeTurns closes one busy connection, after its reply, for each new one that
// waits. So when all connections are busy, every caller is still served in turn.
func (l *listener) takeTurns(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The Load spares the usual request a write to memory that all cores share.
		if l.crowded.Load() && l.crowded.Swap(false) {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// closeUnused closes the connections that have sent no request yet. Browsers and
// connection pools open them ahead of need, and Shutdown would wait five seconds
// for each, though it would no longer serve what they sent.
func (l *listener) closeUnused() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for c := range l.open {
		if !c.used.Load() {
			c.Conn.Close()
		}
	}
}

// beginLongHeaders notes a connection whose headers have become long. If there
// are too many such connections, it closes the oldest.
func (l *listener) beginLongHeaders(c *connection) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.withLongHeaders = append(l.withLongHeaders, c)
	if len(l.withLongHeaders) > maxLongHeaders {
		l.withLongHeaders[0].Conn.Close()
		l.withLongHeaders = slices.Delete(l.withLongHeaders, 0, 1)
	}
}

func (l *listener) endLongHeaders(c *connection) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.withLongHeaders = slices.DeleteFunc(l.withLongHeaders, func(other *connection) bool { return other == c })
}
