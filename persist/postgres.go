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

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// MinPoolSize leaves connections for a commit, a look-up, a read and a lock.
const MinPoolSize = 6

type postgres struct {
	// hot serves look-ups and commits, so that slow reads of history cannot starve them.
	hot *pgxpool.Pool
	// locks holds the transactions of exclusive, whose work needs the other pools.
	locks *sql.DB
	// months are those that are known to have a partition of entries.
	months sync.Map
	// statements holds the text of a commit for each shape.
	statements sync.Map
}

// Open connects to Postgres with up to poolSize connections, and brings its
// tables up to date.
func Open(ctx context.Context, url string, poolSize int) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can repeat the password.
		return nil, errors.New("the Postgres URL is malformed; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, percent-encoded")
	}
	if config.ConnConfig.RuntimeParams["application_name"] == "" {
		config.ConnConfig.RuntimeParams["application_name"] = "hotledger"
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	poolSize = max(poolSize, MinPoolSize)
	hotSize, lockSize := poolSize/2, max(1, poolSize/8)
	config.MaxConns = int32(hotSize)
	dialect := &postgres{}
	if dialect.hot, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	pool := ordinaryPool(*config.ConnConfig, poolSize-hotSize-lockSize)
	dialect.locks = ordinaryPool(*config.ConnConfig, lockSize)
	db := &DB{dialect: dialect, closers: []func(){dialect.hot.Close, func() { _, _ = pool.Close(), dialect.locks.Close() }}}

	if err = pool.PingContext(ctx); err != nil {
		err = fmt.Errorf("cannot reach Postgres at %s:%d: %w", config.ConnConfig.Host, config.ConnConfig.Port, err)
	} else if db.reads, err = openGORM(gormpostgres.New(gormpostgres.Config{Conn: pool})); err == nil {
		db.writes = db.reads
		err = db.migrate(ctx, goose.DialectPostgres, pool)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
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

func (*postgres) each(table, condition string) string {
	// OFFSET keeps the planner from turning the probes into a scan.
	return " FROM jsonb_array_elements($1::text::jsonb) w, LATERAL (SELECT * FROM " + table + " t WHERE " + condition + " OFFSET 0) t"
}

func (*postgres) lineAt() string {
	return "t.account = w.value->>0 AND t.at = (w.value->>1)::timestamptz AND t.version = (w.value->>2)::bigint"
}

func (*postgres) operations(keys []journal.KeyID) query {
	names, accounts, oneAccount := make([]string, len(keys)), make([]string, len(keys)), true
	for i, id := range keys {
		names[i], accounts[i] = id.Key, id.Account
		oneAccount = oneAccount && id.Account == accounts[0]
	}
	if oneAccount {
		return query{sql: "SELECT " + operationColumns + " FROM operations t WHERE t.key = ANY($1::text[]) AND t.account = $2",
			args: []any{names, accounts[0]}}
	}
	return query{sql: "SELECT " + operationColumns + ` FROM (SELECT unnest($1::text[]) AS key, unnest($2::text[]) AS account) w,
		LATERAL (SELECT * FROM operations t WHERE t.key = w.key AND t.account = w.account OFFSET 0) t`, args: []any{names, accounts}}
}

// pipeline starts one round trip, which is also one transaction. Its statements
// are planned once, perhaps on empty tables, so scans are ruled out. A server
// that is set to commit asynchronously would break the database ack.
func pipeline() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(`SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
		set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
		CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`)
	return batch
}

func (p *postgres) send(ctx context.Context, batch *pgx.Batch) error {
	err := p.hot.SendBatch(ctx, batch).Close()
	var refusal *pgconn.PgError
	if err != nil && ctx.Err() == nil && (!errors.As(err, &refusal) || refusal.Severity == "FATAL") {
		// After a restart the other connections are dead too.
		p.hot.Reset()
	}
	return err
}

func (p *postgres) lookUp(ctx context.Context, queries []query) error {
	batch := pipeline()
	for _, q := range queries {
		batch.Queue(q.sql, q.args...).Query(func(rows pgx.Rows) error {
			for rows.Next() {
				if err := q.scan(rows); err != nil {
					return err
				}
			}
			return rows.Err()
		})
	}
	return p.send(ctx, batch)
}

func (p *postgres) commit(ctx context.Context, b *batch) error {
	if err := p.addMonths(ctx, b); err != nil {
		return err
	}
	sql, args := p.commitStatement(b)
	batch, moved := pipeline(), false
	batch.Queue(sql, args...).QueryRow(func(r pgx.Row) error { return r.Scan(&moved) })
	err := p.send(ctx, batch)
	var refusal *pgconn.PgError
	switch {
	case errors.As(err, &refusal) && (refusal.Code == "HL001" || refusal.Code == "23505"):
		return ErrMismatch
	case err != nil:
		// A restored backup may lack a month.
		p.months.Clear()
		return err
	case !moved:
		return ErrMoved
	default:
		return nil
	}
}

// commitStatement makes the whole commit one statement. Losing the race for the
// cursor is then no error, and no lock is held across a round trip.
func (p *postgres) commitStatement(b *batch) (string, []any) {
	move, args := b.moveCursor()
	// With = ANY the index is the only plan, whatever the table's size when it is planned.
	writes, expected := b.writes("accounts.id = ANY(ARRAY[u.id])"), 0
	for _, w := range writes {
		for _, c := range w.columns {
			if c.parameter == 0 {
				args = append(args, c.values)
				c.parameter = len(args)
			}
		}
		if w.checked {
			expected += w.rows
		}
	}
	args = append(args, expected)
	sql, known := p.statements.Load(b.shape())
	if !known {
		sql = commitText(move, writes, len(args))
		p.statements.Store(b.shape(), sql)
	}
	return sql.(string), args
}

// commitText takes the number of rows that the checked writes must touch as its last parameter.
func commitText(move string, writes []write, last int) string {
	sql, written := "WITH moved AS ("+move+" RETURNING 1)", "0"
	for i, w := range writes {
		sources := make([]string, len(w.columns))
		for j, c := range w.columns {
			sources[j] = unnest(c, "$"+strconv.Itoa(c.parameter))
		}
		name, body := "w"+strconv.Itoa(i), strings.Replace(w.sql, "{moved}", "EXISTS (SELECT FROM moved)", 1)
		body = strings.Replace(body, "{rows}", "(SELECT "+strings.Join(sources, ", ")+") u", 1)
		if w.checked {
			body, written = body+" RETURNING 1", written+" + (SELECT count(*) FROM "+name+")"
		}
		sql += ", " + name + " AS (" + body + ")"
	}
	return sql + " SELECT CASE WHEN EXISTS (SELECT FROM moved) THEN require_accounts_follow(" +
		written + " = $" + strconv.Itoa(last) + "::bigint) ELSE false END"
}

func unnest(c *column, parameter string) string {
	array := "::timestamptz[])"
	switch c.values.(type) {
	case []int64:
		array = "::bigint[])"
	case []string:
		array = "::text[])"
	}
	value := c.expression("unnest(" + parameter + array)
	if c.cast != "" {
		value += "::" + c.cast
	}
	return value + " AS " + c.name
}

// addMonths gives entries a partition for each month that the batch touches.
func (p *postgres) addMonths(ctx context.Context, b *batch) error {
	earliest := b.to.At
	for _, account := range b.byAccount {
		earliest = min(earliest, account.firstAt)
	}
	month, _ := ledger.Month.Window(time.UnixMilli(earliest), time.UTC)
	for ; month.UnixMilli() <= b.to.At; month = month.AddDate(0, 1, 0) {
		if _, known := p.months.Load(month.Unix()); known {
			continue
		}
		if _, err := p.hot.Exec(ctx, "SELECT add_entries_month($1)", month); err != nil {
			return err
		}
		p.months.Store(month.Unix(), true)
	}
	return nil
}

func (p *postgres) exclusive(ctx context.Context, name string, work func() error) error {
	tx, err := p.locks.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	// The time-out frees the lock of a process that hangs while it has it.
	limit := "0"
	if deadline, ok := ctx.Deadline(); ok {
		limit = strconv.FormatInt(time.Until(deadline).Milliseconds()+1000, 10)
	}
	_, err = tx.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', $1, true),
		pg_advisory_xact_lock(hashtextextended('hotledger/' || $2::text, 0))`, limit, name)
	if err != nil {
		return err
	}
	return work()
}
