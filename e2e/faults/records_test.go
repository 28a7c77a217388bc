package faults

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// rewriteJournal has change alter the fields of the record that holds a key. A
// stream cannot be edited, so all its records are added again.
func (r *rig) rewriteJournal(key string, change func(fields []any) []any) {
	r.Helper()
	journal, changed := r.journal(), 0
	for _, record := range r.redis.Do("XRANGE", journal, "-", "+").([]any) {
		id, fields := record.([]any)[0], record.([]any)[1].([]any)
		if strings.Contains(fmt.Sprint(fields...), key) {
			fields, changed = change(fields), changed+1
		}
		r.redis.Do(append([]any{"XADD", "rewritten", id}, fields...)...)
	}
	equal(r.T, "records changed", changed, 1)
	r.redis.Do("RENAME", "rewritten", journal)
}

// garble makes nonsense of a record's effects.
func garble(fields []any) []any {
	fields[slices.Index(fields, "effects")+1] = "nonsense"
	return fields
}

func TestBadRecordTakesNoGoodOneWithIt(t *testing.T) {
	for name, spoil := range map[string]func(*rig){
		"malformed": func(r *rig) { r.rewriteJournal("spoiled", garble) },
		"refused by SQL": func(r *rig) {
			r.exec("ALTER TABLE accounts ADD CONSTRAINT house_rule CHECK (balance > 60)")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			i := r.serve(unsynced)
			i.open("acme", 100)
			for n, key := range []string{"first", "second", "third", "spoiled", "later"} {
				i.applies(debit("acme", key, 10), int64(90-10*n))
			}
			i.Kill()
			spoil(r)

			i = r.serve()
			i.awaitHalt()
			equal(t, "balance in SQL", r.number("SELECT balance FROM accounts"), 70)
			equal(
				t,
				"status of a write",
				i.withAck("journal").Send(debit("acme", "halted", 1)).Status,
				http.StatusServiceUnavailable,
			)
			equal(t, "exit code of reconcile", r.run("reconcile").Code, 1)
			equal(t, "exit code of a plain repair", r.run("reconcile", "--repair").Code, 1)

			r.reconciles("--repair", "--discard-redis")
			equal(t, "orphans", r.number("SELECT count(*) FROM orphans WHERE record ~ 'spoiled|later'"), 2)
			equal(t, "orphaned operations", r.number("SELECT sum(orphaned)::bigint FROM incidents"), 2)
			i.applies(debit("acme", "spoiled", 5), 65)
			r.stores("acme", 65, 4)
		})
	}
}

func TestDiscardSyncsTheGoodRecordsFirst(t *testing.T) {
	r := newRig(t)
	i := r.serve(unsynced)
	i.open("acme", 100)
	i.applies(debit("acme", "good", 10), 90)
	i.applies(debit("acme", "spoiled", 10), 80)
	i.Kill()
	r.rewriteJournal("spoiled", garble)
	equal(t, "exit code of reconcile", r.run("reconcile").Code, 1)
	r.reconciles("--repair", "--discard-redis")
	equal(t, "orphans", r.number("SELECT count(*) FROM orphans"), 1)
	r.stores("acme", 90, 1)
}

func TestRefusedRecordSyncsOnceTheCauseIsGone(t *testing.T) {
	r := newRig(t)
	i := r.serve([]string{"--ack", "journal"})
	i.open("acme", 100)
	r.exec("ALTER TABLE accounts ADD CONSTRAINT house_rule CHECK (balance > 60)")
	i.applies(debit("acme", "large", 50), 50)
	i.awaitProblem("house_rule")
	r.exec("ALTER TABLE accounts DROP CONSTRAINT house_rule")
	i.applies(debit("acme", "after", 5), 45)
	i.hadIncidents()
	r.stores("acme", 45, 2)
}

// peakMegabytes is the most memory that the instance has had resident.
func (i *instance) peakMegabytes() int {
	i.t.Helper()
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", i.PID()))
	if err != nil {
		i.t.Skip("skipped: the system has no /proc")
	}
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(text)[1]))
	testbed.Must(i.t, err)
	return kilobytes >> 10
}

func TestBacklogOfLargeRecordsDrainsOverANarrowLink(t *testing.T) {
	r := newRig(t)
	writer := r.serve(unsynced)
	writer.open("acme", 100_000)
	writer.toSQL.delay(commit)
	const batches, size = 16, 500
	for batch := range batches {
		ops := make([]map[string]any, size)
		for n := range ops {
			// No two are alike, and JSON may write each < as six bytes.
			name := key(batch*size + n)
			ops[n] = map[string]any{"type": "debit", "account": "acme", "key": name, "amount": 1,
				"metadata": map[string]string{"note": name + strings.Repeat("<", 2000)}}
		}
		equal(t, "successes", tally(t, writer.Batch(false, ops).Results, ""), size)
	}
	writer.Kill()
	equal(t, "balance in SQL", r.number("SELECT balance FROM accounts"), 100_000)

	i := r.prepare()
	i.toRedis.slow(0, 150*time.Nanosecond)
	i.Start()
	testbed.Eventually(
		t,
		"the backlog to reach SQL",
		func() bool { return r.number("SELECT balance FROM accounts") == 100_000-batches*size },
	)
	if peak := i.peakMegabytes(); peak > 250 {
		t.Errorf("draining took %d MB", peak)
	}
}

