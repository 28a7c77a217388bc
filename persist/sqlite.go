package persist

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	gormsqlite "github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"

	"github.com/hotledger/hotledger/internal/journal"
)

// ErrLocked means that a server has the data directory.
var ErrLocked = errors.New("locked by a running hotledger")

type sqlite struct{ reads, writes *sql.DB }

// OpenEmbedded opens or creates the ledger in a data directory, and locks the
// directory against a second server.
func OpenEmbedded(ctx context.Context, dir string) (*DB, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if free, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data directory %s: %w", dir, err)
	} else if !free {
		return nil, fmt.Errorf("the data directory %s is %w; stop it, or choose another --data-dir", dir, ErrLocked)
	}
	db, err := OpenBeside(ctx, dir)
	if err != nil {
		_ = lock.Unlock()
		return nil, err
	}
	db.closers = append([]func(){func() { _ = lock.Unlock() }}, db.closers...)
	return db, nil
}

// OpenBeside opens a data directory without its lock, to read beside a server.
func OpenBeside(ctx context.Context, dir string) (_ *DB, err error) {
	path, err := filepath.Abs(DataFile(dir))
	if err != nil {
		return nil, err
	}
	source := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"
	dialect := &sqlite{}
	if dialect.reads, err = sql.Open("sqlite", source); err != nil {
		return nil, err
	}
	if dialect.writes, err = sql.Open("sqlite", source+"&_pragma=cache_size(-16000)"); err != nil {
		return nil, err
	}
	dialect.reads.SetMaxOpenConns(4)
	dialect.reads.SetMaxIdleConns(4)
	dialect.writes.SetMaxOpenConns(1)
	db := &DB{dialect: dialect, closers: []func(){func() { _, _ = dialect.reads.Close(), dialect.writes.Close() }}}
	defer func() {
		if err != nil {
			db.Close()
			err = fmt.Errorf("cannot open %s: %w", path, err)
		}
	}()
	if db.writes, err = openGORM(gormsqlite.New(gormsqlite.Config{Conn: dialect.writes})); err != nil {
		return nil, err
	}
	if db.reads, err = openGORM(gormsqlite.New(gormsqlite.Config{Conn: dialect.reads})); err != nil {
		return nil, err
	}
	return db, db.migrate(ctx, goose.DialectSQLite3, dialect.writes)
}

// DataFile is where a data directory keeps its ledger.
func DataFile(dir string) string { return filepath.Join(dir, "ledger.db") }

// timeText has a fixed width, so it sorts as the times do.
func timeText(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func (*sqlite) kind() string { return "sqlite" }

func (*sqlite) time(t time.Time) any { return timeText(t) }

func (*sqlite) each(table, condition string) string {
	return " FROM json_each($1) w CROSS JOIN " + table + " t WHERE " + condition
}

func (*sqlite) lineAt() string {
	return "t.account = w.value->>0 AND t.at = w.value->>1 AND t.version = w.value->>2"
}

func (s *sqlite) operations(keys []journal.KeyID) query {
	return query{
		sql:  "SELECT " + operationColumns + s.each("operations", "t.key = w.value->>0 AND t.account = w.value->>1"),
		args: tuples(keys, func(id journal.KeyID) []any { return []any{id.Key, id.Account} }),
	}
}

func (s *sqlite) lookUp(ctx context.Context, queries []query) error {
	for _, q := range queries {
		if err := s.run(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

func (s *sqlite) run(ctx context.Context, q query) error {
	// These are short, and watching a context would cost the driver a goroutine.
	rows, err := s.reads.QueryContext(context.WithoutCancel(ctx), q.sql, q.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := q.scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *sqlite) commit(ctx context.Context, b *batch) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := s.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	move, args := b.moveCursor()
	if result, err := tx.ExecContext(ctx, move, args...); err != nil {
		return err
	} else if moved, _ := result.RowsAffected(); moved == 0 {
		return ErrMoved
	}
	for _, w := range b.writes("accounts.id = u.id") {
		if err := writeRows(ctx, tx, w); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// writeRows runs a bulk statement once for each row, which costs no round trip here.
func writeRows(ctx context.Context, tx *sql.Tx, w write) error {
	sources := make([]string, len(w.columns))
	for i, c := range w.columns {
		sources[i] = c.expression("?"+strconv.Itoa(i+1)) + " AS " + c.name
	}
	text := strings.NewReplacer("{moved}", "true", "{rows}", "(SELECT "+strings.Join(sources, ", ")+") u").Replace(w.sql)
	statement, err := tx.PrepareContext(ctx, text)
	if err != nil {
		return err
	}
	defer statement.Close()
	args := make([]any, len(w.columns))
	for row := range w.rows {
		for i, c := range w.columns {
			args[i] = c.value(row)
		}
		result, err := statement.ExecContext(ctx, args...)
		if err != nil {
			return err
		}
		if written, _ := result.RowsAffected(); w.checked && written != 1 {
			return ErrMismatch
		}
	}
	return nil
}

func (c *column) value(row int) any {
	switch values := c.values.(type) {
	case []int64:
		return values[row]
	case []string:
		return values[row]
	case []*time.Time:
		if values[row] != nil {
			return timeText(*values[row])
		}
	}
	return nil
}

// exclusive has nothing to add to DB.Exclusive: the directory has one server.
func (*sqlite) exclusive(_ context.Context, _ string, work func() error) error { return work() }
