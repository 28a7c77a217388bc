package faults

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// A scenario is one seeded run, which injects each of its faults `rounds` times.
type scenario func(t *testing.T, seed uint64, rounds int) score

var scenarios = []struct {
	name string
	play scenario
}{
	{"Sentinel", playSentinel},
	{"Cluster", playCluster},
	{"RedisKeepsItsData", playHarmless},
	{"OneRedisLosesData", playDestructive},
	{"Surroundings", playSurroundings},
	{"Upgrade", playUpgrade},
	{"SlotsMove", playResharding},
	{"RestoredBackup", playRestore},
}

func baseSeed(t *testing.T) uint64 {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("HOTLEDGER_TEST_SEED"), "1"), 10, 64)
	testbed.Must(t, err)
	return seed
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			t.Logf("%+v", s.play(t, baseSeed(t), 1))
		})
	}
}

func TestChaos(t *testing.T) {
	if os.Getenv("HOTLEDGER_TEST_CHAOS") != "1" {
		t.Skip("skipped: set HOTLEDGER_TEST_CHAOS=1 for the long fault suite")
	}
	scores := make(chan score, 100)
	t.Run("runs", func(runs *testing.T) {
		run := func(name string, play scenario, seed uint64, size int) {
			runs.Run(fmt.Sprint(name, "/seed", seed), func(t *testing.T) {
				t.Parallel()
				// By itself -failfast lets every parallel test go on.
				if runs.Failed() && flag.Lookup("test.failfast").Value.String() == "true" {
					t.SkipNow()
				}
				scores <- play(t, seed, size)
			})
		}
		for _, s := range scenarios {
			run(s.name, s.play, baseSeed(t)+1, 1)
		}
		for n := range uint64(chaosSeeds) {
			run("Seeded", playSeeded, baseSeed(t)+n, faultsPerSeed)
		}
	})
	close(scores)
	var total score
	for s := range scores {
		total.add(s)
	}
	for _, kind := range slices.Sorted(maps.Keys(total.kinds)) {
		fmt.Printf("%6d  %s\n", total.kinds[kind], kind)
	}
	fmt.Printf("faults injected: %d (Redis was rebuilt %d times)\n", total.faults, total.rebuilds)
	fmt.Printf("database ack:    %d acknowledged, %d lost\n", total.acked, total.lost)
	fmt.Printf("journal ack:     %d acknowledged, %d lost with Redis's data\n", total.journalAcked, total.journalLost)
	fmt.Printf("doubled:         %d\n", total.doubled)
	fmt.Printf("Porcupine:       %d calls checked\n", total.linearized)
	fmt.Printf("the tree:        %d operations played again on the model\n", total.replayed)
}

// trial is a run in progress.
type trial struct {
	*rig
	seed      uint64
	draw      *rand.Rand
	instances []*instance
	crowd     *crowd
	injected  int
	// upgrades says that the instances start as an earlier release.
	upgrades bool
	// kinds counts the faults by name.
	kinds map[string]int

	// primaries waits until Redis has settled after a fault.
	primaries func() []*testbed.RedisServer
	sentinels *sentinelSet
	// toSentinels is the second instance's way to the Sentinels.
	toSentinels []*proxy
	cluster     cluster
}

func newTrial(r *rig, seed uint64) *trial {
	return &trial{
		rig: r, seed: seed, draw: rand.New(rand.NewPCG(seed, 1<<32)), kinds: map[string]int{},
		primaries: func() []*testbed.RedisServer { return []*testbed.RedisServer{r.redis} },
	}
}

func newSingleTrial(t *testing.T, seed uint64) *trial {
	redis := testbed.Redis(t)
	tr := newTrial((&rig{T: t, redis: redis, redisURL: redis.URL}).withOwnPostgres(), seed)
	tr.add()
	tr.add()
	return tr
}

func (t *trial) add(flags ...string) {
	t.instances = append(t.instances, t.serve(forgetful, impatient, flags))
}

func playHarmless(t *testing.T, seed uint64, rounds int) score {
	return newSingleTrial(t, seed).play(harmless, rounds, false)
}

func playDestructive(t *testing.T, seed uint64, rounds int) score {
	return newSingleTrial(t, seed).play(slices.Concat(destructive, destructive, []fault{damagedRecord}), rounds, true)
}

