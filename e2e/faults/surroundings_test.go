package faults

import (
	"fmt"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// Under these faults Redis keeps its data, and what lies around it misbehaves.
var surroundings = []fault{
	{
		"an instance's clock steps by seconds",
		func(t *trial) { t.stepClock(pick[time.Duration](t.draw, -40, 40) * time.Second) },
	},
	{"an instance's clock jumps a year ahead", func(t *trial) { t.stepClock(year) }},
	{"an instance's clock jumps a year back", func(t *trial) { t.stepClock(-year) }},
	{"the link to Redis is slow", func(t *trial) { t.slow(t.toRedis()) }},
	{"the link to Postgres is slow", func(t *trial) { t.slow(t.toSQL()) }},
	{"the link to Redis is cut", func(t *trial) { t.cut(t.toRedis()) }},
	{"the link to Postgres is cut", func(t *trial) { t.cut(t.toSQL()) }},
	{"Postgres fails over to a synchronous standby", (*trial).failOverPostgres},
	{"Postgres is read-only", func(t *trial) { t.endure(t.makeReadOnly()) }},
	{"Postgres is full", func(t *trial) { t.endure(t.fillDisk()) }},
	{"an account's row is locked", func(t *trial) { t.endure(t.lockRow("hot")) }},
	{"statements time out", (*trial).timeOutStatements},
}

var damagedRecord = fault{"a record is damaged, and an operator discards it", (*trial).damageRecord}

func playSurroundings(t *testing.T, seed uint64, rounds int) score {
	return newSingleTrial(t, seed).play(surroundings, rounds, false)
}

// playUpgrade starts on an earlier release, ends its instances, and starts this one in their places.
func playUpgrade(t *testing.T, seed uint64, _ int) score {
	redis := testbed.Redis(t)
	tr := newTrial(&rig{T: t, redis: redis, redisURL: redis.URL, databaseURL: testbed.Database(t)}, seed)
	tr.upgrades = true
	from := pick(tr.draw, earlierReleases...)
	for range 2 {
		tr.instances = append(tr.instances, tr.serveBinary(from.binary(t), forgetful, impatient, partitions(3)))
	}
	return tr.play([]fault{{"an upgrade from an earlier release", (*trial).upgrade}}, 1, false)
}

func (t *trial) upgrade() {
	for _, i := range t.instances {
		if t.draw.IntN(2) == 0 {
			i.Stop()
		}
		i.Kill()
	}
	for _, i := range t.instances {
		i.Use(testbed.Binary(t.T)).Start()
	}
	t.progress()
	t.dwell()
	t.crowd.plantTree(t.instances[0])
}

func (t *trial) endure(mend func()) {
	defer mend()
	t.dwell()
}

func (t *trial) stepClock(offset time.Duration) {
	i, right := t.instance(), testbed.Binary(t.T)
	for _, binary := range []string{testbed.WithClock(t.T, right, offset), right} {
		i.Kill()
		i.Use(binary).Start()
		t.progress()
	}
}

// some returns one of two proxies, or both.
func (t *trial) some(proxies []*proxy) []*proxy {
	return pick(t.draw, proxies[:1], proxies[1:], proxies)
}

func (t *trial) slow(proxies []*proxy) {
	latency := pick[time.Duration](t.draw, 20, 200, 600) * time.Millisecond
	for _, p := range t.some(proxies) {
		p.slow(latency, time.Microsecond)
		defer p.slow(0, 0)
	}
	time.Sleep(2 * latency)
	t.dwell()
}

func (t *trial) cut(proxies []*proxy) {
	for _, p := range t.some(proxies) {
		p.refuse(true)
		defer p.refuse(false)
	}
	t.dwell()
}

// failOverPostgres lets the primary make commits that its standby never gets.
func (t *trial) failOverPostgres() {
	standby := t.postgres.Standby()
	t.progress()
	standby.Stop()
	var cancelled int64
	testbed.Eventually(t.T, "some waits to be cancelled", func() bool {
		cancelled += t.cancelWaits()
		return cancelled >= 5
	})
	t.postgres.Kill()
	standby.Start()
	standby.Promote()
	t.postgres, t.databaseURL = standby, standby.URL
	for _, p := range t.toSQL() {
		p.redirect(standby.Addr)
	}
}

func (t *trial) timeOutStatements() {
	defer t.onUpdate("PERFORM pg_sleep(0.02)")()
	t.postgres.Set("statement_timeout", "50ms")
	defer t.postgres.Set("statement_timeout", "0")
	t.dwell()
}

// damageRecord ends both instances, since each remembers the records that it wrote.
func (t *trial) damageRecord() {
	mend := t.fillDisk()
	testbed.Eventually(
		t.T,
		"a record that cannot be committed",
		func() bool { return t.instances[0].status().Backlog > 0 },
	)
	for _, i := range t.instances {
		i.Kill()
	}
	t.awaitNoSessions()
	last := t.redis.Do("XREVRANGE", t.journal(), "+", "-", "COUNT", 1).([]any)[0].([]any)[1].([]any)
	t.rewriteJournal(fmt.Sprint(last[:4]...), garble)
	mend()
	for _, i := range t.instances {
		i.Start()
	}
	t.instances[0].awaitHalt()
	t.reconciles("--repair", "--discard-redis")
}
