package copier

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"
)

// writeCSV writes rows as Postgres's COPY reads them.
func writeCSV(to io.Writer, rows *sql.Rows, columns int) error {
	out := bufio.NewWriterSize(to, 64<<10)
	values := make([]any, columns)
	fields := make([]any, columns)
	for i := range values {
		fields[i] = &values[i]
	}
	var line []byte
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		line = line[:0]
		for i, value := range values {
			if i > 0 {
				line = append(line, ',')
			}
			line = appendCell(line, value)
		}
		line = append(line, '\n')
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return errors.Join(rows.Err(), out.Flush())
}

// appendCell quotes all text, since Postgres takes an empty cell without quotes for null.
func appendCell(line []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return line
	case string:
		line = append(line, '"')
		line = append(line, strings.ReplaceAll(value, `"`, `""`)...)
		return append(line, '"')
	case []byte:
		return fmt.Appendf(line, `\x%x`, value)
	default:
		return fmt.Append(line, value)
	}
}
