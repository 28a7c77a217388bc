package persist

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	gormpostgres "gorm.io/driver/postgres"
)

// MinPoolSize leaves connections for a commit, a look-up, a read and a lock.
const MinPoolSize = 6

type postgres struct {
	// hot serves look-ups and commits, so that slow reads of history cannot starve them.
	hot *pgxpool.Pool
	// aside has a place for each connection of hot that look-ups for reads may take.
	aside chan struct{}
	// locks holds the transactions of exclusive, whose work needs the other pools.
	ordinary, locks *sql.DB
	// beginCommit sets up a commit's transaction.
	beginCommit string
	// statements holds the text of a commit for each set of writes.
	statements sync.Map
}

// Open connects to Postgres with up to poolSize connections, and brings its
// tables up to date.
func Open(ctx context.Context, url string, poolSize int, options ...Option) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	poolSize = max(poolSize, MinPoolSize)
	hotSize, lockSize := poolSize/2, max(1, poolSize/8)
	config.MaxConns, config.AfterConnect = int32(hotSize), encodeArraysDirectly
	p := &postgres{aside: make(chan struct{}, hotSize/2)}
	if p.hot, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	p.ordinary, p.locks = ordinaryPool(*config.ConnConfig, poolSize-hotSize-lockSize), ordinaryPool(*config.ConnConfig, lockSize)
	db := &DB{dialect: p, closers: []func(){p.hot.Close, func() { _, _ = p.ordinary.Close(), p.locks.Close() }}}

	if err = p.ordinary.PingContext(ctx); err != nil {
		err = fmt.Errorf("cannot reach Postgres at %s:%d: %w", config.ConnConfig.Host, config.ConnConfig.Port, err)
	} else if err = p.inspect(ctx, config.ConnConfig); err == nil {
		if db.reads, err = openGORM(gormpostgres.New(gormpostgres.Config{Conn: p.ordinary})); err == nil {
			db.writes = db.reads
			err = db.migrate(ctx, goose.DialectPostgres, p.ordinary, options)
		}
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can repeat the password.
		return nil, errors.New("the Postgres URL is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, percent-encoded")
	}
	c := config.ConnConfig
	if c.RuntimeParams["application_name"] == "" {
		c.RuntimeParams["application_name"] = "hotledger"
	}
	if c.ConnectTimeout == 0 {
		c.ConnectTimeout = 5 * time.Second
	}
	elsewhere := func(f *pgconn.FallbackConfig) bool { return f.Host != c.Host || f.Port != c.Port }
	if c.ValidateConnect == nil && slices.ContainsFunc(c.Fallbacks, elsewhere) {
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	c.OnNotice = noteWarning
	return config, nil
}

// noteWarning keeps the warning that a commit did not wait for its standby, which is no error to Postgres.
func noteWarning(conn *pgconn.PgConn, notice *pgconn.Notice) {
	switch {
	case notice.SeverityUnlocalized != "WARNING":
	case notice.Routine == "SyncRepWaitForLSN":
		conn.CustomData()[notDurable] = notice.Message
	default:
		slog.Warn("Postgres warns", "message", notice.Message)
	}
}

const notDurable = "not durable"

// inspect refuses a database that would wedge or split the ledger, and finds what commits can use.
func (p *postgres) inspect(ctx context.Context, config *pgx.ConnConfig) error {
	var encoding, here, elsewhere string
	var compresses, present bool
	err := p.ordinary.QueryRowContext(ctx, `WITH ledgers AS (SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.relname = 'hotledger_migrations')
		SELECT current_setting('server_encoding'), COALESCE(current_schema(), ''), EXISTS (SELECT FROM ledgers WHERE nspname = current_schema()),
			COALESCE((SELECT min(nspname) FROM ledgers), ''),
			EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals))`).
		Scan(&encoding, &here, &present, &elsewhere, &compresses)
	named := config.RuntimeParams["search_path"] != "" || strings.Contains(config.RuntimeParams["options"], "search_path")
	switch {
	case err != nil:
		return err
	// SQL_ASCII stores bytes as they come, so a ledger that is already in one goes on.
	case encoding != "UTF8" && (encoding != "SQL_ASCII" || !present):
		return &Unfit{"encoding", "the database's encoding is " + encoding + ", which cannot hold all text", "create one with ENCODING 'UTF8'"}
	case !present && elsewhere != "" && !named:
		return &Unfit{"schema", fmt.Sprintf("the database has a ledger in schema %q, but the role's search_path starts with %q", elsewhere, here),
			"mend that, or put search_path=SCHEMA in the URL to choose a schema"}
	}
	p.beginCommit = beginCommit(compresses)
	return nil
}

