package files

import (
	"encoding/csv"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/match"
	"github.com/hotledger/hotledger/ledger"
)

func TestAnExportHasNoFormulaAndMatchesItsAccount(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,opening_balance\nacme,100\n"), 0)
	keys := []string{"=1+1", "+1", "-1", "@SUM(A1)", "'=1", "a;=1", `"quoted"`, "a,b"}
	metadata := ledger.Metadata{"=a": "x;=1\n☃"}
	for _, key := range keys {
		if _, err := s.client.Debit(t.Context(), "acme", 125, client.Key(key), client.Metadata(metadata)); err != nil {
			t.Fatal(err)
		}
	}
	s.run(s.operations("type,account,key,ref,amount\nrefund,acme,r1,=1+1,\nhold,acme,h1,,1\n"), 0)

	exported := s.run([]string{"export", "acme"}, 0, ",debit,-1.25,98.75,0.00,")
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	if err != nil || len(rows) != len(keys)+4 {
		t.Fatalf("%v in\n%s", err, exported)
	}
	for _, row := range rows {
		for i, cell := range row {
			if rows[0][i] != "delta" && strings.IndexAny(cell, "=+-@") == 0 || strings.Contains(cell, ";=") {
				t.Errorf("%s %q is a formula", rows[0][i], cell)
			}
		}
	}
	var got ledger.Metadata
	if err := json.Unmarshal([]byte(rows[2][10]), &got); err != nil || !reflect.DeepEqual(got, metadata) {
		t.Errorf("metadata came back as %q, %v", got, err)
	}
	s.run(s.match(exported), 0, "9 matched, 0 different")
	s.run(
		s.match(s.run([]string{"export", "acme", "--minor-units"}, 0, ",debit,-125,9875,"), "--minor-units"),
		0,
		"9 matched",
	)
}

func TestMatchReportsEachKind(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,opening_balance\nacme,100\n"), 0)
	s.run(
		s.operations(
			"type,account,key,amount\ndebit,acme,same,1\ndebit,acme,other,2\ncredit,acme,unlisted,3\nhold,acme,held,4\n",
		),
		0,
	)
	const statement = "key,amount,date\nsame,-1.00,03/04/2026\nother,2.00,\nsame,-1.00,05/04/2026\nunknown,-9.99,\nTotal,-9.99,\n"
	s.run(s.match(statement), 2, "line 2", "03/04/2026", "--date-order")
	s.run(s.match("key,amount\nsame,n/a\n"), 2, `line 2: amount "n/a"`)

	var report struct {
		match.Summary
		Findings []match.Difference
	}
	if err := json.Unmarshal(
		[]byte(s.run(s.match(statement, "--date-order", "dmy", "--json"), 1)),
		&report,
	); err != nil ||
		len(report.Findings) != 4 {
		t.Fatalf("got %+v, %v", report, err)
	}
	want := []match.Difference{
		{Kind: match.Duplicate, Key: "same", Date: "2026-04-05", Line: 4, StatementAmount: -100},
		{Kind: match.AmountDiffers, Key: "other", Line: 3, StatementAmount: 200, Version: 3, LedgerAmount: -200},
		{Kind: match.MissingInLedger, Key: "unknown", Line: 5, StatementAmount: -999},
		{Kind: match.MissingInStatement, Key: "unlisted", Date: report.Findings[3].Date, Version: 4, LedgerAmount: 300},
	}
	if !reflect.DeepEqual(report.Findings, want) || report.Matched != 1 || report.Differences != 4 {
		t.Errorf("got %+v", report)
	}
	s.run(
		s.match("key,amount\nsame,-1\nother,-2\nunlisted,3\n", "--json"),
		0,
		`{"findings":[],"matched":3,"differences":0}`,
	)
}

func TestMatchFindsAKeyOutsideTheRange(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,opening_balance\nacme,100\npayer,100\n"), 0)
	// Each step ends in a later millisecond than it began, so that a time can part the steps.
	step := func(rows string) string {
		s.run(s.operations("type,account,key,amount,to\n"+rows), 0)
		after := s.account("acme").UpdatedAt.Add(time.Millisecond)
		testbed.Eventually(t, "the next millisecond", func() bool { return time.Now().After(after) })
		return after.Format(time.RFC3339Nano)
	}
	from := step("transfer,payer,early,1,acme\ndebit,acme,early-unlisted,2\n")
	to := step("debit,acme,inside,3\n")
	step("debit,acme,late,4\ndebit,acme,late-unlisted,5\n")

	s.run(s.match("key,amount\nearly,1\ninside,-3\nlate,-4\n", "--from", from, "--to", to), 0, "3 matched, 0 different")
	s.run(
		s.match("key,amount\n", "--from", from, "--to", to),
		1,
		`missing_in_statement: key "inside"`,
		"0 matched, 1 different",
	)
	if exported := s.run(
		[]string{"export", "acme", "--from", from, "--to", to},
		0,
		"inside",
	); strings.Count(
		exported,
		"\n",
	) != 2 {
		t.Errorf("the range has one entry, but the export is\n%s", exported)
	}
}

