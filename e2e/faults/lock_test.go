package faults

import (
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

func lockBefore(i *instance, before time.Time) {
	i.t.Helper()
	if reply := i.insist(func() model.Reply { return i.Lock(before) }); !reply.OK() {
		i.t.Fatalf("locking: %v", reply)
	}
}

// The slow instance made its look-up before the lock, and its script arrives after the lock's reply.
func TestLateScriptCannotSlipPastTheLock(t *testing.T) {
	for name, mishap := range map[string]func(*rig){
		"Redis stays":       func(*rig) {},
		"Redis is emptied":  func(r *rig) { r.redis.Do("FLUSHALL") },
		"Redis rolled back": func(r *rig) { r.redis.Kill(); r.redis.Start() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			slow, quick := r.serve(), r.serve()
			quick.open("acme", 100)
			r.redis.Do("SAVE")
			op := debit("acme", "overtaken", 10)
			op.OccurredAt = time.Now().UTC().Add(-2 * time.Hour).Truncate(time.Second)
			late := slow.toRedis.delay(naming(op.Key))
			defer late.release()
			overtaken := later(func() model.Reply { return slow.Send(op) })
			late.await(t, "the script to be held back")

			lockBefore(quick, op.OccurredAt.Add(time.Hour))
			mishap(r)
			late.release()
			if reply := <-overtaken; reply.OK() {
				t.Fatalf("a debit was dated before the lock: %v", reply)
			}
			slow.refuses(op, "period_locked")
			quick.applies(debit("acme", "next", 1), 99)
			r.stores("acme", 99, 1)
		})
	}
}

func TestLockSurvivesRepartitioning(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	op := debit("acme", "late", 10)
	op.OccurredAt = time.Now().UTC().Add(-2 * time.Hour).Truncate(time.Second)
	lockBefore(i, op.OccurredAt.Add(time.Hour))
	equal(t, "exit code of serve", i.Stop(), 0)
	equal(t, "exit code of repartition", r.run("repartition", "3").Code, 0)
	r.serve([]string{"--partitions", "3"}).refuses(op, "period_locked")
}

// lockMove races the lock against a debit that is dated just before it. Once the lock has been
// acknowledged, the next such debit must be refused. reconcile finds any that was written later.
func (c *crowd) lockMove(draw *rand.Rand) {
	// The lock stays behind the dates of the other moves, so that those can apply.
	before := c.now().UTC().Add(-40 * time.Hour).Truncate(time.Millisecond)
	late := func() model.Op {
		op := debit(pick(draw, tree...), c.newKey(), 1)
		op.Force, op.OccurredAt = true, before.Add(-time.Millisecond)
		return op
	}
	var locked model.Reply
	var both sync.WaitGroup
	both.Go(func() {
		locked, _ = c.retry(0, 3, func(caller model.Caller) model.Reply { return caller.Lock(before) })
	})
	c.do(draw, late())
	both.Wait()
	if !locked.OK() {
		return
	}
	if reply := c.do(draw, late()); reply.OK() {
		c.t.Errorf("the ledger is locked before %s, but took %v", before, reply)
	}
}
