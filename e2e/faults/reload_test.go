package faults

import (
	"net/http"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// The debit of 80 may succeed only if the unsynced 30 was lost, which the
// journal ack allows: SQL must never end up with both.
func TestDeletedKeyNeverAllowsAnOverspend(t *testing.T) {
	for name, incident := range map[string]string{
		"head":           "redis_empty",
		"journal":        "redis_damaged",
		"accounts:young": "redis_damaged",
		"keys:young":     "redis_damaged",
		"recent:young":   "redis_damaged",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			i := r.serve(unsynced)
			i.open("acme", 100)
			i.open("other", 10)
			i.applies(hold("other", "claim", 1), 10)
			i.applies(debit("acme", "unsynced", 30), 70)
			equal(t, "keys deleted", r.redis.Do("DEL", r.redis.Do("KEYS", "*:"+name).([]any)[0]), any(int64(1)))

			durable := i.withAck("database")
			if reply := durable.answer(debit("acme", "large", 80)); reply.OK() {
				durable.refuses(debit("acme", "unsynced", 30), "insufficient_funds")
				r.stores("acme", 20, 1)
			} else {
				equal(t, "refusal", reply.Code, "insufficient_funds")
				durable.applies(debit("acme", "unsynced", 30), 70)
				r.stores("acme", 70, 1)
			}
			i.hadIncidents(incident)
		})
	}
}

func TestUnsyncedCreditKeepsAnAccountOpen(t *testing.T) {
	r := newRig(t)
	i := r.serve(unsynced)
	i.open("acme", 0)
	i.applies(credit("acme", "unsynced", 25), 25)
	equal(t, "refusal", r.serve(unsynced).Patch("acme", "status", "closed").Code, "account_not_empty")
	i.shows("acme", 25)
}

func TestFourInstancesReloadAnEmptyRedisAtOnce(t *testing.T) {
	r := newRig(t)
	all := []*instance{r.serve(), r.serve(), r.serve(), r.serve()}
	all[0].open("acme", 100)
	r.redis.Do("FLUSHALL")
	for n, reply := range together(4, func(n int) model.Reply { return all[n].Send(debit("acme", key(n), 1)) }) {
		if !reply.Answered() {
			reply = all[n].answer(debit("acme", key(n), 1))
		}
		equal(t, "status", reply.Status, http.StatusCreated)
	}
	r.stores("acme", 96, 4)
}

func TestRedisRestartedFromASnapshotCannotSpendTwice(t *testing.T) {
	for _, ack := range []string{"database", "journal"} {
		t.Run(ack, func(t *testing.T) {
			r := newRig(t)
			i := r.serve()
			i.open("acme", 100)
			r.redis.Do("SAVE")
			first := i.applies(debit("acme", "spent", 90), 10)
			r.redis.Kill()
			r.redis.Start()
			i.withAck(ack).refuses(debit("acme", "again", 50), "insufficient_funds")
			i.shows("acme", 10)
			i.replays(debit("acme", "spent", 90), first)
			r.stores("acme", 10, 1)
			i.hadIncidents("redis_behind")
		})
	}
}

func TestEmptyReadOnlyRedisGivesNoFalseAnswer(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	r.redis.Kill()
	r.redis.Args = append(r.redis.Args, "--replicaof", "127.0.0.1", testbed.Port(testbed.FreeAddr(t)))
	r.redis.Start()
	for n := range 3 {
		i.shows("acme", 100)
		// The first write may meet a connection that died with the old server.
		reply := i.Send(debit("acme", "waiting", 10))
		if reply.Status != http.StatusServiceUnavailable && (n > 0 || !reply.InDoubt()) {
			t.Fatalf("a write to a read-only Redis got %v", reply)
		}
	}
	r.redis.Do("REPLICAOF", "NO", "ONE")
	i.applies(debit("acme", "waiting", 10), 90)
	r.stores("acme", 90, 1)
}

func TestRedisThatRefusesWritesCausesNoDoubt(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	for n, setting := range []string{"maxmemory", "min-replicas-to-write"} {
		op := debit("acme", key(n), 10)
		r.redis.Do("CONFIG", "SET", setting, 1)
		equal(t, "status under "+setting, i.Send(op).Status, http.StatusServiceUnavailable)
		i.shows("acme", int64(100-10*n))
		r.redis.Do("CONFIG", "SET", setting, 0)
		r.redis.Do("SCRIPT", "FLUSH")
		equal(t, "status with no script loaded", i.Send(op).Status, http.StatusCreated)
	}
	r.stores("acme", 80, 2)
	i.hadIncidents()
}

func TestOldPrimaryCorruptsNothing(t *testing.T) {
	r := newRig(t)
	replica := testbed.Redis(t, "--replicaof", "127.0.0.1", testbed.Port(r.redis.Addr))
	stale, moved := r.serve(impatient), r.serve(impatient)
	stale.open("acme", 100)
	testbed.Eventually(t, "the replica to be in step", replica.IsReplica)
	replica.Do("REPLICAOF", "NO", "ONE")

	acked := map[model.Op]model.Reply{}
	spend := func(i *instance, op model.Op) {
		if reply := i.Send(op); reply.OK() && i.Ack != "journal" {
			acked[op] = reply
		}
	}
	for n := range 3 {
		acked[debit("acme", key(n), 10)] = stale.applies(debit("acme", key(n), 10), int64(90-10*n))
	}
	moved.toRedis.redirect(replica.Addr)
	for n := 3; n < 30; n += 3 {
		spend(stale.withAck("journal"), debit("acme", key(n), 1))
		spend(moved, debit("acme", key(n+1), 7))
		spend(stale, debit("acme", key(n+2), 7))
	}
	stale.toRedis.redirect(replica.Addr)
	r.redisURL = replica.URL

	moved.answer(credit("acme", "last", 1))
	for op, reply := range acked {
		stale.replays(op, reply)
	}
	b := r.readBooks()
	b.checkHistories(t)
	b["acme"].checkFunds(t)
	r.reconciles()
}

// A commit that left before Redis was lost arrives after it was rebuilt. The
// fence makes it fail, so SQL never takes an entry that Redis has not seen.
func TestLateCommitCannotLandOnARebuiltRedis(t *testing.T) {
	r := newRig(t)
	slow, quick := r.serve(unsynced), r.serve(unsynced)
	quick.open("acme", 100)
	late := slow.toSQL.delay(commit)
	defer late.release()
	doubtful := later(func() model.Reply { return slow.withAck("database").Send(debit("acme", "late", 60)) })
	late.await(t, "the commit to be held back")
	r.redis.Do("FLUSHALL")
	rebuilt := quick.applies(debit("acme", "rebuilt", 70), 30)
	late.release()

	if reply := <-doubtful; reply.OK() {
		t.Fatalf("60 and 70 were both taken from 100: %v", reply)
	}
	quick.withAck("database").replays(debit("acme", "rebuilt", 70), rebuilt)
	r.stores("acme", 30, 1)
}

func TestAbandonedHoldIsFreedOnceAfterAFlush(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	i.applies(model.Op{Type: "hold", Account: "acme", Key: "abandoned", Amount: 80, ExpiresIn: "1s"}, 100)
	i.Kill()
	r.redis.Do("FLUSHALL")
	i.Start()
	other := r.serve()
	r.stores("acme", 100, 2)
	other.applies(debit("acme", "all", 100), 0)
	other.refuses(debit("acme", "more", 1), "insufficient_funds")
	r.stores("acme", 0, 3)
}
