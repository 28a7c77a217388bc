package client

import (
	"context"
	"iter"

	"github.com/hotledger/hotledger/ledger"
)

// Balances lists the figures of accounts over one period, by id, a page at a time.
func (c *Client) Balances(ctx context.Context, query ledger.BalancesQuery) iter.Seq2[ledger.BalancesPage, error] {
	return func(yield func(ledger.BalancesPage, error) bool) {
		values := pagingValues(ledger.Paging{After: query.After, Limit: query.Limit})
		setTime(values, "from", query.From)
		setTime(values, "to", query.To)
		values.Set("prefix", query.Prefix)
		for {
			page, err := read[ledger.BalancesPage](ctx, c, get("/v1/balances", values))
			if err != nil {
				yield(ledger.BalancesPage{}, err)
				return
			}
			if !yield(*page, nil) || page.Next == nil {
				return
			}
			values.Set("after", *page.Next)
		}
	}
}
