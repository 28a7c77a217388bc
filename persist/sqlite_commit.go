package persist

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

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
	text := strings.NewReplacer("{moved}", "true", "{rows}", "(SELECT "+strings.Join(sources, ", ")+") u").
		Replace(w.sql)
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
