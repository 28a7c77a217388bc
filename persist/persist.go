// Package persist is hotledger's SQL: Postgres, or SQLite when embedded.
package persist

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/hotledger/hotledger/internal/journal"
)

// DB is the ledger's database.
type DB struct {
	// reads and writes serve ordinary queries. In SQLite writes has the one
	// connection that may write.
	reads, writes *gorm.DB
	dialect       dialect
	locks         sync.Map
	closers       []func()
}

// dialect is what the two databases do differently.
type dialect interface {
	kind() string
	// time gives a moment as a query's argument.
	time(t time.Time) any
	// each is a FROM clause that joins a table, as t, to each row w of the JSON array $1.
	each(table, condition string) string
	// operations finds the stored uses of some keys.
	operations(keys []journal.KeyID) query
	// lineAt is the condition that t is the entry that w gives as [account, at, version].
	lineAt() string
	// lookUp runs queries in their order.
	lookUp(ctx context.Context, queries []query) error
	// commit moves the cursor and, only if it moved, does the writes.
	commit(ctx context.Context, b *batch) error
	// exclusive runs work while no other process holds the name.
	exclusive(ctx context.Context, name string, work func() error) error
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

//go:embed migrations
var migrations embed.FS

func (db *DB) migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations/"+db.Kind())
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, goose.WithTableName("hotledger_migrations"))
	if err != nil {
		return err
	}
	// The lock is a transaction's, since PgBouncer breaks the session locks of goose.
	return db.dialect.exclusive(ctx, "migrations", func() error {
		stored, known, err := provider.GetVersions(ctx)
		if err == nil && stored > known {
			return fmt.Errorf("the database has schema %d, and this release knows only %d; run a later one", stored, known)
		}
		if err == nil {
			_, err = provider.Up(ctx)
		}
		if err != nil {
			return fmt.Errorf("cannot set up the database's tables: %w", err)
		}
		return nil
	})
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

// collect runs an ordinary query, with ? for its parameters.
func collect[T any](ctx context.Context, through *gorm.DB, scan func(row, *T) error, sql string, args ...any) ([]T, error) {
	rows, err := through.WithContext(ctx).Raw(sql, args...).Rows()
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
