package baseline

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotledger/hotledger/ledger"
)

// The tables are as light as idempotency allows: one index each, no foreign
// key, and room for the hot row to be updated within its page. The allowance is
// the part of the balance that is spent first, which needs no table of grants.
const schema = `
	CREATE SCHEMA %s;
	CREATE TABLE accounts (
		id text COLLATE "C" PRIMARY KEY, balance bigint NOT NULL, allowance bigint NOT NULL, version bigint NOT NULL
	) WITH (fillfactor = 50);
	CREATE TABLE entries (
		version bigint NOT NULL, amount bigint NOT NULL, balance bigint NOT NULL,
		at timestamptz NOT NULL DEFAULT now(), account text COLLATE "C", key text COLLATE "C", metadata jsonb,
		PRIMARY KEY (account, key)
	)`

const (
	openAccounts = `
		INSERT INTO accounts SELECT *, 1 FROM unnest($1::text[], $2::bigint[], $3::bigint[])
		ON CONFLICT DO NOTHING RETURNING id`

	conditionalUpdate = `
		WITH debited AS (
			UPDATE accounts SET balance = balance - $3, allowance = greatest(0, allowance - $3), version = version + 1
			WHERE id = $1 AND balance >= $3 RETURNING balance, version
		)
		INSERT INTO entries (account, key, amount, balance, version, metadata)
		SELECT $1, $2, $3, balance, version, $4 FROM debited RETURNING balance, version, at`

	conditionalTransfer = `
		WITH paid AS (
			UPDATE accounts SET balance = balance - $3, version = version + 1
			WHERE id = $1 AND balance >= $3 AND EXISTS (SELECT FROM accounts WHERE id = $5)
			RETURNING id, balance, version
		), received AS (
			UPDATE accounts SET balance = balance + $3, version = version + 1
			WHERE id = $5 AND EXISTS (SELECT FROM paid) RETURNING id, balance, version
		), entered AS (
			INSERT INTO entries (account, key, amount, balance, version, metadata)
			SELECT id, $2, $3, balance, version, $4 FROM (TABLE paid UNION ALL TABLE received) moved
		)
		SELECT balance, version, now() FROM paid`

	lockedUpdate = `
		WITH debited AS (
			UPDATE accounts SET balance = $4, allowance = greatest(0, allowance - $3), version = $5 WHERE id = $1
		)
		INSERT INTO entries (account, key, amount, balance, version) VALUES ($1, $2, $3, $4, $5) RETURNING at`

	uniqueViolation = "23505"
)

// postgres uses prepared statements, and looks for a replay only after a debit
// has failed, so that a new key costs no extra query.
type postgres struct {
	pool    *pgxpool.Pool
	schema  string
	locking bool
}

func openPostgres(ctx context.Context, c Config, space string, locking bool) (store, error) {
	config, err := pgxpool.ParseConfig(c.Postgres)
	if c.Postgres == "" || err != nil {
		return nil, errors.New("--postgres must be a URL such as postgres://user@host/database")
	}
	config.MaxConns = int32(c.PoolSize)
	config.ConnConfig.RuntimeParams["search_path"] = space
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	if _, err := pool.Exec(ctx, fmt.Sprintf(schema, space)); err != nil {
		pool.Close()
		return nil, err
	}
	return &postgres{pool, space, locking}, nil
}

func (p *postgres) close(ctx context.Context) error {
	defer p.pool.Close()
	_, err := p.pool.Exec(ctx, "DROP SCHEMA "+p.schema+" CASCADE")
	return err
}

func (p *postgres) create(ctx context.Context, accounts []ledger.NewAccount) []error {
	ids := each(accounts, func(a *ledger.NewAccount) string { return a.ID })
	rows, _ := p.pool.Query(ctx, openAccounts, ids, each(accounts, openingBalance), each(accounts, allowanceOf))
	isNew := map[string]bool{}
	var id string
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error {
		isNew[id] = true
		return nil
	})
	return each(ids, func(id *string) error {
		if err == nil && !isNew[*id] {
			return ledger.AccountExists
		}
		delete(isNew, *id)
		return err
	})
}

func (p *postgres) read(ctx context.Context, id string) (balance, version int64, err error) {
	err = p.pool.QueryRow(ctx, `SELECT balance, version FROM accounts WHERE id = $1`, id).Scan(&balance, &version)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ledger.AccountNotFound
	}
	return balance, version, err
}

func (p *postgres) apply(ctx context.Context, operations []ledger.Operation) []verdict {
	if len(operations) != 1 || operations[0].Type == ledger.Credit {
		return p.applyBatch(ctx, operations)
	}
	op := &operations[0]
	e := entry{amount: op.Amount}
	var err error
	switch {
	case op.Type == ledger.Transfer:
		err = p.pool.QueryRow(ctx, conditionalTransfer, op.Account, op.Key, op.Amount, op.Metadata, op.To).
			Scan(&e.balance, &e.version, &e.at)
	case p.locking:
		err = p.debitLocked(ctx, op.Account, op.Key, &e)
	default:
		err = p.pool.QueryRow(ctx, conditionalUpdate, op.Account, op.Key, op.Amount, op.Metadata).
			Scan(&e.balance, &e.version, &e.at)
	}
	if errors.Is(err, pgx.ErrNoRows) || duplicate(err) {
		e, err = p.explain(ctx, op.Account, op.Key)
	}
	return []verdict{{e, err}}
}

// debitLocked pipelines its four statements, so that the lock is held for one
// round trip and not two. It gives pgx.ErrNoRows when it refuses.
func (p *postgres) debitLocked(ctx context.Context, id, key string, e *entry) error {
	return p.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) (err error) {
		defer func() {
			if err != nil {
				// The pool discards a connection on which this fails.
				_, _ = conn.Exec(ctx, "ROLLBACK")
			}
		}()
		var lock, write pgx.Batch
		lock.Queue("BEGIN")
		lock.Queue(`SELECT balance, version FROM accounts WHERE id = $1 FOR UPDATE`, id).
			QueryRow(func(row pgx.Row) error { return row.Scan(&e.balance, &e.version) })
		if err := conn.SendBatch(ctx, &lock).Close(); err != nil {
			return err
		}
		if e.balance < e.amount {
			return pgx.ErrNoRows
		}
		e.balance -= e.amount
		e.version++
		write.Queue(lockedUpdate, id, key, e.amount, e.balance, e.version).
			QueryRow(func(row pgx.Row) error { return row.Scan(&e.at) })
		write.Queue("COMMIT")
		return conn.SendBatch(ctx, &write).Close()
	})
}

// explain finds out why a debit wrote nothing.
func (p *postgres) explain(ctx context.Context, id, key string) (entry, error) {
	e := entry{replayed: true}
	err := p.pool.QueryRow(ctx, `SELECT amount, balance, version, at FROM entries WHERE account = $1 AND key = $2`, id, key).
		Scan(&e.amount, &e.balance, &e.version, &e.at)
	if errors.Is(err, pgx.ErrNoRows) {
		_, _, err = p.read(ctx, id)
		if err == nil {
			err = ledger.InsufficientFunds
		}
	}
	return e, err
}

func duplicate(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == uniqueViolation
}
