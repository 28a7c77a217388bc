package faults

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// refusesToStart wants one line that names the cause and gives away no password.
func refusesToStart(t *testing.T, server *testbed.Server, cause string) {
	t.Helper()
	server.Spawn()
	equal(t, "exit code", server.Wait(), 2)
	said := strings.TrimSpace(server.Log())
	if !strings.Contains(said, cause) || strings.Contains(said, "secret") || strings.Contains(said, "\n") {
		t.Fatalf("want one line about %q with no password, got:\n%s", cause, said)
	}
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	for _, mode := range []string{"exec", "cache_describe"} {
		t.Run(mode, func(t *testing.T) { spendThroughPgBouncer(t, mode) })
	}
}

func spendThroughPgBouncer(t *testing.T, mode string) {
	r := newRig(t)
	// Two server connections for two instances, so that each changes hands often.
	r.databaseURL = testbed.PgBouncer(t, r.databaseURL, "default_pool_size = 2") + "&default_query_exec_mode=" + mode
	both := []*instance{r.serve(), r.serve()}
	both[0].open("acme", 300)
	replies := together(400, func(n int) model.Reply { return both[n%2].Send(debit("acme", key(n), 1)) })
	equal(t, "successes", tally(t, replies, "insufficient_funds"), 300)
	r.redis.Do("FLUSHALL")
	both[1].applies(credit("acme", "after", 5), 5)
	equal(t, "status of the history", both[0].Get("/v1/accounts/acme/entries").Status, 200)
	r.stores("acme", 5, 301)
}

func TestStartWarnsAboutRiskyRedisSettings(t *testing.T) {
	for name, c := range map[string]struct {
		redis, flags []string
		evict, aof   bool
	}{
		"safe under the database ack": {},
		"evicts":                      {redis: []string{"--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru"}, evict: true},
		"journal ack without AOF":     {flags: []string{"--ack", "journal"}, aof: true},
		"journal ack allowed":         {flags: []string{"--allow-journal-ack"}, aof: true},
		"journal ack with AOF":        {redis: []string{"--appendonly", "yes"}, flags: []string{"--ack", "journal"}},
		"CONFIG is blocked":           {redis: []string{"--rename-command", "CONFIG", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			i := newRig(t, c.redis...).serve([]string{"--allow-journal-ack=false"}, c.flags)
			i.open("acme", 1)
			warns := func(about string) bool {
				return slices.ContainsFunc(strings.Split(i.Log(), "\n"), func(text string) bool {
					var line struct{ Level, Msg string }
					return json.Unmarshal([]byte(text), &line) == nil && line.Level == "WARN" &&
						strings.Contains(line.Msg, about)
				})
			}
			equal(t, "warns about eviction", warns("evict"), c.evict)
			equal(t, "warns about AOF", warns("AOF"), c.aof)
		})
	}
}
