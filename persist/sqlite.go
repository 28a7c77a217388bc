package persist

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	gormsqlite "github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
)

type sqlite struct {
	// hot serves the look-ups of writes, so that reads cannot starve them.
	hot   *sql.DB
	reads *sql.DB
	// writes has the one connection that may write.
	writes *sql.DB
}

func openFile(ctx context.Context, dir string, o options) (*DB, error) {
	path, err := filepath.Abs(DataFile(dir))
	if err != nil {
		return nil, err
	}
	s := &sqlite{}
	db := &DB{dialect: s}
	if err := s.setUp(ctx, db, path, o); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return db, nil
}

func (s *sqlite) setUp(ctx context.Context, db *DB, path string, o options) error {
	source := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String() +
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"
	var err error
	s.hot, err = db.sqlitePool(source, 3)
	if err != nil {
		return err
	}
	s.reads, err = db.sqlitePool(source, 3)
	if err != nil {
		return err
	}
	// A commit over many accounts fills the default log of 1,000 pages, so each would also pay for a checkpoint.
	s.writes, err = db.sqlitePool(source+"&_pragma=cache_size(-16000)&_pragma=wal_autocheckpoint(10000)", 1)
	if err != nil {
		return err
	}
	db.writes, err = openGORM(gormsqlite.New(gormsqlite.Config{Conn: s.writes}))
	if err != nil {
		return err
	}
	db.reads, err = openGORM(gormsqlite.New(gormsqlite.Config{Conn: s.reads}))
	if err != nil || o.unmigrated {
		return err
	}
	return db.migrate(ctx, goose.DialectSQLite3, s.writes)
}

// sqlitePool opens a pool that closes with the DB.
func (db *DB) sqlitePool(source string, size int) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", source)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	db.closers = append(db.closers, func() { _ = pool.Close() })
	return pool, nil
}

func (*sqlite) kind() string { return "sqlite" }

func (*sqlite) time(t time.Time) any { return TimeText(t) }

func (*sqlite) timeIn(text string) string { return text }

func (*sqlite) each(table, condition string) string {
	return " FROM json_each($1) w CROSS JOIN " + table + " t WHERE " + condition
}

func (*sqlite) replicated() string { return "false" }

func (*sqlite) beginWrite(*gorm.DB) error { return nil }

func (*sqlite) noticed(error) {}

// exclusive has nothing to add to DB.Exclusive, since the directory has one server.
func (*sqlite) exclusive(_ context.Context, _ string, work func() error) error { return work() }
