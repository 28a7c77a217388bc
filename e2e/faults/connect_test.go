package faults

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// selfSigned writes a certificate for the loopback address, and its key.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	template.Subject.CommonName = "test"
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return certFile, keyFile
}

// refusesToStart wants one line that names the cause and gives away no password.
func refusesToStart(t *testing.T, server *testbed.Server, cause string) {
	t.Helper()
	server.Spawn()
	equal(t, "exit code", server.Wait(), 2)
	if said := strings.TrimSpace(server.Log()); !strings.Contains(said, cause) || strings.Contains(said, "secret") || strings.Contains(said, "\n") {
		t.Fatalf("want one line about %q with no password, got:\n%s", cause, said)
	}
}

func TestRedisOverTLSWithAPassword(t *testing.T) {
	cert, key := selfSigned(t)
	secure := testbed.FreeAddr(t)
	r := newRig(t, "--requirepass", redisPassword,
		"--tls-port", testbed.Port(secure), "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")
	server := func(password string, env ...string) *testbed.Server {
		s := testbed.NewServer(t, "serve", "--redis", "rediss://:"+password+"@"+secure, "--postgres", r.databaseURL)
		s.Env = env
		return s
	}
	refusesToStart(t, server(redisPassword), "certificate")
	refusesToStart(t, server("wrong-secret", "SSL_CERT_FILE="+cert), "password")

	trusting := server(redisPassword, "SSL_CERT_FILE="+cert)
	trusting.Start()
	i := &instance{Server: trusting, Caller: model.Caller{URL: trusting.URL}, t: t}
	i.open("acme", 100)
	i.applies(debit("acme", "secure", 10), 90)
	r.stores("acme", 90, 1)
	if strings.Contains(i.Log()+i.Get("/v1/status").Body, redisPassword) {
		t.Fatal("the password is in the log or the status")
	}
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	for _, mode := range []string{"exec", "cache_describe"} {
		t.Run(mode, func(t *testing.T) { spendThroughPgBouncer(t, mode) })
	}
}

func spendThroughPgBouncer(t *testing.T, mode string) {
	r := newRig(t)
	// Two server connections for two instances, so that each changes hands often.
	r.databaseURL = testbed.PgBouncer(t, r.databaseURL, "default_pool_size = 2") + "&default_query_exec_mode=" + mode
	both := []*instance{r.serve(), r.serve()}
	both[0].open("acme", 300)
	replies := together(400, func(n int) model.Reply { return both[n%2].Send(debit("acme", key(n), 1)) })
	equal(t, "successes", tally(t, replies, "insufficient_funds"), 300)
	r.redis.Do("FLUSHALL")
	both[1].applies(credit("acme", "after", 5), 5)
	equal(t, "status of the history", both[0].Get("/v1/accounts/acme/entries").Status, 200)
	r.stores("acme", 5, 301)
}

func TestStartWarnsAboutRiskyRedisSettings(t *testing.T) {
	for name, c := range map[string]struct {
		redis, flags []string
		evict, aof   bool
	}{
		"safe under the database ack": {},
		"evicts":                      {redis: []string{"--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru"}, evict: true},
		"journal ack without AOF":     {flags: []string{"--ack", "journal"}, aof: true},
		"journal ack with AOF":        {redis: []string{"--appendonly", "yes"}, flags: []string{"--ack", "journal"}},
		"CONFIG is blocked":           {redis: []string{"--rename-command", "CONFIG", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			i := newRig(t, c.redis...).serve(c.flags)
			i.open("acme", 1)
			warns := func(about string) bool {
				return slices.ContainsFunc(strings.Split(i.Log(), "\n"), func(text string) bool {
					var line struct{ Level, Msg string }
					return json.Unmarshal([]byte(text), &line) == nil && line.Level == "WARN" && strings.Contains(line.Msg, about)
				})
			}
			equal(t, "warns about eviction", warns("evict"), c.evict)
			equal(t, "warns about AOF", warns("AOF"), c.aof)
		})
	}
}
