package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hotledger/hotledger/api"
	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/instance"
	"github.com/hotledger/hotledger/internal/outbox"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/ledger"
)

type serveCommand struct {
	Listen         string `default:"127.0.0.1:8080" help:"Address to listen on. Beyond loopback it needs --api-keys or --no-auth, and named stores or --data-dir."`
	storeFlags     `embed:""`
	testClockFlags `embed:""`

	Ack              ledger.Ack    `default:"database" enum:"database,journal" help:"Reply once an operation is in the database, or in the journal."`
	AllowJournalAck  bool          `help:"Let a request ask for the journal ack, which can lose it if Redis fails."`
	FlushInterval    time.Duration `default:"100ms" help:"How often the syncer runs when nobody waits."`
	MaxBacklog       int64         `default:"1000000" help:"Unsynced operations per partition before writes get 503."`
	RequestTimeout   time.Duration `default:"5s" help:"Longest that a request waits."`
	MaxConnections   int           `default:"5000" help:"Most connections that are open at once. Further callers take turns."`
	ShutdownTimeout  time.Duration `default:"20s" help:"Longest that finishing requests and flushing take after SIGTERM."`
	Partitions       int           `default:"1" help:"Number of partitions, stored at first start."`
	KeyRetention     time.Duration `default:"2s" help:"Least time that Redis keeps a hold and, under the journal ack, a key. SQL keeps a key for ever."`
	AccountRetention time.Duration `default:"24h" help:"Least time that Redis keeps an idle account."`

	APIKeys       string   `name:"api-keys" placeholder:"FILE" help:"File with a line for each key: NAME ROLE SECRET, and any of accounts=, allow= and deny=. SIGHUP reloads it."`
	CORSOrigins   []string `name:"cors-origins" placeholder:"ORIGIN" help:"Origins of the pages that may use a token, with commas between."`
	NoAuth        bool     `help:"Take requests from anyone who can reach the address."`
	WebhookURLs   []string `name:"webhook-url" sep:" " placeholder:"URL" help:"Where events go. Repeat it for more receivers. End it in #types=available.low,incident to send only those."`
	WebhookSecret string   `placeholder:"SECRET" help:"Signs events: whsec_ and then base64. During a rotation, give two with a comma between."`

	LogLevel slog.Level `default:"info" help:"Least level to log: debug, info, warn or error."`
	Pprof    bool       `help:"Serve Go's profiles under /debug/pprof."`
}

func (*serveCommand) Help() string {
	return `Examples:

    hotledger serve
    hotledger serve --redis redis://localhost:6379 --postgres postgres://hotledger@localhost/hotledger`
}

// defaultServe is serve with no flag given.
func defaultServe() serveCommand {
	var command serveCommand
	if err := kong.ApplyDefaults(&command); err != nil {
		panic(err)
	}
	return command
}

func (c *serveCommand) Run(ctx context.Context) error { return c.serve(ctx, func(string) {}) }

func (c *serveCommand) check() error {
	for flag, value := range map[string]time.Duration{
		"--flush-interval":    c.FlushInterval,
		"--request-timeout":   c.RequestTimeout,
		"--shutdown-timeout":  c.ShutdownTimeout,
		"--key-retention":     c.KeyRetention,
		"--account-retention": c.AccountRetention,
	} {
		if value < time.Millisecond {
			return fmt.Errorf("%s must be at least 1ms", flag)
		}
	}
	for _, origin := range c.CORSOrigins {
		if err := api.CheckCORSOrigin(origin); err != nil {
			return fmt.Errorf("--cors-origins: %w", err)
		}
	}
	_, _, err := net.SplitHostPort(c.Listen)
	switch {
	case err != nil:
		return fmt.Errorf("--listen must be HOST:PORT, such as 127.0.0.1:8080: %w", err)
	case c.MaxBacklog < 1:
		return errors.New("--max-backlog must be at least 1")
	case c.Partitions < 1 || c.Partitions > ledger.MaxPartitions:
		return fmt.Errorf("--partitions must be from 1 to %d", ledger.MaxPartitions)
	case c.MaxConnections < 1:
		return errors.New("--max-connections must be at least 1")
	case len(c.CORSOrigins) > 0 && c.APIKeys == "":
		return errors.New("--cors-origins needs --api-keys, since a key makes the tokens that pages use")
	case c.NoAuth && c.APIKeys != "":
		return errors.New("give --api-keys or --no-auth, not both")
	case (len(c.WebhookURLs) == 0) != (c.WebhookSecret == ""):
		return errors.New("give both --webhook-url and --webhook-secret, or neither")
	case exposed(c.Listen) && c.APIKeys == "" && !c.NoAuth:
		return fmt.Errorf("--listen %s is open to other hosts: give --api-keys FILE, or --no-auth", c.Listen)
	case exposed(c.Listen) && c.embedded() && c.DataDir == "":
		return fmt.Errorf("--listen %s is open to other hosts, so say where the money is kept: "+
			"give --redis and --postgres, or --data-dir", c.Listen)
	default:
		return cmp.Or(c.storeFlags.check(), c.testClockFlags.check(c.embedded()))
	}
}

