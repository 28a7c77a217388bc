package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"time"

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
	cancel  context.CancelFunc
	started time.Time
	timeout time.Duration

	route   *route
	account string
	query   url.Values
	role    role

	limits   *limits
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
	// Work stops a little early, so that the reply too is within the timeout.
	deadline := c.started.Add(c.timeout - c.timeout/50)
	c.ctx, c.cancel = context.WithDeadline(context.Background(), deadline)

	// These fail only on a connection that is gone, which the next read or write reports.
	connection := http.NewResponseController(w)
	_ = connection.SetWriteDeadline(deadline.Add(replyGrace))
	if c.unread {
		_ = connection.SetReadDeadline(deadline)
	}
	return c
}

func (c *call) end() {
	c.cancel()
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

// readBody reads the whole body into the call's buffer. It ignores the content
// type, so that a plain "curl -d" works.
func (c *call) readBody(kind bodyKind) *ledger.Problem {
	length := c.r.ContentLength
	if length > kind.bytes {
		return ledger.Refuse(ledger.TooLarge, "the body is %d bytes; the limit is %d", length, kind.bytes)
	}
	source, most := c.r.Body, length
	if length < 0 {
		source, most = http.MaxBytesReader(c.w, source, kind.bytes), kind.bytes
	}
	if problem := c.reserve(kind.cost(most)); problem != nil {
		return problem
	}
	size, err := c.room(int(length) + bytes.MinRead).ReadFrom(source)
	if err != nil {
		return c.bodyProblem(err)
	}
	c.unread, c.bodySize = false, size
	c.release(kind.cost(size))

	if bytes.HasPrefix(c.buffer.Bytes(), []byte(byteOrderMark)) {
		c.buffer.Next(len(byteOrderMark))
	}
	if len(bytes.TrimSpace(c.buffer.Bytes())) == 0 {
		return ledger.Invalid("the body is empty; it must be a JSON object")
	}
	return nil
}

// byteOrderMark starts the files that some Windows tools save.
const byteOrderMark = "\ufeff"

func (c *call) bodyProblem(err error) *ledger.Problem {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return ledger.Refuse(ledger.TooLarge, "the body is over the limit of %d bytes", tooLarge.Limit)
	}
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return ledger.Invalid("the body could not be read: %v", err)
	}
	problem := ledger.Invalid("the body did not arrive within %v", c.timeout)
	problem.Status, problem.Title = http.StatusRequestTimeout, http.StatusText(http.StatusRequestTimeout)
	return problem
}

// reply sends any value as JSON.
func (c *call) reply(status int, value any) error {
	body, err := appendJSON(c.room(0).AvailableBuffer(), value)
	if err == nil {
		c.send(status, jsonType, body)
	}
	return err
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
