package deploy

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
)

func TestManualsCommandsRestoreADump(t *testing.T) {
	testbed.Need(t, "pg_restore")
	redis, database, empty := testbed.Redis(t), testbed.Database(t), testbed.Database(t)
	term := newTerminal(t, "REDIS="+redis.URL, "POSTGRES="+database)
	first := testbed.Serve(t, "--redis", redis.URL, "--postgres", database)
	c, kept := clientOf(t, first.URL, client.Config{}), client.NewKey()
	opens(t, c)
	spends(t, c, kept, 90, false)
	spends(t, c, "named", 80, false)
	term.run(printed(t, "operations.md", "Backing up Postgres"))
	spends(t, c, "lost", 70, false)
	first.Stop()
	// With its journal Redis could make up for what the dump lacks.
	for _, journal := range redis.Do("KEYS", "*:journal").([]any) {
		redis.Do("XTRIM", journal, "MAXLEN", 0)
	}

	term.env = append(term.env, "POSTGRES="+empty)
	term.run(printed(t, "operations.md", "Restoring Postgres"))
	second := testbed.NewServer(t, "serve", "--redis", redis.URL, "--postgres", empty)
	second.Spawn()
	c = clientOf(t, second.URL, client.Config{})
	testbed.Eventually(t, "the status says that Redis is ahead", func() bool {
		status, _ := term.try("curl -s " + second.URL + "/v1/status")
		return strings.Contains(status, "--discard-redis")
	})
	term.run(printed(t, "failures.md", "After a restore"))

	spends(t, c, kept, 90, true)
	spends(t, c, "named", 80, true)
	spends(t, c, "lost", 70, false)
	term.run(find(t, "`(hotledger reconcile --redis [^`]*)`", read(t, "../docs/operations.md"))[0])
}

func TestManualsCommandsRestoreADataDirectory(t *testing.T) {
	term := newTerminal(t)
	first := testbed.Serve(t, "--data-dir", filepath.Join(term.dir, "hotledger-data"))
	c := clientOf(t, first.URL, client.Config{})
	opens(t, c)
	spends(t, c, "kept", 90, false)
	first.Stop()
	term.run(printed(t, "operations.md", "The embedded stores") + "rm -r hotledger-data")

	c = clientOf(t, testbed.Serve(t, "--data-dir", filepath.Join(term.dir, "restored")).URL, client.Config{})
	spends(t, c, "kept", 90, true)
	spends(t, c, "new", 80, false)
}

func TestManualsCommandMovesADataDirectoryToPostgres(t *testing.T) {
	redis, database := testbed.Redis(t), testbed.Database(t)
	term := newTerminal(t, "REDIS="+redis.URL, "POSTGRES="+database)
	embedded := testbed.Serve(t, "--data-dir", filepath.Join(term.dir, "hotledger-data"))
	c := clientOf(t, embedded.URL, client.Config{})
	opens(t, c)
	spends(t, c, "kept", 90, false)
	embedded.Kill()
	term.run(printed(t, "operations.md", "Moving from the embedded stores"))

	c = clientOf(t, testbed.Serve(t, "--redis", redis.URL, "--postgres", database).URL, client.Config{})
	spends(t, c, "kept", 90, true)
	spends(t, c, "new", 80, false)
}
