package client_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// seen is a request that a scripted server received.
type seen struct {
	method, uri, body string
	header            http.Header
	at                time.Time
}

func (s seen) key() string { return s.header.Get("Idempotency-Key") }

func (s seen) operations() []ledger.Operation {
	var batch struct{ Operations []ledger.Operation }
	_ = json.Unmarshal([]byte(s.body), &batch)
	return batch.Operations
}

type reply func(http.ResponseWriter, seen)

// script answers requests with its replies in turn, and repeats the last.
type script struct {
	mu   sync.Mutex
	seen []seen
}

func (s *script) requests() []seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func scripted(t *testing.T, config client.Config, replies ...reply) (*client.Client, *script) {
	t.Helper()
	s := &script{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := seen{r.Method, r.RequestURI, string(body), r.Header, time.Now()}
		s.mu.Lock()
		next := replies[min(len(s.seen), len(replies)-1)]
		s.seen = append(s.seen, request)
		s.mu.Unlock()
		next(w, request)
	}))
	t.Cleanup(server.Close)
	return connect(t, server.URL, config), s
}

func connect(t *testing.T, url string, config client.Config) *client.Client {
	t.Helper()
	config.Backoff = time.Millisecond
	c, err := client.New(url, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func applied(w http.ResponseWriter, r seen) {
	w.WriteHeader(http.StatusCreated)
	_ = json.NewEncoder(w).Encode(ledger.Result{Account: "acme", Key: ledger.Unquote(r.key())})
}

func dropped(http.ResponseWriter, seen) { panic(http.ErrAbortHandler) }

func refusal(code ledger.Code) reply {
	return func(w http.ResponseWriter, _ seen) {
		w.WriteHeader(code.Status())
		_ = json.NewEncoder(w).Encode(ledger.Refuse(code, "scripted"))
	}
}

func plain(status int, body string) reply {
	return func(w http.ResponseWriter, _ seen) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func withHeader(name, value string, next reply) reply {
	return func(w http.ResponseWriter, r seen) {
		w.Header().Set(name, value)
		next(w, r)
	}
}

// verdicts answers a batch, and applies every key that it has no code for.
func verdicts(codes map[string]ledger.Code) reply {
	return func(w http.ResponseWriter, r seen) {
		var results []any
		for _, op := range r.operations() {
			if code, ok := codes[op.Key]; ok {
				results = append(results, map[string]any{"error": ledger.Refuse(code, "scripted")})
			} else {
				results = append(results, ledger.Result{Account: op.Account, Key: op.Key, Amount: op.Amount})
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"results": results})
	}
}

func debits(keys ...string) []ledger.Operation {
	var operations []ledger.Operation
	for _, key := range keys {
		operations = append(operations, ledger.Operation{Type: ledger.Debit, Account: "acme", Key: key, Amount: 1})
	}
	return operations
}
