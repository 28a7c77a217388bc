package bench

import (
	"context"
	"maps"
	"slices"

	"github.com/hotledger/hotledger/ledger"
)

// Check compares what was acknowledged with how far the balances moved.
type Check struct {
	// Accounts counts those that were sent any operation.
	Accounts int `json:"accounts"`
	// Acknowledged counts the operations that moved money, and Moved is what those accounts show.
	Acknowledged int64 `json:"acknowledged"`
	Moved        int64 `json:"moved"`
	// Differing counts the accounts whose figures are wrong, parents and receivers included.
	Differing int `json:"differing"`
	// Example is one of them.
	Example string `json:"example,omitempty"`
}

// Check reads every account that any run has touched. Its balance must have moved by what was
// acknowledged, and it must hold no more than it did, since every hold is captured.
func (g *Generator) Check(ctx context.Context) (Check, error) {
	changes := g.expectedChanges()
	touched := slices.Collect(maps.Keys(changes))
	found := make([]figures, len(touched))
	err := g.each(ctx, len(touched), func(ctx context.Context, c *conn, i int) (err error) {
		found[i], err = c.read(ctx, touched[i].id)
		return err
	})
	if err != nil {
		return Check{}, err
	}

	var check Check
	for i, a := range touched {
		change := found[i].Balance - a.opening.Balance
		if a.used.Load() {
			check.Accounts++
			check.Acknowledged += a.acknowledged.Load()
			check.Moved += change * g.direction() / a.legCount()
		}
		if change != changes[a] || found[i].Held != a.opening.Held {
			check.Differing++
			check.Example = a.id
		}
	}
	return check, nil
}

// expectedChanges gives what the acknowledged operations should have done to each balance.
func (g *Generator) expectedChanges() map[*account]int64 {
	changes := map[*account]int64{}
	for _, a := range g.accounts {
		if !a.used.Load() {
			continue
		}
		change := a.acknowledged.Load() * g.direction()
		for level := a; level != nil; level = level.parent {
			changes[level] += change * a.legCount()
		}
		for _, receiver := range a.receivers {
			changes[receiver] -= change
		}
	}
	return changes
}

// legCount is how much one operation moves on the account.
func (a *account) legCount() int64 { return int64(max(1, len(a.receivers))) }

// direction is what one operation does to the balance of its own account.
func (g *Generator) direction() int64 {
	if g.workload.operation == ledger.Credit {
		return 1
	}
	return -1
}
