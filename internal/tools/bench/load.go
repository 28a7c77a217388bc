package bench

import (
	"context"
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Load names a kind of traffic: the accounts to open, and the operation to send them.
type Load string

// The loads. Each moves 1 at a time, or 1 in each leg.
const (
	// Debits takes money out of plain accounts. It is the default.
	Debits Load = ""
	// Credits puts money into plain accounts.
	Credits Load = "credits"
	// Holds sends a request of holds to plain accounts, and then a request of their captures.
	Holds Load = "holds"
	// Clearing transfers from each account into one clearing account.
	Clearing Load = "clearing"
	// Payments is Clearing with a second leg, which pays a fee into another account.
	Payments Load = "payments"
	// Wins sends forced, dated debits to capped line items, under capped orders and a wallet.
	Wins Load = "wins"
	// Billing sends debits with a metadata pair to customers who have an allowance and a pack.
	Billing Load = "billing"
	// Restricted is Billing, where each customer also has a grant for half of the models, which is spent first.
	Restricted Load = "restricted"
	// Calls is Holds on the customers of Billing.
	Calls Load = "calls"
)

// workload is what a Load stands for.
type workload struct {
	// open creates the generator's accounts, with ids that start with the prefix.
	open      func(g *Generator, ctx context.Context, prefix string) error
	operation ledger.Type
	// late makes each operation a cost that was incurred a moment ago.
	late     bool
	metadata bool
}

var workloads = map[Load]workload{
	Debits:     {open: (*Generator).openPlain, operation: ledger.Debit},
	Credits:    {open: (*Generator).openPlain, operation: ledger.Credit},
	Holds:      {open: (*Generator).openPlain, operation: ledger.Hold},
	Clearing:   {open: (*Generator).openPayers, operation: ledger.Transfer},
	Payments:   {open: (*Generator).openPayersOfFees, operation: ledger.Transfer},
	Wins:       {open: (*Generator).openLineItems, operation: ledger.Debit, late: true},
	Billing:    {open: (*Generator).openCustomers, operation: ledger.Debit, metadata: true},
	Restricted: {open: (*Generator).openRestricted, operation: ledger.Debit, metadata: true},
	Calls:      {open: (*Generator).openCustomers, operation: ledger.Hold},
}

// plenty is a balance, a grant or a cap that no run uses up.
const plenty = 1_000_000_000_000

func funded(int) ledger.NewAccount { return ledger.NewAccount{OpeningBalance: plenty} }

func (g *Generator) openPlain(ctx context.Context, prefix string) (err error) {
	g.accounts, err = g.create(ctx, prefix, g.options.Accounts, funded)
	return err
}

func (g *Generator) openPayers(ctx context.Context, prefix string) error {
	clearing, err := g.create(ctx, prefix+"clearing", 1, func(int) ledger.NewAccount {
		return ledger.NewAccount{OpeningBalance: plenty, Shards: g.options.Shards}
	})
	if err != nil {
		return err
	}
	if err := g.openPlain(ctx, prefix); err != nil {
		return err
	}
	for _, payer := range g.accounts {
		payer.receivers = clearing
	}
	return nil
}

func (g *Generator) openPayersOfFees(ctx context.Context, prefix string) error {
	fees, err := g.create(ctx, prefix+"fees", 1, funded)
	if err != nil {
		return err
	}
	if err := g.openPayers(ctx, prefix); err != nil {
		return err
	}
	for _, payer := range g.accounts {
		payer.receivers = slices.Concat(payer.receivers, fees)
	}
	return nil
}

func (g *Generator) openLineItems(ctx context.Context, prefix string) error {
	const orderCount = 10
	wallets, err := g.create(ctx, prefix+"wallet", 1, funded)
	if err != nil {
		return err
	}
	root := wallets[0].id
	orders, err := g.createBudgets(ctx, root+"~order", orderCount, wallets)
	if err != nil {
		return err
	}
	g.accounts, err = g.createBudgets(ctx, root+"~line", g.options.Accounts, orders)
	return err
}

// createBudgets creates budgets with a daily cap, and shares them evenly among the parents.
func (g *Generator) createBudgets(
	ctx context.Context, prefix string, count int, parents []*account,
) ([]*account, error) {
	budgets, err := g.create(ctx, prefix, count, func(i int) ledger.NewAccount {
		return ledger.NewAccount{
			OpeningBalance: plenty,
			Parent:         parents[i%len(parents)].id,
			Settings:       ledger.Settings{Caps: []ledger.Cap{{Period: ledger.Day, Amount: plenty}}},
		}
	})
	for i, budget := range budgets {
		budget.parent = parents[i%len(parents)]
	}
	return budgets, err
}

func (g *Generator) openCustomers(ctx context.Context, prefix string) error {
	plan := ledger.Settings{Allowance: &ledger.Allowance{Amount: plenty, Every: "month"}}
	customers, err := g.create(ctx, prefix, g.options.Accounts, func(int) ledger.NewAccount {
		return ledger.NewAccount{Settings: plan}
	})
	if err != nil {
		return err
	}
	g.accounts = customers
	for _, customer := range customers {
		customer.opening.Balance = 2 * plenty // the allowance and the pack
	}

	now := time.Now()
	return g.postInBatches(ctx, "/v1/batch", "operations", len(customers), func(i int) any {
		return ledger.Operation{
			Type:      ledger.Credit,
			Account:   customers[i].id,
			Key:       string(g.options.Keys.append(nil, now)),
			Amount:    plenty,
			ExpiresAt: now.AddDate(1, 0, 0),
		}
	})
}
