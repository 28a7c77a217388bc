// Package baseline holds the usual ways to keep a balance, for hotledger to be
// measured against behind its own HTTP stack. Each takes plain debits, checks funds,
// and cleans up after itself. Those in SQL also take credits, transfers and allowances.
package baseline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// The baselines.
const (
	// NoOp stores nothing. It is the ceiling that the HTTP stack sets.
	NoOp = "noop"
	// ForUpdate locks the row, decides in Go, and writes, in one transaction.
	ForUpdate = "for-update"
	// Update is one statement: a conditional UPDATE that feeds the entry's INSERT.
	Update = "update"
	// Lua is one script call per debit, with no SQL behind it.
	Lua = "lua"
)

// Config names the store that a baseline needs.
type Config struct {
	Postgres, Redis string
	PoolSize        int
}

// entry is what a store holds after a debit.
type entry struct {
	amount, balance, version int64
	at                       time.Time
	replayed                 bool
}

// verdict is an operation's entry, or why it has none.
type verdict struct {
	entry
	err error
}

func verdictOf(e entry, err error) verdict { return verdict{e, err} }

// store is all that the baselines differ in. Its refusals are ledger.Codes.
type store interface {
	create(ctx context.Context, accounts []ledger.NewAccount) []error
	read(ctx context.Context, id string) (balance, version int64, err error)
	apply(ctx context.Context, operations []ledger.Operation) []verdict
	close(ctx context.Context) error
}

// Ledger serves accounts and debits from one baseline.
type Ledger struct{ store store }

// Open prepares the named baseline, under a name of its own in the store.
func Open(ctx context.Context, name string, c Config) (*Ledger, error) {
	if c.PoolSize < 1 {
		return nil, fmt.Errorf("the pool size must be at least 1, not %d", c.PoolSize)
	}
	space := "hotledger_baseline_" + strings.ToLower(rand.Text()[:8])
	var s store
	var err error
	switch name {
	case NoOp:
		s = &memory{accounts: map[string]*entry{}}
	case ForUpdate, Update:
		s, err = openPostgres(ctx, c, space, name == ForUpdate)
	case Lua:
		s, err = openRedis(ctx, c, space)
	default:
		err = errors.New("the baselines are noop, for-update, update and lua")
	}
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", name, err)
	}
	return &Ledger{s}, nil
}

// Close removes all that the baseline stored.
func (l *Ledger) Close(ctx context.Context) error { return l.store.close(ctx) }

// CreateAccounts keeps the id, the opening balance and the amount of the allowance of each account.
func (l *Ledger) CreateAccounts(ctx context.Context, accounts []ledger.NewAccount) []ledger.Created {
	results := make([]ledger.Created, len(accounts))
	for i, err := range l.store.create(ctx, accounts) {
		if a := &accounts[i]; err != nil {
			results[i].Error = problem(err, a.ID)
		} else {
			results[i].Account = account(a.ID, openingBalance(a), 1)
		}
	}
	return results
}

// allowanceOf is the first period's allowance. A baseline never renews it.
func allowanceOf(a *ledger.NewAccount) int64 {
	if a.Allowance == nil {
		return 0
	}
	return a.Allowance.Amount
}

func openingBalance(a *ledger.NewAccount) int64 { return a.OpeningBalance + allowanceOf(a) }

// Account reads one account.
func (l *Ledger) Account(ctx context.Context, id string) (*ledger.Account, error) {
	balance, version, err := l.store.read(ctx, id)
	if err != nil {
		return nil, problem(err, id)
	}
	return account(id, balance, version), nil
}

// Apply gives every operation the ack that was asked for, since a baseline has only one.
func (l *Ledger) Apply(ctx context.Context, operations []ledger.Operation, ack ledger.Ack) []ledger.Outcome {
	outcomes := make([]ledger.Outcome, len(operations))
	if slices.ContainsFunc(operations, l.cannotTake) {
		for i := range outcomes {
			outcomes[i].Problem = ledger.Invalid("a baseline takes only plain debits, and in SQL credits and transfers")
		}
		return outcomes
	}
	for i, e := range l.store.apply(ctx, operations) {
		op, outcome := &operations[i], &outcomes[i]
		outcome.Ack = ack
		if e.err == nil && e.amount != op.Amount {
			e.err = ledger.KeyReused
		}
		if e.err != nil {
			outcome.Problem = problem(e.err, op.Account)
			continue
		}
		outcome.Result = ledger.Result{
			Account: op.Account, Key: op.Key, Type: op.Type, Amount: e.amount,
			Balance: e.balance, Available: e.balance, Version: e.version, At: e.at.UTC(), Replayed: e.replayed,
		}
	}
	return outcomes
}

func (l *Ledger) cannotTake(op ledger.Operation) bool {
	_, isSQL := l.store.(*postgres)
	isKnown := op.Type == ledger.Debit ||
		isSQL && (op.Type == ledger.Credit || op.Type == ledger.Transfer && op.To != "")
	return !isKnown || op.Partial || op.Force
}

// each applies a function to every item in turn, for a store that has no faster way with many.
func each[Item, Result any](items []Item, do func(*Item) Result) []Result {
	results := make([]Result, len(items))
	for i := range items {
		results[i] = do(&items[i])
	}
	return results
}

func account(id string, balance, version int64) *ledger.Account {
	return &ledger.Account{
		ID:        id,
		Terms:     (&ledger.NewAccount{}).Terms(),
		Balance:   balance,
		Available: balance,
		Version:   version,
	}
}

func problem(err error, id string) *ledger.Problem {
	code := ledger.OutcomeUnknown
	errors.As(err, &code)
	return ledger.Refuse(code, "account %q: %v", id, err).On(id)
}
