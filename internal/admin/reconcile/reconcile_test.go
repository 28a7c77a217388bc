package reconcile_test

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/inprocess"
	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/admin/reconcile"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/internal/syncer"
	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

var (
	large       = model.Labels{Model: "large"}
	withFee     = model.Legs{{To: "shop", Amount: 97}, {To: "fees", Amount: 3}}
	largeModels = model.Restriction{Model: [2]string{"large", "vision"}}
)

// story gives each operation a run of its own, but for the batches.
func story(t *testing.T, service model.Caller, now time.Time, wait func(time.Duration)) {
	succeeds := func(reply model.Reply) {
		t.Helper()
		if !reply.OK() || strings.Contains(reply.Body, `"error"`) {
			t.Fatal(reply)
		}
	}
	for _, spec := range []model.Spec{
		{ID: "plain", Opening: 100}, {ID: "acme", Opening: 1000}, {ID: "acme~io", Parent: "acme", Opening: 500},
		{ID: "acme~io~line", Parent: "acme~io", Kind: "unfunded"}, {ID: "user"},
		{ID: "plan", Opening: -30, Allowance: &model.Allowance{Amount: 100, Every: "1m", RolloverMax: 40}},
		{ID: "bidder", Opening: 500},
		{ID: "member", Allowance: &model.Allowance{Amount: 100, Every: "month"}},
		{ID: "payer", Overdraft: 100}, {ID: "payee"}, {ID: "debtor", Overdraft: 100},
		{ID: "buyer", Opening: 200}, {ID: "shop"}, {ID: "fees"},
		{ID: "later"}, {ID: "limited", Opening: -5},
	} {
		succeeds(service.Create(spec))
	}
	succeeds(service.Batch(false, []model.Op{
		{Type: "debit", Account: "plain", Key: "first", Amount: 1},
		{Type: "debit", Account: "plain", Key: "second", Amount: 2},
		{Type: "debit", Account: "plain", Key: "third", Amount: 3},
	}))
	for _, op := range []model.Op{
		{Type: "debit", Account: "plain", Key: "fourth", Amount: 4},
		{Type: "debit", Account: "acme~io~line", Key: "impression", Amount: 7},
		{Type: "hold", Account: "plain", Key: "lease", Amount: 30},
		{Type: "renewal", Account: "plain", Key: "renewal", Ref: "lease", Used: 10, Amount: 25},
		{Type: "credit", Account: "user", Key: "promo", Amount: 100, ExpiresAt: now.Add(time.Hour)},
		{Type: "credit", Account: "user", Key: "pack", Amount: 200, Priority: 60},
		{Type: "debit", Account: "user", Key: "call", Amount: 11},
		{Type: "hold", Account: "user", Key: "stream", Amount: 13},
		{Type: "release", Account: "user", Key: "stream-ends", Ref: "stream"},
		{Type: "hold", Account: "user", Key: "open", Amount: 17},
		{Type: "revocation", Account: "user", Key: "chargeback", Ref: "pack"},
		{Type: "adjustment", Account: "acme~io", Key: "cut", Amount: -50},
		{Type: "credit", Account: "bidder", Key: "paid", Amount: 60},
		{Type: "credit", Account: "bidder", Key: "paid-again", Amount: 61},
		{Type: "revocation", Account: "bidder", Key: "bounced", Ref: "paid"},
		{Type: "revocation", Account: "bidder", Key: "bounced-again", Ref: "paid-again"},
		{Type: "hold", Account: "bidder", Key: "slice", Amount: 80, ExpiresIn: "1s", OnExpiry: "capture"},
		{Type: "transfer", Account: "payer", Key: "payout", To: "payee", Amount: 40},
		{Type: "credit", Account: "payer", Key: "bonus", Amount: 15, Priority: 50},
		{Type: "debit", Account: "debtor", Key: "overdrawn", Amount: 50},
		{Type: "credit", Account: "debtor", Key: "relief", Amount: 50, Priority: 50},
		{Type: "refund", Account: "debtor", Key: "undone", Ref: "overdrawn"},
		{Type: "debit", Account: "buyer", Key: "order", Legs: withFee},
		{Type: "transfer", Account: "buyer", Key: "tip", To: "shop", Amount: 6},
		{Type: "transfer", Account: "buyer", Key: "gift", To: "shop", Amount: 8},
		{Type: "refund", Account: "buyer", Key: "ungiven", Ref: "gift"},
		{Type: "credit", Account: "later", Key: "soon", Amount: 21, StartsAt: now.Add(time.Minute)},
		{Type: "credit", Account: "later", Key: "far", Amount: 22, StartsAt: now.Add(time.Hour)},
		{Type: "credit", Account: "limited", Key: "for-large", Amount: 50, AppliesTo: largeModels},
		{Type: "debit", Account: "limited", Key: "large-call", Amount: 3, Metadata: large},
		{Type: "hold", Account: "limited", Key: "large-job", Amount: 4, Metadata: large},
		{Type: "capture", Account: "limited", Key: "large-end", Ref: "large-job", Amount: 6},
		{Type: "credit", Account: "plain", Key: "trial", Amount: 9, ExpiresAt: now.Add(time.Minute)},
	} {
		succeeds(service.Send(op))
	}
	for _, plan := range []model.Allowance{
		{Amount: 300, Every: "month", Apply: "now"},
		{Amount: 70, Every: "month", RolloverMax: 10, Apply: "now"},
		{Amount: 20, Every: "week", Apply: "restart"},
	} {
		succeeds(service.ChangePlan("member", &plan, service.Read("member").SettingsVersion))
	}
	wait(90 * time.Second)
	for _, op := range []model.Op{
		{Type: "capture", Account: "bidder", Key: "report", Ref: "slice", Amount: 30, Final: false},
		{Type: "release", Account: "bidder", Key: "correction", Ref: "slice"},
		{Type: "debit", Account: "plan", Key: "next-period", Amount: 1},
		{Type: "debit", Account: "later", Key: "started", Amount: 1},
		// The copies of the partition's latest moment are not yet counted.
		{Type: "credit", Account: "plain", Key: "last", Amount: 1},
	} {
		succeeds(service.Send(op))
	}
}

