// Package persist is hotledger's SQL: Postgres, or SQLite when embedded.
package persist

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// DB is the ledger's database.
type DB struct {
	// reads and writes serve ordinary queries. In SQLite writes has the one
	// connection that may write.
	reads, writes *gorm.DB
	dialect       dialect
	// oldKeys says that the table of format 1's keys has any.
	oldKeys bool
	ticks   ticks
	locks   sync.Map
	closers []func()
}

// dialect is what the two databases do differently.
type dialect interface {
	kind() string
	// time gives a moment as a query's argument, and timeIn reads one from the text of timeText.
	time(t time.Time) any
	timeIn(text string) string
	// each is a FROM clause that joins a table, as t, to each row w of the JSON array $1.
	each(table, condition string) string
	// stems finds the rows of keys under some stems. Those under rare are looked for
	// only if there are any between the least and the greatest.
	stems(usual, rare []int64) query
	// operations finds the rows of some keys of format 1.
	operations(accounts, keys []string) query
	// replicated is the SQL for journal.Cursor.Replicated.
	replicated() string
	// lookUp runs queries in their order. Those that no write waits for go aside.
	lookUp(ctx context.Context, aside bool, queries ...query) error
	// commit moves the cursor and, only if it moved, does the writes.
	commit(ctx context.Context, b *batch) error
	// durably runs a statement, and fails unless the server's rule for a durable commit was met.
	durably(ctx context.Context, q query) error
	// exclusive runs work while no other process holds the name.
	exclusive(ctx context.Context, name string, work func() error) error
	// noticed lets the dialect act on the error of an ordinary write.
	noticed(err error)
}

type row interface{ Scan(into ...any) error }

// query is SQL with numbered parameters, and what to do with each row.
type query struct {
	sql  string
	args []any
	scan func(row) error
}

// Kind is postgres or sqlite.
func (db *DB) Kind() string { return db.dialect.kind() }

// Close ends the connections, and frees the data directory.
func (db *DB) Close() {
	for i := len(db.closers) - 1; i >= 0; i-- {
		db.closers[i]()
	}
}

func openGORM(dialector gorm.Dialector) (*gorm.DB, error) {
	return gorm.Open(dialector, &gorm.Config{Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true})
}

// Exclusive runs work while no instance runs any under the same name.
func (db *DB) Exclusive(ctx context.Context, name string, work func() error) error {
	// Waiting here keeps all callers but one from holding a connection.
	value, _ := db.locks.LoadOrStore(name, make(chan struct{}, 1))
	turn := value.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		return db.dialect.exclusive(ctx, name, work)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// from starts an ordinary query of a table, which it calls t.
func (db *DB) from(ctx context.Context, table, columns string) *gorm.DB {
	return db.reads.WithContext(ctx).Table(table + " t").Select(columns)
}

// write runs an ordinary transaction. It names its level, since under a stricter
// default the instances' writes would fail each other.
func (db *DB) write(ctx context.Context, work func(tx *gorm.DB) error) error {
	err := db.writes.WithContext(ctx).Transaction(work, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	db.dialect.noticed(err)
	return err
}

// exec is write for one statement. It returns how many rows that changed.
func (db *DB) exec(ctx context.Context, sql string, args ...any) (changed int64, err error) {
	err = db.write(ctx, func(tx *gorm.DB) error {
		result := tx.Exec(sql, args...)
		changed = result.RowsAffected
		return result.Error
	})
	return changed, err
}

// collect scans the rows of an ordinary query.
func collect[T any](query *gorm.DB, scan func(row, *T) error) ([]T, error) {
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

// first returns the first of some items, or nil.
func first[T any](items []T, err error) (*T, error) {
	if len(items) == 0 {
		return nil, err
	}
	return &items[0], err
}

func (db *DB) at(milliseconds int64) any { return db.dialect.time(time.UnixMilli(milliseconds)) }
