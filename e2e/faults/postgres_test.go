package faults

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func (r *rig) databaseName() string {
	address, err := url.Parse(r.databaseURL)
	testbed.Must(r, err)
	return address.Path[1:]
}

// setDefault changes a setting of the database, and ends the sessions that have the old one.
func (r *rig) setDefault(setting string) {
	r.Helper()
	r.exec(fmt.Sprintf(`BEGIN READ WRITE; ALTER DATABASE %s SET %s; COMMIT;
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`,
		r.databaseName(), setting))
}

// onUpdate has Postgres run some PL/pgSQL before each update of an account.
func (r *rig) onUpdate(body string) (mend func()) {
	r.Helper()
	r.exec(`CREATE OR REPLACE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql
		AS $$ BEGIN ` + body + `; RETURN NEW; END $$;
		CREATE TRIGGER meddle BEFORE UPDATE ON accounts FOR EACH ROW EXECUTE FUNCTION meddle()`)
	return func() { r.exec("DROP TRIGGER meddle ON accounts") }
}

// fillDisk gives commits the error of a full disk.
func (r *rig) fillDisk() (mend func()) {
	return r.onUpdate("RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'")
}

func (r *rig) makeReadOnly() (mend func()) {
	r.setDefault("default_transaction_read_only = on")
	return func() { r.setDefault("default_transaction_read_only = off") }
}

// lockRow has another session hold the row of an account.
func (r *rig) lockRow(id string) (mend func()) {
	locker := r.connect()
	mend = func() { _ = locker.Close(context.Background()) }
	r.Cleanup(mend)
	_, err := locker.Exec(r.Context(), "BEGIN; SELECT FROM accounts WHERE id = '"+id+"' FOR UPDATE")
	testbed.Must(r, err)
	return mend
}

// loseMonth leaves the present month with no partition, and no way to make one.
func (r *rig) loseMonth() (mend func()) {
	start, end := ledger.Month.Window(time.Now(), time.UTC)
	table := start.Format("entries_2006_01")
	r.exec("ALTER FUNCTION add_entries_month RENAME TO out_of_reach; ALTER TABLE runs DETACH PARTITION " + table)
	return func() {
		r.exec(
			fmt.Sprintf(
				"ALTER TABLE runs ATTACH PARTITION %s FOR VALUES FROM ('%s') TO ('%s')",
				table,
				start.Format(time.RFC3339),
				end.Format(time.RFC3339),
			),
		)
	}
}

func TestStatusFollowsWhatWritesGet(t *testing.T) {
	for reason, fault := range map[string]func(*rig) func(){
		"read-only":             (*rig).makeReadOnly,
		"No space left":         (*rig).fillDisk,
		"run hotledger migrate": (*rig).loseMonth,
		"could not read block": func(r *rig) func() {
			return r.onUpdate("RAISE data_corrupted USING MESSAGE = 'could not read block 7'")
		},
		`account "acme"`: func(r *rig) func() { return r.lockRow("acme") },
		"OOM": func(r *rig) func() {
			r.redis.Do("CONFIG", "SET", "maxmemory", 1)
			return func() { r.redis.Do("CONFIG", "SET", "maxmemory", 0) }
		},
	} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t)
			i := r.serve(impatient)
			i.open("acme", 100)
			mend := fault(r)
			if reply := i.Send(debit("acme", "meanwhile", 10)); reply.Answered() {
				t.Fatal(reply)
			}
			i.awaitProblem(reason)
			mend()
			i.drain()
			i.applies(debit("acme", "meanwhile", 10), 90)
			i.hadIncidents()
			r.stores("acme", 90, 1)
		})
	}
}