// edit changes some text in the columns of one run.
func edit(account, key, from, to string) string {
	return editAll(account, from, to) + " AND key = '" + key + "'"
}

func editAll(account, from, to string) string {
	return "UPDATE runs SET columns = replace(columns, '" + from + "', '" + to + "')" +
		" WHERE account = '" + account + "' AND columns LIKE '%" + from + "%'"
}

// editableRuns lets the same statements change SQLite's runs, which are a view.
const editableRuns = `
	CREATE TRIGGER drop_run INSTEAD OF DELETE ON runs BEGIN
		DELETE FROM run_arrays WHERE account = OLD.account AND version = OLD.version;
		DELETE FROM run_figures WHERE account = OLD.account AND version = OLD.version;
	END;
	CREATE TRIGGER change_run INSTEAD OF UPDATE ON runs BEGIN
		UPDATE run_arrays SET keys = NEW.keys,
			columns = NEW.columns WHERE account = OLD.account AND version = OLD.version;
		UPDATE run_figures SET key = NEW.key, type = NEW.type, held = NEW.held
		WHERE account = OLD.account AND version = OLD.version;
	END`

// These give the entries that a release would write if it let a grant become plain money, or a budget
// take part in a transfer.
var (
	refundsPlainMoney = "UPDATE runs SET columns = '{\"ref\":[\"overdrawn\"]}' WHERE key = 'undone'"
	repaysWithdrawal  = edit("payer", "bonus", `"grant":"bonus"}`, `"grant":"bonus","repaid":15}`) + ";" +
		edit("payer", "bonus", `"remaining":15`, `"remaining":0`)
	repaysFromRestricted = edit("limited", "for-large", `"for-large"}`, `"for-large","repaid":5}`) + ";" +
		edit("limited", "for-large", `"remaining":50`, `"remaining":45`)
	paysABudget = "UPDATE accounts SET parent = 'payer' WHERE id = 'payee'"
)

// editCounters changes some text in an account's row, where a grant is a list that starts with remaining and held.
func editCounters(account, from, to string) string {
	return "UPDATE accounts SET counters = replace(counters, '" + from + "', '" + to + "')" +
		" WHERE id = '" + account + "' AND counters LIKE '%" + from + "%'"
}

