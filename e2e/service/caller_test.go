// Package service tests the built binary over plain HTTP, as an operator and
// a caller with curl would meet it.
package service

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// realStores gives the flags that name a new Redis and a new database.
func realStores(t *testing.T) []string {
	t.Helper()
	return []string{"--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t)}
}

// onBothStores runs a test with the flags for embedded stores, and for real ones.
func onBothStores(t *testing.T, test func(t *testing.T, stores []string)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, nil) })
	t.Run("real", func(t *testing.T) { test(t, realStores(t)) })
}

// caller sends requests to one instance.
type caller struct {
	t *testing.T
	*testbed.Server
	// headers go with every request, as names and values in turn.
	headers []string
}

// serve starts an instance whose requests do not time out on a loaded machine,
// unless the flags say otherwise.
func serve(t *testing.T, flags ...string) caller {
	t.Helper()
	return caller{t: t, Server: testbed.Serve(t, append([]string{"--request-timeout", "30s"}, flags...)...)}
}

func (c caller) with(headers ...string) caller {
	c.headers = append(headers, c.headers...)
	return c
}

// client keeps no connection, so none is stale after a restart.
var client = &http.Client{Timeout: testbed.Patience, Transport: &http.Transport{DisableKeepAlives: true}}

// open sends a request such as "GET /v1/status", with the content type of "curl -d".
func (c caller) open(line, body string) (*http.Response, error) {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(c.headers); i += 2 {
		request.Header.Add(c.headers[i], c.headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return client.Do(request)
}

type reply struct {
	t          *testing.T
	line, body string
	status     int
	header     http.Header
}

func (c caller) try(line, body string) (reply, error) {
	response, err := c.open(line, body)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{c.t, line, string(text), response.StatusCode, response.Header}, err
}

func (c caller) send(line, body string) reply {
	c.t.Helper()
	r, err := c.try(line, body)
	testbed.Must(c.t, err)
	return r
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%.200s: got %d %.500s, want %d", r.line, r.status, r.body, status)
	}
	return r
}

// refuses checks a refusal's code, and that its detail names the cause.
func (r reply) refuses(code ledger.Code, cause string) {
	r.t.Helper()
	problem := as[ledger.Problem](r.is(code.Status()))
	isProblem := r.header.Get("Content-Type") == "application/problem+json"
	if !isProblem || problem.Code != code || !strings.Contains(problem.Detail, cause) {
		r.t.Errorf("%.200s: got %s as %s, want %s naming %q", r.line, r.body, r.header.Get("Content-Type"), code, cause)
	}
}

func as[T any](r reply) (value T) {
	r.t.Helper()
	testbed.Must(r.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

func get[T any](c caller, path string) T {
	c.t.Helper()
	return as[T](c.send("GET "+path, "").is(http.StatusOK))
}

func (c caller) create(body string) {
	c.t.Helper()
	c.send("POST /v1/accounts", body).is(http.StatusCreated)
}

// post sends an operation, such as "acme/debits".
func (c caller) post(path, key, body string) reply {
	c.t.Helper()
	return c.with("Idempotency-Key", key).send("POST /v1/accounts/"+path, body)
}

// move applies an operation that has only an amount.
func (c caller) move(path, key string, amount int64) ledger.Result {
	c.t.Helper()
	return as[ledger.Result](c.post(path, key, fmt.Sprintf(`{"amount":%d}`, amount)).is(http.StatusCreated))
}

func (c caller) wantAccount(id string, balance, version int64) {
	c.t.Helper()
	if got := get[ledger.Account](c, "/v1/accounts/"+id); got.Balance != balance || got.Version != version {
		c.t.Errorf("%s has balance %d at version %d, want %d at %d", id, got.Balance, got.Version, balance, version)
	}
}

// wantPrinted compares values as fmt prints them.
func wantPrinted(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}
