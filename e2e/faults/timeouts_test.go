package faults

import (
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestBacklogDrainsUnderATransactionTimeout(t *testing.T) {
	r := newRig(t)
	r.postgres = testbed.Postgres17(t)
	r.databaseURL = r.postgres.URL
	i := r.serve(unsynced)
	i.open("acme", 1000)
	equal(t, "successes", tally(t, i.spend(0, 100), ""), 100)
	i.Kill()

	// No commit is small enough for the time-out.
	r.onUpdate("PERFORM pg_sleep(0.6)")
	r.postgres.Set("transaction_timeout", "500ms")
	i = r.serve()
	i.drain()
	i.applies(debit("acme", "last", 1), 899)
	r.postgres.Set("transaction_timeout", "0")
	r.stores("acme", 899, 101)
}
