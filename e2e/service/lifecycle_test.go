package service

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// wantNoStart checks that serve ends with one line that names the cause, and no secret.
func wantNoStart(t *testing.T, cause string, flags ...string) {
	t.Helper()
	if !slices.Contains(flags, "--listen") {
		flags = append(flags, "--listen", "127.0.0.1:0")
	}
	got := testbed.Run(t, append([]string{"serve"}, flags...)...)
	if got.Code != 2 || got.Stdout != "" || strings.Count(got.Stderr, "\n") != 1 ||
		!strings.Contains(got.Stderr, cause) || strings.Contains(got.Stderr, "hush") {
		t.Errorf("serve %v: exit %d, want 2 and one line naming %q:\n%s%s",
			flags, got.Code, cause, got.Stdout, got.Stderr)
	}
}

func TestAWrongFlagGetsOneClearLine(t *testing.T) {
	t.Parallel()
	closed := testbed.FreeAddr(t)
	for cause, flags := range map[string][]string{
		"--lisen":           {"--lisen", "127.0.0.1:0"},
		"--ack":             {"--ack", "fast"},
		"--flush-interval":  {"--flush-interval", "soon"},
		"--request-timeout": {"--request-timeout", "0s"},
		"--max-backlog":     {"--max-backlog", "0"},
		"--partitions":      {"--partitions", "0"},
		"--postgres":        {"--redis", "redis://:hush@" + closed},
		"--redis":           {"--postgres", "postgres://app:hush@" + closed + "/db"},
		"--webhook-secret":  {"--webhook-url", "http://" + closed, "--webhook-secret", "hush!"},
		"--webhook-url":     {"--webhook-url", "nowhere", "--webhook-secret", webhookSecret},
		"missing.txt":       {"--api-keys", filepath.Join(t.TempDir(), "missing.txt")},
		"line 2":            {"--api-keys", keysFile(t, "ops admin hush-1\nbidder hush-2 spend\n")},
		"--no-auth":         {"--listen", "0.0.0.0:0"},
		"--api-keys":        {"--listen", ":0"},
	} {
		wantNoStart(t, cause, append(flags, "--data-dir", t.TempDir())...)
	}
	wantNoStart(t, "--data-dir", "--listen", "0.0.0.0:0", "--no-auth")
}

func TestABusyPortOrDataDirectoryGetsOneClearLine(t *testing.T) {
	t.Parallel()
	first := serve(t)
	addr := strings.TrimPrefix(first.URL, "http://")
	wantNoStart(t, addr, "--listen", addr, "--data-dir", t.TempDir())
	wantNoStart(t, first.DataDir, "--data-dir", first.DataDir)
	first.create(`{"id":"unharmed"}`)
	first.wantAccount("unharmed", 0, 1)
}

func TestAnUnreachableStoreGetsOneClearLineWithNoPassword(t *testing.T) {
	t.Parallel()
	closed, database := testbed.FreeAddr(t), testbed.Database(t)
	redis := testbed.Redis(t, "--requirepass", "hush")
	for name, start := range map[string]struct{ redis, postgres, cause string }{
		"Redis is down":        {"redis://:hush@" + closed, database, closed},
		"Postgres is down":     {redis.URL, "postgres://app:hush@" + closed + "/db", closed},
		"wrong password":       {"redis://:hush-not@" + redis.Addr, database, "password"},
		"malformed Redis":      {"redis://:hush%zz@" + closed, database, "URL"},
		"unknown Redis scheme": {"http://:hush@" + closed, database, "redis://"},
		"malformed Postgres":   {redis.URL, "postgres://app:hush%zz@" + closed + "/db", "URL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantNoStart(t, start.cause, "--redis", start.redis, "--postgres", start.postgres)
		})
	}
}

func TestFlagsComeFromTheEnvironmentAndLogsAreJSON(t *testing.T) {
	t.Parallel()
	server := testbed.NewServer(t, "serve")
	server.Env = []string{"HOTLEDGER_API_KEYS=" + keysFile(t, "ops admin hush")}
	server.Start()
	caller{t: t, Server: server}.send("GET /v1/status", "").refuses(ledger.Unauthorized, "API key")
	wantPrinted(t, "exit code", server.Stop(), "0")

	var announced []string
	for line := range strings.Lines(server.Log()) {
		var record struct{ Msg, URL string }
		testbed.Must(t, json.Unmarshal([]byte(line), &record))
		if record.Msg == "listening" {
			announced = append(announced, record.URL)
		}
	}
	wantPrinted(t, "announced", announced, "["+server.URL+"]")
}

func TestShutdownFinishesRequestsAndEndsStreams(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		c := serve(t, stores...)
		c.create(`{"id":"acme","opening_balance":100}`)
		stream := c.watch("acme")
		stream.until("acme", 100)
		conn, replies := c.begin("late", 12, "")
		c.receive(replies).is(http.StatusContinue) // The handler has begun to read.

		c.Signal(syscall.SIGTERM)
		_, err := io.ReadAll(stream.lines)
		testbed.Must(t, err)
		_, err = io.WriteString(conn, `{"amount":7}`)
		testbed.Must(t, err)
		c.receive(replies).is(http.StatusCreated)
		wantPrinted(t, "exit code", c.Wait(), "0")

		c.Start()
		c.wantAccount("acme", 93, 2)
	})
}

func TestShutdownFlushesTheJournal(t *testing.T) {
	t.Parallel()
	redis := testbed.Redis(t)
	c := serve(t, "--redis", redis.URL, "--postgres", testbed.Database(t), "--ack", "journal", "--flush-interval", "1h")
	c.create(`{"id":"acme","opening_balance":100}`)
	for i := range 20 {
		ack := c.post("acme/debits", fmt.Sprint(i), `{"amount":1}`).is(http.StatusCreated).header.Get("Hotledger-Ack")
		wantPrinted(t, "ack", ack, "journal")
	}
	testbed.Eventually(t, "the status to show the backlog", func() bool {
		return get[ledger.Status](c, "/v1/status").Backlog == 20
	})
	wantPrinted(t, "exit code", c.Stop(), "0")

	redis.Do("FLUSHALL")
	c.Start()
	c.wantAccount("acme", 80, 21)
}
