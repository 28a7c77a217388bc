package faults

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

func partitions(n int) []string { return []string{"--partitions", fmt.Sprint(n)} }

func TestSplitAccountPaysAllThatItHolds(t *testing.T) {
	t.Parallel()
	r, _ := newClusterRig(t)
	both := []*instance{r.serve(partitions(6)), r.serve(partitions(6))}
	both[0].create(model.Spec{ID: "split", Opening: 1000, Shards: 4})
	large := both[0].answer(debit("split", "large", 900))
	equal(t, "amount paid", large.Amount, 900)
	both[1].shows("split", 100)

	replies := together(300, func(n int) model.Reply {
		if n%3 < 2 {
			return both[n%3].Send(debit("split", key(n), 1))
		}
		if read := both[n%2].Read("split"); !read.OK() || read.Balance > 100 {
			return model.Reply{Body: "a read of the total: " + read.String()}
		}
		return model.Reply{Code: "insufficient_funds"} // counts as no success
	})
	equal(t, "successes", tally(t, replies, "insufficient_funds"), 100)
	both[1].shows("split", 0)
	both[1].replays(debit("split", "large", 900), large)
	b := r.readBooks()
	b.checkHistories(t)
	for _, shard := range b {
		shard.checkFunds(t)
	}
	r.reconciles()
}

func TestLosingANodeStallsOnlyItsAccounts(t *testing.T) {
	t.Parallel()
	r, c := newClusterRig(t)
	lost := c.primaries()[0]
	for _, node := range c.Nodes {
		node.Do("CONFIG", "SET", "cluster-require-full-coverage", "no", "cluster-replica-no-failover", "yes")
	}
	i := r.serve(partitions(6), impatient)
	const accounts = 30
	for n := range accounts {
		i.open(key(n), 100)
	}
	var elsewhere []string
	for n := range accounts {
		if !holds(lost, key(n)) {
			elsewhere = append(elsewhere, key(n))
		}
	}
	if len(elsewhere) == 0 || len(elsewhere) == accounts {
		t.Fatalf("%d of %d accounts are on the other nodes", len(elsewhere), accounts)
	}

	lost.Pause()
	for _, id := range elsewhere {
		i.applies(debit(id, "meanwhile", 1), 99)
	}
	lost.Resume()
	for n := range accounts {
		i.applies(debit(key(n), "meanwhile", 1), 99)
	}
	r.reconciles()
}

func holds(node *testbed.RedisServer, account string) bool {
	for _, name := range node.Do("KEYS", "*:accounts:*").([]any) {
		if node.Do("HEXISTS", name, account) == int64(1) {
			return true
		}
	}
	return false
}

func TestRepartitionKeepsEveryAccountAndKey(t *testing.T) {
	t.Parallel()
	r, _ := newClusterRig(t)
	i := r.serve(unsynced)
	const accounts = 24
	first := make([]model.Reply, accounts)
	for n := range accounts {
		i.open(key(n), 100)
	}
	i.applies(hold(key(0), "bid", 20), 100)
	for n := range accounts {
		first[n] = i.applies(debit(key(n), "old", 10), 90)
	}
	fails := func(result testbed.Result, mentions ...string) {
		t.Helper()
		equal(t, "exit code", result.Code, 2)
		for _, text := range mentions {
			if !strings.Contains(result.Stderr, text) {
				t.Fatalf("%q does not mention %q", result.Stderr, text)
			}
		}
	}
	fails(r.run("repartition", "12"), "instance")

	// A killed instance leaves its journal unsynced, and counts as running for a while.
	i.Kill()
	testbed.Eventually(t, "repartition to go ahead", func() bool { return r.run("repartition", "12").Code == 0 })
	equal(t, "exit code of a second run", r.run("repartition", "12").Code, 0)
	fails(r.run("serve", "--listen", testbed.FreeAddr(t)), "12", "--partitions")

	i = r.serve(partitions(12))
	equal(t, "partitions", len(i.status().Partitions), 12)
	for n := range accounts {
		i.replays(debit(key(n), "old", 10), first[n])
	}
	i.applies(model.Op{Type: "capture", Account: key(0), Key: "win", Ref: "bid"}, 70)
	for n := 1; n < accounts; n++ {
		i.applies(model.Op{Type: "transfer", Account: key(n), Key: "new", To: key(0), Amount: 90}, 0)
	}
	i.shows(key(0), 70+90*(accounts-1))
	i.drain()
	r.readBooks().checkHistories(t)
	r.reconciles()
}
