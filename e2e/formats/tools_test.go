package formats

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/internal/testbed"
)

// The sets have one of everything, so the commands that take a whole ledger are tried on them.

func eachSet(t *testing.T, test func(t *testing.T, set string)) {
	t.Helper()
	sets, _ := filepath.Glob("testdata/*")
	if len(sets) == 0 {
		t.Fatal("testdata has no set")
	}
	for _, set := range sets {
		t.Run(filepath.Base(set), func(t *testing.T) { test(t, set) })
	}
}

func dataDir(t *testing.T, set string) string {
	dir := t.TempDir()
	testbed.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(set, "embedded"))))
	return dir
}

// exits wants a command to end with a code, and to say something.
func exits(t *testing.T, code int, says string, args ...string) {
	t.Helper()
	if result := testbed.Run(t, args...); result.Code != code || !strings.Contains(result.Stdout+result.Stderr, says) {
		t.Fatalf("hotledger %v: want %d and %q, got %+v", args, code, says, result)
	}
}

func execute(t *testing.T, conn *pgx.Conn, statements string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statements)
	testbed.Must(t, err)
}

func number(t *testing.T, conn *pgx.Conn, query string) (n int64) {
	t.Helper()
	testbed.Must(t, conn.QueryRow(t.Context(), query).Scan(&n))
	return n
}

// serviceRole migrates a database, and returns its URL for a role that has only what `migrate --grant` gives.
func serviceRole(t *testing.T, database string) string {
	owner := testbed.Connect(t, database)
	role := owner.Config().Database + "_service"
	execute(t, owner, "CREATE ROLE "+role+" LOGIN")
	exits(t, 0, "can serve it", "migrate", "--postgres", database, "--grant", role)
	return strings.Replace(database, "postgres@", role+"@", 1)
}

func TestACopyOfADataDirectoryGivesTheSameReplies(t *testing.T) {
	eachSet(t, func(t *testing.T, set string) {
		database, redis := serviceRole(t, testbed.Database(t)), testbed.Redis(t)
		stores := []string{"--postgres", database, "--redis", redis.URL}
		command := append([]string{"copy", "--data-dir", dataDir(t, set)}, stores...)
		exits(t, 0, "--partitions 3", command...)
		exits(t, 0, "--partitions 3", command...)
		if report := carryOn(t, filepath.Join(set, "embedded.script.jsonl"), stores...); len(report.Incidents) > 0 {
			t.Errorf("the move was taken for a loss: %+v", report.Incidents)
		}
		exits(t, 2, "has taken writes since", command...)
	})
}

func TestAnInterruptedCopyLeavesNothingAndCanBeRepeated(t *testing.T) {
	const set = "testdata/2"
	database, dir := testbed.Database(t), dataDir(t, set)
	stores := []string{"--postgres", database, "--redis", testbed.Redis(t).URL}
	exits(t, 0, "schema", "migrate", "--postgres", database)
	blocker, watcher := testbed.Connect(t, database), testbed.Connect(t, database)
	// The tables are copied in the order of their names, so most have been when it gets here.
	execute(t, blocker, "BEGIN; LOCK past_settings IN SHARE MODE")
	command := exec.CommandContext(t.Context(), testbed.Binary(t), "copy", "--data-dir", dir, "--postgres", database)
	testbed.Must(t, command.Start())
	testbed.Eventually(t, "the copy to wait for the table", func() bool {
		return number(
			t,
			watcher,
			"SELECT count(*) FROM pg_locks WHERE relation = 'past_settings'::regclass AND NOT granted",
		) > 0
	})
	testbed.Must(t, command.Process.Kill())
	_ = command.Wait()
	execute(t, blocker, "COMMIT")

	if n := number(t, watcher, "SELECT count(*) FROM accounts"); n != 0 {
		t.Fatalf("%d accounts were left", n)
	}
	exits(t, 2, "copy has not finished", append([]string{"serve", "--listen", testbed.FreeAddr(t)}, stores...)...)
	exits(t, 2, "unfinished copy", "copy", "--data-dir", dataDir(t, "testdata/1"), "--postgres", database)
	exits(t, 0, "--partitions 3", "copy", "--data-dir", dir, "--postgres", database)
	carryOn(t, filepath.Join(set, "embedded.script.jsonl"), stores...)
}

func TestCopyRefusesWhatIsInUse(t *testing.T) {
	database, redis := testbed.Database(t), testbed.Redis(t)
	embedded := testbed.Serve(t)
	exits(t, 2, embedded.DataDir, "copy", "--data-dir", embedded.DataDir, "--postgres", database)
	embedded.Stop()
	exits(t, 2, "there is no ledger", "copy", "--data-dir", t.TempDir(), "--postgres", database)

	testbed.Serve(t, "--postgres", database, "--redis", redis.URL).Stop()
	exits(t, 2, "has another ledger", "copy", "--data-dir", embedded.DataDir, "--postgres", database)
	exits(
		t,
		2,
		"that Redis holds",
		"copy",
		"--data-dir",
		embedded.DataDir,
		"--postgres",
		testbed.Database(t),
		"--redis",
		redis.URL,
	)

	earlier := restore(t, "testdata/1/postgres.sql")
	exits(t, 2, "earlier release", "copy", "--data-dir", embedded.DataDir, "--postgres", earlier)
	if testbed.Query[int64](t, earlier, "SELECT max(version_id) FROM hotledger_migrations") != 1 {
		t.Error("a mistaken --postgres upgraded the ledger that it named")
	}
}

