package persist

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// beginCommit returns the settings of a commit. A server that is set to commit
// asynchronously would break the database ack, and so would one that keeps its
// warnings to itself. Nested loops are the only join that suits a table of any size.
func beginCommit(compresses bool) string {
	settings := byIndex + `, set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
		set_config('enable_material', 'off', true), set_config('lock_timeout', '2s', true), set_config('client_min_messages', 'warning', true),
		CASE WHEN $1::boolean THEN set_config('statement_timeout', '0', true) END, ` + waitForDiskAndStandby + ", " + liftTransactionTimeout
	if compresses {
		settings += ", set_config('default_toast_compression', 'lz4', true)"
	}
	return settings
}

func (p *postgres) durably(ctx context.Context, q Query) error { return p.transact(ctx, q, false) }

// transact runs one statement and commits it, in one round trip. With untimed,
// the server's statement_timeout does not apply.
func (p *postgres) transact(ctx context.Context, q Query, untimed bool) error {
	batch := &pgx.Batch{}
	batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	batch.Queue(p.beginCommit, untimed)
	queue(batch, q)
	batch.Queue("COMMIT")
	return p.send(ctx, batch)
}

func (p *postgres) commit(ctx context.Context, b *batch) error {
	var moved bool
	q := p.commitStatement(b)
	q.Scan = func(r Row) error { return r.Scan(&moved) }
	err := p.transact(ctx, q, b.least)
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		if err == nil && !moved {
			return ErrMoved
		}
		return err
	}
	switch class := refusal.Code[:2]; {
	case refusal.Code == "HL001" || refusal.Code == "23505":
		return ErrMismatch
	case refusal.Code == "23514" && refusal.Routine == "ExecFindPartition":
		return errNoMonth
	case refusal.Code == "55P03":
		return p.nameLock(ctx, b, err)
	case refusal.Code == "57014":
		return fmt.Errorf("%w: %w", ErrSlow, err)
	// Bad data, a broken constraint, a limit, and a trigger's error.
	case class == "22" || class == "23" || class == "54" || class == "P0":
		return fmt.Errorf("%w: %w", ErrRefused, err)
	default:
		return err
	}
}

// nameLock adds to a lock's time-out the account whose row another session holds.
func (p *postgres) nameLock(ctx context.Context, b *batch, cause error) error {
	ids := slices.Collect(maps.Keys(b.byAccount))
	var id string
	err := p.hot.QueryRow(ctx, `SELECT id FROM accounts WHERE id = ANY($1::text[])
		AND id NOT IN (SELECT id FROM accounts WHERE id = ANY($1::text[]) FOR NO KEY UPDATE SKIP LOCKED) LIMIT 1`, ids).Scan(&id)
	if err != nil {
		return fmt.Errorf("another session holds a lock that commits need: %w", cause)
	}
	return fmt.Errorf("another session has locked the row of account %q: %w", id, cause)
}

// commitStatement makes the whole commit one statement. Losing the race for the
// cursor is then no error, and no lock is held across a round trip.
func (p *postgres) commitStatement(b *batch) Query {
	move, args := b.moveCursor()
	writes := b.writes()
	first := len(args) + 1
	expected := 0
	var shape [maxWrites]string
	for i, w := range writes {
		shape[i] = w.sql
		for _, c := range w.columns {
			args = append(args, c.values)
		}
		if w.checked {
			expected += w.rows
		}
	}
	sql, known := p.statements.Load(shape)
	if !known {
		sql = commitText(move, writes, first)
		p.statements.Store(shape, sql)
	}
	return Query{SQL: sql.(string), Args: append(args, expected)}
}

// maxWrites is more than the kinds of write that there are.
const maxWrites = 16

// commitText takes the writes' columns as its parameters from next on, and then
// the number of rows that the checked writes must touch.
func commitText(move string, writes []write, next int) string {
	sql := "WITH moved AS (" + move + " RETURNING 1)"
	written := "0"
	for i, w := range writes {
		sources := make([]string, len(w.columns))
		for j, c := range w.columns {
			sources[j] = unnest(c, "$"+strconv.Itoa(next))
			next++
		}
		name := "w" + strconv.Itoa(i)
		body := strings.Replace(w.sql, "{moved}", "EXISTS (SELECT FROM moved)", 1)
		body = strings.Replace(body, "{rows}", "(SELECT "+strings.Join(sources, ", ")+") u", 1)
		// With = ANY the index is the only plan, whatever the table's size when it is planned.
		body = strings.Replace(body, "accounts.id = u.id", "accounts.id = ANY(ARRAY[u.id])", 1)
		if w.checked {
			body += " RETURNING 1"
			written += " + (SELECT count(*) FROM " + name + ")"
		}
		sql += ", " + name + " AS (" + body + ")"
	}
	return sql + " SELECT CASE WHEN EXISTS (SELECT FROM moved) THEN require_accounts_follow(" +
		written + " = $" + strconv.Itoa(next) + "::bigint) ELSE false END"
}

func unnest(c *column, parameter string) string {
	array := "::timestamptz[])"
	switch c.values.(type) {
	case []int64:
		array = "::bigint[])"
	case []string:
		array = "::text[])"
	case [][]byte:
		array = "::bytea[])"
	}
	value := c.expression("unnest(" + parameter + array)
	if c.cast != "" {
		value += "::" + c.cast
	}
	return value + " AS " + c.name
}
