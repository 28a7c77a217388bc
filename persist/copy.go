package persist

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/gorm"
)

// UnfinishedCopy returns the ledger whose copy into this database has begun and not ended, or nothing.
func (db *DB) UnfinishedCopy(ctx context.Context) (ledger string, err error) {
	if db.Kind() == "postgres" {
		err = db.From(ctx, "unfinished_copy", "COALESCE(min(ledger), '')").Row().Scan(&ledger)
	}
	return ledger, err
}

func (db *DB) refuseUnfinishedCopy(ctx context.Context) error {
	ledger, err := db.UnfinishedCopy(ctx)
	if ledger != "" {
		return errors.New("hotledger copy has not finished in this database; run it again")
	}
	return err
}

// BeginCopy keeps any other ledger from beginning in this database, which must have none.
func (db *DB) BeginCopy(ctx context.Context, ledger string) error {
	return db.Exclusive(ctx, "partitions", func() error {
		return db.Write(ctx, func(tx *gorm.DB) error {
			var taken bool
			err := tx.Raw("SELECT EXISTS (SELECT FROM partitions) OR EXISTS (SELECT FROM accounts) OR EXISTS (SELECT FROM unfinished_copy WHERE ledger <> ?)", ledger).
				Row().Scan(&taken)
			if err == nil && taken {
				return errors.New("that Postgres database has another ledger, or an unfinished copy of one; give an empty database")
			} else if err != nil {
				return err
			}
			return tx.Exec("INSERT INTO unfinished_copy SELECT ?::text WHERE NOT EXISTS (SELECT FROM unfinished_copy)", ledger).Error
		})
	})
}

// MonthsUsed returns a time in each UTC month in which an embedded ledger has entries.
func (db *DB) MonthsUsed(ctx context.Context) ([]int64, error) {
	return Collect(db.From(ctx, "run_figures", "min(at)").Group("substr(at, 1, 7)"), ScanMoment)
}

// CopyFrom streams every table of an embedded ledger into this Postgres, and ends the
// unfinished copy, in one transaction. copied is told of each table.
func (db *DB) CopyFrom(ctx context.Context, source *DB, copied func(table string, rows int64)) error {
	// SQLite keeps runs in two tables behind a view.
	tables, err := Collect(source.From(ctx, "sqlite_schema", "name").Where(`name = 'runs' OR type = 'table' AND name NOT LIKE 'sqlite%'
		AND name NOT IN ('run_figures', 'run_arrays', 'hotledger_migrations', 'instances')`).Order("name"), ScanText)
	if err != nil {
		return err
	}
	conn, err := db.dialect.(*postgres).ordinary.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	err = conn.Raw(func(driver any) error {
		return pgx.BeginTxFunc(ctx, driver.(*stdlib.Conn).Conn(), pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
			// The settings of a commit make this one durable, and compress as the service does.
			if _, err := tx.Exec(ctx, db.dialect.(*postgres).beginCommit, true); err != nil {
				return err
			}
			for _, table := range tables {
				rows, err := copyTable(ctx, tx, source, table)
				if err != nil {
					return fmt.Errorf("cannot copy the table %s: %w", table, err)
				}
				copied(table, rows)
			}
			// The new Redis has lost nothing, so each partition starts in it without an incident.
			_, err := tx.Exec(ctx, "UPDATE partitions SET fenced = sequence; DELETE FROM unfinished_copy")
			return err
		})
	})
	if err != nil {
		return err
	}
	return db.findOldKeys(ctx)
}

// copyTable takes the columns from the source. Postgres reads each as its own type, and refuses one that it lacks.
func copyTable(ctx context.Context, tx pgx.Tx, source *DB, table string) (int64, error) {
	rows, err := source.From(ctx, table, "*").Rows() //nolint:rowserrcheck // writeCSV checks it.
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
	tag, err := tx.Conn().PgConn().CopyFrom(ctx, reader, "COPY "+table+` ("`+strings.Join(columns, `", "`)+`") FROM STDIN (FORMAT csv)`)
	_ = reader.Close()
	<-written
	return tag.RowsAffected(), err
}

// writeCSV quotes all text, since Postgres takes an empty cell without quotes for null.
func writeCSV(to io.Writer, rows *sql.Rows, columns int) error {
	out, values, fields := bufio.NewWriterSize(to, 64<<10), make([]any, columns), make([]any, columns)
	for i := range values {
		fields[i] = &values[i]
	}
	for line := []byte(nil); rows.Next(); line = line[:0] {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		for _, value := range values {
			switch value := value.(type) {
			case nil:
			case string:
				line = append(append(append(line, '"'), strings.ReplaceAll(value, `"`, `""`)...), '"')
			case []byte:
				line = fmt.Appendf(line, `\x%x`, value)
			default:
				line = fmt.Append(line, value)
			}
			line = append(line, ',')
		}
		line[len(line)-1] = '\n'
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return errors.Join(rows.Err(), out.Flush())
}
