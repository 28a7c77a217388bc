// Package legacy reads what earlier formats stored. Nothing here writes those formats.
package legacy

// CursorTable names the table that has the partitions' cursors in a database of schema 1 or 2.
func CursorTable(schema int64) string {
	if schema == 1 {
		return "cursors"
	}
	return "partitions"
}

// RunTable names the table that has the history in a database of a schema.
// In the first, each row is one entry.
func RunTable(schema int64) string {
	if schema == 1 {
		return "entries"
	}
	return "runs"
}
