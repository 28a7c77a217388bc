package persist

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
)

func (*postgres) keyRows(usual, rare []int64) Query {
	const probe = "SELECT " + keyRowColumns + " FROM keys t WHERE t.stem = "
	least, greatest := bounds(rare)
	return Query{
		SQL: probe + "ANY($1::bigint[]) UNION ALL " + probe + `ANY($2::bigint[])
			AND (SELECT stem FROM keys WHERE stem >= $3 ORDER BY stem LIMIT 1) <= $4`,
		Args: []any{usual, rare, least, greatest},
	}
}

func (*postgres) oldKeys(ids []journal.KeyID) (string, []any) { return legacy.PostgresKeys(ids) }

// byIndex rules out scans until its transaction ends. A statement is planned once, perhaps on
// empty tables, and that plan must suit them when they are large.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true),
	set_config('enable_bitmapscan', 'off', true),
	set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

func (p *postgres) lookUp(ctx context.Context, aside bool, queries ...Query) error {
	if aside {
		select {
		case p.aside <- struct{}{}:
			defer func() { <-p.aside }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// One round trip is one transaction.
	batch := &pgx.Batch{}
	batch.Queue(byIndex)
	for _, q := range queries {
		queue(batch, q)
	}
	return p.send(ctx, batch)
}

func queue(batch *pgx.Batch, q Query) {
	batch.Queue(q.SQL, q.Args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := q.Scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func (p *postgres) send(ctx context.Context, batch *pgx.Batch) error {
	err := p.hot.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		notes := conn.Conn().PgConn().CustomData()
		delete(notes, notDurable)
		err := conn.SendBatch(ctx, batch).Close()
		warning := notes[notDurable]
		if err == nil && warning != nil {
			message := fmt.Sprint("the standby may lack the commit: ", warning)
			return &pgconn.PgError{Severity: "WARNING", Code: "01000", Message: message}
		}
		if SQLState(err) != "" && conn.Conn().PgConn().TxStatus() == 'E' {
			// If this fails too, the pool drops the connection.
			_, _ = conn.Exec(ctx, "ROLLBACK")
		}
		return err
	})
	if err != nil && ctx.Err() == nil && Away(err) {
		// After a restart the other connections are dead too.
		p.hot.Reset()
	}
	p.noticed(err)
	return err
}
