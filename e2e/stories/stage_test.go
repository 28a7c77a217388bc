package stories

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/instance"
	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/persist"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// stores names a kind of stores to play on.
type stores string

const (
	embedded stores = "embedded"
	servers  stores = "servers"
	// flushed empties Redis before every step, so all that a rule reads comes from SQL.
	flushed stores = "flushed"
)

// curtain is when every story starts: noon on a Tuesday.
var curtain = time.Date(2030, time.January, 15, 12, 0, 0, 0, time.UTC)

// stage is an engine on stores of its own. Its clock moves and its jobs run only when told to.
type stage struct {
	*instance.Instance
	t      *testing.T
	ctx    context.Context
	stores stores
	clock  atomic.Int64

	db      *persist.DB
	cache   *cache.Cache
	posting *jobs.Posting
	// redis and postgres are unset on the embedded stores.
	redis    *testbed.RedisServer
	postgres string
	dir      string

	// applied is every operation that has succeeded, with its first reply.
	applied []receipt
}

func newStage(t *testing.T, kind stores, partitions int) *stage {
	t.Helper()
	s := &stage{t: t, stores: kind}
	s.clock.Store(curtain.UnixMilli())
	if kind != embedded {
		s.redis, s.postgres = testbed.Redis(t), testbed.Database(t)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*testbed.Patience)
	t.Cleanup(cancel)
	s.ctx = ctx
	s.openStores()

	var err error
	s.Instance, err = instance.Start(ctx, s.db, s.cache, engine.Config{MaxBacklog: 1_000_000, Config: syncer.Config{
		Partitions: partitions, FlushInterval: 100 * time.Millisecond,
		Retention:  cache.Retention{Keys: 2 * time.Minute, Claims: 2 * time.Minute, Accounts: 24 * time.Hour},
		Now:        func() time.Time { return time.UnixMilli(s.clock.Load()) },
		RedisClock: func() time.Time { return time.UnixMilli(s.clock.Load()) },
		Log:        slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}})
	s.must(err)
	t.Cleanup(func() { s.must(s.Close(ctx)) })
	s.posting = jobs.NewPosting(s.Jobs)
	return s
}

func (s *stage) openStores() {
	var err error
	if s.stores == embedded {
		s.cache = cache.OpenEmbedded()
	} else {
		s.cache, err = cache.Open(s.ctx, s.redis.URL)
	}
	s.must(err)
	s.t.Cleanup(s.cache.Close)
	if s.stores == embedded {
		s.dir = s.t.TempDir()
		s.db, err = persist.OpenEmbedded(s.ctx, s.dir)
	} else {
		s.db, err = persist.Open(s.ctx, s.postgres, persist.MinPoolSize)
	}
	s.must(err)
	s.t.Cleanup(s.db.Close)
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// forget empties Redis, on the stores that do.
func (s *stage) forget() {
	if s.stores == flushed {
		s.redis.Do("FLUSHALL")
	}
}

func (s *stage) auditor() *reconcile.Auditor {
	return &reconcile.Auditor{DB: s.db, Redis: s.cache, Syncer: s.Engine.Config.Config, Progress: func(int64, int64) {}}
}

// audit fails the test unless every history is continuous and both stores agree.
func (s *stage) audit() {
	s.t.Helper()
	report, err := s.auditor().Audit(s.ctx)
	s.must(err)
	if len(report.Findings) > 0 {
		s.t.Fatalf("the audit found %+v", report.Findings)
	}
}

// onEach runs a test on a fresh stage for each kind of stores.
func onEach(t *testing.T, partitions int, test func(*stage), kinds ...stores) {
	t.Parallel()
	if len(kinds) == 0 {
		kinds = []stores{embedded, servers, flushed}
	}
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) { test(newStage(t, kind, partitions)) })
	}
}
