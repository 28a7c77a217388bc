package faults

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// fault breaks something under load, and mends what would not mend itself.
type fault struct {
	name   string
	inject func(*trial)
}

// Under these faults Redis keeps all that it was given.
var harmless = []fault{
	{"SIGKILL an instance", func(t *trial) { t.crash(t.instance().Process) }},
	{"SIGSTOP an instance", func(t *trial) { t.freeze(t.instance().Process) }},
	{"SIGTERM an instance", (*trial).restartInstance},
	{"SIGSTOP Redis", func(t *trial) { t.freeze(t.primary().Process) }},
	{"Redis refuses writes", func(t *trial) { t.configure("min-replicas-to-write", 9) }},
	{"Redis is out of memory", func(t *trial) { t.configure("maxmemory", 1) }},
	{"SCRIPT FLUSH", func(t *trial) { t.primary().Do("SCRIPT", "FLUSH") }},
	{"a script's reply is lost", func(t *trial) { t.loseReply(t.toRedis(), script) }},
	{"scripts arrive late", func(t *trial) { t.delay(t.toRedis(), script) }},
	lostCommitReply,
	{"a commit arrives late", func(t *trial) { t.delay(t.toSQL(), commit) }},
	{"an instance dies after its commit", (*trial).dieAfterCommit},
	{"Postgres crashes", func(t *trial) { t.crash(t.postgres.Process) }},
	{"SIGSTOP Postgres", func(t *trial) { t.freeze(t.postgres) }},
}

// Under these faults Redis loses data.
var destructive = []fault{
	flush,
	deleteKey,
	{"SIGKILL Redis", func(t *trial) { t.crash(t.primary().Process) }},
	{"Redis restarts from an old snapshot", (*trial).restartFromSnapshot},
	{"FLUSHALL with a commit on its way", (*trial).flushUnderCommit},
}

var underSentinel = []fault{
	{"the primary dies and Sentinel fails over", (*trial).failOver},
	{"failover to a stale replica, with the old primary still taking writes", (*trial).splitBrain},
	{"SIGKILL the replica", func(t *trial) { t.crash(t.sentinels.other(t.primary()).Process) }},
	{"SIGSTOP the replica", func(t *trial) { t.freeze(t.sentinels.other(t.primary()).Process) }},
	{"SIGKILL a Sentinel", (*trial).crashSentinel},
	{"SIGSTOP a Sentinel", func(t *trial) { t.freeze(pick(t.draw, t.sentinels.sentinels...).Process) }},
}

var underCluster = []fault{
	{"a primary dies and its replica takes over", (*trial).killClusterPrimary},
	flush, deleteKey, moveSlots, lostCommitReply,
	{"SIGKILL an instance", func(t *trial) { t.crash(t.instance().Process) }},
}

var (
	flush           = fault{"FLUSHALL", (*trial).flush}
	deleteKey       = fault{"one Redis key is deleted", (*trial).deleteKey}
	moveSlots       = fault{"a slot moves", (*trial).moveSlot}
	lostCommitReply = fault{"a commit's reply is lost", func(t *trial) { t.loseReply(t.toSQL(), commit) }}
)

// dwell lets a fault last: mostly within the request time-out of one
// second, sometimes past it.
func (t *trial) dwell() {
	time.Sleep(pick[time.Duration](t.draw, 50, 150, 400, 1300) * time.Millisecond)
}

func (t *trial) instance() *instance { return pick(t.draw, t.instances...) }

// primary returns a primary that holds a partition.
func (t *trial) primary() (node *testbed.RedisServer) {
	testbed.Eventually(t.T, "a primary with keys", func() bool {
		node = pick(t.draw, t.primaries()...)
		return node.Do("DBSIZE") != int64(0)
	})
	return node
}

// flush and deleteKey try again if they meet a failover that load has caused.
func (t *trial) flush() {
	testbed.Eventually(t.T, "a primary to be flushed", func() bool { return t.primary().Says("OK", "FLUSHALL") })
}

func (t *trial) deleteKey() {
	testbed.Eventually(t.T, "a key to be deleted", func() bool {
		node := t.primary()
		deleted, _ := node.Try("DEL", t.anyKey(node))
		return deleted == int64(1)
	})
}

func (t *trial) anyKey(node *testbed.RedisServer) any {
	return pick(t.draw, node.Do("KEYS", "*").([]any)...)
}