// credit books money on acme that came some days ago, with pairs of metadata.
func (s service) credit(key string, amount int64, daysAgo int, metadata ledger.Metadata) {
	s.Helper()
	occurred := client.OccurredAt(today.AddDate(0, 0, -daysAgo))
	_, err := s.client.Credit(s.Context(), "acme", amount, client.Key(key), occurred, client.Metadata(metadata))
	testbed.Must(s, err)
}

var today = time.Now().UTC()

func dateBefore(days int) string { return today.AddDate(0, 0, -days).Format(time.DateOnly) }

func TestTheRangeGoesByWhenEntriesOccurred(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id\nacme\n"), 0)
	s.credit("a", 100, 20, nil)
	s.credit("b", 200, 19, nil)
	s.credit("not-at-the-bank", 400, 18, nil)
	s.credit("later", 800, 2, nil)
	earlier := []string{"--from", dateBefore(30), "--to", dateBefore(10)}
	const head = "Date,Reference,Amount,Balance\n"
	rows := head + dateBefore(20) + ",a,1,1\n" + dateBefore(19) + ",b,2,3\n"
	s.run(s.match(rows, earlier...), 1, `missing_in_statement: key "not-at-the-bank"`, "2 matched, 1 different")
	s.run(s.match(rows+dateBefore(18)+",not-at-the-bank,4,7\n", earlier...), 0, "the ledger agrees")
	s.run(s.match(head+dateBefore(2)+",later,8,15\n", "--from", dateBefore(10)), 0, "1 matched, 0 different")
}

func TestAnOldReferenceDoesNotMatchAgain(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id\nacme\n"), 0)
	s.credit("old", 100, 33, nil)
	again := "Date,Reference,Amount\n" + dateBefore(1) + ",old,1\n"
	s.run(s.match(again), 1, `date_differs: key "old"`, "in entry 2 of "+dateBefore(33), "0 matched, 1 different")
	s.run(s.match(again, "--from", dateBefore(5)), 1, "date_differs")
	s.run(s.match(again, "--from", dateBefore(5), "--margin", "30d"), 0, "1 matched")
	s.run(s.match(again, "--from", dateBefore(34)), 0, "1 matched")
}

func TestOneRowMatchesTheSumOfItsEntries(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id\nacme\n"), 0)
	for key, daysAgo := range map[string]int{"a": 30, "b": 8, "c": 2} {
		s.credit(key, int64(daysAgo)*100, daysAgo, ledger.Metadata{"payout": "po-1"})
	}
	payout := func(amount string) string { return "Date,Reference,Amount\n" + dateBefore(1) + ",po-1," + amount }
	s.run(s.match(payout("40"), "--by", "metadata.payout"), 0, "1 matched, 0 different")
	s.run(s.match(payout("40"), "--by", "metadata.payout", "--from", dateBefore(9)), 0, "1 matched, 0 different")
	s.run(s.match(payout("39"), "--by", "metadata.payout", "--margin", "40d"), 1,
		"39.00 on line 2, 40.00 in entry 2 and 2 more", "0 matched, 1 different")
}

func TestMatchSaysThatAMonthIsRetired(t *testing.T) {
	t.Parallel()
	// Only the embedded stores can run in the past, so the old month is made there and copied.
	past := testbed.ServeBinary(t, testbed.WithClock(t, testbed.Binary(t), -70*24*time.Hour))
	s := service{T: t, url: past.URL}
	s.run(s.accounts("id\nacme\n"), 0)
	s.run(s.operations("type,account,key,amount\ncredit,acme,old,1\n"), 0)
	past.Stop()
	stores := []string{"--redis", testbed.Redis(t).URL, "--postgres", testbed.Database(t)}
	if copied := testbed.Run(t, append([]string{"copy", "--data-dir", past.DataDir}, stores...)...); copied.Code != 0 {
		t.Fatalf("got %+v", copied)
	}
	s.url = testbed.Serve(t, stores...).URL
	s.run(s.operations("type,account,key,amount\ncredit,acme,new,2\n"), 0)
	kept := today.AddDate(0, 0, -35).Format("2006-01")
	retired := testbed.Run(t, append([]string{"retire", "--before", kept, "--to", t.TempDir()}, stores...)...)
	if retired.Code != 0 {
		t.Fatalf("got %+v", retired)
	}

	const rows = "key,amount\nold,1\nnew,2\nnever,3\n"
	for _, flags := range [][]string{nil, {"--from", kept + "-01"}} {
		s.run(s.match(rows, flags...), 1, `retired: key "old"`, "its month is retired",
			`missing_in_ledger: key "never"`, "1 matched, 2 different")
	}
	s.run(s.match("Date,Amount\n"+dateBefore(70)+",1\n", "--by", "amount"), 1, `retired: key ""`)
}

func TestASplitAccountMatchesAsOne(t *testing.T) {
	s := start(t, "--partitions", "4")
	s.run(s.accounts("id,opening_balance,shards\nacme,10,4\n"), 0)
	// No one shard can pay the first debit.
	s.run(s.operations("type,account,key,amount\ndebit,acme,big,9\ncredit,acme,a,1\ncredit,acme,b,2\n"), 0)
	s.run(s.match("key,amount\nbig,-9\na,1\nb,2\n"), 0, "3 matched, 0 different")
	s.run(s.match(s.run([]string{"export", "acme"}, 0, ",metadata,shard")), 0, "3 matched, 0 different")
}
