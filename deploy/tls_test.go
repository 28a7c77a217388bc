package deploy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// certified gives a terminal whose folder holds the manual's trial certificate.
// Postgres may run as another user, who must reach the folder and own the key.
func certified(t *testing.T) (term *terminal, cert, key string) {
	testbed.Need(t, "openssl")
	term = newTerminal(t)
	term.run(printed(t, "operations.md", "TLS") + `chmod 711 . ..; [ "$(id -u)" != 0 ] || chown nobody key.pem`)
	return term, filepath.Join(term.dir, "cert.pem"), filepath.Join(term.dir, "key.pem")
}

func TestManualsProxyEndsTLS(t *testing.T) {
	term, cert, key := certified(t)
	service, secure := testbed.Serve(t), testbed.FreeAddr(t)
	site := printed(t, "operations.md", "In front of the service", "listen 443", "listen "+secure,
		"127.0.0.1:8080", strings.TrimPrefix(service.URL, "http://"), "/etc/hotledger/cert.pem", cert, "/etc/hotledger/key.pem", key)
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += fmt.Sprintf("%s_temp_path %[1]s;\n", module)
	}
	succeeds(t, os.WriteFile(filepath.Join(term.dir, "nginx.conf"),
		[]byte("daemon off; master_process off; pid nginx.pid; events {} http { access_log off;\n"+site+"}"), 0o600))
	proxy := testbed.NewServer(t, "serve").Use(testbed.Need(t, "nginx"))
	proxy.Args = []string{"-p", term.dir, "-c", "nginx.conf", "-e", "stderr"}
	proxy.Spawn()

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(read(t, cert)))
	c := clientOf(t, "https://"+secure, client.Config{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}})
	testbed.Eventually(t, "the proxy answers", func() bool { return !proxy.Running() || c.Ready(t.Context()) == nil })
	opens(t, c)

	// The second state arrives only if the proxy does not hold the stream back.
	ctx, cancel := context.WithTimeout(t.Context(), testbed.Patience)
	defer cancel()
	var balance int64
	for account, err := range c.Stream(ctx, "acme") {
		succeeds(t, err)
		if balance = account.Balance; balance != 100 {
			break
		}
		spends(t, c, "secure", 90, false)
	}
	if balance != 90 {
		t.Fatalf("the stream ended at a balance of %d", balance)
	}

	// This is twice the body that nginx allows by default.
	large := make([]ledger.Operation, 1000)
	for i := range large {
		large[i] = ledger.Operation{Type: ledger.Credit, Account: "acme", Amount: 1, Metadata: ledger.Metadata{"note": strings.Repeat("x", 2000)}}
	}
	for _, outcome := range c.Batch(t.Context(), large) {
		succeeds(t, outcome.Err)
	}
}

func TestManualsCommandsReachTheStoresOverTLS(t *testing.T) {
	term, cert, key := certified(t)
	secure := testbed.FreeAddr(t)
	testbed.Redis(t, "--tls-port", testbed.Port(secure), "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")
	// Postgres takes no connection to the ledger's database without TLS.
	term.run(`printf 'hostssl all all 127.0.0.1/32 trust\nhost postgres all 127.0.0.1/32 trust\n' > hba.conf; chmod 644 hba.conf cert.pem`)
	postgres := testbed.Postgres(t, "ssl=on", "ssl_cert_file="+cert, "ssl_key_file="+key, "hba_file="+filepath.Join(term.dir, "hba.conf"))
	term.run("psql '" + postgres.URL + "' -c 'CREATE ROLE hotledger LOGIN' -c 'CREATE DATABASE hotledger OWNER hotledger'")

	script := "cd " + term.dir + "\n" + printed(t, "operations.md", "To the stores",
		"localhost:6380", secure, "localhost:5432", postgres.Addr, "hotledger serve", "exec hotledger serve")
	service := testbed.NewServer(t, "serve").Use(testbed.Need(t, "sh"))
	service.Args, service.Env = []string{"-ec", script}, append(term.env, "HOTLEDGER_LISTEN="+strings.TrimPrefix(service.URL, "http://"))
	service.Start()
	c := clientOf(t, service.URL, client.Config{})
	opens(t, c)
	spends(t, c, "secure", 90, false)
	service.Stop()

	// Redis stays trusted, so the refusal is that of Postgres's certificate.
	term.run("mv cert.pem trusted.pem\n" + printed(t, "operations.md", "TLS"))
	service.Args[1] = strings.Replace(script, "SSL_CERT_FILE=cert.pem", "SSL_CERT_FILE=trusted.pem", 1)
	service.Spawn()
	if code := service.Wait(); code == 0 || !strings.Contains(service.Log(), "certificate") {
		t.Errorf("with another authority the service ended with %d:\n%s", code, service.Log())
	}
}
