package importer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/tools/importer"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/ledger"
)

// imported is what an import sent to a service that accepts everything, and what it said.
type imported struct {
	accounts []ledger.NewAccount
	refusals []string
	err      error
}

func importAccounts(t *testing.T, text string, options sheet.Options) (got imported) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var batch struct{ Accounts []ledger.NewAccount }
		if err := json.NewDecoder(r.Body).Decode(&batch); err != nil {
			t.Error(err)
		}
		var results []ledger.Account
		for _, account := range batch.Accounts {
			got.accounts, results = append(got.accounts, account), append(results, ledger.Account{ID: account.ID})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"results": results})
	}))
	defer server.Close()
	c, err := client.New(server.URL, client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	_, got.err = importer.Accounts(t.Context(), c, strings.NewReader(text), options, func(r importer.Refusal) {
		got.refusals = append(got.refusals, r.String())
	})
	return got
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,opening_balance,metadata.Name\nacme,1234.50,Café\nzed,-0.05,\n"
	want := imported{accounts: []ledger.NewAccount{
		{ID: "acme", OpeningBalance: 123450, Settings: ledger.Settings{Metadata: ledger.Metadata{"Name": "Café"}}},
		{ID: "zed", OpeningBalance: -5},
	}}
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).
			NewEncoder().
			String(strings.NewReplacer(",", "\t", "\n", "\r\n").Replace(clean))
		return text
	}
	for name, text := range map[string]string{
		"clean":              clean,
		"byte-order mark":    "\ufeff" + clean,
		"UTF-16LE with tabs": utf16(unicode.LittleEndian),
		"UTF-16BE with tabs": utf16(unicode.BigEndian),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end":   strings.TrimSpace(clean),
		"German":             "sep=;\nid;opening_balance;metadata.Name\nacme;1.234,50;Café\nzed;-0,05;\n",
		"thousands":          strings.Replace(clean, "1234.50", `"1,234.50"`, 1),
		"title":              "The \"big\" list,,\nID,4711\n\n" + clean,
		"empty rows":         strings.ReplaceAll(clean, "\n", "\n,,\n \n"),
		"trailing separator": strings.ReplaceAll(clean, "\n", ",\n"),
		"spaces":             "id , opening_balance, metadata.Name\n acme, \"1234.50\", Café \nzed, -0.05\n",
		"other titles":       "Remark,Metadata.Name,Opening Balance,ID\n\"two\nlines\",Café,1234.50,acme\n,,-0.05,zed\n",
		"empty cell by tab":  "remark\tmetadata.Name\tid\topening_balance\n\tCafé\tacme\t1234.50\n\t\tzed\t-0.05\n",
		"header again":       strings.Replace(clean, "zed", "id,opening_balance,metadata.Name\nzed", 1),
	} {
		if got := importAccounts(t, text, sheet.Options{}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := importAccounts(
		t,
		strings.ReplaceAll(clean, "é", "\xe9"),
		sheet.Options{Encoding: "windows-1252"},
	); !reflect.DeepEqual(
		got,
		want,
	) {
		t.Errorf("windows-1252: got %+v", got)
	}
}

func TestBadRowsAreRefusedByLine(t *testing.T) {
	got := importAccounts(t, strings.ReplaceAll(`Title

id,opening_balance,scale,metadata.note,caps
good,1.50,,"two
lines"
fine,0.125
shifted,1,234.50,,,
a b,1
scaled,1,99
latin,1,,`+"\xe9"+`
capped,1,,,"[{""period"":""day"",""limit"":1}]"
also-good,2
Total,5.50
`, "\n", "\r\n"), sheet.Options{})
	want := []string{
		"line 6: opening_balance",
		"line 7: the row has 6 cells",
		`line 8: invalid_request: id "a b"`,
		"line 9: invalid_request: scale",
		"line 10: metadata",
		"line 11: caps",
		"line 13: this looks like a row of totals",
	}
	if got.err != nil || len(got.accounts) != 2 || len(got.refusals) != len(want) {
		t.Fatalf("got %+v", got)
	}
	for i, refusal := range got.refusals {
		if !strings.HasPrefix(refusal, want[i]) {
			t.Errorf("got %q, want %q", refusal, want[i])
		}
	}
}

func TestABadFileSendsNothing(t *testing.T) {
	var long strings.Builder
	long.WriteString("id,scale,opening_balance\n")
	for i := range 2500 {
		fmt.Fprintf(&long, "a%d,3,5\n", i)
	}
	for want, text := range map[string]string{
		"the file is empty":                               "\ufeff\r\n",
		"must be CSV text":                                "PK\x03\x04\x14\x00",
		`has no column "id"`:                              "name,currency\nacme,USD\n",
		`the column "ID" twice`:                           "id,ID\na,b\n",
		`"Balance" would be ignored`:                      "id,Balance\nacme,5\n",
		`line 2502: extraneous`:                           long.String() + "\"open,3,5\nnext,3,5\n",
		"after line 2501: the next":                       long.String() + "\"open" + strings.Repeat("x,3,5\n", 1<<18),
		`line 2502: opening_balance "1,234" is ambiguous`: long.String() + "last,3,\"1,234\"\n",
	} {
		got := importAccounts(t, text, sheet.Options{})
		if got.err == nil || !strings.Contains(got.err.Error(), want) || len(got.accounts) > 0 {
			t.Errorf("got %v after %d accounts, want %q", got.err, len(got.accounts), want)
		}
		if errors.Is(got.err, sheet.ErrAmbiguous) != strings.Contains(want, "ambiguous") {
			t.Errorf("%v is wrong about being ambiguous", got.err)
		}
	}
}