func TestCopyEndsByReconciling(t *testing.T) {
	database := testbed.Database(t)
	exits(t, 0, "schema", "migrate", "--postgres", database)
	testbed.Exec(t, database, `CREATE FUNCTION skim() RETURNS trigger LANGUAGE plpgsql
		AS $$ BEGIN NEW.balance := NEW.balance - 1; RETURN NEW; END $$;
		CREATE TRIGGER skim BEFORE INSERT ON accounts FOR EACH ROW WHEN (NEW.id = 'meter') EXECUTE FUNCTION skim()`)
	exits(t, 1, "meter", "copy", "--data-dir", dataDir(t, "testdata/2"), "--postgres", database)
}

func TestMigrateGrantsARightOnEveryTableAndNoneToChangeHistory(t *testing.T) {
	database := restore(t, "testdata/1/postgres.sql")
	service := testbed.Connect(t, serviceRole(t, database))
	const lacking = `SELECT count(*) FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p')
		AND NOT relispartition AND NOT has_table_privilege(oid, 'SELECT')`
	if n := number(t, service, lacking); n > 0 {
		t.Errorf("the role cannot read %d tables", n)
	}
	if _, err := service.Exec(t.Context(), "DELETE FROM runs"); err == nil {
		t.Error("the role can delete entries")
	}
	carryOn(
		t,
		"testdata/1/postgres.script.jsonl",
		"--postgres",
		service.Config().ConnString(),
		"--redis",
		testbed.Redis(t).URL,
	)
}

// The story ends in the year 2150, as if a clock had jumped there.
func TestMendTimeLeavesNoTimeAhead(t *testing.T) {
	eachSet(t, func(t *testing.T, set string) {
		servers := unsynced(t, set)
		if table := map[string]string{"testdata/2": "subtotals", "testdata/3": "rollups"}[set]; table != "" {
			const rollup = " SELECT 'epoch', 0, at, version, account, 'type', '' FROM runs ORDER BY at DESC LIMIT 1"
			execute(t, testbed.Connect(t, servers[1]), "INSERT INTO "+table+rollup)
		}
		for _, stores := range [][]string{{"--data-dir", dataDir(t, set)}, servers} {
			before := audit(t, stores)
			says := "stood at 2150-03-10"
			if set != "testdata/1" {
				says = "plan has had the allowance of a later period"
			}
			exits(t, 0, says, append([]string{"mend-time"}, stores...)...)
			exits(t, 0, "is not ahead", append([]string{"mend-time"}, stores...)...)
			if after := audit(t, stores); after.Entries < before.Entries+before.Unsynced || after.Unsynced > 0 {
				t.Errorf("%+v became %+v", before, after)
			}
		}
		// The times that are left out are those which a grant's giver may have chosen.
		testbed.Exec(t, servers[1], `DO $$ DECLARE c record; n bigint; BEGIN
			FOR c IN SELECT table_name, column_name FROM information_schema.columns
				WHERE table_schema = 'public' AND data_type = 'timestamp with time zone'
					AND column_name NOT IN ('starts_at', 'expires_at', 'due_at')
			LOOP
				EXECUTE format('SELECT count(*) FROM %I WHERE %I > now()', c.table_name, c.column_name) INTO n;
				ASSERT n = 0, format('%s.%s is ahead', c.table_name, c.column_name);
			END LOOP; END $$`)
	})
}

func TestACopiedDirectoryIsNeitherServedNorCopiedElsewhere(t *testing.T) {
	dir, database := dataDir(t, "testdata/2"), testbed.Database(t)
	place := testbed.Connect(t, database).Config().Database
	exits(t, 0, "can no longer be served", "copy", "--data-dir", dir, "--postgres", database)
	exits(t, 2, place, "serve", "--listen", testbed.FreeAddr(t), "--partitions", "3", "--data-dir", dir)
	exits(t, 2, place, "repartition", "2", "--data-dir", dir)
	exits(t, 1, place, "doctor", "--data-dir", dir)
	other := testbed.Database(t)
	exits(t, 2, place, "copy", "--data-dir", dir, "--postgres", other)

	// A directory that an earlier release copied has no mark, and gets one when the copy is repeated.
	testbed.Must(t, os.Remove(filepath.Join(dir, "moved-to")))
	exits(t, 0, "can no longer be served", "copy", "--data-dir", dir, "--postgres", database)
	exits(t, 2, place, "serve", "--listen", testbed.FreeAddr(t), "--partitions", "3", "--data-dir", dir)
}
