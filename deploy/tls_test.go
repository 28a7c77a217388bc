package deploy

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
)

// certified gives a terminal whose folder holds the manual's trial certificate.
// Postgres may run as another user, who must reach the folder and own the key.
func certified(t *testing.T) (term *terminal, cert, key string) {
	testbed.Need(t, "openssl")
	term = newTerminal(t)
	term.run(printed(t, "operations.md", "TLS") + `chmod 711 . ..; [ "$(id -u)" != 0 ] || chown nobody key.pem`)
	return term, filepath.Join(term.dir, "cert.pem"), filepath.Join(term.dir, "key.pem")
}

func TestManualsCommandsReachTheStoresOverTLS(t *testing.T) {
	term, cert, key := certified(t)
	secure := testbed.FreeAddr(t)
	testbed.Redis(t,
		"--tls-port", testbed.Port(secure),
		"--tls-cert-file", cert,
		"--tls-key-file", key,
		"--tls-auth-clients", "no",
	)
	// Postgres takes no connection to the ledger's database without TLS.
	term.run(`printf 'hostssl all all 127.0.0.1/32 trust\nhost postgres all 127.0.0.1/32 trust\n' > hba.conf
		chmod 644 hba.conf cert.pem`)
	rules := filepath.Join(term.dir, "hba.conf")
	postgres := testbed.Postgres(t, "ssl=on", "ssl_cert_file="+cert, "ssl_key_file="+key, "hba_file="+rules)
	term.run("psql '" + postgres.URL + "' -c 'CREATE ROLE hotledger LOGIN'")
	term.run("psql '" + postgres.URL + "' -c 'CREATE DATABASE hotledger OWNER hotledger'")

	script := "cd " + term.dir + "\n" + printed(t, "operations.md", "To the stores",
		"localhost:6380", secure, "localhost:5432", postgres.Addr, "hotledger serve", "exec hotledger serve")
	service := testbed.NewServer(t, "serve").Use(testbed.Need(t, "sh"))
	service.Args = []string{"-ec", script}
	service.Env = append(term.env, "HOTLEDGER_LISTEN="+strings.TrimPrefix(service.URL, "http://"))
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
