package api

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"sync"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/httpserver"
	"github.com/hotledger/hotledger/ledger"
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
	// ctx ends at the request's deadline, and carries the caller.
	ctx context.Context

	route   *route
	account string
	query   url.Values
	caller  *access.Principal
	// body is set by readBody, and is good until the reply is begun.
	body     *bytes.Buffer
	bodySize int64
	// status and problem are the reply's, for the log. A handler that writes its own reply sets neither.
	status  int
	problem *ledger.Problem

	// The next call reuses the buffers of these two.
	exchange *httpserver.Exchange
	decoder  *decoder
}

var calls = sync.Pool{
	New: func() any { return &call{exchange: new(httpserver.Exchange), decoder: new(decoder)} },
}

func (s *Server) begin(w http.ResponseWriter, r *http.Request) *call {
	c := calls.Get().(*call)
	c.w = w
	c.r = r
	c.caller = access.Nobody
	c.ctx = c.exchange.Begin(s.limits, w, r)
	return c
}

// shortBody is the longest body after which a decoder is reused. A decoder points
// into the last body that it read, and would keep a long one in memory.
const shortBody = 1 << 10

func (c *call) end() {
	c.exchange.End()
	if c.bodySize > shortBody {
		*c.decoder = decoder{}
	}
	*c = call{exchange: c.exchange, decoder: c.decoder}
	calls.Put(c)
}

// header returns a request header that may be given at most once.
func (c *call) header(name string) (string, *ledger.Problem) {
	values := c.r.Header[name]
	switch len(values) {
	case 0:
		return "", nil
	case 1:
		return values[0], nil
	default:
		return "", ledger.Invalid("the %s header is given %d times", name, len(values))
	}
}

// reply sends as JSON what the caller may see of a value.
func (c *call) reply(status int, value any) error {
	body, err := appendJSON(c.exchange.ReplyBuffer(0), c.view().of(value))
	if err != nil {
		return err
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
	c.status = status
	header := c.w.Header()
	header["Content-Type"] = contentType
	if !c.exchange.IsWrite() {
		header["Cache-Control"] = noStore
		header["X-Content-Type-Options"] = noSniff
	}
	c.exchange.Send(status, body)
}
