package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/hotledger/hotledger/internal/baseline"
	"github.com/hotledger/hotledger/internal/httpserver"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

type benchCommands struct {
	Run      benchCommand    `cmd:"" default:"withargs" help:"Send debits to a running service and report throughput and latency. This is the default."`
	Baseline baselineCommand `cmd:"" help:"Serve a baseline behind the same HTTP stack."`
}

type benchCommand struct {
	URL         string        `default:"http://127.0.0.1:8080" help:"Where the service listens."`
	APIKey      string        `name:"api-key" placeholder:"SECRET" help:"An admin key, if the service has keys."`
	Connections int           `default:"256" help:"Connections, each with one request in flight."`
	Duration    time.Duration `default:"10s" help:"How long to send."`
	Accounts    int           `default:"1" help:"New accounts to spread the debits over."`
	Skew        float64       `default:"1" help:"Zipf exponent over the accounts; 0 is uniform."`
	Batch       int           `default:"1" help:"Debits per request. Large batches need few connections."`
	Ack         ledger.Ack    `placeholder:"ACK" help:"database or journal. The default is the service's."`
	Keys        bench.Keys    `default:"random" help:"Idempotency keys: random or uuidv7."`
	Rate        int           `help:"Debits a second, with latency counted from each request's scheduled time. The default is as fast as replies come."`
	JSON        bool          `help:"Print the result as JSON."`
}

func (*benchCommand) Help() string {
	return `It creates accounts whose ids start with "bench-", and their history stays: use a ledger that you can throw away.
It exits 1 if a balance did not move by exactly what was acknowledged.

Examples:

	hotledger bench --duration 30s
	hotledger bench --batch 1000 --connections 16
	hotledger bench --rate 5000 --json`
}

func (c *benchCommand) Run(ctx context.Context) error {
	if c.Duration <= 0 {
		return fmt.Errorf("duration must be positive, not %v", c.Duration)
	}
	// Idle threads would spin on cores that a service on this machine needs.
	runtime.GOMAXPROCS(max(1, runtime.GOMAXPROCS(0)/2))
	generator, err := bench.New(ctx, bench.Options{
		URL:         c.URL,
		APIKey:      c.APIKey,
		Connections: c.Connections,
		Accounts:    c.Accounts,
		Skew:        c.Skew,
		Batch:       c.Batch,
		Ack:         c.Ack,
		Keys:        c.Keys,
		Rate:        c.Rate,
	})
	if err != nil {
		return err
	}
	report, err := c.send(ctx, generator)
	if err != nil {
		return err
	}
	// An interrupted run still gets its check and its report.
	check, err := generator.Check(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	result := bench.Result{Report: report, Check: check}
	if c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(result)
	} else {
		err = result.WriteTable(os.Stdout)
	}
	switch {
	case err != nil:
		return err
	case result.Check.Differing > 0:
		return errDifferences
	case result.Acknowledged == 0:
		return errors.New("the service acknowledged no debit; see its /v1/status")
	default:
		return nil
	}
}

func (c *benchCommand) send(ctx context.Context, generator *bench.Generator) (bench.Report, error) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return generator.Run(ctx, c.Duration, nil)
	}
	bar := progressbar.NewOptions64(int64(c.Duration), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetWidth(20), progressbar.OptionClearOnFinish())
	defer func() { _ = bar.Finish() }()
	var last bench.Progress
	return generator.Run(ctx, c.Duration, func(now bench.Progress) {
		rate := float64(now.Acknowledged-last.Acknowledged) / (now.Elapsed - last.Elapsed).Seconds()
		bar.Describe(fmt.Sprintf("%7.0f/s %9d debits %d 503s", rate, now.Acknowledged, now.Unavailable))
		_ = bar.Set64(int64(min(now.Elapsed, c.Duration-1)))
		last = now
	})
}

type baselineCommand struct {
	Name     string `arg:"" enum:"noop,for-update,update,lua" help:"noop, for-update, update or lua."`
	Port     uint16 `default:"8081" help:"The port, on 127.0.0.1."`
	Postgres string `placeholder:"URL" help:"The database of for-update and update."`
	Redis    string `placeholder:"URL" help:"The single Redis of lua."`
	PoolSize int    `default:"4" help:"Connections to the store."`
}

func (*baselineCommand) Help() string {
	return `A baseline keeps its data under a name of its own, and removes it when it stops.

Example:

	hotledger bench baseline update --postgres postgres://localhost/scratch &
	hotledger bench --url http://127.0.0.1:8081`
}

func (c *baselineCommand) Run(ctx context.Context) error {
	tuneRuntime()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", c.Port))
	if err != nil {
		return err
	}
	defer listener.Close()
	config := baseline.Config{Postgres: c.Postgres, Redis: c.Redis, PoolSize: c.PoolSize}
	served, err := baseline.Open(ctx, c.Name, config)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	log.Info("listening", "url", "http://"+listener.Addr().String(), "baseline", c.Name)
	err = httpserver.Serve(ctx, listener, served.Handler(), httpserver.Config{Grace: 10 * time.Second})
	return errors.Join(err, served.Close(context.WithoutCancel(ctx)))
}