func (t *trial) toSQL() []*proxy { return []*proxy{t.instances[0].toSQL, t.instances[1].toSQL} }

func (t *trial) toRedis() []*proxy {
	if t.sentinels != nil {
		return t.sentinels.proxies
	}
	return []*proxy{t.instances[0].toRedis, t.instances[1].toRedis}
}

func (t *trial) crash(p *testbed.Process) {
	p.Kill()
	t.dwell()
	p.Start()
}

func (t *trial) freeze(p interface {
	Pause()
	Resume()
}) {
	p.Pause()
	defer p.Resume()
	t.dwell()
}

func (t *trial) restartInstance() {
	i := t.instance()
	equal(t.T, "exit code after SIGTERM", i.Stop(), 0)
	i.Start()
}

func (t *trial) configure(setting string, value int) {
	node := t.primary()
	node.Do("CONFIG", "SET", setting, value)
	t.dwell()
	node.Do("CONFIG", "SET", setting, 0)
}

// spring sets a trap on each proxy and waits for the first to catch something.
// It returns that proxy's place; the others let go.
func (t *trial) spring(proxies []*proxy, set func(*proxy) *trap) (int, *trap) {
	var traps []*trap
	for _, p := range proxies {
		traps = append(traps, set(p))
	}
	first := -1
	defer func() {
		for n, trap := range traps {
			if n != first {
				trap.release()
			}
		}
	}()
	testbed.Eventually(t.T, "a request to fall into the trap", func() bool {
		first = slices.IndexFunc(traps, func(trap *trap) bool { return isClosed(trap.sprung) })
		return first >= 0
	})
	return first, traps[first]
}

func (t *trial) loseReply(proxies []*proxy, of func(request) bool) {
	_, trap := t.spring(proxies, func(p *proxy) *trap { return p.swallow(of) })
	defer trap.release()
	t.dwell()
}

func (t *trial) delay(proxies []*proxy, of func(request) bool) {
	_, trap := t.spring(proxies, func(p *proxy) *trap { return p.delay(of) })
	defer trap.release()
	t.dwell()
}

func (t *trial) dieAfterCommit() {
	n, trap := t.spring(t.toSQL(), func(p *proxy) *trap { return p.swallow(commit) })
	defer trap.release()
	t.crash(t.instances[n].Process)
}

func (t *trial) flushUnderCommit() {
	t.primary()
	_, trap := t.spring(t.toSQL(), func(p *proxy) *trap { return p.delay(commit) })
	defer trap.release()
	t.flush()
	t.dwell()
}

func (t *trial) restartFromSnapshot() {
	node := t.primary()
	node.Do("SAVE")
	t.progress()
	node.Kill()
	node.Start()
	testbed.Must(t.T, os.Remove(filepath.Join(node.Dir, "dump.rdb")))
}

func (t *trial) failOver() {
	old := t.primary()
	old.Kill()
	t.sentinels.awaitPromotion(t.sentinels.other(old), func() {})
	old.Start()
}

// splitBrain keeps the news of a failover from the second instance, which goes
// on writing to the old primary until the Sentinels demote it.
func (t *trial) splitBrain() {
	old := t.primary()
	replica := t.sentinels.other(old)
	mend := cutReplication(old, replica)
	t.progress()
	for _, p := range t.toSentinels {
		defer p.deafen()()
	}
	t.sentinels.awaitPromotion(replica, func() {
		_, _ = t.sentinels.sentinels[0].Try("SENTINEL", "FAILOVER", "ledger") // refused while one is under way
	})
	mend()
	time.Sleep(time.Second)
}

func (t *trial) crashSentinel() {
	sentinel := pick(t.draw, t.sentinels.sentinels...)
	t.crash(sentinel.Process)
	hurry(sentinel)
}

func (t *trial) killClusterPrimary() {
	node := t.primary()
	node.Kill()
	testbed.Eventually(t.T, "a replica to take over", func() bool {
		primaries := 0
		for _, node := range t.cluster.Nodes {
			if node.IsPrimary() {
				primaries++
			}
		}
		return primaries == 3
	})
	t.dwell()
	node.Start()
}

func (t *trial) moveSlot() {
	from := t.primary()
	others := slices.DeleteFunc(t.primaries(), func(node *testbed.RedisServer) bool { return node == from })
	t.cluster.moveSlot(from.Do("CLUSTER", "KEYSLOT", t.anyKey(from)), from, pick(t.draw, others...), t.dwell)
}
