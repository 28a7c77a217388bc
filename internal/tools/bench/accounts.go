package bench

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// openingBalance outlasts any run.
	openingBalance = 1_000_000_000_000
	// createBatch is small enough to be answered in time by a busy service.
	createBatch = 250
	// setUpConnections carry the requests before and after a run.
	setUpConnections = 16
)

type account struct {
	id           string
	opening      int64
	acknowledged atomic.Int64
	used         atomic.Bool
}

func (g *Generator) create(ctx context.Context) error {
	prefix := "bench-" + strings.ToLower(rand.Text()[:6]) + "-"
	g.accounts = make([]account, g.options.Accounts)
	var terms ledger.NewAccount
	if g.options.Budgets {
		g.wallet = prefix + "wallet"
		prefix, terms.Parent = g.wallet+"~", g.wallet
		terms.Caps = []ledger.Cap{{Period: "day", Amount: openingBalance}, {Period: "month", Amount: openingBalance}}
		if err := g.each(ctx, 1, func(ctx context.Context, c *conn, _ int) error {
			return c.create(ctx, []ledger.NewAccount{{ID: g.wallet, OpeningBalance: openingBalance}})
		}); err != nil {
			return err
		}
	}
	return g.each(ctx, (len(g.accounts)+createBatch-1)/createBatch, func(ctx context.Context, c *conn, batch int) error {
		var accounts []ledger.NewAccount
		for i := batch * createBatch; i < min((batch+1)*createBatch, len(g.accounts)); i++ {
			a, request := &g.accounts[i], terms
			a.id, a.opening = prefix+strconv.Itoa(i+1), openingBalance
			request.ID, request.OpeningBalance = a.id, a.opening
			accounts = append(accounts, request)
		}
		return c.create(ctx, accounts)
	})
}

func (c *conn) create(ctx context.Context, accounts []ledger.NewAccount) error {
	body, err := json.Marshal(map[string]any{"accounts": accounts})
	if err != nil {
		return err
	}
	return persevere(ctx, func() error {
		var reply struct {
			Results []struct{ Error *ledger.Problem }
		}
		if err := c.call(http.MethodPost, "/v1/batch/accounts", body, &reply); err != nil {
			return fmt.Errorf("creating accounts: %w", err)
		}
		for _, result := range reply.Results {
			if result.Error != nil {
				return fmt.Errorf("creating accounts: %w", result.Error)
			}
		}
		return nil
	})
}

func (g *Generator) adopt(ctx context.Context) error {
	g.accounts = make([]account, len(g.options.Existing))
	return g.each(ctx, len(g.accounts), func(ctx context.Context, c *conn, i int) (err error) {
		a := &g.accounts[i]
		a.id = g.options.Existing[i]
		if problem := ledger.CheckID("account", a.id); problem != nil {
			return problem
		}
		a.opening, err = c.balance(ctx, a.id)
		return err
	})
}

// Check compares what was acknowledged with how far the balances moved.
type Check struct {
	// Accounts counts those that were sent any debit.
	Accounts     int   `json:"accounts"`
	Acknowledged int64 `json:"acknowledged"`
	Moved        int64 `json:"moved"`
	// Differing counts the accounts on which the two disagree.
	Differing int `json:"differing"`
	// Example is one of them.
	Example string `json:"example,omitempty"`
}

// Check reads every account that any run has used, and their wallet.
func (g *Generator) Check(ctx context.Context) (Check, error) {
	var check Check
	var mutex sync.Mutex
	err := g.each(ctx, len(g.accounts), func(ctx context.Context, c *conn, i int) error {
		a := &g.accounts[i]
		if !a.used.Load() {
			return nil
		}
		balance, err := c.balance(ctx, a.id)
		if err != nil {
			return err
		}
		moved, acknowledged := a.opening-balance, a.acknowledged.Load()
		mutex.Lock()
		defer mutex.Unlock()
		check.Accounts++
		check.Acknowledged += acknowledged
		check.Moved += moved
		if moved != acknowledged {
			check.Differing++
			check.Example = a.id
		}
		return nil
	})
	if err != nil || g.wallet == "" {
		return check, err
	}
	err = g.each(ctx, 1, func(ctx context.Context, c *conn, _ int) error {
		balance, err := c.balance(ctx, g.wallet)
		if err == nil && openingBalance-balance != check.Acknowledged {
			check.Differing++
			check.Example = g.wallet
		}
		return err
	})
	return check, err
}

// each does the steps 0 to n-1 over a few connections, up to the first error.
func (g *Generator) each(ctx context.Context, n int, step func(context.Context, *conn, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(n, setUpConnections) {
		group.Go(func() (err error) {
			c := &conn{endpoint: g.endpoints[0]}
			defer c.close()
			for i := int(taken.Add(1)); i <= n && err == nil; i = int(taken.Add(1)) {
				if err = ctx.Err(); err == nil {
					err = step(ctx, c, i-1)
				}
			}
			return err
		})
	}
	return group.Wait()
}
