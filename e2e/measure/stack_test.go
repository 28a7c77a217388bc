package measure

import (
	"crypto/rand"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/baseline"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// startPostgres leaves every setting as Postgres ships it, fsync included.
func startPostgres(tb testing.TB) *testbed.PostgresServer {
	return testbed.Postgres(tb, append([]string{"fsync=on"}, postgresSettings...)...)
}

// stack is a service on stores of its own. In embedded mode it has only the service.
type stack struct {
	binary  string
	service *testbed.Server
	// peers are more instances on the same stores.
	peers          []*testbed.Server
	redis          *testbed.RedisServer
	postgres       *testbed.PostgresServer
	name, database string
	baseline       bool
}

// newStores starts an empty Redis, with AOF on, and creates an empty database.
func newStores(tb testing.TB, postgres *testbed.PostgresServer) *stack {
	s := &stack{postgres: postgres, name: "ledger_" + strings.ToLower(rand.Text()[:8])}
	s.redis = testbed.Redis(tb, "--appendonly", "yes", "--appendfsync", "everysec")
	s.database = strings.Replace(postgres.URL, "/postgres?", "/"+s.name+"?", 1)
	testbed.Exec(tb, postgres.URL, "CREATE DATABASE "+s.name)
	return s
}

func (s *stack) storeFlags() []string {
	return []string{"--redis", s.redis.URL, "--postgres", s.database}
}

// flagsFor returns those that the service needs to take some loads. Most loads meet its defaults.
func flagsFor(loads ...bench.Options) []string {
	if slices.ContainsFunc(loads, func(o bench.Options) bool { return o.Ack == ledger.AckJournal }) {
		return []string{"--allow-journal-ack"}
	}
	return nil
}

func startLedger(tb testing.TB, postgres *testbed.PostgresServer, flags ...string) *stack {
	return startBinary(tb, testbed.Binary(tb), postgres, flags...)
}

func startEmbedded(tb testing.TB, flags ...string) *stack {
	return startBinary(tb, testbed.Binary(tb), nil, flags...)
}

// startBinary runs on embedded stores if postgres is nil.
func startBinary(tb testing.TB, binary string, postgres *testbed.PostgresServer, flags ...string) *stack {
	s := &stack{}
	if postgres != nil {
		s = newStores(tb, postgres)
		flags = append(s.storeFlags(), flags...)
	}
	s.binary = binary
	s.service = s.serve(tb, flags...)
	return s
}

func (s *stack) serve(tb testing.TB, flags ...string) *testbed.Server {
	if profileDir != "" {
		flags = append(flags, "--pprof")
	}
	// Another commit may not know the flags that are being tried.
	if s.binary == testbed.Binary(tb) {
		flags = slices.Concat(flags, serveFlags)
	}
	return testbed.ServeBinary(tb, s.binary, flags...)
}

func (s *stack) instances() []*testbed.Server {
	return append([]*testbed.Server{s.service}, s.peers...)
}

func startBaseline(tb testing.TB, postgres *testbed.PostgresServer, name string, pool int) *stack {
	s := newStores(tb, postgres)
	s.baseline = true
	s.service = testbed.NewServer(tb, "bench")
	address := strings.TrimPrefix(s.service.URL, "http://")
	s.service.Args = append([]string{"bench", "baseline", name, "--port", testbed.Port(address)}, s.storeFlags()...)
	if name != baseline.NoOp {
		s.service.Args = append(s.service.Args, "--pool-size", strconv.Itoa(pool))
	}
	s.service.Spawn()
	testbed.Eventually(tb, "the baseline listens", func() bool {
		if !s.service.Running() {
			tb.Fatalf("baseline %s ended", name)
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return s
}

// discard frees the stack early, so that no vacuum, checkpoint or rewrite of
// its data falls into the next measurement.
func (s *stack) discard(tb testing.TB) {
	for _, instance := range s.instances() {
		instance.Kill()
	}
	if s.redis != nil {
		s.redis.Kill()
		testbed.Exec(tb, s.postgres.URL, "DROP DATABASE "+s.name+" WITH (FORCE)")
	}
}

// redisMB reads a field of Redis's INFO memory.
func (s *stack) redisMB(tb testing.TB, field string) float64 {
	if s.redis == nil {
		return 0
	}
	_, rest, _ := strings.Cut(fmt.Sprint(s.redis.Do("INFO", "memory")), field+":")
	var used float64
	_, err := fmt.Sscan(rest, &used)
	testbed.Must(tb, err)
	return used / 1e6
}

// number runs a query that gives one.
func (s *stack) number(tb testing.TB, query string) float64 {
	tb.Helper()
	return testbed.Query[float64](tb, s.database, query)
}
