package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
)

// call is one operation as a client saw it, over all its attempts.
type call struct {
	op         model.Op
	journal    bool
	start, end time.Duration
	// reply has no status if the client gave up.
	reply model.Reply
	// doubted says that some attempt may have applied without an answer.
	doubted bool
}

// crowd is the clients of one run, and all that they were told.
type crowd struct {
	t       *testing.T
	callers []model.Caller
	began   time.Time
	specs   []model.Spec
	// now is about the ledger's time.
	now func() time.Time
	// split says that there is an account with shards to use.
	split    bool
	follower follower
	// tree has the accounts of that name, once they exist.
	tree atomic.Pointer[[]model.Spec]

	acks    atomic.Int64
	keys    atomic.Int64
	closing atomic.Int64 // the number of the latest account that is meant to close
	closer  sync.Mutex
	aborted atomic.Bool

	mu    sync.Mutex
	calls []call
	// marketCalls are judged by themselves, and are not among the calls.
	marketCalls []call
	slowest     time.Duration
}

// run starts the clients. They finish what they have begun before stop returns.
func (c *crowd) run(seed uint64) (stop func()) {
	var stopping atomic.Bool
	var clients sync.WaitGroup
	for n := range 7 {
		draw := rand.New(rand.NewPCG(seed, uint64(n)))
		move := c.move
		if n == 0 {
			move = c.journalMove
		}
		clients.Go(func() {
			for !stopping.Load() {
				move(draw)
				time.Sleep(time.Duration(draw.IntN(12)) * time.Millisecond) // leaves the servers a share of two cores
			}
		})
	}
	clients.Go(func() {
		for n := 0; !stopping.Load(); n++ {
			// Format 1 has no feed, and the tree comes when no instance of it is left.
			if c.tree.Load() != nil {
				c.follower.read(c.t, c.callers[n%len(c.callers)])
			}
			time.Sleep(50 * time.Millisecond)
		}
	})
	stop = func() {
		stopping.Store(true)
		clients.Wait()
	}
	c.t.Cleanup(func() {
		c.aborted.Store(true)
		stop()
	})
	return stop
}

// newKey gives two keys of three the form of a UUIDv7, which SQL indexes in another way.
// A few of those come from a clock that is ahead.
func (c *crowd) newKey() string {
	switch n := c.keys.Add(1); {
	case n%3 == 0:
		return fmt.Sprint("k", n)
	case n%200 == 1:
		return timedKey(c.now().Add(500*time.Millisecond), n)
	default:
		return timedKey(c.now(), n)
	}
}

func (c *crowd) timed(send func() model.Reply) model.Reply {
	began := time.Now()
	reply := send()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.slowest = max(c.slowest, time.Since(began))
	return reply
}

// retry alternates between the instances until one answers, or for as many
// attempts as it is given; zero means no limit.
func (c *crowd) retry(first, attempts int, send func(model.Caller) model.Reply) (reply model.Reply, doubted bool) {
	deadline := time.Now().Add(2 * time.Minute)
	for n := 0; (n < attempts || attempts == 0) && !c.aborted.Load(); n++ {
		reply = c.timed(func() model.Reply { return send(c.callers[(first+n)%len(c.callers)]) })
		if reply.Answered() {
			return reply, doubted
		}
		if time.Now().After(deadline) && !c.aborted.Swap(true) {
			c.t.Errorf("no answer in two minutes; the last reply was %v", reply)
		}
		doubted = doubted || reply.InDoubt()
		time.Sleep(25 * time.Millisecond)
	}
	return model.Reply{}, doubted
}

// perform does what the docs tell a caller to do: resend the same key, and end
// any doubt that is left with a void.
func (c *crowd) perform(op model.Op, first, attempts int) model.Reply {
	return c.resume(call{op: op, start: time.Since(c.began)}, first, attempts)
}

func (c *crowd) resume(made call, first, attempts int) model.Reply {
	op := made.op
	send := func(caller model.Caller) model.Reply { return caller.Send(op) }
	reply, doubted := c.retry(first, attempts, send)
	made.reply, made.doubted = reply, made.doubted || doubted
	if made.doubted && !made.reply.OK() && op.Type != "void" {
		if c.perform(c.void(op), first, 0).Code == "already_applied" {
			made.reply, _ = c.retry(first, 0, send)
		}
	}
	c.record(made)
	return made.reply
}

func (c *crowd) void(op model.Op) model.Op {
	return model.Op{Type: "void", Account: op.Account, Key: c.newKey(), Ref: op.Key}
}

// Every account and ref that a client names was acknowledged, so "not found"
// is never among the right answers.
var refusals = []string{
	"insufficient_funds", "account_closed", "hold_closed", "exceeds_remaining", "key_voided", "already_applied",
}

func (c *crowd) record(made call) {
	made.end = time.Since(c.began)
	expected := refusals
	if inTree(made.op.Account) {
		expected = slices.Concat(refusals, treeRefusals)
		if strings.HasPrefix(made.op.Ref, "§") {
			// The grant's period may have ended since it was read.
			expected = append(expected, "operation_not_found")
		}
	} else if made.op.Account == heavy || inMarket(made.op.Account) {
		// Releases and refunds are sent there although their originals may have been refused.
		expected = slices.Concat(refusals, []string{"operation_not_found"})
	}
	if reply := made.reply; reply.Answered() && !reply.OK() && !slices.Contains(expected, reply.Code) {
		c.t.Errorf("%+v: unexpected %v", made.op, reply)
	}
	if made.reply.OK() && !made.journal {
		c.acks.Add(1)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if inMarket(made.op.Account) {
		c.marketCalls = append(c.marketCalls, made)
	} else {
		c.calls = append(c.calls, made)
	}
}

// do performs an operation, now and then with no patience for a resend.
func (c *crowd) do(draw *rand.Rand, op model.Op) model.Reply {
	attempts := 0
	if draw.IntN(4) == 0 {
		attempts = 1
	}
	return c.perform(op, draw.IntN(2), attempts)
}

// batch sends operations together, so that they share a run, and then resends alone each that got no answer.
func (c *crowd) batch(draw *rand.Rand, ops []model.Op) {
	start, caller := time.Since(c.began), pick(draw, c.callers...)
	reply := c.timed(func() model.Reply { return caller.Batch(false, ops) })
	for i, op := range ops {
		result := reply
		if reply.OK() {
			result = reply.Results[i]
		}
		if result.Answered() {
			c.record(call{op: op, start: start, reply: result})
		} else {
			c.resume(call{op: op, start: start, doubted: result.InDoubt()}, i, 0)
		}
	}
}

// race performs two operations at once, on different instances.
func (c *crowd) race(one, other model.Op) {
	var both sync.WaitGroup
	both.Go(func() { c.perform(one, 0, 0) })
	both.Go(func() { c.perform(other, 1, 0) })
	both.Wait()
}

// recall returns an operation that was acknowledged at any time in the run.
func (c *crowd) recall(draw *rand.Rand, types ...string) (model.Op, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := draw.IntN(len(c.calls) + 1); i < len(c.calls); i++ {
		if made := c.calls[i]; made.reply.OK() && !made.journal && slices.Contains(types, made.op.Type) {
			return made.op, true
		}
	}
	return model.Op{}, false
}
