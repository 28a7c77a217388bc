package persist

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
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
	"gorm.io/gorm"
)

// MinPoolSize leaves connections for a commit, a look-up, a read and a lock.
const MinPoolSize = 6

type postgres struct {
	// hot serves look-ups and commits, so that slow reads of history cannot starve them.
	hot *pgxpool.Pool
	// aside limits how many connections of hot the look-ups for reads may take at once.
	aside chan struct{}
	// ordinary serves all other queries.
	ordinary *sql.DB
	// locks holds the transactions of exclusive, whose work needs the other pools.
	locks *sql.DB
	// beginCommit sets up a commit's transaction.
	beginCommit string
	// statements holds the text of a commit for each set of writes.
	statements sync.Map
}

// Open connects to Postgres with up to poolSize connections, and brings its tables up to date.
func Open(ctx context.Context, url string, poolSize int, chosen ...Option) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	p, err := newPools(ctx, config, max(poolSize, MinPoolSize))
	if err != nil {
		return nil, err
	}
	db := &DB{dialect: p, closers: []func(){p.close}}
	if err := p.setUp(ctx, db, config.ConnConfig, optionsOf(chosen)); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func newPools(ctx context.Context, config *pgxpool.Config, size int) (*postgres, error) {
	hotSize := size / 2
	lockSize := max(1, size/8)
	config.MaxConns = int32(hotSize)
	config.AfterConnect = useArrayWriters
	hot, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &postgres{
		hot:      hot,
		aside:    make(chan struct{}, hotSize/2),
		ordinary: ordinaryPool(*config.ConnConfig, size-hotSize-lockSize),
		locks:    ordinaryPool(*config.ConnConfig, lockSize),
	}, nil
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

func (p *postgres) close() {
	_ = p.ordinary.Close()
	_ = p.locks.Close()
	p.hot.Close()
}

func (p *postgres) setUp(ctx context.Context, db *DB, config *pgx.ConnConfig, o options) error {
	if err := p.ordinary.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot reach Postgres at %s:%d: %w", config.Host, config.Port, err)
	}
	if err := p.inspect(ctx, db, config); err != nil {
		return err
	}
	ordinary, err := openGORM(gormpostgres.New(gormpostgres.Config{Conn: p.ordinary}))
	if err != nil {
		return err
	}
	db.reads, db.writes = ordinary, ordinary
	if o.unmigrated {
		return nil
	}
	return db.migrate(ctx, goose.DialectPostgres, p.ordinary)
}

// Unfit is the error of opening a database that would wedge or split the ledger.
type Unfit struct{ Check, Problem, Mend string }

func (u *Unfit) Error() string { return u.Problem + "; " + u.Mend }

// inspect refuses an unfit database, and notes its name and whether commits can be compressed.
func (p *postgres) inspect(ctx context.Context, db *DB, config *pgx.ConnConfig) error {
	var database, encoding, schema, otherSchema string
	var hasLedger, compresses bool
	err := p.ordinary.QueryRowContext(ctx, `
		WITH ledgers AS (
			SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.relname = 'hotledger_migrations')
		SELECT current_database(),
			current_setting('server_encoding'),
			COALESCE(current_schema(), ''),
			EXISTS (SELECT FROM ledgers WHERE nspname = current_schema()),
			COALESCE((SELECT min(nspname) FROM ledgers), ''),
			EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals))`,
	).Scan(&database, &encoding, &schema, &hasLedger, &otherSchema, &compresses)
	if err != nil {
		return err
	}
	// SQL_ASCII stores bytes as they come, so a ledger that is already in one goes on.
	if encoding != "UTF8" && (encoding != "SQL_ASCII" || !hasLedger) {
		return &Unfit{
			Check:   "encoding",
			Problem: "the database's encoding is " + encoding + ", which cannot hold all text",
			Mend:    "create one with ENCODING 'UTF8'",
		}
	}
	params := config.RuntimeParams
	urlNamesSchema := params["search_path"] != "" || strings.Contains(params["options"], "search_path")
	if !hasLedger && otherSchema != "" && !urlNamesSchema {
		return &Unfit{
			Check: "schema",
			Problem: fmt.Sprintf("the database has a ledger in schema %q, but the role's search_path starts with %q",
				otherSchema, schema),
			Mend: "mend that, or put search_path=SCHEMA in the URL to choose a schema",
		}
	}
	p.beginCommit = beginCommit(compresses)
	db.place = fmt.Sprintf("%s:%d/%s (schema %s)", config.Host, config.Port, database, schema)
	return nil
}

func (*postgres) kind() string { return "postgres" }

func (*postgres) time(t time.Time) any { return t }

func (*postgres) timeIn(text string) string { return "(" + text + ")::timestamptz" }

func (*postgres) replicated() string { return "current_setting('synchronous_standby_names') <> ''" }

func (*postgres) each(table, condition string) string {
	// OFFSET keeps the planner from turning the probes into a scan.
	return " FROM jsonb_array_elements($1::text::jsonb) w," +
		" LATERAL (SELECT * FROM " + table + " t WHERE " + condition + " OFFSET 0) t"
}

func (*postgres) beginWrite(tx *gorm.DB) error {
	return tx.Exec("SELECT " + waitForDiskAndStandby + ", " + liftTransactionTimeout).Error
}

// noticed drops the connections to a server that takes no writes, since the URL may name
// another that does.
func (p *postgres) noticed(err error) {
	const readOnly = "25006"
	if SQLState(err) != readOnly {
		return
	}
	p.hot.Reset()
	for _, pool := range []*sql.DB{p.ordinary, p.locks} {
		pool.SetMaxIdleConns(0)
		pool.SetMaxIdleConns(pool.Stats().MaxOpenConnections)
	}
}

// SQLState returns the code of an error from Postgres, and nothing for any other error.
func SQLState(err error) string {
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
	idleLimit := "0"
	if deadline, ok := ctx.Deadline(); ok {
		idleLimit = strconv.FormatInt((time.Until(deadline) + time.Second).Milliseconds(), 10)
	}
	const settings = "SELECT set_config('idle_in_transaction_session_timeout', $1, true), " +
		liftStatementTimeout + ", " + liftTransactionTimeout
	if _, err := tx.ExecContext(ctx, settings, idleLimit); err != nil {
		return err
	}
	const lock = "SELECT pg_advisory_xact_lock(hashtextextended('hotledger/' || $1::text, 0))"
	if _, err := tx.ExecContext(ctx, lock, name); err != nil {
		return err
	}
	return work()
}

// BulkLoad runs work in one Postgres transaction that can use COPY. It has the settings of a
// commit, so it is as durable and as compressed, and it has no time limit.
func (db *DB) BulkLoad(ctx context.Context, work func(tx pgx.Tx) error) error {
	p := db.dialect.(*postgres)
	err := pgx.BeginTxFunc(ctx, p.hot, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		const untimed = true
		if _, err := tx.Exec(ctx, p.beginCommit, untimed); err != nil {
			return err
		}
		return work(tx)
	})
	if err != nil {
		return err
	}
	return db.findOldKeys(ctx)
}

// ClockAhead returns how far Postgres's clock is ahead of this host's, at the least.
func (db *DB) ClockAhead(ctx context.Context) (time.Duration, error) {
	var clock time.Time
	asked := time.Now()
	if err := db.Raw(ctx, "SELECT clock_timestamp()").Row().Scan(&clock); err != nil {
		return 0, err
	}
	// A reading between the question and the answer shows no difference.
	if clock.Before(asked) {
		return clock.Sub(asked), nil
	}
	return max(0, time.Until(clock)), nil
}
