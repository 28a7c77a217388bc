package api

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// DefaultMaxConnections is above maxWrites, so that a flood of writes is
	// refused with a reply and leaves room for reads.
	DefaultMaxConnections = 5000

	// ordinaryHead is more than a request's line and headers usually take.
	// Only maxLongHeads connections at once may be partway through a longer one.
	ordinaryHead = 8 << 10
	maxLongHeads = 64

	// quietBefore is how long a connection must have gone without a whole head
	// before it gives way. Closing a busy one could cut a request on its way.
	quietBefore = time.Second
	// roomInterval is how often a new connection looks again for room.
	roomInterval = 50 * time.Millisecond
)

// connections is a listener that limits the open connections, and the memory
// of the request heads that they have not finished.
type connections struct {
	net.Listener
	most int
	// crowded asks the next reply to close its connection, to let a new one in.
	crowded atomic.Bool
	// left wakes the new connection that waits for room.
	left    chan struct{}
	stopped atomic.Bool

	mutex sync.Mutex
	open  map[*connection]struct{}
	// long are those partway through a long head, oldest first.
	long []*connection
}

type connection struct {
	net.Conn
	all *connections
	// waiting is when it began to wait for a head, and zero while a request is served.
	waiting atomic.Int64
	// head counts the bytes that it has read since then.
	head atomic.Int64
	used atomic.Bool
	// unwatched says that nobody needs to know whether the caller hangs up during this request.
	unwatched atomic.Bool
}

type connectionKey struct{}

// withConnection is the server's ConnContext.
func withConnection(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, c)
}

// epoch makes the monotonic clock an integer.
var epoch = time.Now()

func clock() int64 { return int64(time.Since(epoch)) + 1 }

func limitConnections(l net.Listener, most int) *connections {
	return &connections{Listener: l, most: most, left: make(chan struct{}, 1), open: map[*connection]struct{}{}}
}

// Accept waits for room. Meanwhile further callers wait in the kernel's queue.
func (all *connections) Accept() (net.Conn, error) {
	accepted, err := all.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: accepted, all: all}
	for {
		joined, quietest := all.join(c)
		if all.crowded.Store(!joined && quietest == nil); joined {
			return c, nil
		}
		if quietest != nil {
			quietest.Close()
			continue
		}
		select {
		case <-all.left:
		case <-time.After(roomInterval):
		}
		if all.stopped.Load() {
			accepted.Close()
			return nil, net.ErrClosed
		}
	}
}

// join adds a connection if there is room, or else finds one that can give way.
func (all *connections) join(c *connection) (joined bool, quietest *connection) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if len(all.open) < all.most {
		c.waiting.Store(clock())
		all.open[c] = struct{}{}
		return true, nil
	}
	earliest := clock() - int64(quietBefore)
	for other := range all.open {
		if since := other.waiting.Load(); since != 0 && since < earliest {
			earliest, quietest = since, other
		}
	}
	return false, quietest
}

func (all *connections) Close() error {
	all.stopped.Store(true)
	return all.Listener.Close()
}

// begin tells a connection of each request. It closes one busy connection for
// each that waits, so that when all are busy every caller is served in turn.
func (all *connections) begin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if all.crowded.Load() && all.crowded.Swap(false) {
			w.Header().Set("Connection", "close")
		}
		r.Context().Value(connectionKey{}).(*connection).unwatched.Store(r.Method == http.MethodPost)
		next.ServeHTTP(w, r)
	})
}

// track is the server's ConnState. A connection becomes active once its head is whole.
func (all *connections) track(accepted net.Conn, state http.ConnState) {
	switch c := accepted.(*connection); state {
	case http.StateActive:
		c.used.Store(true)
		c.waiting.Store(0)
		if c.head.Swap(0) > ordinaryHead {
			all.mutex.Lock()
			all.forgetLong(c)
			all.mutex.Unlock()
		}
	case http.StateIdle:
		c.unwatched.Store(false)
		c.waiting.Store(clock())
	}
}

// closeUnused closes those that have sent no request yet. Browsers and
// connection pools open them ahead of need, and Shutdown would wait five
// seconds for each, though it would no longer serve what they sent.
func (all *connections) closeUnused() {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for c := range all.open {
		if !c.used.Load() {
			c.Conn.Close()
		}
	}
}

func (all *connections) forgetLong(c *connection) {
	all.long = slices.DeleteFunc(all.long, func(other *connection) bool { return other == c })
}

// noteLong makes the oldest long head give way if there are too many.
func (all *connections) noteLong(c *connection) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.long = append(all.long, c); len(all.long) > maxLongHeads {
		all.long[0].Conn.Close()
		all.forgetLong(all.long[0])
	}
}

func (c *connection) Read(b []byte) (int, error) {
	// net/http reads one byte beside each handler, to see the caller hang up. A write goes on regardless,
	// and is spared that system call and its wake-up. Any other reader takes an empty read as one to repeat.
	if len(b) == 1 && c.unwatched.Swap(false) {
		return 0, nil
	}
	n, err := c.Conn.Read(b)
	if c.waiting.Load() != 0 {
		if read := c.head.Add(int64(n)); read > ordinaryHead && read-int64(n) <= ordinaryHead {
			c.all.noteLong(c)
		}
	}
	return n, err
}

func (c *connection) Close() error {
	c.all.mutex.Lock()
	delete(c.all.open, c)
	c.all.forgetLong(c)
	c.all.mutex.Unlock()
	select {
	case c.all.left <- struct{}{}:
	default:
	}
	return c.Conn.Close()
}

// CloseWrite lets net/http end a connection without cutting off its last reply.
func (c *connection) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}
