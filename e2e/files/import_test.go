package files

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestImportAccounts(t *testing.T) {
	s := start(t)
	file := s.accounts(
		`id,currency,scale,opening_balance,overdraft,low_available,parent,timezone,caps,metadata.team,Remark
acme,usd,,"1,000.50",10,amount=0,,,,ads,x
acme~spring,USD,,200,,,acme,Europe/Berlin,"[{""period"":""day"",""amount"":500}]",,
yen,JPY,0,1500,,,,,,,
orphan~x,USD,,1,,,orphan,,,,
acme,USD,,7,,,,,,,
`,
	)
	s.run(
		file,
		1,
		"line 5: account_not_found",
		"line 6: account_exists",
		"3 created, 0 already there, 2 refused",
		`ignoring the columns ["Remark"]`,
	)
	s.run(file, 1, "0 created, 3 already there, 2 refused")
	s.has("yen", 1500)
	if a := s.account(
		"acme",
	); a.Balance != 100050 || a.Overdraft != 1000 || a.LowAvailable == nil || a.Metadata["team"] != "ads" ||
		a.Version != 1 {
		t.Errorf("got %+v", a)
	}
	if a := s.account(
		"acme~spring",
	); a.Parent != "acme" || a.Timezone != "Europe/Berlin" || len(a.Caps) != 1 ||
		a.Caps[0].Amount != 500 {
		t.Errorf("got %+v", a)
	}
}

func TestImportOperations(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,currency,scale,opening_balance\nacme,EUR,2,100\nshop,EUR,2,0\ndinar,KWD,3,5\n"), 0)
	file := s.operations(`Type;Account;Key;Amount;To;Ref;Final;Expires in;Currency
Debit;acme;d1;12,50
hold;acme;h1;20;;;;1h
capture;acme;c1;5;;h1;FALSE
refund;acme;r0;0;;d1
refund;acme;r1;;;d1
transfer;acme;t1;1,5;shop;;FALSE
debit;dinar;d1;1,234
debit;acme;d2;1.000,00
debit;nobody;d3;1
debit;acme;;1
debit;acme;d1;3
debit;acme;d4;-3
debit;acme;d5;3;;;;;USD
Total;;;1.047,23
`)
	refusals := []string{
		`line 5: amount "0" must be above zero`,
		"line 9: insufficient_funds",
		"line 10: account_not_found",
		"line 11: key is empty",
		"line 12: key_reused",
		"line 13: amount",
		`line 14: currency "USD"`,
		"ignoring the totals on line 15",
	}
	s.run(file, 1, append(refusals, "6 applied, 0 already there, 7 refused")...)
	s.run(file, 1, append(refusals, "0 applied, 6 already there, 7 refused")...)
	s.has("acme", 9350)
	s.has("shop", 150)
	s.has("dinar", 3766)
	if held := s.account("acme").Held; held != 1500 {
		t.Errorf("acme holds %d", held)
	}
	s.run(s.operations("type,account,key,amount\ndebit,acme,m1,50\n", "--minor-units"), 0, "1 applied")
	s.run(s.operations("type,account,key,ref,amuont\ncapture,acme,c2,h1,1\n"), 1, "no column named amount")
	s.run(
		s.operations("type,account,key,amount,balance\ndebit,acme,b1,1,92.00\n"),
		0,
		"ignoring the column",
		"1 applied",
	)
	s.has("acme", 9200)
}

func TestAnAmbiguousAmountStopsTheImportUntilAFlagSettlesIt(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,scale\nacme,3\n"), 0)
	const text = "type,account,key,amount\ncredit,acme,a,1\ncredit,acme,b,\"1,234\"\n"
	s.run(s.operations(text), 2, "line 3", `"1,234"`, "--decimal")
	s.has("acme", 0)
	s.run(s.operations(text, "--decimal", "comma"), 0)
	s.has("acme", 2234)
}

func TestAnImportThatWasCutOffFinishesOnASecondRun(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id\nacme\n"), 0)
	var text strings.Builder
	text.WriteString("type,account,key,amount\n")
	for i := range 2100 {
		fmt.Fprintf(&text, "credit,acme,k%d,0.01\n", i)
	}

	// The second batch applies but its reply is lost, and the retry is turned away.
	target, _ := url.Parse(s.url)
	// With Rewrite the proxy adds no X-Forwarded-For, which a service with no keys would refuse.
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	var batches atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			batches.Add(1)
		}
		switch batches.Load() {
		case 0, 1:
			forward.ServeHTTP(w, r)
		case 2:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer proxy.Close()

	service{
		T:   t,
		url: proxy.URL,
	}.run(
		s.operations(text.String()),
		2,
		"1000 applied, 0 already there, 0 refused",
		"stopped at line 1002",
		"may have been applied",
	)
	s.run(s.operations(text.String()), 0, "100 applied, 2000 already there, 0 refused")
	s.has("acme", 2100)
}

func TestImportFromAPipe(t *testing.T) {
	s := start(t)
	command := exec.Command(testbed.Binary(t), "import", "accounts", "-", "--url", s.url)
	command.Stdin = strings.NewReader("id,opening_balance\nacme,1.50\n")
	if output, err := command.CombinedOutput(); err != nil ||
		string(output) != "1 created, 0 already there, 0 refused\n" {
		t.Fatalf("%v: %q", err, output)
	}
	s.has("acme", 150)
}

func TestWhatCannotRunExitsWith2(t *testing.T) {
	const secret = "0123456789abcdef0123456789abcdef"
	s := start(t, "--api-keys", service{T: t}.file("loader admin "+secret+"\n"))
	file := "id\nacme\n"
	s.run(s.accounts(file), 2, string(ledger.Unauthorized))
	s.run(s.accounts(file, "--api-key", secret), 0, "1 created")
	s.run(s.accounts(file, "--encoding", "klingon"), 2, `"klingon"`)
	s.run([]string{"import", "accounts", "missing.csv"}, 2, "missing.csv")
	s.run([]string{"import", "accounts", t.TempDir()}, 2, "is a directory")
	s.run([]string{"export", "nobody", "--api-key", secret}, 2, string(ledger.AccountNotFound))
	s.run([]string{"export", "acme", "--api-key", secret, "--from", "03/04/2026"}, 2, "--from")
	s.run(
		[]string{"export", "acme", "--api-key", secret, "--from", "2026-03-04", "--to", "2026-03-04"},
		2,
		"must be later",
	)
	service{T: t, url: "http://" + testbed.FreeAddr(t)}.run(s.accounts(file), 2, "connection refused")
}

func TestImportsWarn(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,currency,scale\nacme,USD,\nyen,JPY,\ndinar,KWD,3\nacme,USD,\n"), 0,
		`warning: line 5: the id "acme" stands twice, first on line 2`)
	if scale := s.account("yen").Scale; scale != 0 {
		t.Errorf("the default scale is %d", scale)
	}
	file := s.file("type,account,key,amount\ncredit,acme,k,1\ncredit,yen,k,1\ncredit,acme,k,1\n")
	want := testbed.Result{
		Stdout: "2 applied, 1 already there, 0 refused\n",
		Stderr: `hotledger: warning: line 4: the key "k" of "acme" stands twice, first on line 2; only one of its rows can apply` + "\n",
	}
	if got := testbed.Run(t, "import", "operations", file, "--url", s.url); got != want {
		t.Errorf("got %+v", got)
	}
}
