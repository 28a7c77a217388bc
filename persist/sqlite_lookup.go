package persist

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
)

func (*sqlite) keyRows(usual, rare []int64) Query {
	const probe = "SELECT " + keyRowColumns + " FROM keys t WHERE t.stem IN "
	least, greatest := bounds(rare)
	return Query{
		SQL: probe + "(SELECT value FROM json_each($1)) UNION ALL " + probe +
			"(SELECT value FROM json_each((SELECT $2 WHERE EXISTS (SELECT 1 FROM keys WHERE stem BETWEEN $3 AND $4))))",
		Args: []any{numbers(usual), numbers(rare), least, greatest},
	}
}

func numbers(all []int64) string {
	// Integers always encode. A nil slice would give null.
	text, _ := json.Marshal(append([]int64{}, all...))
	return string(text)
}

func (*sqlite) oldKeys(ids []journal.KeyID) (string, []any) { return legacy.SQLiteKeys(ids) }

func (s *sqlite) lookUp(ctx context.Context, aside bool, queries ...Query) error {
	pool := s.hot
	if aside {
		pool = s.reads
	}
	for _, q := range queries {
		if err := run(ctx, pool, q); err != nil {
			return err
		}
	}
	return nil
}

func (s *sqlite) durably(ctx context.Context, q Query) error { return run(ctx, s.writes, q) }

func run(ctx context.Context, pool *sql.DB, q Query) error {
	// These are short, and watching a context would cost the driver a goroutine.
	rows, err := pool.QueryContext(context.WithoutCancel(ctx), q.SQL, q.Args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := q.Scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
