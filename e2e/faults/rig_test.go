package faults

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/legacy"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/persist"
)

func TestMain(m *testing.M) {
	// The tests mostly wait, so more of them can run at once than there are cores.
	if err := flag.Set("test.parallel", "4"); err != nil {
		panic(err)
	}
	testbed.Main(m)
}

var (
	// unsynced keeps what is written in Redis alone.
	unsynced = []string{"--ack", "journal", "--flush-interval", "1h"}
	// forgetful has Redis drop keys and accounts within the span of a test.
	forgetful = []string{"--key-retention", "200ms", "--account-retention", "500ms"}
	impatient = []string{"--request-timeout", "1s"}
	// patient keeps a loaded machine from causing a 504 that the story does not expect.
	patient = []string{"--request-timeout", "50s"}
)

// rig is a pair of stores, for instances to be started on.
type rig struct {
	*testing.T
	redis *testbed.RedisServer
	// postgres is set if the test has a server of its own, to kill.
	postgres              *testbed.PostgresServer
	redisURL, databaseURL string
}

// newRig marks the test as parallel and gives it a Redis and a database.
func newRig(t *testing.T, redisArgs ...string) *rig {
	t.Parallel()
	redis := testbed.Redis(t, redisArgs...)
	return &rig{T: t, redis: redis, redisURL: redis.URL, databaseURL: testbed.Database(t)}
}

func (r *rig) withOwnPostgres() *rig {
	r.postgres = testbed.Postgres(r.T)
	r.databaseURL = r.postgres.URL
	return r
}

// instance is a running service, with the proxies that it reaches its stores by.
type instance struct {
	*testbed.Server
	model.Caller
	t              *testing.T
	toRedis, toSQL *proxy
}

// serve starts an instance. A later flag overrides an earlier one.
func (r *rig) serve(flags ...[]string) *instance {
	r.Helper()
	return r.serveBinary(testbed.Binary(r.T), flags...)
}

func (r *rig) serveBinary(binary string, flags ...[]string) *instance {
	r.Helper()
	i := r.prepare(flags...)
	i.Use(binary).Start()
	return i
}

// prepare is serve without the start.
func (r *rig) prepare(flags ...[]string) *instance {
	r.Helper()
	database, err := url.Parse(r.databaseURL)
	testbed.Must(r, err)
	toSQL := newProxy(r.T, database.Host, true)
	database.Host = toSQL.addr
	redisURL := r.redisURL
	var toRedis *proxy
	if r.redis != nil {
		toRedis = newProxy(r.T, r.redis.Addr, false)
		redisURL = "redis://" + toRedis.addr
	}
	i := prepare(
		r.T,
		slices.Concat(
			[]string{"--redis", redisURL, "--postgres", database.String()},
			patient,
			slices.Concat(flags...),
		)...)
	i.toRedis, i.toSQL = toRedis, toSQL
	return i
}

// prepare makes an instance that is not started yet.
func prepare(t *testing.T, flags ...string) *instance {
	t.Helper()
	server := testbed.NewServer(t, "serve", flags...)
	// An earlier release would refuse the flag, and ignores the variable.
	server.Env = append(server.Env, "HOTLEDGER_ALLOW_JOURNAL_ACK=true")
	return &instance{Server: server, Caller: model.Caller{URL: server.URL}, t: t}
}

func start(t *testing.T, flags ...string) *instance {
	t.Helper()
	i := prepare(t, flags...)
	i.Start()
	return i
}

func (i *instance) withAck(ack string) *instance {
	other := *i
	other.Ack = ack
	return &other
}

func (i *instance) open(id string, balance int64) {
	i.t.Helper()
	i.create(model.Spec{ID: id, Opening: balance})
}

func (i *instance) create(spec model.Spec) {
	i.t.Helper()
	if reply := i.insist(func() model.Reply { return i.Create(spec) }); !reply.OK() {
		i.t.Fatalf("creating %s: %v", spec.ID, reply)
	}
}

