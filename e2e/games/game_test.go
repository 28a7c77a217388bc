package games

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// An object is the JSON body of a request.
type object map[string]any

// A game is one ledger, whose clock only the game moves, and all that was sent to it.
type game struct {
	*testing.T
	random     *rand.Rand
	clock      *atomic.Int64
	partitions int
	stores     stores
	service    model.Caller
	server     *inprocess.Server

	accounts []account
	// applied has the operations that succeeded, in order. keyCount numbers the keys.
	applied  []receipt
	keyCount int
	// entries is the feed as far as it has been read, and feedCursor the place after them.
	entries    []entry
	feedCursor string

	// transcript has each request and its reply, for the report of a failure.
	transcript []string
	seen       map[string]int
}

func newGame(t *testing.T, seed uint64) *game {
	g := &game{T: t, random: rand.New(rand.NewPCG(seed, 0)), clock: new(atomic.Int64), seen: map[string]int{}}
	g.partitions = pick(g, 1, 2, 3, 3)
	g.setClock(january.Add(20 * day))
	return g
}

func (g *game) now() time.Time { return time.UnixMilli(g.clock.Load()).UTC() }

func (g *game) setClock(to time.Time) { g.clock.Store(to.UnixMilli()) }

func (g *game) wait(span time.Duration) { g.setClock(g.now().Add(span)) }

func (g *game) explainFailure() {
	if g.Failed() {
		g.Logf("the game, with %d partitions, was:\n%s", g.partitions, strings.Join(g.transcript, "\n"))
	}
}

// stores says where a ledger is: in a data directory, or else in Redis and Postgres.
type stores struct{ dataDir, redis, postgres string }

func newServers(t *testing.T) stores {
	return stores{redis: testbed.Redis(t).URL, postgres: testbed.Database(t)}
}

func (s stores) flags() []string {
	if s.dataDir != "" {
		return []string{"--data-dir", s.dataDir}
	}
	return []string{"--redis", s.redis, "--postgres", s.postgres}
}

// serve runs an instance for one part of the game. The part is a subtest, whose end stops the instance.
func (g *game) serve(name string, on stores, part func()) {
	whole := g.T
	passed := whole.Run(name, func(t *testing.T) {
		server := inprocess.Start(t, inprocess.Options{
			Addr:           testbed.FreeAddr(t),
			DataDir:        on.dataDir,
			Redis:          on.redis,
			Postgres:       on.postgres,
			Partitions:     g.partitions,
			Now:            g.now,
			RedisClock:     g.now,
			RequestTimeout: testbed.Patience,
			Jobs:           true,
			WebhookURLs:    []string{receiverThatIsDown(t)},
		})
		g.T, g.stores, g.service = t, on, model.Caller{URL: server.URL}
		g.server = server
		part()
	})
	g.T = whole
	if !passed {
		g.FailNow()
	}
}

// command runs the binary, which must succeed.
func (g *game) command(name string, flags ...string) {
	g.Helper()
	result := testbed.Run(g, append([]string{name}, flags...)...)
	if result.Code != 0 {
		g.Fatalf("hotledger %s ended with %d:\n%s%s", name, result.Code, result.Stdout, result.Stderr)
	}
}

// call sends a request until it gets an answer. A step of the clock can overtake a request, which then gets 503.
func (g *game) call(method, path, key string, body any) model.Reply {
	g.Helper()
	deadline := time.Now().Add(testbed.Patience)
	for {
		reply := g.service.Do(method, path, key, body)
		if method != http.MethodGet {
			line := fmt.Sprintf("%s %s %s %s %s", timeText(g.now()), method, path, key, jsonText(body))
			g.transcript = append(g.transcript, fmt.Sprintf("%s\n\t%.400s", line, strings.TrimSpace(reply.String())))
		}
		if reply.Answered() && reply.Status < http.StatusInternalServerError {
			return reply
		}
		if reply.Answered() || time.Now().After(deadline) {
			g.Fatalf("%s %s: %v", method, path, reply)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// read decodes the reply to a GET, which must succeed.
func read[T any](g *game, path string) T {
	g.Helper()
	reply := g.call(http.MethodGet, path, "", nil)
	if !reply.OK() {
		g.Fatalf("%s: %v", path, reply)
	}
	return decode[T](g, reply)
}

func decode[T any](g *game, reply model.Reply) (value T) {
	g.Helper()
	testbed.Must(g, json.Unmarshal([]byte(reply.Body), &value))
	return value
}

// page is the part of a list's reply that the games read.
type page[T any] struct {
	Data []T
	Next string
	More bool
}

func accountPath(id string) string { return "/v1/accounts/" + url.PathEscape(id) }

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func jsonText(value any) string { return string(testbed.MustGet(json.Marshal(value))) }

func pick[T any](g *game, from ...T) T { return from[g.random.IntN(len(from))] }

// oneIn is true once in so many draws.
func (g *game) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *game) between(low, high int) int { return low + g.random.IntN(high-low+1) }
