package reports

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestTheAPITheExportsAndTheViewSayWhoDidWhat(t *testing.T) {
	t.Parallel()
	stores := realStores(t)
	keys := testbed.TempFile(t, "keys", "ops admin s-ops\nbidder spend s-bidder allow=force\n")
	server := testbed.Serve(t, append(stores, "--api-keys", keys)...)
	ops, bidder := connect(t, server, "s-ops"), connect(t, server, "s-bidder")
	open(t, ops, ledger.NewAccount{ID: "acme", OpeningBalance: 100, Settings: ledger.Settings{Overdraft: 5}})
	testbed.Must(
		t,
		apply(
			t.Context(),
			bidder,
			ledger.Operation{Type: ledger.Debit, Account: "acme", Amount: 1},
			ledger.Operation{Type: ledger.Debit, Account: "acme", Amount: 2},
		),
	)
	before, err := ops.Account(t.Context(), "acme")
	testbed.Must(t, err)
	testbed.Eventually(
		t,
		"the next millisecond",
		func() bool { return time.Since(before.UpdatedAt) > 2*time.Millisecond },
	)
	_, err = ops.Change(
		t.Context(),
		"acme",
		ledger.Settings{Status: ledger.Frozen, Overdraft: 9},
		"status",
		"overdraft",
	)
	testbed.Must(t, err)
	_, err = bidder.Debit(t.Context(), "acme", 3, client.Force())
	testbed.Must(t, err)

	const want = `ops false ;bidder false ;bidder false ;` +
		`ops false {"overdraft":{"from":5,"to":9},"status":{"from":"active","to":"frozen"}};bidder true ;`
	got := map[string]string{}
	note := func(source, actor string, forced bool, changes any) {
		text, _ := json.Marshal(changes)
		got[source] += fmt.Sprintf("%s %t %s;", actor, forced, strings.TrimPrefix(string(text), "null"))
	}
	for e, err := range ops.Entries(t.Context(), ledger.HistoryQuery{Account: "acme"}) {
		testbed.Must(t, err)
		note("history", e.Actor, e.Forced, e.Changes)
	}
	feed := newFollower(t, "", 100)
	testbed.Must(t, feed.read(ops, -1))
	for _, e := range feed.entries {
		note("feed", e.Actor, e.Forced, e.Changes)
	}
	for _, what := range []string{"acme", "--all"} {
		rows, err := csv.NewReader(strings.NewReader(run(t, server, "export", what, "--api-key", "s-ops"))).ReadAll()
		testbed.Must(t, err)
		for _, row := range rows[1:] {
			cell := func(title string) string { return row[slices.Index(rows[0], title)] }
			got["export "+what] += fmt.Sprintf("%s %t %s;", cell("actor"), cell("forced") == "true", cell("changes"))
		}
	}
	conn := testbed.Connect(t, stores[3])
	var row struct {
		actor   string
		forced  bool
		changes any
	}
	rows, _ := conn.Query(
		t.Context(),
		"SELECT actor, forced, changes FROM entries WHERE account = 'acme' ORDER BY version",
	)
	_, err = pgx.ForEachRow(rows, []any{&row.actor, &row.forced, &row.changes}, func() error {
		note("view", row.actor, row.forced, row.changes)
		return nil
	})
	testbed.Must(t, err)
	for _, source := range []string{"history", "feed", "export acme", "export --all", "view"} {
		if got[source] != want {
			t.Errorf("the %s has\n%s\nwant\n%s", source, got[source], want)
		}
	}

	manual, err := os.ReadFile("../../docs/reports.md")
	testbed.Must(t, err)
	var answers []string
	for _, query := range regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(string(manual), -1) {
		var answer string
		testbed.Must(
			t,
			conn.QueryRow(t.Context(), "SELECT jsonb_agg(to_jsonb(q) - 'at' - 'changes')::text FROM ("+query[1]+") q").
				Scan(&answer),
		)
		answers = append(answers, answer)
	}
	if !slices.Equal(
		answers,
		[]string{
			`[{"type": "settings", "actor": "ops", "delta": 0}, {"type": "debit", "actor": "bidder", "delta": -3}]`,
			`[{"spent": 6, "currency": "XXX", "customer": "acme"}]`,
		},
	) {
		t.Errorf("the manual's queries give %q", answers)
	}

	then, err := ops.AccountAt(t.Context(), "acme", before.UpdatedAt)
	testbed.Must(t, err)
	if then.Status != ledger.Active || then.Overdraft != 5 || then.Balance != 97 || !*then.SettingsRecorded {
		t.Errorf("before the change it was %+v", then)
	}
}
