package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/demo"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"Address to listen on. Beyond loopback it needs --no-auth."`
	NoAuth bool   `help:"Take requests from anyone who can reach the address."`
}

func (c *demoCommand) Run(ctx context.Context) error {
	if exposed(c.Listen) && !c.NoAuth {
		return fmt.Errorf("--listen %s is open to other hosts, and the demo has no API keys: give --no-auth", c.Listen)
	}
	dir, err := os.MkdirTemp("", "hotledger-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := seedDemo(ctx, dir); err != nil {
		return err
	}

	server := defaultServe()
	server.Listen = c.Listen
	server.NoAuth = c.NoAuth
	server.DataDir = dir
	simulate := func(ctx context.Context, service *client.Client, url string) error {
		fmt.Printf("Open %s to watch the advertisers and the customers. "+
			"Ctrl-C ends the demo and deletes its data.\n", url)
		demo.New(service).Run(ctx)
		return nil
	}
	// An ad server does not retry: by then the auction is over.
	return server.serveWhile(ctx, client.Config{Attempts: 1}, simulate)
}

// seedDemo makes the accounts on a server that has an API key, so that their entries say who
// made them. Visitors then get a server that needs none.
func seedDemo(ctx context.Context, dir string) error {
	secret := rand.Text()
	server := defaultServe()
	server.Listen = "127.0.0.1:0"
	server.DataDir = dir
	server.APIKeys = filepath.Join(dir, "keys")
	server.LogLevel = slog.LevelWarn
	if err := os.WriteFile(server.APIKeys, []byte("back-office admin "+secret), 0o600); err != nil {
		return err
	}
	seed := func(ctx context.Context, service *client.Client, _ string) error {
		return demo.Seed(ctx, service)
	}
	return server.serveWhile(ctx, client.Config{APIKey: secret}, seed)
}

// serveWhile runs the service until work, which is given a client of it, returns.
func (c *serveCommand) serveWhile(
	ctx context.Context,
	config client.Config,
	work func(context.Context, *client.Client, string) error,
) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return c.serve(ctx, func(url string) {
			group.Go(func() error {
				defer stop()
				service, err := client.New(url, config)
				if err != nil {
					return err
				}
				defer service.Close()
				return work(ctx, service, url)
			})
		})
	})
	return group.Wait()
}
