package faults

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

const (
	// faultsPerSeed keeps a run short enough for Porcupine, and for a person to replay.
	faultsPerSeed = 500
	chaosSeeds    = 10_000 / faultsPerSeed
)

// TestSeededFaults plays two seeds, or the one in HOTLEDGER_TEST_SEED.
func TestSeededFaults(t *testing.T) {
	t.Parallel()
	if os.Getenv("HOTLEDGER_TEST_SEED") != "" {
		t.Logf("%+v", playSeeded(t, baseSeed(t), faultsPerSeed))
		return
	}
	for _, seed := range []uint64{1, 4} {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			t.Logf("%+v", playSeeded(t, seed, 200))
		})
	}
}

// seeded is a run whose two instances live in the test's own process, behind
// seams. Its faults cost milliseconds, and several can be under way at once.
type seeded struct {
	*trial
	partitions int
	nodes      [2]node
	charger    *cardCharger
	// lead is how far the run's time is ahead of the real one.
	lead atomic.Int64
	// redisError is how far Redis's clock is from the run's.
	redisError atomic.Int64
	// snapshots are earlier contents of Redis.
	snapshots [][]any

	mu sync.Mutex
	// struck lists the faults so far, for the report of a failure.
	struck []string
}

// node is one instance, through all its restarts.
type node struct {
	addr           string
	server         *inprocess.Server
	toRedis, toSQL *seam
	clockError     atomic.Int64
}

// playSeeded injects so many faults. The seed also says whether Redis loses data,
// which it does in three runs of four, and whether there are several partitions.
func playSeeded(t *testing.T, seed uint64, faults int) score {
	redis, redisLoses := testbed.Redis(t), seed%4 != 0
	s := &seeded{
		trial:      newTrial(&rig{T: t, redis: redis, redisURL: redis.URL, databaseURL: testbed.Database(t)}, seed),
		partitions: []int{1, 3, 1}[seed%3],
	}
	t.Cleanup(s.explainFailure)
	s.charger = s.newCardCharger()
	for i := range s.nodes {
		n := &s.nodes[i]
		n.addr = testbed.FreeAddr(t)
		s.start(n)
		s.instances = append(s.instances, &instance{Caller: model.Caller{URL: n.server.URL}, t: t})
	}
	s.crowd = newCrowd(s.instances, s.partitions > 1)
	s.crowd.now = s.now
	s.crowd.plantTree(s.instances[0])
	before := s.generations()
	stopSpending := s.spendPrepaid()
	stop := s.crowd.run(seed)
	for s.total() < faults && !t.Failed() {
		s.inject(redisLoses)
		// The service must get on by itself, so a few more acks come before most faults.
		goal := s.crowd.acks.Load() + s.draw.Int64N(4)
		testbed.Eventually(t, "more acknowledged operations", func() bool { return s.crowd.acks.Load() >= goal })
	}
	s.mend()
	stop()
	stopSpending()
	s.checkTopUps()
	return s.finish(before, redisLoses)
}

func (s *seeded) explainFailure() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Failed() {
		s.Logf("the last faults were:\n%s", strings.Join(s.struck[max(0, len(s.struck)-10):], "\n"))
		s.Logf("to play this seed again:\nHOTLEDGER_TEST_SEED=%d go test ./e2e/faults -run TestSeededFaults", s.seed)
	}
}

func (s *seeded) now() time.Time { return time.Now().Add(time.Duration(s.lead.Load())) }

func (s *seeded) clock(wrongBy *atomic.Int64) func() time.Time {
	return func() time.Time { return s.now().Add(time.Duration(wrongBy.Load())) }
}

func (s *seeded) start(n *node) {
	database, err := url.Parse(s.databaseURL)
	testbed.Must(s, err)
	strike := func(store string) func(mishap, callKind) {
		return func(m mishap, kind callKind) { s.note(store+": "+m.name, string(kind)) }
	}
	n.toRedis = newSeam(s.T, s.redis.Addr, speakRedis, strike("Redis"))
	n.toSQL = newSeam(s.T, database.Host, speakPostgres, strike("Postgres"))
	database.Host = n.toSQL.Addr().String()
	n.server = inprocess.Start(s.T, inprocess.Options{
		Addr:           n.addr,
		Redis:          "redis://" + n.toRedis.Addr().String(),
		Postgres:       database.String(),
		Partitions:     s.partitions,
		Now:            s.clock(&n.clockError),
		RedisClock:     s.clock(&s.redisError),
		RequestTimeout: time.Second,
		Jobs:           true,
		WebhookURLs:    []string{s.charger.URL + "#types=available.low"},
	})
}

func (s *seeded) note(kind, detail string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count("one process: " + kind)
	s.struck = append(s.struck, strings.TrimSuffix(kind+", on "+detail, ", on "))
}

func (s *seeded) total() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.struck)
}

