package httpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// ReplyGrace is how long past its deadline a caller may take to read a reply.
	ReplyGrace = 2 * time.Second

	// smallBuffer is the most that an Exchange keeps between requests. Larger buffers
	// have a pool of their own, or a few batches would in time inflate every Exchange.
	smallBuffer = 4 << 10
	// largeBuffer is the most that is pooled at all.
	largeBuffer = 1 << 20
	// shortReply is a size for which net/http works out the Content-Length itself.
	shortReply = 1 << 10
	// maxDiscard bounds what is read and dropped of a refused body.
	maxDiscard = 8 * ledger.MaxBatchBytes
)

var largeBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Exchange is one request and its reply, with what they hold of the limits.
// After End it can serve another request, which reuses its buffer.
type Exchange struct {
	w       http.ResponseWriter
	r       *http.Request
	started time.Time
	// unread says that the caller may still be sending a body.
	unread bool

	limits   *Limits
	budget   budget
	caller   Caller
	admitted bool
	lasting  bool
	reserved int64

	// buffer holds the body, and then the reply. It is small, or one of largeBuffers.
	buffer *bytes.Buffer
	small  bytes.Buffer
}

// Begin starts to serve a request, and returns a context that ends at its deadline.
// A caller that hangs up does not end that context, because the work goes on and
// must keep counting against the limits.
func (e *Exchange) Begin(limits *Limits, w http.ResponseWriter, r *http.Request) context.Context {
	e.w = w
	e.r = r
	e.started = time.Now()
	e.unread = r.ContentLength != 0
	e.buffer = &e.small
	e.limits = limits
	e.budget = limits.reads
	if e.IsWrite() {
		e.budget = limits.writes
	}

	ctx := limits.deadlines.of(e.started)
	deadline, _ := ctx.Deadline()
	// These fail only on a connection that is gone, which the next read or write reports.
	controller := http.NewResponseController(w)
	_ = controller.SetWriteDeadline(deadline.Add(ReplyGrace))
	if e.unread {
		_ = controller.SetReadDeadline(deadline)
	}
	return ctx
}

// Identify holds a read to its caller's share of the limits. It must come before
// the request takes anything. Writes have no shares: no token can send one, they
// end within the timeout, and one key often sends all of them.
func (e *Exchange) Identify(caller Caller) {
	if !e.IsWrite() {
		e.caller = caller
	}
}

// End gives back all that the request holds.
func (e *Exchange) End() {
	e.Leave()
	if e.lasting {
		e.limits.lasting.Release(e.caller, 1)
	}
	if e.buffer != &e.small && e.buffer.Cap() <= largeBuffer {
		e.buffer.Reset()
		largeBuffers.Put(e.buffer)
	}
	e.small.Reset()
	if e.small.Cap() > smallBuffer {
		e.small = bytes.Buffer{}
	}
	*e = Exchange{small: e.small}
}

// IsWrite reports whether the request's method may change something.
func (e *Exchange) IsWrite() bool {
	return e.r.Method != http.MethodGet && e.r.Method != http.MethodHead
}

// Elapsed is the time since Begin.
func (e *Exchange) Elapsed() time.Duration { return time.Since(e.started) }

// AllowWriting gives the reply that much time from now. Zero means no limit.
func (e *Exchange) AllowWriting(limit time.Duration) {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = http.NewResponseController(e.w).SetWriteDeadline(deadline)
}

// ReplyBuffer returns an empty slice with room for size bytes. Appending to it
// overwrites the request's body.
func (e *Exchange) ReplyBuffer(size int) []byte {
	e.clearBuffer(size)
	return e.buffer.AvailableBuffer()
}

// clearBuffer empties the buffer, and makes it able to hold size bytes.
func (e *Exchange) clearBuffer(size int) {
	if size > smallBuffer && e.buffer == &e.small {
		e.buffer = largeBuffers.Get().(*bytes.Buffer)
	}
	e.buffer.Reset()
	e.buffer.Grow(size)
}

// Send writes the whole reply.
func (e *Exchange) Send(status int, body []byte) {
	// net/http would wait for an unread body before it sent the reply, unless the
	// connection is to close. That wait is worth it only for a short body.
	shortBody := e.r.ContentLength >= 0 && e.r.ContentLength <= smallBuffer
	hangUp := e.unread && (!shortBody || status == http.StatusRequestTimeout)
	header := e.w.Header()
	if hangUp {
		header.Set("Connection", "close")
	}
	if hangUp || len(body) > shortReply {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	if e.unread {
		// From here on the server waits for the rest of the body, which may never come.
		setWaitingSince(e.r, ticks(time.Now()))
	}
	e.w.WriteHeader(status)
	_, _ = e.w.Write(body) // A caller that is gone cannot be told.
	if hangUp {
		e.discardBody()
	}
}

// discardBody is for a caller that reads only after it has sent everything.
// Closing at once would show it a reset connection in place of the reply.
func (e *Exchange) discardBody() {
	e.Leave()
	if http.NewResponseController(e.w).Flush() == nil {
		_, _ = io.CopyN(io.Discard, e.r.Body, maxDiscard)
	}
}
