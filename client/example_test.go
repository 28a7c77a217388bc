package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// open connects to the examples' service, and creates an account on it.
func open(id string, balance int64) *client.Client {
	c, err := client.New(os.Getenv(exampleURL), client.Config{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = c.CreateAccount(context.Background(), ledger.NewAccount{ID: id, OpeningBalance: balance})
	if err != nil {
		log.Fatal(err)
	}
	return c
}

func Example() {
	ctx := context.Background()
	c := open("acme", 1000)

	// The second call has the same key, so it is not charged.
	for range 2 {
		result, err := c.Debit(ctx, "acme", 250, client.Key("invoice-17"))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("balance", result.Balance, "replayed", result.Replayed)
	}

	_, err := c.Debit(ctx, "acme", 5000)
	if problem, ok := errors.AsType[*ledger.Problem](err); ok && errors.Is(err, ledger.InsufficientFunds) {
		fmt.Println("refused, with", *problem.Available, "available")
	}
	// Output:
	// balance 750 replayed false
	// balance 750 replayed true
	// refused, with 750 available
}

func ExampleClient_Hold() {
	ctx := context.Background()
	c := open("bidder", 1000)

	bid, err := c.Hold(ctx, "bidder", 300)
	if err != nil {
		log.Fatal(err)
	}
	win, err := c.Capture(ctx, "bidder", bid.Key, 180)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("available", bid.Available, "and then", win.Available)
	// Output: available 700 and then 820
}

func ExampleClient_Resolve() {
	ctx := context.Background()
	c := open("shopper", 1000)
	if _, err := c.Debit(ctx, "shopper", 400, client.Key("order-1")); err != nil {
		log.Fatal(err)
	}

	// Suppose that the calls for both of these keys ended in a *DoubtError.
	for _, key := range []string{"order-1", "order-2"} {
		switch result, err := c.Resolve(ctx, "shopper", key); {
		case err != nil:
			log.Fatal(err)
		case result == nil:
			fmt.Println(key, "will never apply")
		default:
			fmt.Println(key, "took", result.Amount)
		}
	}
	// Output:
	// order-1 took 400
	// order-2 will never apply
}

func ExampleClient_Batch() {
	ctx := context.Background()
	c := open("campaign", 100)

	debit := ledger.Operation{Type: ledger.Debit, Account: "campaign", Amount: 40}
	for _, outcome := range c.Batch(ctx, []ledger.Operation{debit, debit, debit}) {
		switch {
		case errors.Is(outcome.Err, ledger.InsufficientFunds):
			fmt.Println("refused")
		case outcome.Err != nil:
			log.Fatal(outcome.Err)
		default:
			fmt.Println("balance", outcome.Result.Balance)
		}
	}
	// Output:
	// balance 60
	// balance 20
	// refused
}

func ExampleClient_Entries() {
	ctx := context.Background()
	c := open("wallet", 100)
	if _, err := c.Debit(ctx, "wallet", 30); err != nil {
		log.Fatal(err)
	}

	for entry, err := range c.Entries(ctx, ledger.HistoryQuery{Account: "wallet"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.Version, entry.Type, entry.Delta, entry.Balance)
	}
	// Output:
	// 1 opening 100 100
	// 2 debit -30 70
}

func ExampleClient_Stream() {
	ctx := context.Background()
	c := open("meter", 20)

	for account, err := range c.Stream(ctx, "meter") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("balance", account.Balance)
		if account.Balance == 0 {
			break
		}
		if _, err := c.Debit(ctx, "meter", 10); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// balance 20
	// balance 10
	// balance 0
}

func ExampleLease_Reserve() {
	ctx := context.Background()
	c := open("line-item", 100_000)
	lease, err := c.Lease(ctx, "line-item", client.LeaseConfig{Least: 1000})
	if err != nil {
		log.Fatal(err)
	}

	// One bid in twenty wins, and pays less than it offered.
	for auction := range 100 {
		bid, ok := lease.Reserve(5)
		if !ok {
			continue
		}
		if auction%20 != 0 {
			bid.Lose()
		} else if _, err := bid.Win(4); err != nil {
			log.Fatal(err)
		}
	}

	if err := lease.Close(ctx); err != nil {
		log.Fatal(err)
	}
	account, err := c.Account(ctx, "line-item")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("paid", lease.Spent(), "balance", account.Balance)
	// Output: paid 20 balance 99980
}