// ordinaryPool plans each query afresh, for the table's size and the months in question.
func ordinaryPool(config pgx.ConnConfig, size int) *sql.DB {
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	pool := stdlib.OpenDB(config)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

func (*postgres) kind() string { return "postgres" }

func (*postgres) time(t time.Time) any { return t }

func (*postgres) timeIn(text string) string { return "(" + text + ")::timestamptz" }

func (*postgres) replicated() string {
	return "current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') <> 'local'"
}

func (*postgres) each(table, condition string) string {
	// OFFSET keeps the planner from turning the probes into a scan.
	return " FROM jsonb_array_elements($1::text::jsonb) w, LATERAL (SELECT * FROM " + table + " t WHERE " + condition + " OFFSET 0) t"
}

func (*postgres) stems(usual, rare []int64) Query {
	const probe = "SELECT " + stemColumns + " FROM keys t WHERE t.stem = "
	least, greatest := bounds(rare)
	return Query{
		SQL: probe + "ANY($1::bigint[]) UNION ALL " + probe + `ANY($2::bigint[])
			AND (SELECT stem FROM keys WHERE stem >= $3 ORDER BY stem LIMIT 1) <= $4`,
		Args: []any{usual, rare, least, greatest},
	}
}

func (*postgres) operations(accounts, keys []string) Query {
	const some = "(SELECT key FROM operations WHERE key >= $3 ORDER BY key LIMIT 1) <= $4"
	least, greatest := bounds(keys)
	if first, last := bounds(accounts); first == last {
		return Query{SQL: "SELECT " + operationColumns + " FROM operations t WHERE t.key = ANY($1::text[]) AND t.account = $2 AND " + some,
			Args: []any{keys, first, least, greatest}}
	}
	return Query{SQL: "SELECT " + operationColumns + ` FROM (SELECT unnest($1::text[]) AS key, unnest($2::text[]) AS account) w,
		LATERAL (SELECT * FROM operations t WHERE t.key = w.key AND t.account = w.account OFFSET 0) t WHERE ` + some,
		Args: []any{keys, accounts, least, greatest}}
}

// byIndex holds for a transaction. Its statements are planned once, perhaps on empty tables, so scans are ruled out.
const byIndex = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`

func (p *postgres) lookUp(ctx context.Context, aside bool, queries ...Query) error {
	if aside {
		select {
		case p.aside <- struct{}{}:
			defer func() { <-p.aside }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// One round trip is one transaction.
	batch := &pgx.Batch{}
	batch.Queue(byIndex)
	for _, q := range queries {
		queue(batch, q)
	}
	return p.send(ctx, batch)
}

func queue(batch *pgx.Batch, q Query) {
	batch.Queue(q.SQL, q.Args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := q.Scan(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func (p *postgres) send(ctx context.Context, batch *pgx.Batch) error {
	err := p.hot.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		notes := conn.Conn().PgConn().CustomData()
		delete(notes, notDurable)
		err := conn.SendBatch(ctx, batch).Close()
		if warning := notes[notDurable]; err == nil && warning != nil {
			return &pgconn.PgError{Severity: "WARNING", Code: "01000", Message: fmt.Sprint("the standby may lack the commit: ", warning)}
		}
		if codeOf(err) != "" && conn.Conn().PgConn().TxStatus() == 'E' {
			// If this fails too, the pool drops the connection.
			_, _ = conn.Exec(ctx, "ROLLBACK")
		}
		return err
	})
	if err != nil && ctx.Err() == nil && Away(err) {
		// After a restart the other connections are dead too.
		p.hot.Reset()
	}
	p.noticed(err)
	return err
}

// noticed drops the connections to a server that takes no writes. The URL may name another that does.
func (p *postgres) noticed(err error) {
	const readOnly = "25006"
	if codeOf(err) != readOnly {
		return
	}
	p.hot.Reset()
	for _, pool := range []*sql.DB{p.ordinary, p.locks} {
		pool.SetMaxIdleConns(0)
		pool.SetMaxIdleConns(pool.Stats().MaxOpenConnections)
	}
}

// codeOf returns the SQLSTATE of an error from Postgres, and nothing for any other.
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// Away reports whether an error says that the database cannot be reached, as
// against one with which it answered.
func Away(err error) bool {
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	return !answered || refusal.Severity == "FATAL" || strings.HasPrefix(refusal.Code, "08")
}

func (p *postgres) exclusive(ctx context.Context, name string, work func() error) error {
	tx, err := p.locks.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	// The time-out frees the lock of a process that hangs while it has it.
	limit := "0"
	if deadline, ok := ctx.Deadline(); ok {
		limit = strconv.FormatInt(time.Until(deadline).Milliseconds()+1000, 10)
	}
	_, err = tx.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', $1, true), set_config('statement_timeout', '0', true)`, limit)
	if err == nil {
		_, err = tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtextextended('hotledger/' || $1::text, 0))", name)
	}
	if err != nil {
		return err
	}
	return work()
}
