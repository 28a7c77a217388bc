package sdk

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// proxy stands between a client and the service, and does to each request what the story has planned.
type proxy struct {
	*httptest.Server
	service http.Handler

	mu        sync.Mutex
	planned   []fault
	otherwise fault
	requests  []request
}

type request struct {
	*http.Request
	body []byte
	at   time.Time
}

type fault func(p *proxy, w http.ResponseWriter, r request)

func newProxy(t *testing.T, service string) *proxy {
	forward := httputil.NewSingleHostReverseProxy(testbed.MustGet(url.Parse(service)))
	forward.ErrorLog = log.New(io.Discard, "", 0)
	p := &proxy{service: forward, otherwise: pass}
	p.Server = httptest.NewServer(p)
	t.Cleanup(func() {
		p.CloseClientConnections()
		p.Close()
	})
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil {
		return
	}
	r := request{incoming, body, time.Now()}
	p.mu.Lock()
	next := p.otherwise
	if len(p.planned) > 0 {
		next, p.planned = p.planned[0], p.planned[1:]
	}
	p.requests = append(p.requests, r)
	p.mu.Unlock()
	next(p, w, r)
}

// plan sets what happens to the next requests, and forgets the earlier ones.
func (p *proxy) plan(faults ...fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.planned, p.requests = faults, nil
}

// always sets what happens to a request for which nothing is planned.
func (p *proxy) always(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.otherwise = f
}

func (p *proxy) seen() []request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (r request) within(ctx context.Context) *http.Request {
	again := r.Clone(ctx)
	again.Body = io.NopCloser(bytes.NewReader(r.body))
	return again
}

// deliver gives the service a request, whether or not its client still waits.
func (p *proxy) deliver(r request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	p.service.ServeHTTP(reply, r.within(context.Background()))
	return reply
}

func pass(p *proxy, w http.ResponseWriter, r request) { p.service.ServeHTTP(w, r.within(r.Context())) }

func loseRequest(*proxy, http.ResponseWriter, request) { panic(http.ErrAbortHandler) }

func loseReply(p *proxy, _ http.ResponseWriter, r request) {
	p.deliver(r)
	panic(http.ErrAbortHandler)
}

func cutReply(p *proxy, w http.ResponseWriter, r request) {
	reply := p.deliver(r)
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// hang applies the request, and says nothing until the client gives up.
func hang(p *proxy, _ http.ResponseWriter, r request) {
	p.deliver(r)
	<-r.Context().Done()
}

// until holds requests back while a channel is open.
func until(open <-chan struct{}, then fault) fault {
	return func(p *proxy, w http.ResponseWriter, r request) {
		select {
		case <-open:
			then(p, w, r)
		case <-r.Context().Done():
		}
	}
}

// reply answers in the service's place. Headers are names and values in turn.
func reply(status int, body string, headers ...string) fault {
	return func(_ *proxy, w http.ResponseWriter, _ request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func refuse(code ledger.Code, headers ...string) fault {
	return reply(
		code.Status(),
		fmt.Sprintf(`{"title": "", "status": %d, "code": %q, "detail": "from the proxy"}`, code.Status(), string(code)),
		headers...)
}