var damages = []struct{ name, sql, kind, account, says string }{
	{"a run's columns are cut short", "UPDATE runs SET columns = substr(columns, 1, 12) WHERE count = 3",
		reconcile.BadEntry, "plain", "damaged"},
	{"a run lacks a key", "UPDATE runs SET keys = 'first' WHERE count = 3", reconcile.BadEntry, "plain",
		"has not 3 keys"},
	{"a delta inside a run is changed", edit("plain", "third", "[-1,-2,", "[-1,-5,"), reconcile.BadEntry,
		"plain", "balance"},
	{"a run is deleted", "DELETE FROM runs WHERE count = 3", reconcile.Gap, "plain", "entry 5 comes after entry 1"},
	{"a key is missing from the index",
		"DELETE FROM keys WHERE version = 5 AND at = (SELECT at FROM runs WHERE key = 'fourth')",
		reconcile.UnindexedKey, "plain", `"fourth"`},
	{"a key is used twice", `UPDATE runs SET key = 'second' WHERE key = 'fourth';
		INSERT INTO keys (stem, at, version) SELECT k.stem, r.at, r.version FROM keys k, runs r
		WHERE k.version = 4 AND k.at = (SELECT at FROM runs WHERE count = 3) AND r.key = 'second'`,
		reconcile.DuplicateKey, "plain", "versions [3 5]"},

	{"the top of a tree has no copy", `DELETE FROM runs WHERE account = 'acme' AND key = 'impression';
		UPDATE accounts SET balance = 1000, version = 1 WHERE id = 'acme'`, reconcile.OneSided, "acme", "no copy of 1"},
	{"the middle of a tree has no copy", `DELETE FROM runs WHERE account = 'acme~io' AND key = 'impression';
		UPDATE accounts SET balance = 500, version = 1 WHERE id = 'acme~io'`,
		reconcile.OneSided, "acme~io", "no copy of 1"},
	{"a copy is of another type",
		"UPDATE runs SET type = 'capture' WHERE account = 'acme' AND key = 'impression'", reconcile.OneSided,
		"acme", "differ"},

	{"a renewal says that it reserved more", edit("plain", "renewal", `"reserved":[25]`, `"reserved":[26]`),
		reconcile.BadHeld, "plain", `leaves hold "lease" with 25`},
	{"a renewed hold has its old amount", "UPDATE claims SET remaining = 30 WHERE name = 'lease'",
		reconcile.BadHeld, "plain", "open holds reserve 30"},
	{"a debit changes held", "UPDATE runs SET held = 5 WHERE key = 'fourth'", reconcile.BadHeld, "plain",
		"changes held by 5"},

	{"a grant has more than its entries leave", editCounters("user", "[89,17,", "[90,17,"),
		reconcile.BadGrant, "user", "its entries give 89"},
	{"a grant has less held than its holds", editCounters("user", "[89,17,", "[89,16,"),
		reconcile.BadGrant, "user", "its entries give 89 and 17"},
	{
		"a grant has vanished",
		"UPDATE accounts SET counters = '" + new(journal.Counters).Text() + "' WHERE id = 'user'",
		reconcile.BadGrant,
		"user",
		"neither spent, lapsed nor revoked",
	},
	{"a debit takes more from a grant than it cost", edit("user", "call", `"amount":11`, `"amount":12`),
		reconcile.BadGrant, "user", "its delta is -11"},
	{"a debit draws on a grant that was never given", edit("user", "call", "promo", "other"),
		reconcile.BadGrant, "user", `"other" with -11`},
	{"a debit draws on an expired grant", edit("user", "promo", `"expires_at":1`, `"expires_at":`),
		reconcile.BadGrant, "user", "has expired"},
	{"a release leaves a grant held", edit("user", "stream-ends", `"held":-13`, `"held":-12`),
		reconcile.BadGrant, "user", `hold "stream" reserves 0`},
	{"a revocation leaves part of a grant", edit("user", "chargeback", `"amount":200`, `"amount":150`),
		reconcile.BadGrant, "user", "has 0 left and 0 held, but its entries give 50"},
	{"a grant lapses early", edit("plain", "trial", `"expires_at":1`, `"expires_at":2`),
		reconcile.BadGrant, "plain", "lapses before it expires"},
	{"a lapse takes plain money", edit("plain", "last", `"amount":9`, `"amount":8`),
		reconcile.BadGrant, "plain", "moves 8 of its grants"},
	{"more rolls over than was left", edit("plan", "next-period", `"carried":40`, `"carried":41`),
		reconcile.BadGrant, "plan", "differs by 1"},
	{"a grant pays off more than the debt", editAll("plan", `"repaid":30`, `"repaid":31`),
		reconcile.BadGrant, "plan", "1 more than the debt"},
	{"a grant is activated early", edit("later", "soon", `"starts_at":1`, `"starts_at":2`),
		reconcile.BadGrant, "later", "activated before it starts"},
	{"an activation gives more than its credit", edit("later", "soon", `"amount":21`, `"amount":20`),
		reconcile.BadGrant, "later", "gives 21 of grant"},
	{"a grant does not start", edit("later", "far", `"starts_at":1`, `"starts_at":`),
		reconcile.BadGrant, "later", "decided without it"},
	{"a grant that waits has grown", editCounters("later", "[0,0,22,", "[0,0,23,"),
		reconcile.BadGrant, "later", "does not start as its entries say"},
	{"a restricted grant pays for another model", edit("limited", "large-call", `"model":"large"`, `"model":"small"`),
		reconcile.BadGrant, "limited", "applies only to"},
	{"a restricted grant pays for a hold of another model", edit("limited", "large-job", `:"large"`, `:"small"`),
		reconcile.BadGrant, "limited", "the capture draws"},
	{"a restricted grant is not counted", editCounters("limited", `"restricted":1`, `"restricted":2`),
		reconcile.BadGrant, "limited", "counts 2 grants"},
	{"a restricted grant pays off debt", repaysFromRestricted, reconcile.BadGrant, "limited", "pays off debt"},
	{"a refund turns a grant into money", refundsPlainMoney, reconcile.BadGrant, "debtor",
		"turns 50 that came as a grant"},
	{"a leg pays more than its payer did", edit("buyer", "order", `"amount":97`, `"amount":98`),
		reconcile.BrokenRule, "buyer", "has legs of 101"},
	{"a leg names another receiver", edit("buyer", "order", `"to":"fees"`, `"to":"payee"`),
		reconcile.OneSided, "fees", `no matching entry on "buyer"`},
	{"a refund takes more than its leg moved", edit("buyer", "ungiven", `"gift"`, `"tip"`),
		reconcile.BrokenRule, "buyer", "where that moved 6"},
	{"a grant pays for a transfer", repaysWithdrawal, reconcile.BadGrant, "payer",
		"15 of a debt that spending did not make"},
	{"a period is granted twice", editAll("plan", `"expires_at":[0,1`, `"expires_at":[0,2`),
		reconcile.BrokenRule, "plan", "allowance is given before"},

	{
		"an expiry charges a hold that it should free",
		edit("bidder", "slice", `"on_expiry":["capture"]`, `"on_expiry":["release"]`),
		reconcile.BadHeld,
		"bidder",
		"by -80, and not by 0",
	},
	{"a correction gives back what was spent", edit("bidder", "report", `"amount":[0,30]`, `"amount":[0,35]`),
		reconcile.BadHeld, "bidder", "by 50, and not by 45"},
	{"a renewal charges less than it says", edit("plain", "renewal", "{", `{"amount":[12],`),
		reconcile.BadHeld, "plain", "by -10, and not by -12"},

	{"money moves into a budget", paysABudget, reconcile.BadTotal, "payee", "changes a budget by 40"},
	{"money changes its currency", `UPDATE accounts SET settings = '{"currency":"EUR","scale":2}' WHERE id = 'payee'`,
		reconcile.BadTotal, "", "total of EUR at scale 2 by 40"},
	{"a void moves money", "UPDATE runs SET type = 'void' WHERE key = 'fourth'", reconcile.BadTotal, "plain",
		"should move no money"},

	{"an unfunded budget has money", `UPDATE accounts SET settings = '{"unfunded":true}' WHERE id = 'acme~io'`,
		reconcile.BrokenRule, "acme~io", "money of its own"},
	{"an adjustment is not of its amount", edit("acme~io", "cut", "{", `{"amount":[49],`),
		reconcile.BrokenRule, "acme~io", "of 49 changes the balance by -50"},
	{"an adjustment takes from a grant", "UPDATE runs SET type = 'adjustment' WHERE key = 'call'",
		reconcile.BrokenRule, "user", "not plain money alone"},
	{"a credit is revoked twice", edit("bidder", "bounced-again", "paid-again", "paid"), reconcile.BrokenRule,
		"bidder", "take 121 of the plain credit"},
	{"a plan is raised with no change", editAll("member", `"apply":"now"`, `"apply":""`),
		reconcile.BrokenRule, "member", "follows no change"},
	{"a plan is raised too far", editAll("member", `"to":{"amount":300`, `"to":{"amount":299`),
		reconcile.BrokenRule, "member", "but the plan gives 299"},
	{"a period begins with no restart", editAll("member", `"apply":"restart"`, `"apply":""`),
		reconcile.BrokenRule, "member", "before the period"},
	{"the service revokes a grant that is live",
		editAll("member", `"§allowance/`, `"allowance/`) + " AND type = 'revocation'",
		reconcile.BrokenRule, "member", "never was"},
	{"a revocation names a hold", edit("bidder", "bounced", `"paid"`, `"slice"`),
		reconcile.BrokenRule, "bidder", "which is no credit"},
	{"a grant's revocation takes plain money", edit("user", "chargeback", `"grants":`, `"paid":`),
		reconcile.BrokenRule, "user", "takes plain money"},
}