// exposed reports whether other hosts can reach an address.
func exposed(address string) bool {
	host, _, err := net.SplitHostPort(address)
	return err == nil && host != "localhost" && !net.ParseIP(host).IsLoopback()
}

// serve runs the service until the context ends, and calls ready once it listens.
func (c *serveCommand) serve(ctx context.Context, ready func(url string)) error {
	if err := c.check(); err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel}))
	slog.SetDefault(log)
	tuneRuntime()

	config, err := c.apiConfig(log)
	if err != nil {
		return err
	}
	stopReloading := reloadOnHangUp(config.Keys, log)
	defer stopReloading()
	receivers, err := outbox.NewReceivers(c.WebhookURLs, c.WebhookSecret, log)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	if err := c.checkDeployment(ctx, log); err != nil {
		return err
	}
	stores, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer stores.close()
	stores.clock, err = c.clockOf(ctx, stores, c.dataDir())
	if err != nil {
		return err
	}
	running, err := instance.Start(ctx, stores.db, stores.redis, c.engineConfig(stores, log))
	if err != nil {
		return err
	}
	if stores.clock != nil {
		config.TestClock = running.UseTestClock(stores.clock)
		log.Info("the ledger goes by a test clock", "now", stores.clock.Now())
	}
	config.Ready = running.Ready
	config.HasFormat1Keys = stores.db.Upgraded()
	// A job keeps the months ahead from here on, and logs it if they cannot be made.
	if running.Engine.CheckClock() == nil {
		adding, cancel := context.WithTimeout(ctx, connectTimeout)
		_ = stores.db.AddComingMonths(adding, running.Engine.Now())
		cancel()
	}

	// One time limit covers the last requests and the flush after them.
	closing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	ctx, stop := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { time.AfterFunc(c.ShutdownTimeout, giveUp) })
	var background sync.WaitGroup
	background.Go(func() { running.RunJobs(ctx, receivers) })

	url := "http://" + listener.Addr().String()
	log.Info("listening", "url", url, "database", stores.db.Kind(), "partitions", c.Partitions)
	ready(url)
	err = api.New(running, config).Serve(ctx, listener, c.ShutdownTimeout*3/4)
	stop()
	background.Wait()
	if unflushed := running.Close(closing); unflushed != nil {
		log.Warn("the journal may not be flushed; the next instance to run will sync it", "error", unflushed.Error())
	}
	log.Info("stopped")
	return err
}

func (c *serveCommand) apiConfig(log *slog.Logger) (config api.Config, err error) {
	config = api.Config{
		Ack:             c.Ack,
		AllowJournalAck: c.AllowJournalAck,
		RequestTimeout:  c.RequestTimeout,
		MaxConnections:  c.MaxConnections,
		CORSOrigins:     c.CORSOrigins,
		NoAuth:          c.NoAuth,
		Pprof:           c.Pprof,
		Log:             log,
	}
	if c.APIKeys != "" {
		config.Keys, err = api.ReadKeys(c.APIKeys)
	}
	return config, err
}

// retention lets committed keys go sooner where no request can have the journal ack. They then only spare
// fresh keys their look-up, and Redis is faster with fewer of them.
func (c *serveCommand) retention() cache.Retention {
	retention := cache.Retention{Keys: c.KeyRetention, Claims: c.KeyRetention, Accounts: c.AccountRetention}
	if c.Ack != ledger.AckJournal && !c.AllowJournalAck {
		retention.Keys = min(retention.Keys, engine.UsefulKeyRetention)
	}
	return retention
}

func (c *serveCommand) engineConfig(s stores, log *slog.Logger) engine.Config {
	return engine.Config{
		MaxBacklog: c.MaxBacklog,
		Config: s.withClock(syncer.Config{
			Partitions:    c.Partitions,
			FlushInterval: c.FlushInterval,
			Retention:     c.retention(),
			Log:           log,
		}),
	}
}
