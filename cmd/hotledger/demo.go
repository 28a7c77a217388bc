package main

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/demo"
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

	server := defaultServe()
	server.Listen, server.NoAuth, server.DataDir = c.Listen, c.NoAuth, dir
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return server.serve(ctx, func(url string) {
			group.Go(func() error { return simulate(ctx, url) })
		})
	})
	return group.Wait()
}

func simulate(ctx context.Context, url string) error {
	// An ad server does not retry: by then the auction is over.
	ledger, err := client.New(url, client.Config{Attempts: 1})
	if err != nil {
		return err
	}
	defer ledger.Close()
	simulation, err := demo.New(ctx, ledger)
	if err != nil {
		return err
	}
	fmt.Printf("Open %s to watch the campaigns. Ctrl-C ends the demo and deletes its data.\n", url)
	simulation.Run(ctx)
	return nil
}