func TestCommitThatTimesOutGetsSmaller(t *testing.T) {
	r := newRig(t)
	i := r.serve(unsynced)
	i.open("acme", 100)
	for n := range 20 {
		i.applies(debit("acme", key(n), 1), int64(99-n))
	}
	i.Kill()
	r.onUpdate("PERFORM pg_sleep(0.04 * (NEW.version - OLD.version))")
	r.setDefault("statement_timeout = '200ms'")
	r.serve()
	testbed.Eventually(
		t,
		"the backlog to reach SQL",
		func() bool { return r.number("SELECT balance FROM accounts") == 80 },
	)
}

func TestDeniedCommandIsNamedAndRebuildsNothing(t *testing.T) {
	for _, command := range []string{"hlen", "hset", "time"} {
		t.Run(command, func(t *testing.T) {
			r := newRig(t)
			i := r.serve(impatient)
			i.open("acme", 100)
			before := r.generations()
			r.redis.Do("ACL", "SETUSER", "default", "-"+command)
			i.Send(debit("acme", "meanwhile", 10))
			i.awaitProblem(strings.ToUpper(command))
			refusesToStart(t, r.prepare().Server, strings.ToUpper(command))

			r.redis.Do("ACL", "SETUSER", "default", "+"+command)
			i.applies(debit("acme", "meanwhile", 10), 90)
			equal(t, "generation", r.generations(), before)
			r.stores("acme", 90, 1)
		})
	}
}

func TestCommandsThatTheManualListsAreEnough(t *testing.T) {
	manual, err := os.ReadFile("../../docs/operations.md")
	testbed.Must(t, err)
	rule := regexp.MustCompile(`(?s)ACL SETUSER hotledger .*?\n\x60`).Find(manual)
	if rule == nil {
		t.Fatal("the manual has no ACL")
	}
	var command []any
	for _, word := range strings.Fields(strings.Trim(string(rule), "`")) {
		command = append(command, word)
	}
	r := newRig(t)
	r.redis.Do(command...)
	r.redisURL = "redis://hotledger:PASSWORD@" + r.redis.Addr
	i := r.serve(forgetful, []string{"--redis", r.redisURL})
	i.open("acme", 100)
	first := i.applies(debit("acme", "sale", 10), 90)
	r.forget("acme", "sale")
	r.redis.Do("SCRIPT", "FLUSH")
	r.redis.Do("FLUSHALL")
	i.replays(debit("acme", "sale", 10), first)
	i.withAck("journal").applies(model.Op{Type: "refund", Account: "acme", Key: "back", Ref: "sale"}, 100)
	r.stores("acme", 100, 2)
	r.reconciles("--repair")
	equal(t, "denied commands", fmt.Sprint(r.redis.Do("ACL", "LOG")), "[]")
}

func TestRecoveryThatLosesEveryRaceSaysSo(t *testing.T) {
	r := newRig(t)
	i := r.serve(impatient)
	i.open("acme", 100)
	// A fence that changes no row looks like one that another instance was ahead of.
	r.exec(`CREATE FUNCTION outrun() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NULL; END $$;
		CREATE TRIGGER outrun BEFORE UPDATE OF generation ON partition_cursors FOR EACH ROW EXECUTE FUNCTION outrun()`)
	r.redis.Do("FLUSHALL")
	equal(t, "status of a write", i.Send(debit("acme", "meanwhile", 10)).Status, http.StatusServiceUnavailable)
	i.awaitProblem("changed during each attempt")
	repair := r.run("reconcile", "--repair")
	equal(t, "exit code of a repair", repair.Code, 2)
	mentions(t, repair.Stderr, "changed during each attempt")

	r.exec("DROP TRIGGER outrun ON partition_cursors")
	i.applies(debit("acme", "meanwhile", 10), 90)
	r.stores("acme", 90, 1)
}

func TestAccountWhoseSettingsAreDamagedFailsNoOther(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.create(model.Spec{ID: "odd", Opening: 100, Caps: []model.Cap{{Period: "month", Amount: 50}}})
	i.open("acme", 100)
	r.exec(`UPDATE accounts SET settings = replace(settings::text, 'month', 'fortnight')::json`)
	r.redis.Do("FLUSHALL")
	i.applies(debit("acme", "warm", 1), 99)
	results := i.Batch(
		false,
		[]model.Op{debit("acme", "one", 10), debit("odd", "two", 10), debit("acme", "three", 10)},
	).Results
	if len(results) != 3 || !results[0].OK() || results[1].OK() || !results[2].OK() {
		t.Fatalf("want the damaged account alone to fail, got %v", results)
	}
	i.shows("acme", 79)
}
