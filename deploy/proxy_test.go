package deploy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// proxy is the manual's nginx, in front of a service.
type proxy struct {
	url       string
	accessLog string
	transport *http.Transport
}

func startProxy(t *testing.T, service *testbed.Server) *proxy {
	term, cert, key := certified(t)
	address := testbed.FreeAddr(t)
	p := &proxy{url: "https://" + address, accessLog: filepath.Join(term.dir, "access.log")}
	site := printed(t, "operations.md", "In front of the service",
		"listen 443", "listen "+address,
		"127.0.0.1:8080", strings.TrimPrefix(service.URL, "http://"),
		"/etc/hotledger/cert.pem", cert,
		"/etc/hotledger/key.pem", key,
		"/var/log/nginx/hotledger.log", p.accessLog,
	)
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += fmt.Sprintf("%s_temp_path %[1]s;\n", module)
	}
	config := "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;\n" + site + "}"
	testbed.Must(t, os.WriteFile(filepath.Join(term.dir, "nginx.conf"), []byte(config), 0o600))
	nginx := testbed.NewServer(t, "serve").Use(testbed.Need(t, "nginx"))
	nginx.Args = []string{"-p", term.dir, "-c", "nginx.conf", "-e", "stderr"}
	nginx.Spawn()

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(read(t, cert)))
	p.transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}
	testbed.Eventually(t, "the proxy to answer", func() bool {
		if !nginx.Running() {
			t.Fatalf("nginx has ended:\n%s", nginx.Log())
		}
		response, err := p.transport.RoundTrip(p.request(t, "GET /healthz", ""))
		return err == nil && response.Body.Close() == nil
	})
	return p
}

// request builds a request such as "GET /v1/status".
func (p *proxy) request(t *testing.T, line, body string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, p.url+path, strings.NewReader(body))
	testbed.Must(t, err)
	return request
}

// send wants a reply with this status, and returns its body.
func (p *proxy) send(t *testing.T, request *http.Request, status int) []byte {
	t.Helper()
	response, err := p.transport.RoundTrip(request)
	testbed.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(t, err)
	if response.StatusCode != status {
		t.Fatalf("%.80s: got %s, want %d: %.200s", request.URL, response.Status, status, body)
	}
	return body
}

const adminSecret = "s-ops"

func serveWithAKey(t *testing.T) *testbed.Server {
	keys := testbed.TempFile(t, "keys", "ops admin "+adminSecret+"\n")
	return testbed.Serve(t, "--api-keys", keys)
}

func TestManualsProxyEndsTLS(t *testing.T) {
	p := startProxy(t, serveWithAKey(t))
	c := clientOf(t, p.url, client.Config{APIKey: adminSecret, Transport: p.transport})
	opens(t, c)

	// The second state arrives only if the proxy does not hold the stream back.
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	var balance int64
	for account, err := range c.Stream(ctx, "acme") {
		testbed.Must(t, err)
		balance = account.Balance
		if balance != 100 {
			break
		}
		spends(t, c, "secure", 90, false)
	}
	if balance != 90 {
		t.Fatalf("the stream ended at a balance of %d", balance)
	}

	// This is twice the body that nginx allows by default.
	note := ledger.Metadata{"note": strings.Repeat("x", 2000)}
	large := make([]ledger.Operation, 1000)
	for i := range large {
		large[i] = ledger.Operation{Type: ledger.Credit, Account: "acme", Amount: 1, Metadata: note}
	}
	for _, outcome := range c.Batch(t.Context(), large) {
		testbed.Must(t, outcome.Err)
	}
}

func TestManualsProxyGivesNoWayIntoAServiceWithNoKeys(t *testing.T) {
	p := startProxy(t, testbed.Serve(t))
	request := p.request(t, "POST /v1/accounts", `{"id":"acme"}`)
	request.Host = "localhost"
	if reply := p.send(t, request, http.StatusForbidden); !strings.Contains(string(reply), "a proxy forwarded") {
		t.Errorf("got %s", reply)
	}
}

func TestManualsProxyPassesTheLongestTokenAndDoesNotLogIt(t *testing.T) {
	p := startProxy(t, serveWithAKey(t))
	c := clientOf(t, p.url, client.Config{APIKey: adminSecret, Transport: p.transport})
	// A query escapes each of these colons.
	var ids []string
	for i := range ledger.MaxStreamAccounts {
		id := fmt.Sprintf("%03d", i) + strings.Repeat(":", ledger.MaxIDLength-3)
		_, err := c.CreateAccount(t.Context(), ledger.NewAccount{ID: id})
		testbed.Must(t, err)
		ids = append(ids, id)
	}
	asked, err := json.Marshal(ledger.NewToken{Accounts: ids})
	testbed.Must(t, err)
	request := p.request(t, "POST /v1/tokens", string(asked))
	request.Header.Set("Authorization", "Bearer "+adminSecret)
	var made ledger.Token
	testbed.Must(t, json.Unmarshal(p.send(t, request, http.StatusCreated), &made))

	request = p.request(t, "GET /v1/accounts/"+ids[0], "")
	request.Header.Set("Authorization", "Bearer "+made.Token)
	p.send(t, request, http.StatusOK)
	query := url.Values{"account": ids, "access_token": {made.Token}}
	p.send(t, p.request(t, "HEAD /v1/stream?"+query.Encode(), ""), http.StatusOK)

	testbed.Eventually(t, "the stream to be logged", func() bool {
		return strings.Contains(read(t, p.accessLog), "/v1/stream")
	})
	if strings.Contains(read(t, p.accessLog), made.Token[:40]) {
		t.Error("the access log has the token")
	}
}
