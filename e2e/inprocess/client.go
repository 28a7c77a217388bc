package inprocess

import (
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
)

// Client returns a client of the service at a URL, in this process or not, which is closed when
// the test ends. It is not in package testbed, because that imports nothing of the product.
func Client(t testing.TB, url string, config client.Config) *client.Client {
	t.Helper()
	c, err := client.New(url, config)
	testbed.Must(t, err)
	t.Cleanup(c.Close)
	return c
}
