package bench

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// openRestricted opens the customers of Billing, and gives each a grant for half of the models that it is sent.
func (g *Generator) openRestricted(ctx context.Context, prefix string) error {
	if err := g.openCustomers(ctx, prefix); err != nil {
		return err
	}
	for _, customer := range g.accounts {
		customer.opening.Balance += plenty
	}

	now := time.Now()
	return g.postInBatches(ctx, "/v1/batch", "operations", len(g.accounts), func(i int) any {
		return ledger.Operation{
			Type:      ledger.Credit,
			Account:   g.accounts[i].id,
			Key:       string(g.options.Keys.append(nil, now)),
			Amount:    plenty,
			Priority:  new(0),
			AppliesTo: ledger.AppliesTo{"model": {"m0", "m1", "m2", "m3", "m4"}},
		}
	})
}
