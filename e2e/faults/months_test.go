package faults

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

func day(month time.Month, day, hour int) time.Time {
	return time.Date(2025, month, day, hour, 0, 0, 0, time.UTC)
}

// spendAt debits 10 from acme at a past time, by the release that took its instance's clock for the ledger's.
func (r *rig) spendAt(then time.Time, key string) {
	r.Helper()
	old := r.serveBinary(testbed.WithClock(r.T, format1(r.T), time.Until(then)))
	old.open("acme", 100)
	equal(r.T, "code of the debit", old.answer(debit("acme", key, 10)).Code, "")
	old.Stop()
}

// runBinary is run for another binary. It wants the command to succeed.
func (r *rig) runBinary(binary string, args ...string) {
	r.Helper()
	command := testbed.NewServer(r.T, args[0]).Use(binary)
	command.Args = append(args, "--redis", r.redisURL, "--postgres", r.databaseURL)
	command.Spawn()
	equal(r.T, "exit code of "+args[0], command.Wait(), 0)
}

// retires returns the folder of the files.
func (r *rig) retires(before string) string {
	r.Helper()
	dir := r.TempDir()
	if result := r.run("retire", "--before", before, "--to", dir); result.Code != 0 {
		r.Fatalf("retire: %+v", result)
	}
	return dir
}

func unpack(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	testbed.Must(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	testbed.Must(t, err)
	text, err := io.ReadAll(reader)
	testbed.Must(t, err)
	return string(text)
}

// stayApplied resends debits of spendAt to an instance whose Redis knows nothing of them.
func (r *rig) stayApplied(keys ...string) {
	r.Helper()
	r.redis.Do("FLUSHALL")
	i := r.serve()
	for _, key := range keys {
		i.refuses(debit("acme", key, 10), "already_applied")
	}
	i.Stop()
}

// spendThenAge leaves a debit of this release's own format at a past time, and one in the present.
// Unlike a key of format 1, that one has only the start of history to say that its run is gone.
func (r *rig) spendThenAge(then time.Time, key string) {
	r.Helper()
	i := r.serve()
	i.open("acme", 100)
	i.applies(debit("acme", key, 10), 90)
	i.Stop()
	r.age(then)
	i = r.serve()
	i.applies(debit("acme", "kept", 10), 80)
	i.Stop()
}

// age moves all that a stopped ledger has to a past time.
func (r *rig) age(then time.Time) {
	r.exec(strings.ReplaceAll(`SELECT add_entries_month(THEN);
		UPDATE runs SET at = THEN; UPDATE keys SET at = THEN; UPDATE commits SET at = THEN, first_at = THEN;
		UPDATE accounts SET created_at = THEN, updated_at = THEN`, "THEN", "'"+then.Format(time.RFC3339)+"'"))
	r.redis.Do("FLUSHALL")
}

func TestMonthThatIsMadeAgainBringsNoKeyBack(t *testing.T) {
	for name, drop := range map[string]func(*rig){
		"retired":         func(r *rig) { r.retires("2025-02") },
		"dropped by hand": func(r *rig) { r.exec("DROP TABLE entries_2025_01") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.spendThenAge(day(time.January, 15, 0), "sale")
			drop(r)
			r.runBinary(testbed.WithClock(t, testbed.Binary(t), time.Until(day(time.January, 15, 0))), "migrate")
			equal(t, "tables of January", r.number("SELECT count(to_regclass('entries_2025_01'))"), 1)
			r.stayApplied("sale")
			r.reconciles()
			r.retires("2025-02")
			r.stayApplied("sale")
		})
	}
}

func TestKeysOfAMonthDroppedByHandBetweenOthersNeverApplyAgain(t *testing.T) {
	r := newRig(t)
	r.spendThenAge(day(time.February, 15, 0), "sale")
	r.exec("SELECT add_entries_month('2025-01-15'); DROP TABLE entries_2025_02")
	r.stayApplied("sale")
}

func TestUpgradeRecordsAMonthThatWasRetiredAndMadeAgain(t *testing.T) {
	r := newRig(t)
	old := r.serveBinary(format2(t))
	old.open("acme", 100)
	old.applies(debit("acme", "sale", 10), 90)
	old.Stop()
	r.age(day(time.January, 15, 0))
	r.runBinary(format2(t), "retire", "--before", "2025-02", "--to", t.TempDir())
	r.exec("SELECT add_entries_month('2025-01-15')")
	r.stayApplied("sale")
}

