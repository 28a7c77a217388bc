// Package bidders tests leases in processes that are killed, stopped and cut off.
package bidders

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
)

// serviceURL is set in the environment of a bidder, whose arguments are its accounts.
const serviceURL = "HOTLEDGER_BIDDER_URL"

// spendKey has the role spend and nothing more, which is all that a lease may need.
const spendKey = "bidder-secret"

const (
	price    = 10
	lifetime = 3 * time.Second
)

func TestMain(m *testing.M) {
	url := os.Getenv(serviceURL)
	if url == "" {
		testbed.Main(m)
	} else if err := bid(url, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// bid prints an account for each price that it spends there, until SIGTERM or the end of its parent.
func bid(url string, accounts []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	c, err := client.New(url, client.Config{APIKey: spendKey, Attempts: 1000})
	if err != nil {
		return err
	}
	leases := map[string]*client.Lease{}
	config := client.LeaseConfig{Least: 2 * price, Every: 250 * time.Millisecond, Lifetime: lifetime}
	for _, account := range accounts {
		leases[account], err = c.Lease(ctx, account, config)
		if err != nil {
			return err
		}
	}
	fmt.Println("ready")
	for parent := os.Getppid(); ctx.Err() == nil && os.Getppid() == parent; time.Sleep(10 * time.Millisecond) {
		for account, lease := range leases {
			if lease.Spend(price) {
				fmt.Println(account)
			}
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), testbed.Patience)
	defer cancel()
	for _, lease := range leases {
		if err := lease.Close(ctx); err != nil {
			return err
		}
	}
	return nil
}
