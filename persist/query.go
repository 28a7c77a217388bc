package persist

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"gorm.io/gorm"
)

// This file and rows.go are what a feature needs to keep its own SQL. There are two styles.
// From, Raw, Exec and Write go through GORM, and take parameters as "?" or "@name".
// Scan, Probe and Durably take a Query, whose parameters are numbered.

// Row is one row of a result.
type Row interface{ Scan(into ...any) error }

// Query is SQL with numbered parameters, and what to do with each row.
type Query struct {
	SQL  string
	Args []any
	Scan func(Row) error
}

// From starts a query of a table, which it calls t.
func (db *DB) From(ctx context.Context, table, columns string) *gorm.DB {
	return db.reads.WithContext(ctx).Table(table + " t").Select(columns)
}

// Raw starts a query that is written out. An argument may be another query.
func (db *DB) Raw(ctx context.Context, sql string, args ...any) *gorm.DB {
	return db.reads.WithContext(ctx).Raw(sql, args...)
}

// Collect runs a query, and scans each row into an item.
func Collect[T any](query *gorm.DB, scan func(Row, *T) error) ([]T, error) {
	rows, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// First returns the first item of what Collect returns, or nil.
func First[T any](items []T, err error) (*T, error) {
	if len(items) == 0 {
		return nil, err
	}
	return &items[0], err
}

// Scan runs a query, which Postgres plans afresh for its arguments.
func (db *DB) Scan(ctx context.Context, q Query) error {
	rows, err := db.reads.ConnPool.QueryContext(ctx, q.SQL, q.Args...)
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

// Probe runs short queries that find their rows by an index, in order and in one round trip.
// It borrows a connection of the write path, so a query that may take long belongs in Scan.
func (db *DB) Probe(ctx context.Context, queries ...Query) error {
	return db.dialect.lookUp(ctx, true, queries...)
}

// Write runs a transaction, and commits it durably. It names its isolation level, because under
// a stricter default the writes of different instances would fail each other.
func (db *DB) Write(ctx context.Context, work func(tx *gorm.DB) error) error {
	options := &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	err := db.writes.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		if err := db.dialect.beginWrite(tx); err != nil {
			return err
		}
		return work(tx)
	}, options)
	db.dialect.noticed(err)
	return err
}

// Atomically runs work in one transaction with no time limit. The DB that work gets serves
// From, Raw, Scan, Exec and Write, one call at a time.
func (db *DB) Atomically(ctx context.Context, work func(tx *DB) error) error {
	return db.Write(ctx, func(tx *gorm.DB) error {
		if db.Kind() == "postgres" {
			if err := tx.Exec("SELECT " + liftStatementTimeout).Error; err != nil {
				return err
			}
		}
		// One savepoint for each inner write would slow a large transaction down.
		tx = tx.Session(&gorm.Session{DisableNestedTransaction: true})
		return work(&DB{reads: tx, writes: tx, dialect: db.dialect, oldKeys: db.oldKeys})
	})
}

// Exec is Write for one statement. It returns how many rows the statement changed.
func (db *DB) Exec(ctx context.Context, sql string, args ...any) (changed int64, err error) {
	err = db.Write(ctx, func(tx *gorm.DB) error {
		result := tx.Exec(sql, args...)
		changed = result.RowsAffected
		return result.Error
	})
	return changed, err
}

// Durably runs one statement and commits it. It fails unless the commit reached the disk,
// and the synchronous standby if there is one.
func (db *DB) Durably(ctx context.Context, q Query) error { return db.dialect.durably(ctx, q) }

// Time gives a time as a query's argument.
func (db *DB) Time(t time.Time) any { return db.dialect.time(t) }

// At is Time for Unix milliseconds.
func (db *DB) At(milliseconds int64) any { return db.Time(time.UnixMilli(milliseconds)) }

// Each is a FROM clause that joins a table, as t, to each row w of the JSON array $1.
// The condition reads a row's values as w.value->>0, w.value->>1 and so on.
func (db *DB) Each(table, condition string) string { return db.dialect.each(table, condition) }

// Tuples makes the argument $1 of Each. A tuple holds strings and integers.
func Tuples[T any](items []T, tuple func(T) []any) []any {
	all := make([][]any, len(items))
	for i, item := range items {
		all[i] = tuple(item)
	}
	// Strings and integers always encode.
	text, _ := json.Marshal(all)
	return []any{string(text)}
}

// TimeText writes a time for a tuple. SQLite stores times so, since text of a fixed width
// sorts as the times do.
func TimeText(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// TimeIn is the SQL that reads a time from an expression that gives a TimeText.
func (db *DB) TimeIn(expression string) string { return db.dialect.timeIn(expression) }

// Upgraded reports whether the ledger has keys of format 1, and so may have its entries too.
func (db *DB) Upgraded() bool { return db.oldKeys }

// OwnTable is the Postgres SQL for the table in the ledger's schema whose name an expression
// gives. It is null if there is none.
func OwnTable(name string) string {
	return "to_regclass(quote_ident(current_schema()) || '.' || " + name + ")"
}
