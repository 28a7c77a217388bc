package persist

import (
	"context"
	"database/sql"
	"encoding/json"
)

func (*sqlite) stems(usual, rare []int64) Query {
	const probe = "SELECT " + stemColumns + " FROM keys t WHERE t.stem IN "
	least, greatest := bounds(rare)
	return Query{
		SQL: probe + "(SELECT value FROM json_each($1)) UNION ALL " + probe +
			"(SELECT value FROM json_each((SELECT $2 WHERE EXISTS (SELECT 1 FROM keys WHERE stem BETWEEN $3 AND $4))))",
		Args: []any{numbers(usual), numbers(rare), least, greatest},
	}
}

func numbers(all []int64) string {
	// Integers always encode. No slice would be null.
	text, _ := json.Marshal(append([]int64{}, all...))
	return string(text)
}

func (*sqlite) operations(accounts, keys []string) Query {
	pairs := make([][2]string, len(keys))
	for i := range keys {
		pairs[i] = [2]string{keys[i], accounts[i]}
	}
	least, greatest := bounds(keys)
	return Query{
		SQL: "SELECT " + operationColumns + ` FROM json_each((SELECT $1 WHERE EXISTS (SELECT 1 FROM operations WHERE key BETWEEN $2 AND $3))) w
			CROSS JOIN operations t WHERE t.key = w.value->>0 AND t.account = w.value->>1`,
		Args: append(Tuples(pairs, func(pair [2]string) []any { return []any{pair[0], pair[1]} }), least, greatest),
	}
}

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
