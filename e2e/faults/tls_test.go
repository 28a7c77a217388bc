package faults

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// identity is the files of a self-signed certificate.
type identity struct{ cert, key string }

// selfSigned writes a certificate for a name or an address, and adds it to a
// file of trusted ones.
func selfSigned(t *testing.T, host, trusted string) identity {
	public, private, err := ed25519.GenerateKey(nil)
	testbed.Must(t, err)
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = rand.Text()
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	testbed.Must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	testbed.Must(t, err)
	id := identity{filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	earlier, _ := os.ReadFile(trusted) // absent for the first
	testbed.Must(t, os.WriteFile(trusted, append(earlier, text...), 0o600))
	testbed.Must(t, os.WriteFile(id.cert, text, 0o600))
	testbed.Must(t, os.WriteFile(id.key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return id
}

func (r *rig) trusting(trusted, redisURL string) *instance {
	i := prepare(r.T, "--redis", redisURL, "--postgres", r.databaseURL)
	i.Env = []string{"SSL_CERT_FILE=" + trusted}
	return i
}

func (r *rig) spendsThrough(i *instance) {
	i.Start()
	i.open("acme", 100)
	i.applies(debit("acme", "secure", 10), 90)
	r.stores("acme", 90, 1)
}

func TestRedisOverTLSWithAPassword(t *testing.T) {
	trusted, secure := filepath.Join(t.TempDir(), "trusted.pem"), testbed.FreeAddr(t)
	id := selfSigned(t, "127.0.0.1", trusted)
	r := newRig(
		t,
		"--requirepass",
		redisPassword,
		"--tls-port",
		testbed.Port(secure),
		"--tls-cert-file",
		id.cert,
		"--tls-key-file",
		id.key,
		"--tls-auth-clients",
		"no",
	)
	refusesToStart(t, r.trusting("", "rediss://:"+redisPassword+"@"+secure).Server, "certificate")
	refusesToStart(t, r.trusting(trusted, "rediss://:wrong-secret@"+secure).Server, "password")

	i := r.trusting(trusted, "rediss://:"+redisPassword+"@"+secure)
	r.spendsThrough(i)
	if strings.Contains(i.Log()+i.Get("/v1/status").Body, redisPassword) {
		t.Fatal("the password is in the log or the status")
	}
}

// The Sentinel is reached as localhost, and announces its primary as 127.0.0.1.
func TestSentinelOverTLSWithAClientCertificate(t *testing.T) {
	for primaryName, accepted := range map[string]bool{"127.0.0.1": true, "localhost": true, "another.invalid": false} {
		t.Run("the primary's certificate names "+primaryName, func(t *testing.T) {
			trusted := filepath.Join(t.TempDir(), "trusted.pem")
			primary, sentinel, client := selfSigned(
				t,
				primaryName,
				trusted,
			), selfSigned(
				t,
				"localhost",
				trusted,
			), selfSigned(
				t,
				"client",
				trusted,
			)
			primaryPort, sentinelPort := testbed.Port(testbed.FreeAddr(t)), testbed.Port(testbed.FreeAddr(t))
			r := newRig(
				t,
				"--tls-port",
				primaryPort,
				"--tls-cert-file",
				primary.cert,
				"--tls-key-file",
				primary.key,
				"--tls-ca-cert-file",
				trusted,
			)
			testbed.Sentinel(
				t,
				"tls-port "+sentinelPort,
				"tls-cert-file "+sentinel.cert,
				"tls-key-file "+sentinel.key,
				"tls-ca-cert-file "+trusted,
				"tls-replication yes",
				"sentinel monitor ledger 127.0.0.1 "+primaryPort+" 1",
			)

			anonymous := "rediss+sentinel://localhost:" + sentinelPort + "?master_name=ledger"
			i := r.trusting(trusted, anonymous+"&tls_cert="+client.cert+"&tls_key="+client.key)
			if !accepted {
				refusesToStart(t, i.Server, "certificate")
				return
			}
			refusesToStart(t, r.trusting(trusted, anonymous).Server, "cannot reach Redis")
			refusesToStart(t, r.trusting(trusted, anonymous+"&tls_cert="+client.cert).Server, "tls_key")
			r.spendsThrough(i)
		})
	}
}