func TestBrokenConnectionsLetNoOldKeyThrough(t *testing.T) {
	r := newRig(t)
	i := r.serve(forgetful, []string{"--ack", "journal", "--account-retention", "1h"})
	i.open("acme", 1000)
	equal(t, "successes", tally(t, i.spend(0, 400), ""), 400)
	i.applies(debit("acme", "last", 1), 599)
	r.forget("acme", "last")

	for from := 0; from < 400; from += 100 {
		i.toSQL.refuse(true)
		time.AfterFunc(20*time.Millisecond, func() { i.toSQL.refuse(false) })
		for _, reply := range i.spend(from, 100) {
			if reply.Answered() && !reply.Replayed {
				t.Fatalf("an old key got %v", reply)
			}
		}
		i.drain()
	}
	r.stores("acme", 599, 401)
}

func TestStalledDatabaseIsNotAMissingAccount(t *testing.T) {
	r := newRig(t)
	i := r.serve(partitions(4), forgetful, impatient)
	const accounts = 8
	for n := range accounts {
		i.open(key(n), 100)
	}
	i.create(model.Spec{ID: "split", Opening: 100, Shards: 2})
	i.applies(hold(key(0), "bid", 10), 100)
	i.applies(debit(key(0), "sale", 10), 90)
	r.forget(key(0), "sale")

	// This instance has seen no account, and Redis has only the sender.
	fresh := r.serve(partitions(4), impatient).withAck("journal")
	i.Kill()
	fresh.applies(debit(key(0), "warm", 1), 89)
	ops := []model.Op{
		debit("split", "shard", 1),
		debit(key(1), "cold", 1),
		{
			Type:    "capture",
			Account: key(0),
			Key:     "win",
			Ref:     "bid",
		},
		{Type: "refund", Account: key(0), Key: "back", Ref: "sale"},
	}
	for n := 1; n < accounts; n++ {
		ops = append(ops, model.Op{Type: "transfer", Account: key(0), Key: key(n), To: key(n), Amount: 1})
	}
	reads := []string{"split", key(2), key(0) + "/operations?key=sale", key(0) + "/holds"}
	release := fresh.toSQL.deafen()
	// The second round meets an instance that has given the database up.
	for range 2 {
		for _, reply := range together(len(ops)+len(reads), func(n int) model.Reply {
			if n < len(ops) {
				return fresh.Send(ops[n])
			}
			return fresh.Get("/v1/accounts/" + reads[n-len(ops)])
		}) {
			if reply.Answered() && !reply.OK() {
				t.Errorf("with the database stalled: %v", reply)
			}
		}
	}
	release()
	for _, op := range ops {
		equal(t, "code of "+op.Key, fresh.answer(op).Code, "")
	}
	r.reconciles()
}

// Redis has the accounts, but only SQL can say that they are committed.
func TestSlowReadOfOneAccountIsNotItsAbsence(t *testing.T) {
	r := newRig(t)
	maker, i := r.serve(partitions(4)), r.serve(partitions(4), []string{"--request-timeout", "3s"})
	maker.open("payer", 100)
	maker.create(model.Spec{ID: "slow-split", Opening: 100, Shards: 2})
	sends := []func() model.Reply{
		func() model.Reply { return i.withAck("journal").Send(debit("slow-split", "sale", 1)) },
	}
	for n := range 4 {
		to := fmt.Sprint("slow-", n)
		maker.open(to, 0)
		sends = append(sends, func() model.Reply {
			return i.Send(model.Op{Type: "transfer", Account: "payer", Key: key(n), To: to, Amount: 1})
		}, func() model.Reply {
			return i.Create(model.Spec{ID: key(n), Posting: &model.Posting{To: to, Every: "1h", Mode: "each"}})
		})
	}
	stall := i.toSQL.delay(naming("slow-"))
	for _, reply := range together(len(sends), func(n int) model.Reply { return sends[n]() }) {
		if reply.Answered() && !reply.OK() {
			t.Errorf("with the read stalled: %v", reply)
		}
	}
	stall.release()
	for _, send := range sends {
		equal(t, "code afterwards", i.insist(send).Code, "")
	}
}

