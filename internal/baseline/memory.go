package baseline

import (
	"context"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// memory forgets every key. It keeps the balances only so that the generator's
// final check holds for it too.
type memory struct {
	mutex    sync.Mutex
	accounts map[string]*entry
}

func (m *memory) create(_ context.Context, accounts []ledger.NewAccount) []error {
	return each(accounts, func(a *ledger.NewAccount) error { return m.open(a.ID, openingBalance(a)) })
}

func (m *memory) apply(_ context.Context, operations []ledger.Operation) []verdict {
	return each(operations, func(op *ledger.Operation) verdict {
		return verdictOf(m.debit(op.Account, op.Amount))
	})
}

func (m *memory) open(id string, balance int64) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.accounts[id] != nil {
		return ledger.AccountExists
	}
	m.accounts[id] = &entry{balance: balance, version: 1}
	return nil
}

func (m *memory) read(_ context.Context, id string) (balance, version int64, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	last := m.accounts[id]
	if last == nil {
		return 0, 0, ledger.AccountNotFound
	}
	return last.balance, last.version, nil
}

func (m *memory) debit(id string, amount int64) (entry, error) {
	now := time.Now().Truncate(time.Microsecond)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	last := m.accounts[id]
	switch {
	case last == nil:
		return entry{}, ledger.AccountNotFound
	case last.balance < amount:
		return entry{}, ledger.InsufficientFunds
	}
	*last = entry{amount: amount, balance: last.balance - amount, version: last.version + 1, at: now}
	return *last, nil
}

func (*memory) close(context.Context) error { return nil }
