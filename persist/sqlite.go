package persist

import (
	"context"
	"database/sql"
	"encoding/json"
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
)

// ErrLocked means that a server has the data directory.
var ErrLocked = errors.New("locked by a running hotledger")

// sqlite keeps hot for the look-ups of writes, so that reads cannot starve them.
type sqlite struct{ hot, reads, writes *sql.DB }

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
	db, err := openFile(ctx, dir)
	if err != nil {
		_ = lock.Unlock()
		return nil, err
	}
	db.closers = append([]func(){func() { _ = lock.Unlock() }}, db.closers...)
	return db, nil
}

// OpenBeside opens a data directory without its lock, to read beside a server.
func OpenBeside(ctx context.Context, dir string) (*DB, error) {
	return openFile(ctx, dir, SpareInstances)
}

func openFile(ctx context.Context, dir string, options ...Option) (_ *DB, err error) {
	path, err := filepath.Abs(DataFile(dir))
	if err != nil {
		return nil, err
	}
	source := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"
	dialect := &sqlite{}
	for _, pool := range []**sql.DB{&dialect.hot, &dialect.reads} {
		if *pool, err = sql.Open("sqlite", source); err != nil {
			return nil, err
		}
		(*pool).SetMaxOpenConns(3)
		(*pool).SetMaxIdleConns(3)
	}
	if dialect.writes, err = sql.Open("sqlite", source+"&_pragma=cache_size(-16000)"); err != nil {
		return nil, err
	}
	dialect.writes.SetMaxOpenConns(1)
	db := &DB{dialect: dialect, closers: []func(){func() { _, _, _ = dialect.hot.Close(), dialect.reads.Close(), dialect.writes.Close() }}}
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
	return db, db.migrate(ctx, goose.DialectSQLite3, dialect.writes, options)
}

// DataFile is where a data directory keeps its ledger.
func DataFile(dir string) string { return filepath.Join(dir, "ledger.db") }

func (*sqlite) kind() string { return "sqlite" }

func (*sqlite) time(t time.Time) any { return TimeText(t) }

func (*sqlite) each(table, condition string) string {
	return " FROM json_each($1) w CROSS JOIN " + table + " t WHERE " + condition
}

func (*sqlite) timeIn(text string) string { return text }

func (*sqlite) replicated() string { return "false" }

func (*sqlite) noticed(error) {}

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
	for _, w := range b.writes() {
		if err := writeRows(ctx, tx, w); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// SQLite's result codes.
const (
	brokenConstraint = 19
	duplicateKey     = 1555
)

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
		var refusal interface{ Code() int }
		switch {
		case errors.As(err, &refusal) && refusal.Code() == duplicateKey:
			return ErrMismatch
		case errors.As(err, &refusal) && refusal.Code()&0xff == brokenConstraint:
			return fmt.Errorf("%w: %w", ErrRefused, err)
		case err != nil:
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
	case [][]byte:
		if values[row] != nil {
			return values[row]
		}
	case []*time.Time:
		if values[row] != nil {
			return TimeText(*values[row])
		}
	}
	return nil
}

// exclusive has nothing to add to DB.Exclusive: the directory has one server.
func (*sqlite) exclusive(_ context.Context, _ string, work func() error) error { return work() }
