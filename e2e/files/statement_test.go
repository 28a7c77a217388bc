package files

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/statement"
	"github.com/hotledger/hotledger/ledger"
)

func TestStatementNeedsNoService(t *testing.T) {
	t.Parallel()
	file := service{T: t}.file("Day;Ref;Sum;Way\n25.03.2026;a;2,00;+\n26.03.2026;b;0,10;-\n27.03.2026;c;9,00;none\n")
	refused := testbed.Run(t, "statement", file)
	if refused.Code != 2 || refused.Stdout != "" || !strings.Contains(refused.Stderr, `["Day" "Ref" "Sum" "Way"]`) {
		t.Errorf("got %+v", refused)
	}
	const layout = "amount-column: Sum\nkey-column: Ref\ndirection-column: Way\nin: +\nout: ['-']\ncurrency: eur\ninvert: false\n"
	args := []string{"statement", file, "--layout", testbed.TempFile(t, "bank.yaml", layout)}
	args = append(args, "--date-column", "day", "--currency", "usd")
	const summary = "left out line 4: \"Way\" is \"none\"\n2 read, 1 left out\ntotal USD 1.90\n"
	if got := testbed.Run(t, args...); !strings.Contains(got.Stdout, summary) {
		t.Errorf("got %+v", got)
	}
	misspelt := testbed.Run(t, "statement", file, "--layout", testbed.TempFile(t, "bad.yaml", layout+"fees: Fee\n"))
	if misspelt.Code != 2 || !strings.Contains(misspelt.Stderr, `line 8: "fees" is not a flag`) {
		t.Errorf("got %+v", misspelt)
	}
	var got struct {
		Rows   []statement.Row
		Totals map[string]int64
	}
	want := []statement.Row{
		{Line: 2, Key: "a", Amount: 200, Currency: "USD", Date: "2026-03-25"},
		{Line: 3, Key: "b", Amount: -10, Currency: "USD", Date: "2026-03-26"},
	}
	if err := json.Unmarshal(
		[]byte(testbed.Run(t, append(args, "--json")...).Stdout),
		&got,
	); err != nil || !reflect.DeepEqual(got.Rows, want) ||
		got.Totals["USD"] != 190 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMatchByEachReference(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,currency,kind\nacme,EUR,\nregister,EUR,suspense\n"), 0)
	s.run(s.operations(`type,account,key,amount,ref,code,metadata.order
credit,acme,ch_1,10,,,17
debit,acme,payout,4,,,18
refund,acme,back,1,payout,,
credit,register,parked,3,,slip-9,
`), 0)
	const stripe = "balance_transaction_id,source_id,currency,net\ntxn_1,ch_1,eur,10\ntxn_2,payout,eur,-4\ntxn_3,payout,eur,1\ntxn_4,x,jpy,5\ntxn_5,y,eur,0\n"
	s.run(s.match(stripe), 0, "left out line 5: in JPY\nleft out line 6: the amount is zero\n",
		"3 matched, 0 different, 1 skipped in another currency, 1 left out")
	s.run(s.match("key,amount,currency\nx,5,JPY\n"), 2, "no row of the file is in the account's currency")
	s.run(
		s.match(strings.Replace(stripe, "eur,10", "eur,11", 1)),
		1,
		`amount_differs: key "txn_1", 11.00 on line 2, 10.00 in entry 2`,
		"2 matched, 1 different",
	)
	s.run(
		s.match("key,amount\nch_1,10\npayout,-4\npayout,-4\n"),
		1,
		`duplicate: key "payout"`,
		`missing_in_statement: key "back"`,
	)
	s.run(
		s.match("Reference,Amount\n17,10\n18,-4\n,1\n", "--by", "metadata.order"),
		1,
		"no_reference",
		`missing_in_statement: key "back"`,
		"2 matched, 2 different",
	)
	s.run(
		[]string{"match", s.file("key,amount\nslip-9,3\n"), "--account", "register", "--by", "code"},
		0,
		"1 matched, 0 different",
	)
	s.run(s.match("Text,Amount\na,1\n"), 2, "--key-column", "--by amount")
	s.run(s.match(stripe, "--by", "amount,key"), 2, "--by")
	s.run(s.match(stripe, "--by", "amount"), 2, "line 2: the row has no date")
}

func TestMatchByAmountNeverGuesses(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,opening_balance\nacme,100\n"), 0)
	s.run(
		s.operations(
			"type,account,key,amount\ndebit,acme,alone,1\ndebit,acme,twin-a,2\ndebit,acme,twin-b,2\ndebit,acme,far,3\n",
		),
		0,
	)
	day := func(offset int) string {
		return s.account("acme").UpdatedAt.AddDate(0, 0, offset).Format(time.DateOnly)
	}
	statement := fmt.Sprintf(
		"Date,Reference,Debit,Credit\n%s,,1,\n%s,twin-b,2,\n%[2]s,,2,\n%s,,3,\n",
		day(2),
		day(0),
		day(5),
	)

	s.run(
		s.match(statement, "--by", "amount", "--within", "3d"),
		1,
		"2.00 on line 3; 2 candidates fit",
		`ambiguous: key "twin-a"`,
		"-3.00 on line 5",
		`missing_in_statement: key "far"`,
		"1 matched, 6 different",
	)
	s.run(s.match(statement, "--by", "key,amount", "--within", "6d"), 0, "4 matched, 0 different")
	// An entry before the range is still a candidate, and is not missed if it has no row.
	s.run(s.match(statement, "--by", "amount", "--from", day(1)), 1, "1 matched, 3 different")
	s.run(s.match(statement, "--by", "amount", "--within", "36h"), 2, "whole days")
}

func TestMatchChecksTheClosingBalance(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,currency,opening_balance\nacme,EUR,100\n"), 0)
	s.run(s.operations("type,account,key,amount\ndebit,acme,rent,40\n"), 0)
	page := func(account, opening, closing string) string {
		return fmt.Sprintf(
			":20:1\n:25:%s\n:60F:C260301EUR%s,\n:61:260302D40,NTRFrent\n:62F:C260331EUR%s,\n-\n",
			account,
			opening,
			closing,
		)
	}
	s.run(s.match(page("1", "100", "60")), 0, "the rows agree; the ledger agrees")
	s.run(
		s.match(page("1", "101", "60")),
		1,
		"the rows disagree, and come to 61.00, off by 1.00; the ledger agrees",
		"1 matched, 0 different",
	)
	s.run(s.match(page("1", "90", "50"), "--json"), 1, `"rows_agree":true,"ledger_balance":6000,"ledger_agrees":false`)
	s.run(s.match(page("1", "90", "50"), "--ignore-closing"), 0)
	s.run(s.match(page("1", "90", "50")+page("2", "100", "60")), 2, "--bank-account")
	s.run(s.match(page("1", "90", "50")+page("2", "100", "60"), "--bank-account", "2"), 0, "the ledger agrees")

	end := s.account("acme").UpdatedAt.Add(time.Millisecond)
	testbed.Eventually(t, "the next millisecond", func() bool { return time.Now().After(end) })
	s.run(s.operations("type,account,key,amount\ndebit,acme,later,1\n"), 0)
	s.run(s.match(page("1", "100", "60"), "--to", end.Format(time.RFC3339Nano)), 0, "the ledger agrees")
}

// canned is a service with one account, whose history is answered by entries.
func canned(t *testing.T, entries func(http.ResponseWriter, *http.Request)) service {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/accounts/acme", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"id":"acme","currency":"EUR","scale":2,"timezone":"UTC"}`)
	})
	routes.HandleFunc("GET /v1/accounts/acme/entries", entries)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return service{T: t, url: server.URL}
}

func TestAPostingMatchesByItsSourcesKey(t *testing.T) {
	s := canned(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"version":2,"key":"§p1","type":"posting","ref":"sale-1","delta":500},
			{"version":3,"key":"§p2","type":"posting","ref":"sale-2","delta":700}]}`)
	})
	s.run(s.match("key,amount\nsale-1,5\nsale-2,8\n"), 1, `amount_differs: key "sale-2"`, "1 matched, 1 different")
	s.run(s.match(s.run([]string{"export", "acme"}, 0)), 0, "2 matched")
}

func TestAnExportSaysWhyItsRangeWasRefused(t *testing.T) {
	s := canned(t, func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("from") && !r.URL.Query().Has("after") {
			fmt.Fprint(w, `{"data":[{"version":1,"type":"opening"}],"next":"1"}`)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(ledger.Invalid("that month is retired"))
	})
	if out := s.run([]string{"export", "acme", "--from", "2020-01-01"}, 2, "that month is retired"); out != "" {
		t.Errorf("the export wrote %q", out)
	}
	s.run([]string{"export", "acme"}, 2, "incomplete, and stops after 1 entries", "that month is retired")
}
