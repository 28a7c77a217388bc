// Package cache is hotledger's Redis: one typed method for each script.
package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/hotledger/hotledger/cache/embedded"
)

// Cache is a connection to one Redis, a Sentinel group or a Cluster, or else the embedded Redis.
type Cache struct {
	client   redis.UniversalClient
	embedded *embedded.Redis
}

// debugLog keeps go-redis's own lines out of standard error. Every failure that
// matters also comes back as an error.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

func init() { redis.SetLogger(debugLog{}) }

// Open connects to the Redis that a URL names.
func Open(ctx context.Context, address string) (*Cache, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		// The parser's own message repeats the URL, password included.
		return nil, errors.New("the Redis URL is malformed; percent-encode any special characters in its password")
	}
	client, err := connect(parsed)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL is not usable: %w", err)
	}
	if err := client.Ping(ctx).Err(); err != nil {
		_ = client.Close()
		if redis.IsAuthError(err) {
			return nil, fmt.Errorf("the Redis at %s wants another password: %w", parsed.Host, err)
		}
		return nil, fmt.Errorf("cannot reach Redis at %s: %w", parsed.Host, err)
	}
	return &Cache{client: client}, nil
}

// OpenEmbedded makes a Redis inside this process, which dies with it.
func OpenEmbedded() *Cache { return &Cache{embedded: embedded.New()} }

// noRetries is how go-redis spells that a failed command is not sent again.
const noRetries = -1

// connect makes a client that fails fast, since the service's callers retry under their own keys.
func connect(address *url.URL) (redis.UniversalClient, error) {
	scheme, topology, _ := strings.Cut(address.Scheme, "+")
	if scheme != "redis" && scheme != "rediss" {
		topology = "unknown"
	}
	plain := *address
	plain.Scheme = scheme
	certificate, err := takeCertificate(&plain)
	if err != nil {
		return nil, err
	}
	unmanaged := &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	switch topology {
	case "":
		o, err := redis.ParseURL(plain.String())
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled = true
		o.MaxRetries = noRetries
		o.DialerRetries = 1
		o.MaintNotificationsConfig = unmanaged
		o.Dialer = tlsDialer(o.TLSConfig, certificate, o.DialTimeout)
		return redis.NewClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(plain.String())
		if err != nil {
			return nil, err
		}
		if o.MasterName == "" {
			return nil, errors.New("a Sentinel URL needs ?master_name=")
		}
		o.ContextTimeoutEnabled = true
		o.MaxRetries = noRetries
		o.DialerRetries = 1
		o.Dialer = tlsDialer(o.TLSConfig, certificate, o.DialTimeout)
		return redis.NewFailoverClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(plain.String())
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled = true
		o.MaxRetries = noRetries
		o.DialerRetries = 1
		o.MaintNotificationsConfig = unmanaged
		// A node that is dead or frozen sends no redirect to say who took over.
		o.ClusterStateReloadInterval = time.Second
		o.Dialer = tlsDialer(o.TLSConfig, certificate, o.DialTimeout)
		return redis.NewClusterClient(o), nil
	default:
		return nil, errors.New("it must start with redis://, rediss://, redis+sentinel:// or redis+cluster://")
	}
}

// Embedded reports whether this Redis lives in the process.
func (c *Cache) Embedded() bool { return c.embedded != nil }

// Close ends the connections.
func (c *Cache) Close() {
	if c.client != nil {
		_ = c.client.Close()
	}
}
