// Package reports tests the reads in bulk, on the built binary.
package reports

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func connect(t *testing.T, server *testbed.Server, key string) *client.Client {
	t.Helper()
	c, err := client.New(server.URL, client.Config{APIKey: key})
	testbed.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

// realStores returns the flags of a fresh Redis and database, whose URL is the last.
func realStores(t *testing.T) []string {
	return []string{"--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t)}
}

func open(t *testing.T, c *client.Client, accounts ...ledger.NewAccount) {
	t.Helper()
	for _, account := range accounts {
		_, err := c.CreateAccount(t.Context(), account)
		testbed.Must(t, err)
	}
}

func execute(t *testing.T, database, statements string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	testbed.Must(t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(t.Context(), statements)
	testbed.Must(t, err)
}
