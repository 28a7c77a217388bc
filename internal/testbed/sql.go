package testbed

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Connect opens a connection to Postgres that lasts until the test ends.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// TryExec runs statements on a connection of their own. Several may be given if there are no args.
func TryExec(ctx context.Context, url, statements string, args ...any) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements, args...)
	return err
}

// Exec is TryExec for statements that must succeed.
func Exec(t testing.TB, url, statements string, args ...any) {
	t.Helper()
	Must(t, TryExec(t.Context(), url, statements, args...))
}

// Query runs a query that gives one value, on a connection of its own.
func Query[T any](t testing.TB, url, query string, args ...any) T {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	Must(t, err)
	defer conn.Close(t.Context())
	var value T
	Must(t, conn.QueryRow(t.Context(), query, args...).Scan(&value))
	return value
}
