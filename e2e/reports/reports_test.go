// Package reports tests the reads in bulk, on the built binary.
package reports

import (
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func connect(t *testing.T, server *testbed.Server, key string) *client.Client {
	t.Helper()
	return inprocess.Client(t, server.URL, client.Config{APIKey: key})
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
