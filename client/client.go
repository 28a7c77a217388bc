// Package client calls a hotledger service.
//
// Every operation has a key, a fresh UUIDv7 unless the caller names one, and is
// retried under that key, so it applies at most once. A refusal is a
// *ledger.Problem, which errors.Is matches by its code. A write that fails with
// any error but a *DoubtError was not applied by that call.
package client

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	defaultAttempts = 8
	// defaultTimeout is well above the service's own limit, so that its verdict
	// normally arrives first.
	defaultTimeout = 30 * time.Second
	defaultBackoff = 50 * time.Millisecond
	// idleConnections replaces net/http's two, with which concurrent callers
	// would open a connection for nearly every call.
	idleConnections = 256
)

// Config is optional throughout.
type Config struct {
	// APIKey is the secret of a line in the service's --api-keys file.
	APIKey string
	// Ack overrides the service's default for this client's operations.
	Ack ledger.Ack
	// Attempts bounds the tries of one call. The default is 8; 1 turns retries off.
	Attempts int
	// Backoff is the longest pause before the first retry. It doubles with each
	// further one, up to 2 s. The default is 50 ms.
	Backoff time.Duration
	// Timeout bounds one attempt, and the silence on a stream. The default is
	// 30 s. The context bounds the whole call.
	Timeout time.Duration
	// Merge sends concurrent operations together through /v1/batch. Each still
	// gets its own verdict and retries, and a lone one leaves at once.
	Merge bool
	// Transport replaces the default, for instance to trust a private authority.
	Transport http.RoundTripper
}

// Client is safe for concurrent use. Share one, so that connections are reused.
type Client struct {
	base    string
	config  Config
	http    *http.Client
	merger  merger
	renewer *renewer
}

// New returns a client of the service at an address such as
// "http://127.0.0.1:8080". It does not connect yet.
func New(address string, config Config) (*Client, error) {
	if !validAddress(address) {
		// The address is left out because it may hold a password.
		return nil, errors.New("the service's URL must look like http://127.0.0.1:8080")
	}
	if config.Attempts < 0 || config.Backoff < 0 || config.Timeout < 0 {
		return nil, errors.New("the attempts, backoff and timeout of a client must not be negative")
	}
	config.Attempts = cmp.Or(config.Attempts, defaultAttempts)
	config.Backoff = cmp.Or(config.Backoff, defaultBackoff)
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	if config.Transport == nil {
		config.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			MaxIdleConnsPerHost: idleConnections,
			IdleConnTimeout:     30 * time.Second,
		}
	}
	c := &Client{
		base:   strings.TrimRight(address, "/"),
		config: config,
		http: &http.Client{
			Transport: config.Transport,
			// Following a redirect turns a POST into a GET, whose 200 would pass for success.
			CheckRedirect: func(*http.Request, []*http.Request) error {
				return http.ErrUseLastResponse
			},
		},
	}
	c.renewer = newRenewer(c)
	return c, nil
}

func validAddress(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || strings.ContainsAny(address, "?#") {
		return false
	}
	return (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

// Close releases idle connections. The client remains usable.
func (c *Client) Close() { c.http.CloseIdleConnections() }