// insist repeats a request until it gets a success or a refusal.
func (i *instance) insist(send func() model.Reply) (reply model.Reply) {
	i.t.Helper()
	defer func() {
		if !reply.Answered() {
			i.t.Log("the last reply was", reply)
		}
	}()
	testbed.Eventually(i.t, "an answer", func() bool {
		reply = send()
		return reply.Answered()
	})
	return reply
}

func (i *instance) answer(op model.Op) model.Reply {
	i.t.Helper()
	return i.insist(func() model.Reply { return i.Send(op) })
}

// applies sends an operation until it is answered, and wants the given balance.
func (i *instance) applies(op model.Op, balance int64) model.Reply {
	i.t.Helper()
	reply := i.answer(op)
	if !reply.OK() || reply.Balance != balance {
		i.t.Fatalf("%+v: want a success that leaves %d, got %v", op, balance, reply)
	}
	return reply
}

func (i *instance) refuses(op model.Op, code string) {
	i.t.Helper()
	if reply := i.answer(op); reply.OK() || reply.Code != code {
		i.t.Fatalf("%+v: want %s, got %v", op, code, reply)
	}
}

func (i *instance) replays(op model.Op, first model.Reply) {
	i.t.Helper()
	if reply := i.answer(op); !reply.Replayed || reply.Status != first.Status || reply.Body != first.Body {
		i.t.Fatalf("%+v: want a replay of %v, got %v (replayed: %t)", op, first, reply, reply.Replayed)
	}
}

func (i *instance) shows(id string, balance int64) {
	i.t.Helper()
	if reply := i.insist(func() model.Reply { return i.Read(id) }); !reply.OK() || reply.Balance != balance {
		i.t.Fatalf("%s: want a balance of %d, got %v", id, balance, reply)
	}
}

type status struct {
	Writable   bool
	Backlog    int64
	Partitions []struct{ Problem string }
	Incidents  []struct{ Kind string }
}

func (i *instance) status() (s status) {
	i.t.Helper()
	testbed.Must(i.t, json.Unmarshal([]byte(i.insist(func() model.Reply { return i.Get("/v1/status") }).Body), &s))
	return s
}

// decode reads a path into a value.
func (i *instance) decode(path string, into any) {
	i.t.Helper()
	reply := i.insist(func() model.Reply { return i.Get(path) })
	if !reply.OK() {
		i.t.Fatalf("%s: %v", path, reply)
	}
	testbed.Must(i.t, json.Unmarshal([]byte(reply.Body), into))
}

func (i *instance) hadIncidents(kinds ...string) {
	i.t.Helper()
	var got []string
	for _, incident := range i.status().Incidents {
		got = append(got, incident.Kind)
	}
	if !slices.Equal(got, kinds) {
		i.t.Fatalf("incidents: got %v, want %v", got, kinds)
	}
}

// awaitProblem waits until the status and the gauge say that writes fail, and why.
func (i *instance) awaitProblem(reason string) {
	i.t.Helper()
	var last status
	defer func() {
		if i.t.Failed() {
			i.t.Logf("the last status was %+v", last)
		}
	}()
	testbed.Eventually(i.t, "a status that mentions "+reason, func() bool {
		last = i.status()
		return !last.Writable && len(last.Partitions) > 0 && strings.Contains(last.Partitions[0].Problem, reason) &&
			strings.Contains(i.Get("/metrics").Body, `hotledger_writable{partition="0"} 0`)
	})
}

func (i *instance) postedVersion(id string) int64 {
	i.t.Helper()
	var account struct {
		Posting struct {
			PostedVersion int64 `json:"posted_version"`
		}
	}
	testbed.Must(i.t, json.Unmarshal([]byte(i.insist(func() model.Reply { return i.Read(id) }).Body), &account))
	return account.Posting.PostedVersion
}

func (i *instance) drain() {
	i.t.Helper()
	testbed.Eventually(i.t, "an empty backlog", func() bool {
		s := i.status()
		return s.Writable && s.Backlog == 0
	})
}

func (r *rig) connect() *pgx.Conn {
	r.Helper()
	conn, err := pgx.Connect(context.Background(), r.databaseURL)
	testbed.Must(r, err)
	return conn
}

