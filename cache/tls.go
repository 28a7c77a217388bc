package cache

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"
)

// clientCertificate is the files that a URL names in tls_cert and tls_key.
type clientCertificate struct{ cert, key string }

// takeCertificate removes our own parameters, which go-redis would refuse, from a URL.
func takeCertificate(address *url.URL) (clientCertificate, error) {
	query := address.Query()
	c := clientCertificate{query.Get("tls_cert"), query.Get("tls_key")}
	switch {
	case c.cert == "" && c.key == "":
		return c, nil
	case c.cert == "" || c.key == "":
		return c, errors.New("a client certificate needs both tls_cert= and tls_key=")
	case address.Scheme != "rediss":
		return c, errors.New("a client certificate needs a URL that starts with rediss")
	}
	query.Del("tls_cert")
	query.Del("tls_key")
	address.RawQuery = query.Encode()
	_, err := c.load(nil)
	return c, err
}

// load reads the files for each connection, so a renewal needs no restart.
func (c clientCertificate) load(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(c.cert, c.key)
	if err != nil {
		return nil, fmt.Errorf("cannot load the client certificate: %w", err)
	}
	return &pair, nil
}

type dialer = func(ctx context.Context, network, addr string) (net.Conn, error)

// tlsDialer checks each host against its own name, where go-redis would check
// all against the URL's first. It is nil for a URL without TLS.
func tlsDialer(config *tls.Config, certificate clientCertificate, timeout time.Duration) dialer {
	if config == nil {
		return nil
	}
	if certificate.cert != "" {
		config.GetClientCertificate = certificate.load
	}
	own := config.Clone()
	own.ServerName = ""
	tcp := &net.Dialer{Timeout: max(0, cmp.Or(timeout, 5*time.Second))}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := (&tls.Dialer{NetDialer: tcp, Config: own}).DialContext(ctx, network, addr)
		// Sentinel and Cluster announce bare addresses by default, and such nodes
		// commonly share one certificate, made out to the name in the URL.
		if wrong, ok := errors.AsType[x509.HostnameError](
			err,
		); ok && net.ParseIP(wrong.Host) != nil &&
			net.ParseIP(config.ServerName) == nil {
			return (&tls.Dialer{NetDialer: tcp, Config: config}).DialContext(ctx, network, addr)
		}
		return conn, err
	}
}