func TestRoleThatMayOnlyReadCanCallNoFunction(t *testing.T) {
	r := newRig(t)
	r.serveBinary(format2(t)).Stop()
	reader, writer := r.databaseName()+"_reader", r.databaseName()+"_writer"
	r.exec("CREATE ROLE " + reader + "; GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + reader)
	r.exec("CREATE ROLE " + writer + " LOGIN")
	r.runBinary(format2(t), "migrate", "--grant", writer)
	equal(t, "exit code of migrate", r.run("migrate").Code, 0)

	const callable = `SELECT count(*) FROM pg_proc
		WHERE pronamespace = 'public'::regnamespace AND has_function_privilege($1, oid, 'EXECUTE')`
	equal(t, "functions that the reader may call", r.number(callable, reader), 0)
	equal(t, "functions that the service may call", r.number(callable, writer), 2)
	r.finds()
	r.exec("GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO PUBLIC")
	said := r.finds("warning rights")
	equal(t, "doctor names every function", r.number(`SELECT count(*) FROM pg_proc
		WHERE pronamespace = 'public'::regnamespace AND strpos($1, proname) = 0`, said), 0)
}

// useChineseDates has Postgres write times with the zone CST, which it reads back as American.
func (r *rig) useChineseDates() {
	r.setDefault("datestyle = 'SQL, DMY'")
	r.setDefault("timezone = 'Asia/Shanghai'")
}

func TestNoResultDependsOnASessionsSettings(t *testing.T) {
	r := newRig(t)
	r.useChineseDates()
	for _, setting := range []string{
		"standard_conforming_strings = off", "client_encoding = LATIN1", "bytea_output = escape",
		"intervalstyle = sql_standard", "extra_float_digits = -15", "array_nulls = off", "transform_null_equals = on",
	} {
		r.setDefault(setting)
	}
	r.spendThenAge(day(time.January, 1, 1), "sale")
	r.finds()
	archive := unpack(t, filepath.Join(r.retires("2025-02"), "entries_2025_01.jsonl.gz"))
	mentions(t, archive, `"at":"2025-01-01T01:00:00+00:00"`, `"key":"§opening"`, `"key":"sale"`)
	r.stayApplied("sale")
	r.reconciles()

	i := r.serve()
	i.open("other", 1)
	const opening = `SELECT count(*) FROM entries WHERE convert_to(key, 'UTF8') = decode('c2a7', 'hex') || 'opening'`
	equal(t, "keys that are stored as they were sent", r.number(opening), 1)
}

func TestLedgerInAnotherClientEncodingOpensOnlyInThat(t *testing.T) {
	r := newRig(t)
	r.setDefault("client_encoding = LATIN1")
	old := r.serveBinary(format2(t))
	old.open("acme", 100)
	old.Stop()
	mentions(t, r.run("migrate").Stderr, "another client_encoding")
	r.databaseURL += "&client_encoding=LATIN1"
	r.redis.Do("FLUSHALL")
	i := r.serve()
	i.open("acme", 100)
	i.applies(debit("acme", "sale", 10), 90)
}

func TestRetireGoesByBoundsThatAreOff(t *testing.T) {
	r := newRig(t)
	r.useChineseDates()
	r.spendAt(day(time.January, 15, 0), "january")
	r.spendAt(day(time.February, 1, 5), "early")
	r.spendAt(day(time.February, 15, 0), "february")
	r.exec("SELECT add_entries_month('2025-03-15'), add_entries_month('2025-04-15')")
	equal(t, "entries in January's table", r.number("SELECT count(*) FROM entries_2025_01"), 3)
	mentions(t, r.run("doctor").Stdout, "warning  bounds", "2025-02-01T14:00:00Z")

	r.serve().Stop()
	// January and February have entries, and March must meet February. April is corrected.
	mentions(t, r.finds("note bounds", "note bounds", "note bounds"), "entries_2025_03")
	mentions(t, r.run("retire", "--before", "2025-02", "--to", t.TempDir()).Stderr, "into a month that stays")
	equal(t, "entries", r.number("SELECT count(*) FROM entries"), 4)

	dir := r.retires("2025-04")
	mentions(t, unpack(t, filepath.Join(dir, "entries_2025_01.jsonl.gz")), `"january"`, `"early"`)
	mentions(t, unpack(t, filepath.Join(dir, "entries_2025_02.jsonl.gz")), `"february"`)
	r.finds()
	r.stayApplied("january", "early", "february")
}

// The earlier release dropped the first hours of February with January, and kept nothing of them.
func TestKeysThatAnEarlierRetireLostNeverApplyAgain(t *testing.T) {
	r := newRig(t)
	r.useChineseDates()
	old := r.serveBinary(format2(t))
	old.open("acme", 100)
	old.applies(debit("acme", "lost", 10), 90)
	old.Stop()
	r.exec("SELECT add_entries_month('2025-01-15T00:00:00Z')")
	r.age(day(time.February, 1, 5))
	r.runBinary(format2(t), "retire", "--before", "2025-02", "--to", t.TempDir())
	equal(t, "entries", r.number("SELECT count(*) FROM entries"), 0)

	r.stayApplied("lost")
	r.retires("2025-04")
	r.stayApplied("lost")
}

func TestCommandsWorkUnderAPublicationOfAllTables(t *testing.T) {
	r := newRig(t)
	r.exec("CREATE PUBLICATION everything FOR ALL TABLES")
	embedded := prepare(t, patient...)
	embedded.Use(testbed.WithClock(t, format1(t), time.Until(day(time.January, 15, 0)))).Start()
	embedded.open("acme", 100)
	embedded.Stop()
	embedded.Use(testbed.WithClock(t, testbed.Binary(t), year)).Start()
	embedded.applies(debit("acme", "ahead", 10), 90)
	embedded.Stop()

	for _, command := range [][]string{{"copy", "--data-dir", embedded.DataDir}, {"mend-time"}} {
		if result := r.run(command...); result.Code != 0 {
			t.Fatalf("%s: %+v", command[0], result)
		}
	}
	r.retires("2025-02")
	r.reconciles()
	equal(t, "tables whose rows have no identity", r.number(`SELECT count(*) FROM pg_class c
		WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relreplident <> 'f'
			AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)`), 0)
}

func TestMonthsAreMadeBeforeTheFirstRequest(t *testing.T) {
	r := newRig(t)
	equal(t, "exit code of migrate", r.run("migrate").Code, 0)
	r.exec(`DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT m.name FROM entries_months() m LOOP EXECUTE 'DROP TABLE ' || name; END LOOP; END $$`)
	// Each month takes long enough to make that doctor would come first.
	r.exec(`CREATE FUNCTION dawdle() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.4); END $$;
		CREATE EVENT TRIGGER dawdle ON ddl_command_start WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION dawdle()`)
	r.serve()
	r.finds()
}
