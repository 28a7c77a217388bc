package baseline

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/ledger"
)

// A batch is taken as a careful team would take it in SQL: one transaction locks the batch's accounts in the
// order of their ids, Go decides each operation, and two bulk statements write the outcome.
const (
	lockAccounts = `SELECT id, balance, allowance, version FROM accounts WHERE id = ANY($1) ORDER BY id FOR UPDATE`

	updateAccounts = `
		UPDATE accounts SET balance = u.balance, allowance = u.allowance, version = u.version
		FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[]) u (id, balance, allowance, version)
		WHERE accounts.id = u.id`

	insertEntries = `
		INSERT INTO entries (account, key, amount, balance, version, metadata, at)
		SELECT *, $7 FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[], $5::bigint[], $6::jsonb[])`
)

type accountRow struct {
	ID                          string
	Balance, Allowance, Version int64
}

// batch has the locked accounts, and the columns of the entries that are yet to be written.
type batch struct {
	at     time.Time
	locked map[string]*accountRow

	accounts, keys              []string
	amounts, balances, versions []int64
	metadata                    []ledger.Metadata
}

// applyBatch looks for replays only after a key has collided, by taking the operations one by one.
func (p *postgres) applyBatch(ctx context.Context, operations []ledger.Operation) []verdict {
	verdicts := make([]verdict, len(operations))
	err := pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		b, err := lock(ctx, tx, operations)
		if err != nil {
			return err
		}
		for i := range operations {
			verdicts[i] = b.decide(&operations[i])
		}
		return b.write(ctx, tx)
	})
	for i := range operations {
		op, v := &operations[i], &verdicts[i]
		switch {
		case duplicate(err) && len(operations) > 1:
			*v = p.applyBatch(ctx, operations[i:i+1])[0]
		case duplicate(err), err == nil && errors.Is(v.err, ledger.InsufficientFunds):
			v.entry, v.err = p.explain(ctx, op.Account, op.Key)
		case err != nil:
			v.err = err
		}
	}
	return verdicts
}

func lock(ctx context.Context, tx pgx.Tx, operations []ledger.Operation) (*batch, error) {
	b := &batch{at: time.Now().Truncate(time.Microsecond), locked: map[string]*accountRow{}}
	var ids []string
	isListed := map[string]bool{"": true}
	for i := range operations {
		for _, id := range []string{operations[i].Account, operations[i].To} {
			if !isListed[id] {
				isListed[id] = true
				ids = append(ids, id)
			}
		}
	}
	rows, _ := tx.Query(ctx, lockAccounts, ids)
	found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[accountRow])
	for _, row := range found {
		b.locked[row.ID] = row
	}
	return b, err
}

func (b *batch) decide(op *ledger.Operation) verdict {
	account, receiver := b.locked[op.Account], b.locked[op.To]
	switch {
	case account == nil, op.To != "" && receiver == nil:
		return verdict{err: ledger.AccountNotFound}
	case op.Type == ledger.Credit:
		return verdict{entry: b.move(op, account, op.Amount)}
	case account.Balance < op.Amount:
		return verdict{err: ledger.InsufficientFunds}
	}
	if op.Type == ledger.Debit {
		account.Allowance = max(0, account.Allowance-op.Amount)
	} else {
		b.move(op, receiver, op.Amount)
	}
	return verdict{entry: b.move(op, account, -op.Amount)}
}

func (b *batch) move(op *ledger.Operation, account *accountRow, delta int64) entry {
	account.Balance += delta
	account.Version++
	b.accounts = append(b.accounts, account.ID)
	b.keys = append(b.keys, op.Key)
	b.amounts = append(b.amounts, op.Amount)
	b.balances = append(b.balances, account.Balance)
	b.versions = append(b.versions, account.Version)
	b.metadata = append(b.metadata, op.Metadata)
	return entry{amount: op.Amount, balance: account.Balance, version: account.Version, at: b.at}
}

func (b *batch) write(ctx context.Context, tx pgx.Tx) error {
	var ids []string
	var balances, allowances, versions []int64
	for id, account := range b.locked {
		ids = append(ids, id)
		balances = append(balances, account.Balance)
		allowances = append(allowances, account.Allowance)
		versions = append(versions, account.Version)
	}
	var statements pgx.Batch
	statements.Queue(updateAccounts, ids, balances, allowances, versions)
	statements.Queue(insertEntries, b.accounts, b.keys, b.amounts, b.balances, b.versions, b.metadata, b.at)
	return tx.SendBatch(ctx, &statements).Close()
}
