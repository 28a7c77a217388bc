package faults

import (
	"net/http"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

func TestDebitAppliesOnceWhenRedisReplyIsLost(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	i.applies(credit("acme", "warm", 1), 101) // loads the script and the account
	op := debit("acme", "swallowed", 11)
	lost := i.toRedis.swallow(naming(op.Key))
	first := later(func() model.Reply { return i.Send(op) })
	lost.await(t, "the reply to be lost")
	lost.release()
	if reply := <-first; !reply.OK() && !reply.InDoubt() {
		t.Fatalf("the debit applied, but was answered %v", reply)
	}
	i.applies(op, 90)
	r.stores("acme", 90, 2)
}

func TestDebitAppliesOnceWhenCommitReplyIsLost(t *testing.T) {
	for name, dies := range map[string]bool{"the connection breaks": false, "the process dies": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			i := r.serve()
			i.open("acme", 100)
			op := debit("acme", "in-doubt", 12)
			lost := i.toSQL.swallow(commit)
			first := later(func() model.Reply { return i.Send(op) })
			lost.await(t, "the reply to be lost")
			r.stores("acme", 88, 1)
			if dies {
				i.Kill()
				i.Start()
			}
			lost.release()
			if reply := <-first; !reply.OK() && !reply.InDoubt() {
				t.Fatalf("the debit was committed, but answered %v", reply)
			}
			i.applies(op, 88)
			i.applies(debit("acme", "next", 1), 87)
			r.stores("acme", 87, 2)
		})
	}
}

func TestOneKeySentTwentyTimesToTwoInstances(t *testing.T) {
	r := newRig(t)
	both := []*instance{r.serve(), r.serve()}
	both[0].open("acme", 0)
	replies := together(20, func(n int) model.Reply { return both[n%2].Send(credit("acme", "once", 50)) })
	originals := 0
	for _, reply := range replies {
		equal(t, "reply", reply.String(), replies[0].String())
		if !reply.Replayed {
			originals++
		}
	}
	equal(t, "replies that are not replays", originals, 1)
	r.stores("acme", 50, 1)
}

func TestTwoInstancesShareFifteenHundredKeys(t *testing.T) {
	r := newRig(t)
	both := []*instance{r.serve(), r.serve()}
	both[0].open("acme", 1000)
	replies := together(3000, func(n int) model.Reply { return both[n%2].Send(debit("acme", key(n/2), 1)) })
	equal(t, "successes, two for each key that applied", tally(t, replies, "insufficient_funds"), 2000)
	for n := 0; n < len(replies); n += 2 {
		equal(t, "the other instance's reply", replies[n+1].String(), replies[n].String())
	}
	r.stores("acme", 0, 1000)
}

func TestDebitIsRefundedOnceUnderThreeKeys(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	i.applies(debit("acme", "paid", 10), 90)
	i.applies(model.Op{Type: "refund", Account: "acme", Key: key(0), Ref: "paid"}, 100)
	for n := range 2 {
		i.refuses(
			model.Op{Type: "refund", Account: "acme", Key: key(n + 1), Ref: "paid", Amount: 10},
			"exceeds_remaining",
		)
		i.shows("acme", 100)
		r.redis.Do("FLUSHALL")
	}
	i.applies(debit("acme", "next", 1), 99)
	r.stores("acme", 99, 3)
}

func TestKeyThatGot503AppliesOnceWhenResent(t *testing.T) {
	r := newRig(t)
	i := r.serve(impatient)
	i.open("acme", 100)
	op := debit("acme", "resent", 10)
	i.toSQL.refuse(true)
	equal(t, "status without a database", i.Send(op).Status, http.StatusServiceUnavailable)
	i.toSQL.refuse(false)
	i.shows("acme", 100)
	i.replays(op, i.applies(op, 90))
	r.stores("acme", 90, 1)
}

