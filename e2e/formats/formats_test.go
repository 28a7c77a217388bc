// Package formats opens the ledgers that earlier releases stored. Each folder of
// testdata is one release's set, and is never edited once that release is out:
//
//	embedded/        a data directory
//	postgres.sql     a database whose Redis is gone
//	journal.sql      a database, and in journal.jsonl the Redis that is ahead of it
//	*.script.jsonl   requests to send to them, and what the replies must contain
//
// `make pin` writes the set of this tree's schema, and its contract in e2e/contract.
// After a release, a change to a stored format needs a new migration, and so a new set.
package formats

import (
	"encoding/base64"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// partitions is the partition count of every set.
const partitions = 3

func TestStoredLedgersStillOpen(t *testing.T) {
	eachSet(t, func(t *testing.T, set string) {
		t.Run("embedded", func(t *testing.T) {
			carryOn(t, filepath.Join(set, "embedded.script.jsonl"), "--data-dir", dataDir(t, set))
		})
		t.Run("postgres", func(t *testing.T) {
			database := restore(t, filepath.Join(set, "postgres.sql"))
			carryOn(
				t,
				filepath.Join(set, "postgres.script.jsonl"),
				"--postgres",
				database,
				"--redis",
				testbed.Redis(t).URL,
			)
		})
		t.Run("journal", func(t *testing.T) {
			stores := unsynced(t, set)
			if audit(t, stores).Unsynced == 0 {
				t.Fatal("the journal holds nothing that the database lacks")
			}
			if report := carryOn(t, filepath.Join(set, "postgres.script.jsonl"), stores...); len(report.Incidents) > 0 {
				t.Errorf("Redis was rebuilt rather than continued: %+v", report.Incidents)
			}
		})
	})
}

// unsynced returns the flags of a set's database and of the Redis that is ahead of it.
func unsynced(t *testing.T, set string) []string {
	redis := testbed.Redis(t)
	for _, command := range readLines[[]any](t, filepath.Join(set, "journal.jsonl")) {
		for i, word := range command {
			if binary, isBinary := word.(map[string]any); isBinary {
				value, err := base64.StdEncoding.DecodeString(binary["base64"].(string))
				testbed.Must(t, err)
				command[i] = value
			}
		}
		redis.Do(command...)
	}
	return []string{"--postgres", restore(t, filepath.Join(set, "journal.sql")), "--redis", redis.URL}
}

// carryOn serves a stored ledger, plays its script, and audits the outcome.
func carryOn(t *testing.T, script string, stores ...string) reconcile.Report {
	server := testbed.Serve(
		t,
		append([]string{"--partitions", strconv.Itoa(partitions), "--request-timeout", "30s"}, stores...)...)
	for _, e := range readLines[exchange](t, script) {
		e.check(t, server.URL)
	}
	if code := server.Stop(); code != 0 {
		t.Errorf("the server exited with %d", code)
	}
	return audit(t, stores)
}

func audit(t *testing.T, stores []string) (report reconcile.Report) {
	t.Helper()
	result := testbed.Run(t, append([]string{"reconcile", "--json"}, stores...)...)
	if result.Code != 0 || json.Unmarshal([]byte(result.Stdout), &report) != nil || report.Entries == 0 {
		t.Fatalf("reconcile exited with %d:\n%s%s", result.Code, result.Stdout, result.Stderr)
	}
	return report
}

func restore(t *testing.T, dump string) (url string) {
	url = testbed.Database(t)
	output, err := exec.Command(testbed.Need(t, "psql"), "-X", "-q", "-v", "ON_ERROR_STOP=1", "-f", dump, url).
		CombinedOutput()
	if err != nil {
		t.Fatalf("restoring %s: %v\n%s", dump, err, output)
	}
	return url
}
