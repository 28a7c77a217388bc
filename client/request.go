package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// operationBytes is room for a typical operation.
	operationBytes = 128
	// echoHeader is copied by the service from a request into its reply, which ties even a refusal
	// to its request.
	echoHeader = "Hotledger-Echo"
)

type request struct {
	method, path string
	// key is the Idempotency-Key of a single operation.
	key  string
	body []byte
}

func post(path string, body []byte) request {
	return request{method: http.MethodPost, path: path, body: body}
}

func get(path string, query url.Values) request {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return request{method: http.MethodGet, path: path}
}

func accountPath(id string) string { return "/v1/accounts/" + url.PathEscape(id) }

// encode writes one of ledger's request types. All of their values can be written, so it cannot fail.
func encode(value any) []byte {
	if op, ok := value.(*ledger.Operation); ok {
		return op.AppendJSON(make([]byte, 0, operationBytes))
	}
	body, _ := json.Marshal(value)
	return body
}

// read retries a request that changes nothing, and so is never in doubt.
func read[T any](ctx context.Context, c *Client, r request) (*T, error) {
	return readMatching(ctx, c, r, func(*T) bool { return true })
}

// readMatching is read for a reply that says which account or key it is about.
func readMatching[T any](ctx context.Context, c *Client, r request, matches func(*T) bool) (*T, error) {
	value, failed := retry(ctx, c, func() (*T, *failure) { return attemptMatching(ctx, c, r, matches) })
	if failed != nil {
		return nil, failed.err
	}
	return value, nil
}

// attemptMatching sends a request once. A reply that does not match counts as lost.
func attemptMatching[T any](ctx context.Context, c *Client, r request, matches func(*T) bool) (*T, *failure) {
	var value T
	if _, failed := c.attempt(ctx, r, &value); failed != nil {
		return nil, failed
	}
	if !matches(&value) {
		return nil, lost(errMisdirected)
	}
	return &value, nil
}

// decoding makes jsonv2 as lenient as encoding/json. Replies are not read with that package, because
// it goes over its input twice.
var decoding = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// attempt sends a request once and decodes its reply. Into a *[]byte it reads the body undecoded.
func (c *Client) attempt(ctx context.Context, r request, into any) (http.Header, *failure) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	reply, failed := c.open(ctx, r)
	if failed != nil {
		return nil, failed
	}
	defer reply.Body.Close()
	var err error
	if raw, ok := into.(*[]byte); ok {
		*raw, err = io.ReadAll(reply.Body)
	} else {
		err = jsonv2.UnmarshalRead(reply.Body, into, decoding)
	}
	if err != nil {
		failed := lost(fmt.Errorf("reading the reply to %s %s: %w", r.method, r.path, err))
		return nil, failed.ofRequest(reply.Header.Get(requestIDHeader))
	}
	return reply.Header, nil
}

// open returns a successful reply, with its body still to be read and closed.
func (c *Client) open(ctx context.Context, r request) (*http.Response, *failure) {
	if err := ctx.Err(); err != nil {
		return nil, &failure{err: err}
	}
	// Only a request that never got a connection is known not to have arrived.
	var dialing, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { dialing.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	outgoing, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, &failure{err: err}
	}
	// Given GetBody, net/http resends a keyed request by itself, and would hide
	// that the first attempt is in doubt.
	outgoing.GetBody = nil
	c.setHeaders(outgoing.Header, r)
	echo := strconv.FormatUint(rand.Uint64(), 36)
	outgoing.Header.Set(echoHeader, echo)
	outgoing.Header.Set(ownIDHeader, echo)

	reply, err := c.http.Do(outgoing)
	if err != nil {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		// A transport of the caller's own may report neither event, and then nothing is known.
		neverConnected := dialing.Load() && !connected.Load()
		failed := &failure{err: err, transient: !untrusted, doubt: !neverConnected}
		return nil, failed.ofRequest(echo)
	}
	// A proxy's own reply has no such header.
	echoed := reply.Header.Get(echoHeader)
	if echoed != "" && echoed != echo {
		reply.Body.Close()
		return nil, lost(errMisdirected).ofRequest(echo)
	}
	if reply.StatusCode/100 == 2 {
		return reply, nil
	}
	defer reply.Body.Close()
	failed := readFailure(r, reply)
	failed.wait = max(failed.wait, retryAfter(reply.Header.Get("Retry-After")))
	return nil, failed.ofRequest(cmp.Or(reply.Header.Get(requestIDHeader), echo))
}

func (c *Client) setHeaders(header http.Header, r request) {
	if c.config.APIKey != "" {
		header.Set("Authorization", "Bearer "+c.config.APIKey)
	}
	if r.body == nil {
		return
	}
	header.Set("Content-Type", "application/json")
	if c.config.Ack != "" {
		header.Set("Hotledger-Ack", string(c.config.Ack))
	}
	if ledger.Unquote(r.key) != r.key {
		// The service drops one pair of quotes, which must not be the key's own.
		r.key = `"` + r.key + `"`
	}
	if r.key != "" {
		header.Set("Idempotency-Key", r.key)
	}
}

func readFailure(r request, reply *http.Response) *failure {
	var problem ledger.Problem
	body, _ := io.ReadAll(io.LimitReader(reply.Body, ledger.MaxBodyBytes))
	if json.Unmarshal(body, &problem) == nil && problem.Code != "" && problem.Status == reply.StatusCode {
		return refused(&problem)
	}
	// A proxy's 5xx, even a 503, says nothing about what the service did.
	doubt := reply.StatusCode >= http.StatusInternalServerError
	err := fmt.Errorf("%s %s: the reply %s is not from hotledger: %.100q", r.method, r.path, reply.Status, body)
	return &failure{
		err:       err,
		doubt:     doubt,
		transient: doubt || reply.StatusCode == http.StatusTooManyRequests,
	}
}

// retryAfter reads a Retry-After of seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}