func (r *rig) exec(statements string) {
	r.Helper()
	conn := r.connect()
	defer conn.Close(context.Background())
	_, err := conn.Exec(r.Context(), statements)
	testbed.Must(r, err)
}

// number runs a statement that gives one number.
func (r *rig) number(query string, args ...any) (n int64) {
	r.Helper()
	conn := r.connect()
	defer conn.Close(context.Background())
	testbed.Must(r, conn.QueryRow(r.Context(), query, args...).Scan(&n))
	return n
}

func (r *rig) generations() int64 {
	table := "partition_cursors"
	if schema := r.schema(); schema < persist.Schema {
		table = legacy.CursorTable(schema)
	}
	return r.number("SELECT sum(generation)::bigint FROM " + table)
}

func (r *rig) schema() int64 {
	return r.number("SELECT max(version_id) FROM hotledger_migrations")
}

// stores waits until SQL has the given count of entries after the opening one,
// and then wants the balance, a sound history and a clean reconcile.
func (r *rig) stores(id string, balance, entries int64) {
	r.Helper()
	testbed.Eventually(r.T, fmt.Sprintf("%d entries of %s in SQL", entries, id), func() bool {
		return r.number("SELECT version FROM accounts WHERE id = $1", id) > entries
	})
	b := r.readBooks()
	b.checkHistories(r.T)
	if a := b[id]; a.balance != balance || a.version != entries+1 {
		r.Fatalf("SQL has %s at %d after %d entries, want %d after %d", id, a.balance, a.version-1, balance, entries)
	}
	r.reconciles()
}

func (r *rig) run(args ...string) testbed.Result {
	r.Helper()
	return testbed.Run(r.T, append(args, "--redis", r.redisURL, "--postgres", r.databaseURL)...)
}

// reconciles wants `hotledger reconcile` to end clean.
func (r *rig) reconciles(flags ...string) {
	r.Helper()
	if result := r.run(append([]string{"reconcile", "--json"}, flags...)...); result.Code != 0 {
		r.Fatalf("reconcile %v exited with %d:\n%.3000s%s", flags, result.Code, result.Stdout, result.Stderr)
	}
}

func (r *rig) redisHasKey(account, key string) bool {
	digest := journal.KeyID{Account: account, Key: key}.Digest()
	return slices.ContainsFunc(r.redis.Do("KEYS", "*:keys:*").([]any), func(name any) bool {
		return r.redis.Do("HEXISTS", name, digest) == int64(1)
	})
}

// forget waits until Redis has dropped a key.
func (r *rig) forget(account, key string) {
	r.Helper()
	testbed.Eventually(r.T, "Redis to drop the key "+key, func() bool { return !r.redisHasKey(account, key) })
}

func debit(account, key string, amount int64) model.Op {
	return model.Op{Type: "debit", Account: account, Key: key, Amount: amount}
}

func credit(account, key string, amount int64) model.Op {
	return model.Op{Type: "credit", Account: account, Key: key, Amount: amount}
}

func key(n int) string { return fmt.Sprint("key-", n) }

// together makes n calls, up to 200 at once.
func together(n int, call func(int) model.Reply) []model.Reply {
	replies, slots := make([]model.Reply, n), make(chan struct{}, 200)
	var calls sync.WaitGroup
	for i := range n {
		slots <- struct{}{}
		calls.Go(func() {
			replies[i] = call(i)
			<-slots
		})
	}
	calls.Wait()
	return replies
}

func later(call func() model.Reply) <-chan model.Reply {
	reply := make(chan model.Reply, 1)
	go func() { reply <- call() }()
	return reply
}

// tally counts the successes, and wants every other reply to have the code.
func tally(t testing.TB, replies []model.Reply, code string) (successes int64) {
	t.Helper()
	for _, reply := range replies {
		if reply.OK() {
			successes++
		} else if reply.Code != code || code == "" {
			t.Fatalf("unexpected reply %v", reply)
		}
	}
	return successes
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