func TestAuditFindsEachDamage(t *testing.T) {
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		audit(t, inprocess.Options{DataDir: dir}, "sqlite", filepath.Join(dir,
			"ledger.db")+"?_pragma=busy_timeout(60000)")
	})
	t.Run("Postgres", func(t *testing.T) {
		t.Parallel()
		database := testbed.Database(t)
		audit(t, inprocess.Options{Redis: testbed.Redis(t).URL, Postgres: database}, "pgx", database)
	})
}

func audit(t *testing.T, o inprocess.Options, driver, source string) {
	// Each call of the clock is a millisecond later, so no two runs share a time.
	start := time.Date(2030, time.January, 15, 12, 0, 0, 0, time.UTC)
	var ticks atomic.Int64
	now := func() time.Time { return start.Add(time.Duration(ticks.Add(1)) * time.Millisecond) }
	o.Addr = testbed.FreeAddr(t)
	o.Partitions = 1
	o.Now, o.RedisClock = now, now
	o.RequestTimeout = testbed.Patience
	server := inprocess.Start(t, o)
	story(t, model.Caller{URL: server.URL}, start, func(d time.Duration) { ticks.Add(d.Milliseconds()) })

	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	change := func(t *testing.T, statements string) {
		t.Helper()
		if _, err := db.Exec(statements); err != nil {
			t.Fatal(err)
		}
	}
	report := func(t *testing.T) reconcile.Report {
		t.Helper()
		auditor := reconcile.Auditor{DB: server.Engine.DB, Redis: server.Cache,
			Syncer: syncer.Config{Partitions: 1, Log: slog.Default()}}
		report, err := auditor.Audit(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return report
	}
	findings := func(t *testing.T) []reconcile.Finding { return report(t).Findings }
	if driver == "sqlite" {
		change(t, editableRuns)
	}
	var restore string
	for _, table := range []string{"runs", "keys", "accounts", "claims"} {
		change(t, "CREATE TABLE sound_"+table+" AS SELECT * FROM "+table)
		restore += "DELETE FROM " + table + "; INSERT INTO " + table + " SELECT * FROM sound_" + table + ";"
	}
	for _, d := range damages {
		t.Run(d.name, func(t *testing.T) {
			change(t, restore)
			if found := findings(t); len(found) > 0 {
				t.Fatalf("in a sound ledger the audit found %+v", found)
			}
			change(t, d.sql)
			found := findings(t)
			if !slices.ContainsFunc(found, func(f reconcile.Finding) bool {
				return f.Kind == d.kind && f.Account == d.account && strings.Contains(f.Detail, d.says)
			}) {
				t.Errorf("want %s on %s that says %s, got %+v", d.kind, d.account, d.says, found)
			}
		})
	}
	t.Run("what an earlier release allowed is a note", func(t *testing.T) {
		change(t, restore+"INSERT INTO upgrades SELECT 3, at FROM partition_cursors;"+paysABudget+";"+repaysWithdrawal)
		change(t, editCounters("payer", "[15,0,15,", "[0,0,15,"))
		if got := report(t); len(got.Findings) > 0 || len(got.Notes) != 2 {
			t.Errorf("want two notes and no finding, got %q and %+v", got.Notes, got.Findings)
		}
	})
}
