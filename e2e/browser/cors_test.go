package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestAPageOfAnotherOriginReadsWithATokenAndNothingElse(t *testing.T) {
	t.Parallel()
	blank := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>A customer's page</title>")
	})
	named := httptest.NewServer(blank)
	stranger := httptest.NewServer(blank)
	t.Cleanup(named.Close)
	t.Cleanup(stranger.Close)
	s := serve(t, "--api-keys", keysFile(t), "--cors-origins", named.URL)
	mine := ledger.NewAccount{ID: "mine", OpeningBalance: 100}
	mine.Metadata = ledger.Metadata{"margin": "high"}
	s.create(t, mine, ledger.NewAccount{ID: "theirs"})

	request := testbed.MustGet(
		http.NewRequestWithContext(
			t.Context(),
			http.MethodPost,
			s.URL+"/v1/tokens",
			strings.NewReader(`{"accounts":["mine"]}`),
		),
	)
	request.Header.Set("Authorization", "Bearer "+adminSecret)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var made ledger.Token
	if err := json.NewDecoder(response.Body).Decode(&made); err != nil {
		t.Fatal(err)
	}

	b := open(t, named.URL, "blocked by CORS policy")
	want := func(method, path, secret, outcome string) {
		t.Helper()
		got := b.js(fmt.Sprintf(`await fetch(%q, {method: %q, headers: {Authorization: %q}}).then(
			async (r) => { const v = await r.json(); return [r.status, v.code ?? v.balance, v.metadata].join() },
			() => "blocked")`,
			s.URL+path, method, "Bearer "+secret))
		if got != outcome {
			t.Errorf("%s %s with %.12s: got %s, want %s", method, path, secret, got, outcome)
		}
	}
	want("GET", "/v1/accounts/mine", made.Token, "200,100,")
	want("GET", "/v1/accounts/theirs", made.Token, "403,forbidden,")
	want("GET", "/v1/accounts/mine", "expired", "401,unauthorized,")
	want("GET", "/v1/accounts/mine", adminSecret, "blocked")
	want("POST", "/v1/batch", made.Token, "blocked")

	b.js(
		fmt.Sprintf(
			`new EventSource(%q).addEventListener("balance", (e) => { window.balance = JSON.parse(e.data).balance })`,
			s.URL+"/v1/stream?account=mine&access_token="+made.Token,
		),
	)
	testbed.MustGet(s.Debit(t.Context(), "mine", 30))
	b.await("window.balance", "70", strings.EqualFold)

	b.do(chromedp.Navigate(stranger.URL))
	want("GET", "/v1/accounts/mine", made.Token, "blocked")
}
