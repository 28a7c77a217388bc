package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// setUpBatch is small enough to be answered in time by a busy service.
	setUpBatch = 250
	// setUpConnections carry the requests before and after a run.
	setUpConnections = 16
)

// figures is what the generator checks of an account.
type figures struct {
	Balance int64
	Held    int64
}

// account is what the generator knows of an account.
type account struct {
	id      string
	opening figures
	// parent pays for what this account spends as well.
	parent *account
	// receivers each get a leg of its transfers.
	receivers []*account
	// used says that an operation was sent to it, with whatever result.
	used atomic.Bool
	// acknowledged counts the operations that have moved its money. A hold moves none.
	acknowledged atomic.Int64
}

// create opens accounts with the given terms. Their ids are the prefix and a number from 1.
func (g *Generator) create(
	ctx context.Context, prefix string, count int, terms func(i int) ledger.NewAccount,
) ([]*account, error) {
	accounts := make([]*account, count)
	err := g.postInBatches(ctx, "/v1/batch/accounts", "accounts", count, func(i int) any {
		request := terms(i)
		request.ID = prefix + strconv.Itoa(i+1)
		accounts[i] = &account{id: request.ID, opening: figures{Balance: request.OpeningBalance}}
		return request
	})
	if err != nil {
		return nil, fmt.Errorf("creating accounts: %w", err)
	}
	return accounts, nil
}

// adopt reads the figures of the accounts that exist already.
func (g *Generator) adopt(ctx context.Context) error {
	g.accounts = make([]*account, len(g.options.Existing))
	return g.each(ctx, len(g.accounts), func(ctx context.Context, c *conn, i int) error {
		id := g.options.Existing[i]
		if problem := ledger.CheckID("account", id); problem != nil {
			return problem
		}
		opening, err := c.read(ctx, id)
		g.accounts[i] = &account{id: id, opening: opening}
		return err
	})
}

// postInBatches sends count items to a batch route, in whose body they are the given field.
// It fails if any item is refused.
func (g *Generator) postInBatches(ctx context.Context, path, field string, count int, item func(i int) any) error {
	batches := (count + setUpBatch - 1) / setUpBatch
	return g.each(ctx, batches, func(ctx context.Context, c *conn, batch int) error {
		var items []any
		for i := batch * setUpBatch; i < min((batch+1)*setUpBatch, count); i++ {
			items = append(items, item(i))
		}
		body, err := json.Marshal(map[string]any{field: items})
		if err != nil {
			return err
		}
		return retry(ctx, func() error {
			var reply batchReply
			if err := c.call(http.MethodPost, path, body, &reply); err != nil {
				return err
			}
			for _, result := range reply.Results {
				if result.Error != nil {
					return result.Error
				}
			}
			return nil
		})
	})
}

// each does the steps 0 to n-1 over a few connections, up to the first error.
func (g *Generator) each(ctx context.Context, n int, step func(context.Context, *conn, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(n, setUpConnections) {
		group.Go(func() error {
			c := &conn{endpoint: g.endpoints[0]}
			defer c.close()
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := step(ctx, c, i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