func TestSerializableByDefaultFailsNothing(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	r.postgres.Set("default_transaction_isolation", "serializable")
	both := []*instance{r.serve(), r.serve()}
	both[0].open("acme", 1000)
	for wave := range 20 {
		replies := together(10, func(n int) model.Reply { return both[n%2].Send(debit("acme", key(10*wave+n), 1)) })
		equal(t, "successes", tally(t, replies, ""), 10)
	}
	r.stores("acme", 800, 200)
	equal(t, "serialization failures", strings.Count(r.postgres.Log(), "could not serialize"), 0)
}

func TestDatabaseThatCannotHoldAllTextIsRefused(t *testing.T) {
	r := newRig(t)
	name := r.databaseName()
	r.exec("CREATE DATABASE " + name + "_latin ENCODING 'LATIN1' TEMPLATE template0")
	r.databaseURL = strings.Replace(r.databaseURL, name, name+"_latin", 1)
	refusesToStart(t, r.prepare().Server, "UTF8")
}

func TestChangedSearchPathStartsNoSecondLedger(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	i.Stop()
	r.exec("CREATE SCHEMA other")
	r.setDefault("search_path = other")
	refusesToStart(t, r.prepare().Server, "search_path")
	equal(t, "tables in the other schema", r.number("SELECT count(*) FROM pg_tables WHERE schemaname = 'other'"), 0)
}

func (r *rig) monthsAhead() int64 {
	return r.number(`SELECT count(*) FROM pg_tables WHERE tablename ~ '^entries_\d'
		AND tablename > to_char(now() AT TIME ZONE 'UTC', '"entries_"YYYY_MM')`)
}

func TestRoleWithNoRightToCreateTablesOutlivesItsMonths(t *testing.T) {
	r := newRig(t)
	role, owner := r.databaseName()+"_service", *r
	r.exec(`CREATE SCHEMA "Ledger"; CREATE ROLE ` + role + ` LOGIN; GRANT USAGE ON SCHEMA "Ledger" TO ` + role +
		`; ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO ` + role)
	r.setDefault(`search_path = "Ledger"`)
	r.databaseURL = strings.Replace(r.databaseURL, "postgres@", role+"@", 1)
	refusesToStart(t, r.prepare().Server, "hotledger migrate")

	if result := testbed.Run(t, "migrate", "--postgres", owner.databaseURL); result.Code != 0 {
		t.Fatalf("migrate: %+v", result)
	}
	ahead := r.monthsAhead()
	if ahead < 2 {
		t.Fatalf("%d months were made ahead", ahead)
	}
	// As if all of them had gone by.
	owner.exec(`DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE tablename ~ '^entries_\d'
		LOOP EXECUTE 'DROP TABLE ' || name; END LOOP; END $$`)
	i := r.serve()
	i.open("acme", 100)
	i.applies(debit("acme", "sale", 10), 90)
	testbed.Eventually(t, "the months to be made again", func() bool { return r.monthsAhead() == ahead })
	r.stores("acme", 90, 1)
}

func TestLongAnalyzeStopsNeitherStartNorWrites(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	const ahead = 3
	testbed.Eventually(t, "the months to be made", func() bool { return r.monthsAhead() == ahead })
	i.Stop()
	r.exec(`DO $$ BEGIN
		EXECUTE 'DROP TABLE ' || (SELECT max(tablename) FROM pg_tables WHERE tablename ~ '^entries_\d'); END $$`)
	analyst := r.connect()
	defer analyst.Close(context.Background())
	_, err := analyst.Exec(t.Context(), "BEGIN; ANALYZE")
	testbed.Must(t, err)

	i.Start()
	i.open("acme", 100)
	i.applies(debit("acme", "sale", 10), 90)
	_, err = analyst.Exec(t.Context(), "COMMIT")
	testbed.Must(t, err)
	i.Stop()
	i.Start()
	testbed.Eventually(t, "the month to be made", func() bool { return r.monthsAhead() == ahead })
}
