package deploy

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func (term *terminal) sql(database, statement string) string {
	term.t.Helper()
	return strings.TrimSpace(term.run(`psql -XqAt "$` + database + `" -c "` + statement + `"`))
}

func TestManualsStepsUpgradeFormat1WithItsViewsAndSubscribers(t *testing.T) {
	redis := testbed.Redis(t)
	postgres := testbed.Postgres(t, "fsync=on", "wal_level=logical", "wal_retrieve_retry_interval=100ms")
	service := strings.Replace(postgres.URL, "postgres@", "hotledger@", 1)
	term := newTerminal(t,
		"REDIS="+redis.URL,
		"OWNER="+postgres.URL,
		"POSTGRES="+postgres.URL,
		"SUBSCRIBER="+strings.Replace(postgres.URL, "/postgres?", "/mirror?", 1),
	)
	old := testbed.ServeBinary(t, testbed.Release(t, testbed.Format1), "--redis", redis.URL, "--postgres", postgres.URL)
	c := clientOf(t, old.URL, client.Config{})
	opens(t, c)
	spends(t, c, "old", 90, false)
	term.sql("OWNER", `CREATE ROLE hotledger LOGIN;
		CREATE VIEW spent AS SELECT count(*), -sum(delta) AS sum FROM entries WHERE type = 'debit';
		CREATE PUBLICATION history FOR TABLE entries WITH (publish_via_partition_root)`)
	term.sql("OWNER", "CREATE DATABASE mirror")
	// A subscription to its own server cannot make its slot.
	term.sql("OWNER", "SELECT pg_create_logical_replication_slot('mirror', 'pgoutput')")
	term.run(`pg_dump "$OWNER" --schema-only --table entries | psql "$SUBSCRIBER"`)
	term.sql("SUBSCRIBER", "CREATE TABLE everything PARTITION OF entries DEFAULT")
	term.sql("SUBSCRIBER",
		"CREATE SUBSCRIPTION mirror CONNECTION '$OWNER' PUBLICATION history WITH (create_slot = false)")
	const history = "SELECT version, key, delta, balance FROM entries ORDER BY 1"
	mirrored := func() bool { return term.sql("SUBSCRIBER", history) == term.sql("OWNER", history) }
	testbed.Eventually(t, "the subscriber to catch up", mirrored)

	if found := term.run(printed(t, "upgrade.md", "1. Check")); !strings.Contains(found, "the publication history") {
		t.Errorf("doctor found: %s", found)
	}
	old.Stop()
	term.run(printed(t, "upgrade.md", "3. Migrate"))
	c = clientOf(t, testbed.Serve(t, "--redis", redis.URL, "--postgres", service).URL, client.Config{})
	spends(t, c, "old", 90, true)
	debit := ledger.Operation{Type: ledger.Debit, Account: "acme", Amount: 1}
	for _, outcome := range c.Batch(t.Context(), []ledger.Operation{debit, debit, debit}) {
		testbed.Must(t, outcome.Err)
	}
	term.env = append(term.env, "POSTGRES="+service)
	term.run(printed(t, "upgrade.md", "4. Start and verify"))

	if spent := term.sql("OWNER", "TABLE spent"); spent != "4|13" {
		t.Errorf("the analyst's view has %s", spent)
	}
	term.run(printed(t, "upgrade.md", "Logical replication"))
	testbed.Eventually(t, "the subscriber to go on", mirrored)
}

// Format 1 wrote two months, and its own recipe dropped the first.
func TestManualsCommandsRetireAMonthOfFormat1(t *testing.T) {
	redis, database := testbed.Redis(t), testbed.Database(t)
	term := newTerminal(t, "REDIS="+redis.URL, "OWNER="+database, "ARCHIVE="+testbed.Database(t))
	stores, ctx := []string{"--redis", redis.URL, "--postgres", database}, t.Context()
	for n, key := range []string{"dropped", "retired"} {
		then := time.Date(2025, time.Month(1+n), 15, 0, 0, 0, 0, time.UTC)
		binary := testbed.WithClock(t, testbed.Release(t, testbed.Format1), time.Until(then))
		old := testbed.ServeBinary(t, binary, stores...)
		c := clientOf(t, old.URL, client.Config{})
		opens(t, c)
		spends(t, c, key, int64(90-10*n), false)
		old.Stop()
	}
	term.sql("OWNER", "ALTER TABLE entries DETACH PARTITION entries_2025_01; DROP TABLE entries_2025_01")
	server := testbed.Serve(t, stores...)
	c := clientOf(t, server.URL, client.Config{})
	spends(t, c, "kept", 70, false)
	term.run(printed(t, "operations.md", "Retiring old entries"))
	redis.Do("FLUSHALL")

	expect := func(what string, err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", what, err, want)
		}
	}
	for _, key := range []string{"dropped", "retired"} {
		_, err := c.Debit(ctx, "acme", 10, client.Key(key))
		expect("resending "+key, err, ledger.AlreadyApplied)
		_, err = c.Debit(ctx, "acme", 11, client.Key(key))
		expect("reusing "+key, err, ledger.KeyReused)
		_, err = c.RefundAll(ctx, "acme", key)
		expect("refunding "+key, err, ledger.OperationNotFound)
	}
	opens(t, c)
	_, err := c.CreateAccount(ctx, ledger.NewAccount{ID: "acme", OpeningBalance: 5})
	expect("opening the account otherwise", err, ledger.AccountExists)
	_, err = c.AccountAt(ctx, "acme", time.Date(2025, time.March, 1, 0, 0, 0, 0, time.UTC))
	expect("a retired balance", err, ledger.InvalidRequest)
	export := testbed.Run(t, "export", "acme", "--url", server.URL, "--to", "2025-06-01T00:00:00Z")
	if export.Code == 0 || !strings.Contains(export.Stderr, "retired") {
		t.Errorf("exporting a retired range: %+v", export)
	}
	spends(t, c, "new", 60, false)
	term.run(`hotledger reconcile --redis "$REDIS" --postgres "$OWNER"`)

	term.run(printed(t, "operations.md", "Loading a retired month"))
	loaded := term.sql("ARCHIVE", "SELECT entry->>'key', entry->>'balance' FROM old_entries")
	if loaded != "retired|80" {
		t.Errorf("the archive has %q", loaded)
	}
}