func playSentinel(t *testing.T, seed uint64, rounds int) score {
	set := newSentinelSet(t)
	tr := newTrial((&rig{T: t, redisURL: set.url()}).withOwnPostgres(), seed)
	tr.sentinels, tr.primaries = set, set.primaries
	var addrs []string
	for _, sentinel := range set.sentinels {
		p := newProxy(t, sentinel.Addr, false)
		tr.toSentinels = append(tr.toSentinels, p)
		addrs = append(addrs, p.addr)
	}
	tr.add()
	tr.add("--redis", set.url(addrs...))
	return tr.play(slices.Concat(harmless, destructive, underSentinel), rounds, true)
}

func newClusterTrial(t *testing.T, seed uint64) *trial {
	r, c := newClusterRig(t)
	tr := newTrial(r, seed)
	tr.cluster, tr.primaries = c, c.primaries
	tr.add("--partitions", "6")
	tr.add("--partitions", "6")
	return tr
}

func playCluster(t *testing.T, seed uint64, rounds int) score {
	return newClusterTrial(t, seed).play(underCluster, rounds, true)
}

func playResharding(t *testing.T, seed uint64, rounds int) score {
	tr := newClusterTrial(t, seed)
	// A failover that load caused could lose data, which this run must not.
	for _, node := range tr.cluster.Nodes {
		node.Do("CONFIG", "SET", "cluster-replica-no-failover", "yes")
	}
	return tr.play([]fault{moveSlots}, 3*rounds, false)
}

func (t *trial) play(faults []fault, rounds int, redisLoses bool) score {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf(
				"to play this seed again:\nHOTLEDGER_TEST_SEED=%d go test ./e2e/faults -run TestPromisesHoldUnderFaults",
				t.seed,
			)
		}
	})
	t.crowd = newCrowd(t.instances, t.cluster.RedisCluster != nil)
	if !t.upgrades {
		t.crowd.plantTree(t.instances[0])
	}
	before := t.generations()
	stop := t.crowd.run(t.seed)
	t.progress()
	for range rounds {
		for _, n := range t.draw.Perm(len(faults)) {
			t.Logf("%5.1fs %s", time.Since(t.crowd.began).Seconds(), faults[n].name)
			faults[n].inject(t)
			t.count("real processes: " + faults[n].name)
			t.progress()
		}
	}
	t.primaries()
	t.reconciles() // under traffic
	stop()
	return t.finish(before, redisLoses)
}

func (t *trial) count(kind string) {
	t.injected++
	t.kinds[kind]++
}

func (t *trial) finish(generationsBefore int64, redisLost bool) score {
	s := t.judge(t.crowd, t.instances[0], redisLost)
	s.faults = t.injected
	s.kinds = t.kinds
	s.rebuilds = t.generations() - generationsBefore
	if t.upgrades {
		// An upgrade may rebuild Redis in the new format. Only a rebuild after a loss is an incident.
		s.rebuilds = t.number("SELECT count(*) FROM incidents")
	}
	if (s.rebuilds > 0) != redisLost {
		t.Errorf("Redis was rebuilt %d times; it lost data: %t", s.rebuilds, redisLost)
	}
	return s
}

// progress waits until the service, with no operator's help, has acknowledged
// more work.
func (t *trial) progress() {
	t.Helper()
	// In steps, so that only a standstill fails, and not a busy machine.
	for range 8 {
		goal := t.crowd.acks.Load() + 10
		testbed.Eventually(t.T, "10 more acknowledged operations", func() bool { return t.crowd.acks.Load() >= goal })
	}
}

// playRestore goes back to a backup. What was acknowledged after it is lost by
// the operator's choice; all else must stand, before and after.
func playRestore(t *testing.T, seed uint64, rounds int) score {
	tr := newSingleTrial(t, seed)
	tr.crowd = newCrowd(tr.instances, false)
	tr.crowd.plantTree(tr.instances[0])
	before := tr.generations()
	work := func() {
		tr.seed++
		defer tr.crowd.run(tr.seed)()
		tr.progress()
		tr.progress()
	}
	for range rounds {
		work()
		tr.awaitJobs(tr.instances[0])
		restore := tr.postgres.Backup()
		calls, marketCalls := len(tr.crowd.calls), len(tr.crowd.marketCalls)
		closing := tr.crowd.closing.Load()
		work()
		tr.awaitJobs(tr.instances[0])
		tr.awaitTrim()
		restore()
		tr.count("real processes: Postgres is restored from a backup")
		for _, i := range tr.instances {
			i.awaitHalt()
		}
		tr.reconciles("--repair", "--discard-redis")
		tr.crowd.calls, tr.crowd.follower = tr.crowd.calls[:calls], follower{}
		tr.crowd.marketCalls = tr.crowd.marketCalls[:marketCalls]
		tr.crowd.closing.Store(closing)
	}
	work()
	return tr.finish(before, true)
}