func (s *seeded) inject(redisLoses bool) {
	n := &s.nodes[s.draw.IntN(len(s.nodes))]
	switch roll := s.draw.IntN(1000); {
	case roll < 440:
		kind := pick(s.draw, decidingCall, decidingCall, decidingCall, otherScript, otherScript, resetCall)
		n.toRedis.arm(kind, drawMishap(s.draw, 2))
	case roll < 820:
		kind := pick(s.draw, commitCall, commitCall, commitCall, otherQuery, otherQuery, fenceCall)
		n.toSQL.arm(kind, drawMishap(s.draw, 6))
	case roll < 880:
		s.stepClock(n)
	case roll < 890:
		n.toRedis.sever()
		n.toSQL.sever()
		n.server.Kill()
		s.note("an instance crashes and restarts", "")
		s.start(n)
	case redisLoses:
		s.damageRedis()
	}
}

// drawMishap breaks a connection once in so many times, since a new one to Postgres is costly.
func drawMishap(draw *rand.Rand, breaksOneIn int) mishap {
	// The longer waits outlast Redis's memory of a key, and a few the request too.
	wait := pick[time.Duration](draw, 2, 5, 10, 20, 50, 250) * time.Millisecond
	if draw.IntN(200) == 0 {
		wait = 1200 * time.Millisecond
	}
	if draw.IntN(breaksOneIn) == 0 {
		return pick(draw,
			mishap{name: "a call is lost", dropped: true, cuts: true},
			mishap{name: "a reply is lost", cuts: true},
			mishap{name: "a call arrives after its sender gave up", abandons: true, early: 3 * wait})
	}
	return pick(draw,
		mishap{name: "an error before the effect", dropped: true, fails: true, pick: draw.IntN(1000)},
		mishap{name: "an error after the effect", fails: true},
		mishap{name: "a call is late", early: wait},
		mishap{name: "a reply is late", late: wait})
}

// maxClockError keeps any two clocks within the minute that writes allow.
const maxClockError = 25 * time.Second

func (s *seeded) stepClock(n *node) {
	slight := s.draw.Int64N(int64(2*maxClockError)) - int64(maxClockError)
	switch roll := s.draw.IntN(10); {
	case roll < 3:
		n.clockError.Store(slight)
		s.note("an instance's clock steps by seconds", "")
	case roll < 5:
		s.redisError.Store(slight)
		s.note("Redis's clock steps by seconds", "")
	case roll < 7:
		// Writes are refused meanwhile, so this one is soon put right.
		wrong := pick(s.draw, &n.clockError, &s.redisError)
		wrong.Store(int64(pick(s.draw, -1, 1, -24*365, 24*365) * int(time.Hour)))
		s.note("one clock jumps by an hour or a year", "")
		time.Sleep(20 * time.Millisecond)
		wrong.Store(0)
	default:
		s.lead.Add(int64(pick(s.draw, time.Minute, 10*time.Minute, time.Hour, 7*time.Hour)))
		s.note("all clocks step ahead together", "")
	}
}

// Scripts make a snapshot and its return atomic, as a failover is.
const (
	takeSnapshot = `local all = {}
		for _, key in ipairs(redis.call("KEYS", "*")) do table.insert(all, key) table.insert(all, redis.call("DUMP", key)) end
		return all`
	restoreSnapshot = `for _, key in ipairs(redis.call("KEYS", "*")) do redis.call("DEL", key) end
		for i = 1, #ARGV, 2 do redis.call("RESTORE", ARGV[i], 0, ARGV[i + 1]) end
		return 0`
	deleteOneKey = `local keys = redis.call("KEYS", "*")
		table.sort(keys)
		return #keys > 0 and redis.call("DEL", keys[ARGV[1] % #keys + 1]) or 0`
)

func (s *seeded) damageRedis() {
	roll := s.draw.IntN(10)
	n := s.draw.IntN(1000)
	switch {
	case roll < 1:
		s.redis.Do("FLUSHALL")
		s.note("Redis is emptied", "")
	case roll < 2:
		if s.redis.Do("EVAL", deleteOneKey, 0, n) == int64(1) {
			s.note("one Redis key is deleted", "")
		}
	case roll < 4 && len(s.snapshots) > 0:
		s.restore(s.snapshots[n%len(s.snapshots)], "Redis is rolled back far")
	case roll < 7:
		// A replica that lags by a record or two may still be in step with SQL.
		snapshot := s.snapshot()
		time.Sleep(time.Duration(n%8) * time.Millisecond)
		s.restore(snapshot, "Redis is rolled back by milliseconds")
	default:
		s.snapshots = append(s.snapshots[max(0, len(s.snapshots)-3):], s.snapshot())
	}
}

func (s *seeded) snapshot() []any { return s.redis.Do("EVAL", takeSnapshot, 0).([]any) }

func (s *seeded) restore(snapshot []any, kind string) {
	s.redis.Do(append([]any{"EVAL", restoreSnapshot, 0}, snapshot...)...)
	s.note(kind, "")
}

// mend ends the faults, and puts every clock past the latest time that any has given the ledger.
func (s *seeded) mend() {
	for i := range s.nodes {
		s.nodes[i].toRedis.disarm()
		s.nodes[i].toSQL.disarm()
		s.nodes[i].clockError.Store(0)
	}
	s.redisError.Store(0)
	s.lead.Add(int64(2 * maxClockError))
}
