package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/persist"
)

const (
	defaultDataDir = "./hotledger-data"
	// connectTimeout bounds the wait for a Redis that accepts and stays silent.
	connectTimeout = 5 * time.Second
)

// storeFlags name the stores, for every command that opens them.
type storeFlags struct {
	Redis    string `placeholder:"URL" help:"Redis: redis://, rediss://, redis+sentinel:// or redis+cluster://."`
	Postgres string `placeholder:"URL" help:"Postgres: postgres://. Give both stores or neither."`
	DataDir  string `placeholder:"DIR" help:"Folder of the embedded stores, used when no store is named (default ./hotledger-data)."`
	PoolSize int    `default:"16" help:"Most connections to Postgres."`
}

// stores is an open Redis and database.
type stores struct {
	db    *persist.DB
	redis *cache.Cache
	// clock is nil unless the ledger began on a test clock.
	clock *persist.TestClock
}

// withClock gives syncers the clock that the ledger goes by.
func (s stores) withClock(config syncer.Config) syncer.Config {
	config.Now = time.Now
	if s.clock != nil {
		config.Now = s.clock.Now
		config.RedisClock = s.clock.Now
	}
	return config
}

func (s stores) close() {
	s.redis.Close()
	s.db.Close()
}

func (f *storeFlags) embedded() bool { return f.Redis == "" }

func (f *storeFlags) dataDir() string { return cmp.Or(f.DataDir, defaultDataDir) }

func (f *storeFlags) check() error {
	switch {
	case (f.Redis == "") != (f.Postgres == ""):
		return errors.New("give both --redis and --postgres, or neither for the embedded stores")
	case !f.embedded() && f.DataDir != "":
		return errors.New("--data-dir is for the embedded stores, and cannot go with --redis and --postgres")
	case f.PoolSize < persist.MinPoolSize:
		return fmt.Errorf("--pool-size must be at least %d", persist.MinPoolSize)
	default:
		return nil
	}
}

// open opens the stores, and sets them up if they are new.
func (f *storeFlags) open(ctx context.Context) (stores, error) {
	return f.openWith(ctx, persist.OpenEmbedded)
}

// dirOpener opens the database in a data directory.
type dirOpener func(ctx context.Context, dir string) (*persist.DB, error)

// openWith opens an embedded database with openDir, and Postgres with the options.
func (f *storeFlags) openWith(ctx context.Context, openDir dirOpener, options ...persist.Option) (stores, error) {
	if err := f.check(); err != nil {
		return stores{}, err
	}
	redis, err := openRedis(ctx, f.Redis)
	if err != nil {
		return stores{}, err
	}
	var db *persist.DB
	if f.embedded() {
		db, err = openDir(ctx, f.dataDir())
	} else {
		db, err = persist.Open(ctx, f.Postgres, f.PoolSize, options...)
	}
	if err != nil {
		redis.Close()
		return stores{}, err
	}
	s := stores{db: db, redis: redis}
	s.clock, err = db.TestClock(ctx)
	if err != nil {
		s.close()
		return stores{}, err
	}
	return s, nil
}

// openRedis starts an embedded one if the URL is empty.
func openRedis(ctx context.Context, url string) (*cache.Cache, error) {
	if url == "" {
		return cache.OpenEmbedded(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return cache.Open(ctx, url)
}

func hasLedger(dir string) bool {
	_, err := os.Stat(persist.DataFile(dir))
	return err == nil
}

func noLedgerIn(dir string) error {
	return fmt.Errorf("there is no ledger in %s; give --data-dir, or --redis and --postgres", dir)
}

// openExisting opens a ledger that a server has used, and returns its partition
// count. Unless the caller writes, a data directory's server may keep running.
func (f *storeFlags) openExisting(ctx context.Context, writes bool) (stores, int, error) {
	openDir := persist.OpenBeside
	if writes {
		openDir = persist.OpenEmbedded
	}
	s, err := f.openWith(ctx, func(ctx context.Context, dir string) (*persist.DB, error) {
		if !hasLedger(dir) {
			return nil, noLedgerIn(dir)
		}
		return openDir(ctx, dir)
	})
	if err != nil {
		return s, 0, err
	}
	cursors, err := s.db.Cursors(ctx)
	if len(cursors) == 0 {
		s.close()
		return s, 0, cmp.Or(err, errors.New("the database holds no ledger yet; check --postgres"))
	}
	return s, len(cursors), nil
}
