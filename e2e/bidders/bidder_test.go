// Package bidders tests leases in processes that are killed, stopped and cut off.
package bidders

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// serviceURL is set in the environment of a bidder, whose arguments are its number and its accounts.
const serviceURL = "HOTLEDGER_BIDDER_URL"

// spendKey has the role spend and nothing more, which is all that a lease may need.
const spendKey = "bidder-secret"

const (
	// offer is what each bid sets aside. A win costs from half of that to just under it.
	offer      = 20
	bidTimeout = 300 * time.Millisecond
	// In each round a bidder takes part in so many auctions for each account. Long rounds spare the CPU.
	round          = 50 * time.Millisecond
	auctionsAtOnce = 60
)

func TestMain(m *testing.M) {
	url := os.Getenv(serviceURL)
	if url == "" {
		testbed.Main(m)
	} else if err := runBidder(url, os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// exchange plays the auctions of one bidder. It prints a line for the first notice of each win:
// "paid", "late" for one that was paid after the timeout, or "unpaid"; then the account, price and hold.
type exchange struct {
	random *rand.Rand
	leases map[string]*client.Lease
	// notices are those of wins that are on their way.
	notices []notice
}

type notice struct {
	account      string
	bid          client.Bid
	price        int64
	bidAt, dueAt time.Time
	isRepeat     bool
}

// runBidder bids until SIGTERM or the end of its parent. On SIGUSR1 it is killed, at a moment when its log is whole.
func runBidder(url, name string, accounts []string) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGUSR1)
	e, err := join(url, name, accounts)
	if err != nil {
		return err
	}
	fmt.Println("ready")
	for parent := os.Getppid(); len(signals) == 0 && os.Getppid() == parent; time.Sleep(round) {
		if err := e.deliverNotices(); err != nil {
			return err
		}
		for _, account := range accounts {
			for range auctionsAtOnce {
				e.auction(account)
			}
		}
	}
	if len(signals) == 0 || <-signals == syscall.SIGUSR1 {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return e.leave()
}

func join(url, name string, accounts []string) (*exchange, error) {
	c, err := client.New(url, client.Config{APIKey: spendKey, Attempts: 1000})
	if err != nil {
		return nil, err
	}
	seed, err := strconv.ParseUint(name, 10, 64)
	if err != nil {
		return nil, err
	}
	e := &exchange{random: rand.New(rand.NewPCG(seed, 28)), leases: map[string]*client.Lease{}}
	for _, account := range accounts {
		e.leases[account], err = c.Lease(context.Background(), account, client.LeaseConfig{
			Least:      5 * offer,
			Every:      500 * time.Millisecond,
			Lifetime:   3 * time.Second,
			BidTimeout: bidTimeout,
			Metadata:   ledger.Metadata{"bidder": name},
		})
		if err != nil {
			return nil, err
		}
	}
	return e, nil
}

// auction wins one bid in twenty. Some losses get no notice, and some wins a late one or two.
func (e *exchange) auction(account string) {
	bidAt := time.Now()
	bid, ok := e.leases[account].Reserve(offer)
	fate := e.random.IntN(100)
	switch {
	case !ok || fate == 5:
		return
	case fate > 5:
		bid.Lose()
		return
	}
	win := notice{account: account, bid: bid, price: offer/2 + e.random.Int64N(offer/2), bidAt: bidAt, dueAt: bidAt}
	if fate == 0 {
		win.dueAt = bidAt.Add(bidTimeout + 2*round)
	}
	e.notices = append(e.notices, win)
	if e.random.IntN(4) == 0 {
		win.isRepeat = true
		win.dueAt = win.dueAt.Add(time.Duration(e.random.Int64N(int64(2 * bidTimeout))))
		e.notices = append(e.notices, win)
	}
}

func (e *exchange) deliverNotices() (err error) {
	now := time.Now()
	e.notices = slices.DeleteFunc(e.notices, func(n notice) bool {
		if n.dueAt.After(now) {
			return false
		}
		err = errors.Join(err, n.deliver())
		return true
	})
	return err
}

func (n notice) deliver() error {
	hold, err := n.bid.Win(n.price)
	inTime := time.Since(n.bidAt) < bidTimeout
	switch {
	case n.isRepeat && errors.Is(err, client.ErrBidSettled):
	case !n.isRepeat && err == nil && inTime:
		fmt.Println("paid", n.account, n.price, hold)
	case !n.isRepeat && err == nil:
		fmt.Println("late", n.account, n.price, hold)
	case !n.isRepeat && errors.Is(err, client.ErrUnpaid) && !inTime:
		fmt.Println("unpaid", n.account, n.price, "-")
	default:
		return fmt.Errorf("a notice (a repeat: %t, in time: %t) gave %w", n.isRepeat, inTime, err)
	}
	return nil
}

// leave takes the last notices, closes the leases, and prints what each says that it has not paid.
func (e *exchange) leave() error {
	for ; len(e.notices) > 0; time.Sleep(round) {
		if err := e.deliverNotices(); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), testbed.Patience)
	defer cancel()
	for account, lease := range e.leases {
		if err := lease.Close(ctx); err != nil {
			return err
		}
		fmt.Println("counted", account, lease.Unpaid(), "-")
	}
	return nil
}
