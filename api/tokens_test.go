package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func newToken(t *testing.T, server *Server, secret, body string) string {
	t.Helper()
	w := do(server, "POST /v1/tokens", body, "Authorization", "Bearer "+secret)
	wantStatus(t, w, http.StatusCreated)
	return decode[ledger.Token](t, w.Body).Token
}

func TestATokenIsGoodOnAnyInstanceWithItsKey(t *testing.T) {
	token := newToken(t, New(newFake(), withKeys(t, "site read s-site accounts=a,b")), "s-site", `{"accounts":["a"]}`)
	for line, want := range map[string]int{
		"site read s-site accounts=a,b":           http.StatusOK,
		"site read s-next\nsite admin s-site":     http.StatusOK,
		"site read s-site accounts=b":             http.StatusUnauthorized,
		"site read s-next accounts=a,b":           http.StatusUnauthorized,
		"site read s-next\nrenamed read s-site\n": http.StatusUnauthorized,
	} {
		w := do(New(newFake(), withKeys(t, line)), "GET /v1/accounts/a", "", "Authorization", "Bearer "+token)
		if w.Code != want {
			t.Errorf("%q: got %d %s, want %d", line, w.Code, w.Body, want)
		}
	}
}

func TestATokenOnlyReadsAndCannotBeAltered(t *testing.T) {
	server := New(newFake(), withKeys(t))
	token := newToken(t, server, "s-admin", `{"accounts":["a"]}`)
	wide := newToken(t, server, "s-admin", `{"accounts":["*"]}`)
	for _, line := range []string{"POST /v1/tokens", "POST /v1/accounts/a/debits", "PATCH /v1/accounts/a"} {
		w := do(server, line, `{"accounts":["a"]}`, "Authorization", "Bearer "+token)
		wantProblem(t, w, ledger.Forbidden, "only reads")
	}
	metrics := do(server, "GET /metrics", "", "Authorization", "Bearer "+wide)
	wantProblem(t, metrics, ledger.Forbidden, "needs an API key")

	own, other := strings.Split(token, "."), strings.Split(wide, ".")
	const unsigned = "eyJhbGciOiJub25lIn0" // {"alg":"none"}
	for _, altered := range []string{
		own[0] + "." + other[1] + "." + own[2],
		unsigned + "." + other[1] + ".",
		token + "x",
		own[0] + "." + own[1],
	} {
		w := do(server, "GET /v1/accounts/a", "", "Authorization", "Bearer "+altered)
		wantProblem(t, w, ledger.Unauthorized, "not one that")
	}
	wantProblem(t, do(server, "GET /v1/accounts/a?access_token="+token, ""), ledger.Unauthorized, "Bearer")
	wantProblem(t, do(server, "GET /v1/stream?account=a&access_token=s-admin", ""), ledger.Unauthorized, "not one that")
}

func TestBadRequestsForAToken(t *testing.T) {
	server := New(newFake(), withKeys(t, "site read s-site accounts=acme,team-*"))
	for body, want := range map[string]struct {
		code  ledger.Code
		cause string
	}{
		`{"accounts":[]}`:                          {ledger.InvalidRequest, "accounts is required"},
		`{"accounts":"acme"}`:                      {ledger.InvalidRequest, "must be an array"},
		`{"accounts":[""]}`:                        {ledger.InvalidRequest, "must be an account id"},
		`{"accounts":["acme"],"expires_in":"25h"}`: {ledger.InvalidRequest, "from 1s to 24h"},
		`{"accounts":["acme"],"role":"admin"}`:     {ledger.InvalidRequest, "unknown field"},
		`{"accounts":["acme*"]}`:                   {ledger.Forbidden, "its key may not"},
		`{"accounts":["team-a","team*"]}`:          {ledger.Forbidden, "its key may not"},

		`{"accounts":[` + strings.Repeat(`"acme",`, 100) + `"acme"]}`: {ledger.InvalidRequest, "items"},
	} {
		wantProblem(t, do(server, "POST /v1/tokens", body, "Authorization", "Bearer s-site"), want.code, want.cause)
	}
	longest := `["acme~a","acme~b*","team-a*",` + strings.Repeat(`"acme",`, 96) + `"team-b"]`
	newToken(t, server, "s-site", `{"accounts":`+longest+`,"expires_in":"24h"}`)
}

func TestAStreamEndsWithItsTokenAndShowsItNoMetadata(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFake()
		account := ledger.Account{ID: "a", Balance: 7}
		account.Metadata = ledger.Metadata{"plan": "hush"}
		fake.accounts["a"] = account
		server := New(fake, withKeys(t))
		token, started := newToken(t, server, "s-read", `{"accounts":["a"],"expires_in":"30s"}`), time.Now()
		events := do(server, "GET /v1/stream?account=a&access_token="+token, "").Body.String()
		took := time.Since(started)
		hasEvent := strings.Contains(events, `"balance":7`) && strings.Contains(events, "}\n\n")
		if took != 30*time.Second || !hasEvent || strings.Contains(events, "hush") {
			t.Errorf("after %v: %s", took, events)
		}
		time.Sleep(time.Second)
		late := do(server, "GET /v1/accounts/a", "", "Authorization", "Bearer "+token)
		wantProblem(t, late, ledger.Unauthorized, "expired at")
	})
}

func TestATokenLivesAsLongAsWasAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := New(newFake(), withKeys(t))
		time.Sleep(900 * time.Millisecond)
		bearer := "Bearer " + newToken(t, server, "s-read", `{"accounts":["a"],"expires_in":"1s"}`)
		time.Sleep(time.Second)
		wantStatus(t, do(server, "GET /v1/accounts/a", "", "Authorization", bearer), http.StatusOK)
		time.Sleep(time.Second)
		wantProblem(t, do(server, "GET /v1/accounts/a", "", "Authorization", bearer), ledger.Unauthorized, "expired")
	})
}

func TestATokenTooLongToBeSentIsRefusedWhenMade(t *testing.T) {
	server := New(newFake(), withKeys(t, strings.Repeat("n", 20<<10)+" read s-long"))
	w := do(server, "POST /v1/tokens", `{"accounts":["a"]}`, "Authorization", "Bearer s-long")
	wantProblem(t, w, ledger.InvalidRequest, "over 20 KiB")
}

func TestOnlyATokenFromANamedOriginIsShownToAPage(t *testing.T) {
	config := withKeys(t)
	config.CORSOrigins = []string{"https://app.example"}
	server := New(newFake(), config)
	token := newToken(t, server, "s-read", `{"accounts":["a"]}`)
	for _, c := range [][3]string{
		{token, "https://app.example", "200 https://app.example"},
		{"wrong", "https://app.example", "401 https://app.example"},
		{"s-read", "https://app.example", "200 "},
		{token, "https://other.example", "403 "},
		{token, "http://localhost:8080", "200 "},
	} {
		w := do(server, "GET /v1/accounts/a", "", "Authorization", "Bearer "+c[0], "Origin", c[1])
		if got := fmt.Sprint(w.Code, " ", w.Header().Get(allowOriginHeader)); got != c[2] {
			t.Errorf("%.10s from %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
	for origin, sound := range map[string]bool{
		"*":                       true,
		"https://*.example.com":   true,
		"http://localhost:3000":   true,
		"app.example":             false,
		"https://app.example/":    false,
		"https://app.example:443": false,
		"https://app*":            false,
		"":                        false,
	} {
		if err := CheckCORSOrigin(origin); (err == nil) != sound {
			t.Errorf("%q: %v", origin, err)
		}
	}
}
