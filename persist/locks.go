package persist

import "context"

// lockedBefore is the SQL for the ledger's lock, or 0. It is read with every cursor.
const lockedBefore = "(SELECT COALESCE(max(locked_before), 0) FROM locks)"

// Lock is one step by which the past was closed. Its times are in Unix milliseconds.
type Lock struct {
	Before int64
	// EnforcedAt is a time after which no partition has written an entry that is dated before the lock.
	EnforcedAt int64
}

// AddLock durably moves the lock forward. It does nothing if the lock is that far already.
func (db *DB) AddLock(ctx context.Context, before int64, actor string) error {
	return db.Durably(ctx, Query{
		SQL: `INSERT INTO locks (locked_before, actor) SELECT CAST($1 AS bigint), NULLIF(CAST($2 AS text), '')
			WHERE CAST($1 AS bigint) > ` + lockedBefore + ` ON CONFLICT DO NOTHING RETURNING 1`,
		Args: []any{before, actor},
		Scan: func(Row) error { return nil },
	})
}

// NoteLockEnforced stores the ledger's time, at which every partition must have come to enforce a lock.
func (db *DB) NoteLockEnforced(ctx context.Context, before int64) error {
	_, err := db.Exec(ctx, `UPDATE locks SET enforced_at = (SELECT max(at) FROM partition_cursors)
		WHERE locked_before = ? AND enforced_at IS NULL`, before)
	return err
}

// EnforcedLocks returns the locks that have reached every partition, the latest first.
func (db *DB) EnforcedLocks(ctx context.Context) ([]Lock, error) {
	query := db.From(ctx, "locks", "locked_before, enforced_at").
		Where("enforced_at IS NOT NULL").
		Order("locked_before DESC")
	return Collect(query, func(row Row, lock *Lock) error { return row.Scan(&lock.Before, &lock.EnforcedAt) })
}
