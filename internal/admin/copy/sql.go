package copier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/persist"
)

// reserveTarget keeps any other ledger from beginning in the target, which must have none.
func (c *Copy) reserveTarget(ctx context.Context, ledger string) error {
	return c.Target.Exclusive(ctx, persist.BeginLock, func() error {
		var taken bool
		err := c.Target.Raw(ctx, `SELECT EXISTS (SELECT FROM partition_cursors)
			OR EXISTS (SELECT FROM accounts)
			OR EXISTS (SELECT FROM unfinished_copy WHERE ledger <> ?)`, ledger).Row().Scan(&taken)
		if err != nil {
			return err
		}
		if taken {
			return errors.New(
				"that Postgres database has another ledger, or an unfinished copy of one; give an empty database")
		}
		_, err = c.Target.Exec(ctx,
			"INSERT INTO unfinished_copy SELECT ?::text WHERE NOT EXISTS (SELECT FROM unfinished_copy)", ledger)
		return err
	})
}

// monthsUsed returns a time in each UTC month in which the source has entries.
func (c *Copy) monthsUsed(ctx context.Context) ([]int64, error) {
	query := c.Source.From(ctx, "run_figures", "min(at)").Group("substr(at, 1, 7)")
	return persist.Collect(query, persist.ScanMoment)
}

// tables names those that are copied. SQLite keeps the runs in two tables behind a view.
func (c *Copy) tables(ctx context.Context) ([]string, error) {
	query := c.Source.From(ctx, "sqlite_schema", "name").
		Where(`name = 'runs' OR type = 'table' AND name NOT LIKE 'sqlite%'
			AND name NOT IN ('run_figures', 'run_arrays', 'hotledger_migrations', 'instances')`).
		Order("name")
	return persist.Collect(query, persist.ScanText)
}

// copyTables streams every table into the target and ends its reservation, in one transaction.
func (c *Copy) copyTables(ctx context.Context) error {
	tables, err := c.tables(ctx)
	if err != nil {
		return err
	}
	return c.Target.BulkLoad(ctx, func(tx pgx.Tx) error {
		for _, table := range tables {
			rows, err := c.copyTable(ctx, tx, table)
			if err != nil {
				return fmt.Errorf("cannot copy the table %s: %w", table, err)
			}
			c.Copied(table, rows)
		}
		// The new Redis has lost nothing, so each partition starts in it without an incident.
		_, err := tx.Exec(ctx, "UPDATE partition_cursors SET fenced = sequence; DELETE FROM unfinished_copy")
		if err != nil {
			return err
		}
		// The mark comes before the commit, so that no crash leaves two ledgers that can be served.
		return c.markMoved()
	})
}

// copyTable takes the columns from the source. Postgres reads each as its own type, and refuses
// one that it lacks.
func (c *Copy) copyTable(ctx context.Context, tx pgx.Tx, table string) (int64, error) {
	rows, err := c.Source.From(ctx, table, "*").Rows() //nolint:rowserrcheck // writeCSV checks it.
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	reader, writer := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		writer.CloseWithError(writeCSV(writer, rows, len(columns)))
	}()
	statement := fmt.Sprintf(`COPY %s ("%s") FROM STDIN (FORMAT csv)`, table, strings.Join(columns, `", "`))
	tag, err := tx.Conn().PgConn().CopyFrom(ctx, reader, statement)
	_ = reader.Close()
	<-written
	return tag.RowsAffected(), err
}
