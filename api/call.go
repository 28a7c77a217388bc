package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/ledger"
)

const (
	// smallBuffer is the most that a pooled call keeps. Larger buffers have a
	// pool of their own, or a few batches would in time inflate every call.
	smallBuffer = 4 << 10
	// largeBuffer is the most that is pooled at all.
	largeBuffer = 1 << 20
	// replyGrace is how long past its deadline a caller may take to read a reply.
	replyGrace = 2 * time.Second
	// maxDiscard bounds what is read and dropped of a refused body.
	maxDiscard = 8 * ledger.MaxBatchBytes
)

// Header values are shared between replies; net/http does not change them.
var (
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
	noStore     = []string{"no-store"}
	noSniff     = []string{"nosniff"}
	yes         = []string{"true"}
)

// call is one request on its way to its reply. Calls are pooled, so nothing
// that is given to the ledger may point into one.
type call struct {
	w http.ResponseWriter
	r *http.Request
	// ctx ends at the request's deadline. A caller that hangs up does not end
	// it: the work goes on, and must keep counting against the limits.
	ctx     context.Context
	started time.Time
	timeout time.Duration

	route   *route
	account string
	query   url.Values
	caller  *access.Principal

	limits   *limits
	admitted bool
	reserved int64
	bodySize int64
	// unread says that the caller may still be sending a body.
	unread bool

	// buffer holds the body, and then the reply.
	buffer *bytes.Buffer
	*scratch
}

// scratch is the part of a call that the next one reuses.
type scratch struct {
	small   bytes.Buffer
	decoder decoder
	path    chi.Context
}

var (
	calls        = sync.Pool{New: func() any { return &call{scratch: new(scratch)} }}
	largeBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

func (s *Server) begin(w http.ResponseWriter, r *http.Request) *call {
	c := calls.Get().(*call)
	c.w, c.r, c.buffer, c.unread = w, r, &c.small, r.ContentLength != 0
	c.started, c.timeout = time.Now(), s.config.RequestTimeout
	c.limits = s.writes
	if !c.changes() {
		c.limits = s.reads
	}
	c.ctx, c.caller = s.deadlines.of(c.started), access.Nobody
	deadline, _ := c.ctx.Deadline()

	// These fail only on a connection that is gone, which the next read or write reports.
	connection := http.NewResponseController(w)
	_ = connection.SetWriteDeadline(deadline.Add(replyGrace))
	if c.unread {
		_ = connection.SetReadDeadline(deadline)
	}
	return c
}

func (c *call) end() {
	c.leave()
	c.release(0)
	if c.buffer != &c.small {
		c.decoder = decoder{} // It still points into the large buffer.
		if c.buffer.Cap() <= largeBuffer {
			c.buffer.Reset()
			largeBuffers.Put(c.buffer)
		}
	}
	if c.small.Reset(); c.small.Cap() > smallBuffer {
		c.small = bytes.Buffer{}
	}
	*c = call{scratch: c.scratch}
	calls.Put(c)
}

// changes reports whether the request may write to the ledger.
func (c *call) changes() bool {
	return c.r.Method != http.MethodGet && c.r.Method != http.MethodHead
}

// allowWriting gives the reply that much time from now; zero means no limit.
func (c *call) allowWriting(limit time.Duration) {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = http.NewResponseController(c.w).SetWriteDeadline(deadline)
}

// room returns the call's buffer, empty and able to hold size bytes.
func (c *call) room(size int) *bytes.Buffer {
	if size > smallBuffer && c.buffer == &c.small {
		c.buffer = largeBuffers.Get().(*bytes.Buffer)
	}
	c.buffer.Reset()
	c.buffer.Grow(size)
	return c.buffer
}

// enlarge makes the buffer able to hold size bytes in all, and keeps what it has.
func (c *call) enlarge(size int) {
	if c.buffer == &c.small && size > smallBuffer {
		c.room(size).Write(c.small.Bytes())
	} else if size > c.buffer.Cap() {
		// Grow would double it.
		*c.buffer = *bytes.NewBuffer(append(make([]byte, 0, size), c.buffer.Bytes()...))
	}
}

// reply sends any value as JSON.
func (c *call) reply(status int, value any) error {
	body, err := appendJSON(c.room(0).AvailableBuffer(), value)
	if err != nil {
		return err
	}
	if c.caller.Token() {
		body = withoutMetadata(body)
	}
	c.send(status, jsonType, body)
	return nil
}

// found sends what a read of the ledger gave.
func (c *call) found(value any, err error) error {
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, value)
}

func (c *call) send(status int, contentType []string, body []byte) {
	header := c.w.Header()
	header["Content-Type"] = contentType
	body = c.screenGrants(body)
	if !c.changes() {
		header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
	}
	// net/http would wait for an unread body before it sent the reply.
	hangUp := c.unread && (c.r.ContentLength < 0 || c.r.ContentLength > smallBuffer || status == http.StatusRequestTimeout)
	if hangUp {
		header.Set("Connection", "close")
	}
	if hangUp || len(body) > smallBuffer/4 {
		header.Set("Content-Length", strconv.Itoa(len(body)))
	}
	c.w.WriteHeader(status)
	_, _ = c.w.Write(body) // A caller that is gone cannot be told.
	if hangUp {
		c.discardBody()
	}
}

// discardBody lets a caller that reads only after it has sent everything see
// the reply, where closing at once would show it a reset connection.
func (c *call) discardBody() {
	c.leave()
	c.release(0)
	if http.NewResponseController(c.w).Flush() == nil {
		_, _ = io.CopyN(io.Discard, c.r.Body, maxDiscard)
	}
}

// header returns a request header that may be given at most once.
func (c *call) header(name string) (string, *ledger.Problem) {
	switch values := c.r.Header[name]; len(values) {
	case 0:
		return "", nil
	case 1:
		return values[0], nil
	default:
		return "", ledger.Invalid("the %s header is given %d times", name, len(values))
	}
}
