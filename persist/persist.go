// Package persist keeps the ledger in Postgres, or in SQLite when embedded. It has the
// migrations, the look-up, the commit and the cursors. A feature keeps its own SQL, on query.go.
package persist

import (
	"context"
	"sync"
	"time"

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
	place         string
	// oldKeys says that the ledger has keys of format 1, which are in a table of their own.
	oldKeys bool
	ticks   ticks
	locks   sync.Map
	closers []func()
}

// dialect is what the two databases do differently.
type dialect interface {
	kind() string
	// time gives a moment as a query's argument, and timeIn reads one from a TimeText.
	time(t time.Time) any
	timeIn(text string) string
	// each is a FROM clause that joins a table, as t, to each row w of the JSON array $1.
	each(table, condition string) string
	// keyRows finds the rows of the table keys in some buckets. Those under rare are looked for
	// only if there are any between the least and the greatest.
	keyRows(usual, rare []int64) Query
	// oldKeys finds the rows of some keys of format 1.
	oldKeys(ids []journal.KeyID) (sql string, args []any)
	// replicated is the SQL for journal.Cursor.Replicated.
	replicated() string
	// lookUp runs queries in their order. Those that no write waits for go aside.
	lookUp(ctx context.Context, aside bool, queries ...Query) error
	// commit moves the cursor and, only if it moved, does the writes.
	commit(ctx context.Context, b *batch) error
	// durably runs a statement, and fails unless the server's rule for a durable commit was met.
	durably(ctx context.Context, q Query) error
	// beginWrite sets up the transaction of an ordinary write.
	beginWrite(tx *gorm.DB) error
	// exclusive runs work while no other process holds the name.
	exclusive(ctx context.Context, name string, work func() error) error
	// noticed lets the dialect drop its connections after a write's error, if that calls for it.
	noticed(err error)
}

// Kind is postgres or sqlite.
func (db *DB) Kind() string { return db.dialect.kind() }

// Place names a Postgres database for people, with no password.
func (db *DB) Place() string { return db.place }

// Close ends the connections, and frees the data directory.
func (db *DB) Close() {
	for i := len(db.closers) - 1; i >= 0; i-- {
		db.closers[i]()
	}
}

func openGORM(dialector gorm.Dialector) (*gorm.DB, error) {
	return gorm.Open(dialector, &gorm.Config{
		Logger:                 logger.Discard,
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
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
