package faults

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// finds wants doctor's findings to be exactly those given, each as "level check". It returns their text.
func (r *rig) finds(want ...string) string {
	r.Helper()
	result := r.run("doctor", "--json")
	var report struct {
		Findings []struct{ Level, Check, Problem, Mend string }
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		r.Fatalf("doctor: %+v", result)
	}
	var got []string
	code := 0
	for _, f := range report.Findings {
		// The servers of the tests run without fsync.
		if !strings.Contains(f.Problem, "fsync off") {
			got = append(got, f.Level+" "+f.Check)
		}
		if f.Level != "note" {
			code = 1
		}
	}
	if !slices.Equal(got, want) || result.Code != code {
		r.Fatalf("doctor: want %q, got %+v", want, result)
	}
	return result.Stdout
}

func mentions(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("want %q in: %s", word, text)
		}
	}
}

func TestDoctorChangesNothingAndPassesASoundDeployment(t *testing.T) {
	r := newRig(t)
	mentions(t, r.finds(), "set fsync = on")
	equal(t, "tables", r.number("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), 0)
	equal(t, "keys in Redis", r.redis.Do("DBSIZE"), any(int64(0)))

	r.databaseURL = testbed.Postgres(t, "fsync=on").URL
	r.serve().open("acme", 100)
	testbed.Eventually(t, "the months to be made", func() bool { return r.monthsAhead() == 3 })
	equal(t, "doctor's result", r.run("doctor"), testbed.Result{Stdout: "Nothing needs mending.\n"})
	r.redis.Kill()
	equal(t, "exit code with Redis down", r.run("doctor").Code, 2)
}

func TestDoctorNamesEachFaultAndHowToMendIt(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	testbed.Eventually(t, "the months to be made", func() bool { return r.monthsAhead() == 3 })
	i.Stop()

	for _, c := range []struct{ fault, cure, finding, says string }{
		{"CONFIG SET maxmemory-policy allkeys-lru", "CONFIG SET maxmemory-policy volatile-lru", "warning eviction", "noeviction"},
		{"ACL SETUSER default -xtrim", "ACL SETUSER default +xtrim", "fatal rights", "XTRIM"},
		{"ACL SETUSER default -info", "ACL SETUSER default +info", "note redis", "allow INFO"},
		{"CONFIG SET maxmemory 1000", "CONFIG SET maxmemory 0", "warning memory", "raise maxmemory"},
	} {
		r.redis.Do(words(c.fault)...)
		mentions(t, r.finds(c.finding), c.says)
		r.redis.Do(words(c.cure)...)
	}
	mentions(t, r.run("doctor", "--ack", "journal").Stdout, "To mend: set appendonly yes")

	mend := r.makeReadOnly()
	r.finds("warning read_only")
	mend()

	r.exec("CREATE VIEW spend AS SELECT account, sum(delta) FROM runs GROUP BY 1")
	mentions(t, r.finds("warning dependents"), "the view spend")
	r.exec("DROP VIEW spend; UPDATE partition_cursors SET refusal = 'record 2 cannot be committed'")
	mentions(t, r.finds("warning halted"), "--discard-redis")
	r.exec("UPDATE partition_cursors SET refusal = ''")

	next := time.Now().UTC().AddDate(0, 0, 32-time.Now().UTC().Day())
	r.exec("DROP TABLE " + next.Format("entries_2006_01"))
	mentions(t, r.finds("warning months"), next.Format("2006-01"), "hotledger migrate")
	equal(t, "exit code of migrate", r.run("migrate").Code, 0)
	r.finds()

	r.exec("INSERT INTO hotledger_migrations (version_id, is_applied) VALUES (1000, true)")
	mentions(t, r.finds("fatal schema"), "later release")
	r.exec("CREATE SCHEMA other")
	r.setDefault("search_path = other")
	mentions(t, r.finds("fatal schema"), "search_path")
}

func words(command string) (all []any) {
	for word := range strings.FieldsSeq(command) {
		all = append(all, word)
	}
	return all
}

func TestDoctorComparesTheClocks(t *testing.T) {
	r := newRig(t)
	doctor := testbed.NewServer(t, "doctor").Use(testbed.WithClock(t, testbed.Binary(t), time.Hour))
	doctor.Args = []string{"doctor", "--redis", r.redisURL, "--postgres", r.databaseURL}
	doctor.Spawn()
	equal(t, "exit code", doctor.Wait(), 1)
	mentions(t, doctor.Log(), "Postgres's clock is", "Redis's clock is", "behind this host's", "NTP")
}

// There is no way back from the migration, so an instance that cannot serve must not get as far.
func TestInstanceThatCannotWorkDoesNotMigrate(t *testing.T) {
	r := newRig(t)
	old := r.serveBinary(format1(t))
	old.open("acme", 100)
	r.finds("note schema")
	old.Stop()
	r.redis.Do(words("ACL SETUSER narrow on >word ~* +@all -time")...)
	refusesToStart(t, r.prepare([]string{"--redis", "redis://narrow:word@" + r.redis.Addr}).Server, "TIME")
	old.Start()
	old.applies(debit("acme", "sale", 10), 90)
}

func TestRoleThatCannotCommitIsRefusedUntilItIsGranted(t *testing.T) {
	r := newRig(t)
	role, owner := r.databaseName()+"_service", *r
	r.exec("CREATE ROLE " + role + " LOGIN")
	r.databaseURL = strings.Replace(r.databaseURL, "postgres@", role+"@", 1)
	mentions(t, r.finds("fatal schema"), "hotledger migrate --grant "+role)
	grant := func() { equal(t, "exit code of migrate", owner.run("migrate", "--grant", role).Code, 0) }
	grant()
	r.finds()

	owner.exec(fmt.Sprintf("REVOKE INSERT ON incidents FROM %s", role))
	r.finds("warning rights")
	i := r.serve()
	mentions(t, i.Log(), `"level":"WARN"`, "INSERT on incidents")
	i.Stop()
	owner.exec(fmt.Sprintf("REVOKE INSERT ON flights FROM %s", role))
	refusesToStart(t, r.prepare().Server, "INSERT on flights")
	grant()
	r.finds()
}
