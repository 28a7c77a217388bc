package faults

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func (r *rig) journal() any { return r.redis.Do("KEYS", "*:journal").([]any)[0] }

func (r *rig) awaitTrim() {
	r.Helper()
	testbed.Eventually(r.T, "a trimmed journal", func() bool { return r.redis.Do("XLEN", r.journal()).(int64) <= 1 })
}

// awaitHalt waits until the instance says what the operator has to do.
func (i *instance) awaitHalt() {
	i.t.Helper()
	i.awaitProblem("--discard-redis")
}

func TestRestoredBackupHaltsUntilAnOperatorDecides(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	i := r.serve()
	i.open("acme", 100)
	kept := i.applies(debit("acme", "before", 10), 90)
	restore := r.postgres.Backup()
	for n := range 3 {
		i.applies(debit("acme", key(n), 10), int64(80-10*n))
	}
	r.awaitTrim()
	restore()

	i.awaitHalt()
	for _, ack := range []string{"database", "journal"} {
		equal(
			t,
			"status of a write while halted",
			i.withAck(ack).Send(debit("acme", "halted", 1)).Status,
			http.StatusServiceUnavailable,
		)
	}
	for _, args := range [][]string{{"reconcile"}, {"reconcile", "--repair"}} {
		if result := r.run(args...); result.Code == 0 {
			t.Fatalf("%v ended clean: %s", args, result.Stdout)
		}
	}
	if !r.redisHasKey("acme", key(2)) {
		t.Fatal("the only newer copy was wiped")
	}

	r.reconciles("--repair", "--discard-redis")
	i.applies(debit("acme", "after", 5), 85)
	i.replays(debit("acme", "before", 10), kept)
	i.applies(debit("acme", key(0), 10), 75)
	r.stores("acme", 75, 3)
}

func TestLaterBackupEndsTheHalt(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	i := r.serve()
	i.open("acme", 100)
	restoreOlder := r.postgres.Backup()
	first := i.applies(debit("acme", "between", 10), 90)
	i.applies(debit("acme", "also", 10), 80)
	r.awaitTrim()
	restoreLater := r.postgres.Backup()
	restoreOlder()
	i.awaitHalt()
	restoreLater()
	i.replays(debit("acme", "between", 10), first)
	i.applies(debit("acme", "after", 5), 75)
	r.stores("acme", 75, 3)
}

func TestRestoredBackupCatchesUpFromTheJournal(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	i := r.serve(unsynced)
	i.open("acme", 100)
	restore := r.postgres.Backup()
	for n := range 3 {
		i.applies(debit("acme", key(n), 10), int64(90-10*n))
	}
	restore()
	i.withAck("database").applies(debit("acme", "after", 5), 65)
	r.stores("acme", 65, 4)
}

func TestRedisOfAnotherDatabaseIsLeftAlone(t *testing.T) {
	r := newRig(t)
	owner := r.serve(unsynced)
	owner.open("acme", 100)
	owner.applies(debit("acme", "only-in-redis", 30), 70)

	stranger := testbed.NewServer(t, "serve", "--redis", r.redisURL, "--postgres", testbed.Database(t))
	stranger.Spawn()
	testbed.Eventually(t, "the stranger to say why it cannot write", func() bool {
		return strings.Contains(stranger.Log(), "another database")
	})
	owner.withAck("database").applies(debit("acme", "next", 5), 65)
	r.stores("acme", 65, 2)
}

func TestReconcileNamesTheDamageAndRepairsABalance(t *testing.T) {
	r := newRig(t)
	i := r.serve(unsynced)
	i.open("acme", 100)
	i.open("other", 100)
	for n := range 3 {
		i.withAck("database").applies(debit("acme", key(n), 10), int64(90-10*n))
	}
	i.applies(debit("other", "unsynced", 1), 99)
	finds := func(want ...string) {
		t.Helper()
		result := r.run("reconcile", "--json")
		equal(t, "exit code", result.Code, 1)
		for _, text := range want {
			if !strings.Contains(strings.Join(strings.Fields(result.Stdout), ""), text) {
				t.Fatalf("no %s in %s", text, result.Stdout)
			}
		}
	}

	r.number("UPDATE accounts SET balance = 1000 WHERE id = 'acme' RETURNING 0")
	finds(`"account":"acme"`)
	r.run("reconcile", "--repair")
	i.withAck("database").applies(debit("acme", "after", 5), 65)
	r.stores("acme", 65, 4)
	r.stores("other", 99, 1)

	r.number("DELETE FROM runs WHERE account = 'acme' AND version = 3 RETURNING 0")
	finds(`"account":"acme"`, `"version":`)
}
