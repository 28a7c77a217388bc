// Package inprocess runs the service inside a test, which can then set its
// clocks, step its jobs, and restart it in milliseconds.
package inprocess

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/api"
	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/instance"
	"github.com/hotledger/hotledger/internal/outbox"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/persist"
)

// Options is how a server is set up.
type Options struct {
	Addr string
	// Redis and Postgres are URLs. Without them the stores are embedded, in DataDir.
	Redis, Postgres string
	DataDir         string
	Partitions      int
	Now, RedisClock func() time.Time
	RequestTimeout  time.Duration
	// Jobs runs the background jobs.
	Jobs bool
	// WebhookURLs are where the jobs send events.
	WebhookURLs []string
}

// Server is an instance with its HTTP API.
type Server struct {
	*instance.Instance
	Cache *cache.Cache
	URL   string
	// Kill breaks the callers' connections and frees the address. It flushes nothing.
	Kill func()
}

// forgetful has Redis drop rows at once, so that most refs and replays come from SQL.
var forgetful = cache.Retention{
	Keys:     20 * time.Millisecond,
	Claims:   20 * time.Millisecond,
	Accounts: 200 * time.Millisecond,
}

// Start runs a server until it is killed or the test ends.
func Start(t testing.TB, o Options) *Server {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	db, redis := open(ctx, t, o)
	log := slog.New(slog.DiscardHandler)
	running, err := instance.Start(ctx, db, redis, engine.Config{MaxBacklog: 1_000_000, Config: syncer.Config{
		Partitions:    o.Partitions,
		FlushInterval: 50 * time.Millisecond,
		Retention:     forgetful,
		Now:           o.Now,
		RedisClock:    o.RedisClock,
		Log:           log,
	}})
	testbed.Must(t, err)
	listener, err := net.Listen("tcp", o.Addr)
	testbed.Must(t, err)

	// An instance may close only when its calls have returned, so each holds this lock.
	var calls sync.RWMutex
	routes := api.New(running, api.Config{AllowJournalAck: true, RequestTimeout: o.RequestTimeout, Log: log})
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.RLock()
		defer calls.RUnlock()
		if ctx.Err() != nil {
			panic(http.ErrAbortHandler)
		}
		routes.ServeHTTP(w, r)
	})}
	var working, closing sync.WaitGroup
	working.Go(func() { _ = server.Serve(listener) })
	if o.Jobs {
		receivers, err := outbox.NewReceivers(o.WebhookURLs, "whsec_c2VjcmV0", log)
		testbed.Must(t, err)
		working.Go(func() { running.RunJobs(ctx, receivers) })
	}
	kill := sync.OnceFunc(func() {
		_, _ = server.Close(), listener.Close()
		cancel()
		closing.Go(func() {
			working.Wait()
			calls.Lock()
			defer calls.Unlock()
			_ = running.Close(ctx)
			redis.Close()
			db.Close()
		})
	})
	t.Cleanup(func() {
		kill()
		closing.Wait()
	})
	return &Server{Instance: running, Cache: redis, URL: "http://" + o.Addr, Kill: kill}
}

func open(ctx context.Context, t testing.TB, o Options) (*persist.DB, *cache.Cache) {
	t.Helper()
	if o.Redis == "" {
		db, err := persist.OpenEmbedded(ctx, o.DataDir)
		testbed.Must(t, err)
		return db, cache.OpenEmbedded()
	}
	db, err := persist.Open(ctx, o.Postgres, persist.MinPoolSize)
	testbed.Must(t, err)
	redis, err := cache.Open(ctx, o.Redis)
	testbed.Must(t, err)
	return db, redis
}
