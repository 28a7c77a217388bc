package formats

import (
	"flag"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/redis/go-redis/v9"

	"github.com/hotledger/hotledger/api"
	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/instance"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

var write = flag.Bool(
	"write",
	false,
	"write this tree's formats into the folder of testdata that has its schema's number",
)

func TestWrite(t *testing.T) {
	if !*write {
		t.Skip("only with -write")
	}
	set := filepath.Join("testdata", strconv.Itoa(persist.Schema))
	testbed.Must(t, os.RemoveAll(set))
	testbed.Must(t, os.Mkdir(set, 0o755))
	defer func() {
		if t.Failed() {
			_ = os.RemoveAll(set)
		}
	}()
	writeEmbedded(t, set)
	writeServers(t, set)
	contract, err := os.ReadFile("../../api/openapi.json")
	testbed.Must(t, err)
	testbed.Must(t, os.WriteFile(fmt.Sprintf("../contract/testdata/released-%d.json", persist.Schema), contract, 0o644))
}

func writeEmbedded(t *testing.T, set string) {
	dir := filepath.Join(set, "embedded")
	memory := cache.OpenEmbedded()
	defer memory.Close()
	db, err := persist.OpenEmbedded(t.Context(), dir)
	testbed.Must(t, err)
	defer db.Close()

	a := startAuthor(t, db, memory)
	a.past()
	a.future()
	testbed.Must(t, a.engine.Close(t.Context()))
	testbed.Must(t, os.Remove(filepath.Join(dir, "lock")))
	writeLines(t, filepath.Join(set, "embedded.script.jsonl"), a.script)
}

func writeServers(t *testing.T, set string) {
	server, database := testbed.Redis(t), testbed.Database(t)
	client, err := cache.Open(t.Context(), server.URL)
	testbed.Must(t, err)
	defer client.Close()
	db, err := persist.Open(t.Context(), database, persist.MinPoolSize)
	testbed.Must(t, err)
	defer db.Close()

	a := startAuthor(t, db, client)
	a.retired()
	a.past()
	dump(t, database, filepath.Join(set, "journal.sql"))
	// Many operations wait for their commit. A Redis that cannot trim keeps their
	// records all the same, as if the database had stood still since the dump.
	server.Do("ACL", "SETUSER", "default", "-xtrim")
	a.future()
	writeLines(t, filepath.Join(set, "journal.jsonl"), commandsThatRebuild(t, server.Addr))
	server.Do("ACL", "SETUSER", "default", "+xtrim")
	testbed.Must(t, a.engine.Close(t.Context()))
	dump(t, database, filepath.Join(set, "postgres.sql"))
	writeLines(t, filepath.Join(set, "postgres.script.jsonl"), a.script)
}

// startAuthor runs the service in this process, since the story sets its clock.
func startAuthor(t *testing.T, db *persist.DB, redis *cache.Cache) *author {
	a := &author{t: t, db: db, redis: redis}
	a.clock.Store(past.AddDate(0, -1, 0).UnixMilli())
	log := slog.New(slog.DiscardHandler)
	var err error
	a.engine, err = instance.Start(t.Context(), db, redis, engine.Config{MaxBacklog: 1000, Config: syncer.Config{
		Partitions: partitions, FlushInterval: 100 * time.Millisecond, Log: log,
		Retention:  cache.Retention{Keys: 2 * time.Minute, Claims: 2 * time.Minute, Accounts: 24 * time.Hour},
		Now:        func() time.Time { return time.UnixMilli(a.clock.Load()) },
		RedisClock: func() time.Time { return time.UnixMilli(a.clock.Load()) },
	}})
	testbed.Must(t, err)
	server := httptest.NewServer(
		api.New(a.engine, api.Config{Ack: ledger.AckDatabase, RequestTimeout: testbed.Patience, Log: log}),
	)
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

// clutter is the comments of a dump, and the commands that an older psql lacks.
var clutter = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)

func dump(t *testing.T, database, path string) {
	text, err := exec.Command(testbed.Need(t, "pg_dump"), "--no-owner", "--exclude-table-data=instances", database).
		Output()
	testbed.Must(t, err)
	testbed.Must(t, os.WriteFile(path, clutter.ReplaceAll(text, nil), 0o644))
}

// commandsThatRebuild copies a Redis as commands, which any version of Redis takes.
// A value that is not text is written as {"base64": ...}.
func commandsThatRebuild(t *testing.T, addr string) (commands [][]any) {
	ctx, client := t.Context(), redis.NewClient(&redis.Options{Addr: addr, Protocol: 2})
	defer client.Close()
	list := func(command ...any) []any {
		reply, err := client.Do(ctx, command...).Slice()
		testbed.Must(t, err)
		return reply
	}
	keys, err := client.Keys(ctx, "*").Result()
	testbed.Must(t, err)
	for _, key := range slices.Sorted(slices.Values(keys)) {
		if client.Type(ctx, key).Val() != "stream" {
			commands = append(commands, append([]any{"HSET", key}, list("HGETALL", key)...))
			continue
		}
		for _, message := range list("XRANGE", key, "-", "+") {
			id, fields := message.([]any)[0], message.([]any)[1].([]any)
			commands = append(commands, append([]any{"XADD", key, id}, fields...))
		}
	}
	for _, command := range commands {
		for i, word := range command {
			if !utf8.ValidString(word.(string)) {
				command[i] = map[string][]byte{"base64": []byte(word.(string))}
			}
		}
	}
	return commands
}