// The slow instance looked the key up before it existed, and its script arrives
// after Redis has dropped it. Only the eviction watermark tells it that its look-up is stale.
func TestLateScriptCannotApplyAKeyThatRedisHasDropped(t *testing.T) {
	r := newRig(t)
	retention := []string{"--key-retention", "200ms"}
	slow, quick := r.serve(retention), r.serve(retention)
	quick.open("acme", 100)
	op := debit("acme", "overtaken", 10)
	late := slow.toRedis.delay(naming(op.Key))
	defer late.release()
	second := later(func() model.Reply { return slow.Send(op) })
	late.await(t, "the script to be held back")
	first := quick.applies(op, 90)
	r.forget("acme", op.Key)
	late.release()
	if reply := <-second; reply.Answered() {
		equal(t, "the late reply", reply.String(), first.String())
	}
	quick.applies(debit("acme", "next", 1), 89)
	r.stores("acme", 89, 2)
}

// The debit's record is lost with Redis, and other records take its sequence
// number. A cursor that has passed that number must not count as its commit.
func TestDebitLostBeforeItsCommitIsNotAcknowledged(t *testing.T) {
	r := newRig(t)
	idle := []string{"--flush-interval", "1h"}
	slow, quick := r.serve(idle), r.serve(idle)
	quick.open("acme", 100)
	slow.applies(debit("acme", "warm", 1), 99)
	r.redis.Do("SAVE")

	late := slow.toSQL.delay(commit)
	defer late.release()
	op := debit("acme", "rolled-back", 60)
	doubtful := later(func() model.Reply { return slow.Send(op) })
	late.await(t, "the commit to be held back")
	r.redis.Kill()
	r.redis.Start()
	quick.applies(debit("acme", "winner", 70), 29)
	quick.applies(debit("acme", "follower", 1), 28)
	late.release()

	if reply := <-doubtful; reply.OK() {
		t.Fatalf("acknowledged a debit that is not in SQL: %v", reply)
	}
	slow.refuses(op, "insufficient_funds")
	r.stores("acme", 28, 3)
}

func TestACommittedOperationIsReplayedWhileRedisIsAway(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	op := debit("acme", "committed", 30)
	first := i.applies(op, 70)

	r.redis.Kill()
	i.replays(op, first)
	i.refuses(debit("acme", "committed", 31), "key_reused")
	if reply := i.Send(debit("acme", "new", 1)); reply.Status < 500 {
		t.Errorf("a new key got %v", reply)
	}

	r.redis.Start()
	i.applies(debit("acme", "new", 1), 69)
	r.stores("acme", 69, 2)
}

func TestAcknowledgedDebitsSurviveKill9(t *testing.T) {
	for name, serve := range map[string]func(*testing.T) (*instance, func(account, key string)){
		"embedded": func(t *testing.T) (*instance, func(account, key string)) {
			t.Parallel()
			return start(t, patient...), func(_, _ string) {} // its Redis dies with it
		},
		"real": func(t *testing.T) (*instance, func(account, key string)) {
			r := newRig(t)
			return r.serve(forgetful), r.forget
		},
	} {
		t.Run(name, func(t *testing.T) {
			i, forget := serve(t)
			i.open("acme", 10_000)
			const sent = 600
			dying := make(chan []model.Reply)
			go func() {
				dying <- together(sent, func(n int) model.Reply { return i.Send(debit("acme", key(n), 1)) })
			}()
			first := i.answer(debit("acme", key(250), 1))
			i.Kill()
			replies := <-dying
			i.Start()

			replies[250] = first
			for n, reply := range replies {
				if reply.OK() {
					if stored := i.Get(
						"/v1/accounts/acme/operations?key=" + key(n),
					); !stored.OK() ||
						stored.Figures != reply.Figures {
						t.Fatalf("acknowledged %v, but found %v", reply, stored)
					}
				}
			}
			for n := range sent {
				forget("acme", key(n))
			}
			for n, again := range together(sent, func(n int) model.Reply { return i.Send(debit("acme", key(n), 1)) }) {
				if !again.OK() || replies[n].OK() && (!again.Replayed || again.Body != replies[n].Body) {
					t.Fatalf("got %v before the kill, and %v after", replies[n], again)
				}
			}
			i.shows("acme", 10_000-sent)
			if i.DataDir != "" {
				equal(t, "exit code of serve", i.Stop(), 0)
				equal(t, "exit code of reconcile", testbed.Run(t, "reconcile", "--data-dir", i.DataDir).Code, 0)
			}
		})
	}
}
