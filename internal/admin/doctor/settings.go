package doctor

import (
	"context"
	"fmt"
	"strings"

	"github.com/hotledger/hotledger/persist"
)

// maxNamed bounds the accounts that one finding names.
const maxNamed = 1000

// lastSchemaWithLowBalance is the last schema whose release sends the event balance.low.
const lastSchemaWithLowBalance = 2

// checkLowBalances lists the accounts whose low_balance the upgrade will drop. It reads the
// settings of every account, which is too slow for an instance that is starting.
func (c *checkup) checkLowBalances(ctx context.Context) error {
	if !c.known() || c.schema > lastSchemaWithLowBalance || c.Starting {
		return nil
	}
	ids, err := c.nameAccounts(ctx, "t.settings->>'low_balance' IS NOT NULL")
	if ids != "" {
		c.report(Finding{
			Level:   Warning,
			Check:   "low_balance",
			Problem: "the upgrade drops low_balance, so these accounts will send balance.low no more: " + ids,
			Mend:    "set low_available on those that need an event, and have the receiver take available.low",
		})
	}
	return err
}

// checkPostings lists the accounts that have a posting from or to a budget. It reads every
// account that posts, so it too is left out when an instance starts.
func (c *checkup) checkPostings(ctx context.Context) error {
	if !c.known() || c.Starting {
		return nil
	}
	ids, err := c.nameAccounts(ctx, persist.PostsWithBudget)
	if ids != "" {
		c.report(Finding{
			Level:   Warning,
			Check:   "posting",
			Problem: "this release posts nothing from or to a budget, and these accounts have such a posting: " + ids,
			Mend:    "clear their posting, or give it a target that is no budget",
		})
	}
	return err
}

// nameAccounts lists the accounts that meet a condition and are not closed, or returns "".
func (c *checkup) nameAccounts(ctx context.Context, condition string) (string, error) {
	var total int
	query := c.DB.From(ctx, "accounts", "t.id, count(*) OVER ()").
		Where("t.status <> 'closed' AND " + condition).
		Order("t.id").
		Limit(maxNamed)
	ids, err := persist.Collect(query, func(row persist.Row, id *string) error { return row.Scan(id, &total) })
	if total > len(ids) && err == nil {
		ids = append(ids, fmt.Sprintf("and %d more", total-len(ids)))
	}
	return strings.Join(ids, ", "), err
}
