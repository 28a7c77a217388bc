package api

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

func withKeys(t *testing.T, more ...string) Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys")
	lines := append([]string{"board read s-read", "bidder spend s-spend", "ops admin s-admin"}, more...)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	keys, err := ReadKeys(path)
	if err != nil {
		t.Fatal(err)
	}
	config := patient
	config.Keys, config.Pprof = keys, true
	return config
}

// A route that is added without thought for its role fails here.
func TestEveryRouteRefusesARoleBelowItsOwn(t *testing.T) {
	server := New(newFake(), withKeys(t))
	open := " /healthz /readyz /openapi.json / /assets/* "
	spending := " debits holds captures releases renewals voids batch "
	for _, r := range server.routes() {
		line := r.Method + " " + strings.NewReplacer("{id}", "a", "*", "").Replace(r.Path)
		last := r.Path[strings.LastIndex(r.Path, "/")+1:]
		var refused []string
		switch {
		case strings.Contains(open, " "+r.Path+" "):
			if w := do(server, line, ""); w.Code == http.StatusUnauthorized {
				t.Errorf("%s needs a key", line)
			}
			continue
		case r.Method == http.MethodGet && strings.HasPrefix(r.Path, "/debug"):
			refused = []string{"s-read", "s-spend"}
		case r.Method == http.MethodGet || last == "tokens":
		case strings.Contains(spending, " "+last+" "):
			refused = []string{"s-read"}
			wantProblem(t, do(server, line, "", "Authorization", "Bearer s-spend"), ledger.InvalidRequest, "")
		default:
			refused = []string{"s-read", "s-spend"}
			wantProblem(t, do(server, line, "", "Authorization", "Bearer s-admin"), ledger.InvalidRequest, "")
		}
		wantProblem(t, do(server, line, ""), ledger.Unauthorized, "Bearer")
		for _, secret := range refused {
			wantProblem(t, do(server, line, "", "Authorization", "Bearer "+secret), ledger.Forbidden, "needs the role")
		}
	}
}

func TestOnlyAWholeSecretIsAKey(t *testing.T) {
	server := New(newFake(), withKeys(t))
	for _, credentials := range []string{
		"Bearer", "Bearer ", "Bearer s-rea", "Bearer s-readx", "Bearer S-READ", "Bearer board",
		"Basic s-read", "s-read",
	} {
		w := do(server, "GET /v1/status", "", "Authorization", credentials)
		wantProblem(t, w, ledger.Unauthorized, "API key")
		if w.Header().Get("WWW-Authenticate") == "" {
			t.Errorf("%q: no challenge", credentials)
		}
	}
	w := do(server, "GET /v1/status", "",
		"Authorization", "bearer  s-spend", "Host", "ledger.example", "Origin", "https://app.example")
	wantStatus(t, w, http.StatusOK)
	if status := decode[ledger.Status](t, w.Body); status.Role != "spend" || status.Ack != ledger.AckDatabase {
		t.Errorf("got role %q and ack %q", status.Role, status.Ack)
	}
}

func TestABatchIsCheckedOperationByOperation(t *testing.T) {
	const operations = `"operations":[
		{"type":"debit","account":"a","key":"d","amount":1},
		{"type":"credit","account":"a","key":"c","amount":1}]`
	fake := newFake()
	server := New(fake, withKeys(t))

	w := do(server, "POST /v1/batch", `{`+operations+`,"atomic":true}`, "Authorization", "Bearer s-spend")
	problem := wantProblem(t, w, ledger.Forbidden, "credit")
	if problem.Index == nil || *problem.Index != 1 || len(fake.applied) > 0 {
		t.Fatalf("got %+v, and the ledger %+v", problem, fake.applied)
	}
	w = do(server, "POST /v1/batch", `{`+operations+`}`, "Authorization", "Bearer s-spend")
	if got := decode[results](t, w.Body).summary(); got != "d forbidden" || len(fake.applied) != 1 {
		t.Errorf("got %s, and the ledger %+v", got, fake.applied)
	}
}

func TestWithNoKeysOnlyThisMachinesOwnPagesAreServed(t *testing.T) {
	server := New(newFake(), patient)
	for _, headers := range [][]string{
		{"Host", "127.0.0.1:8080"}, {"Host", "[::1]:8080"}, {"Host", "LOCALHOST"}, {"Host", "127.0.0.2"},
		{"Origin", "http://localhost:8080", "Sec-Fetch-Site", "same-origin"}, {"Sec-Fetch-Site", "none"},
	} {
		wantStatus(t, do(server, "GET /v1/accounts/a", "", headers...), http.StatusOK)
	}
	for _, headers := range [][]string{
		{"Host", "ledger.example:8080"}, {"Host", "localhost.example"}, {"Host", "127.0.0.1.example"}, {"Host", ""},
		{"Host", "ledger.example", "Origin", "http://ledger.example", "Sec-Fetch-Site", "same-origin"},
		{"Origin", "https://page.example"}, {"Origin", "http://localhost:3000"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
		{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"},
	} {
		wantProblem(t, do(server, "GET /v1/accounts/a", "", headers...), ledger.Forbidden, "no API keys")
		wantProblem(t, do(server, "POST /v1/batch", debits(1, false), headers...), ledger.Forbidden, "no API keys")
	}
	wantStatus(t, do(server, "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"), http.StatusOK)
	framed := do(server, "GET /", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe")
	wantStatus(t, framed, http.StatusForbidden)
}

func TestWithNoKeysAForwardedRequestIsRefused(t *testing.T) {
	open := patient
	open.NoAuth = true
	for _, mark := range []string{"Forwarded", "Via", "X-Real-IP", "X-Forwarded-For", "X-Forwarded-Proto"} {
		w := do(New(newFake(), patient), "GET /v1/accounts/a", "", mark, "127.0.0.1")
		wantProblem(t, w, ledger.Forbidden, "a proxy forwarded")
		w = do(New(newFake(), open), "GET /v1/accounts/a", "", mark, "127.0.0.1")
		wantStatus(t, w, http.StatusOK)
	}
}

func TestForceNeedsAnAdminOrAllowForce(t *testing.T) {
	for roleAndOptions, mayForce := range map[string]bool{
		"spend s allow=revocation,refund":              false,
		"spend s allow=revocation,refund deny=force":   false,
		"read s allow=debit,capture,revocation,refund": false,
		"admin s deny=force":                           false,
		"spend s allow=force,revocation,refund":        true,
		"admin s":                                      true,
	} {
		fake := newFake()
		server := New(fake, withKeys(t, "caller "+roleAndOptions))
		forced := 0
		for _, kind := range ledger.OperationTypes {
			if !kind.Takes("force") {
				continue
			}
			fields := `"force":true,"amount":1`
			if kind.Refers() {
				fields = `"force":true,"ref":"r"`
			}
			item := `{"type":"` + string(kind) + `","account":"a","key":"k",` + fields + "}"
			for _, sent := range []struct{ line, body string }{
				{"POST /v1/accounts/a/" + kind.Declaration().Path, "{" + fields + "}"},
				{"POST /v1/batch", `{"operations":[` + item + "]}"},
				{"POST /v1/batch", `{"atomic":true,"operations":[` + item + "]}"},
			} {
				reply := do(server, sent.line, sent.body, keyHeader, "k", "Authorization", "Bearer s").Body.String()
				if refused := strings.Contains(reply, "force needs"); refused == mayForce {
					t.Errorf("%s: %s %s got %s", roleAndOptions, sent.line, sent.body, reply)
				}
				if mayForce {
					forced++
				}
			}
		}
		if len(fake.applied) != forced {
			t.Errorf("%s: the ledger got %d operations, want %d", roleAndOptions, len(fake.applied), forced)
		}
	}
}

func TestNoAuthServesAnyHostButNoBlindWrite(t *testing.T) {
	config := patient
	config.NoAuth = true
	server := New(newFake(), config)
	wantStatus(t, do(server, "POST /v1/batch", debits(1, false), "Host", "ledger.example"), http.StatusOK)
	blind := do(server, "POST /v1/batch", debits(1, false), "Sec-Fetch-Site", "cross-site")
	wantProblem(t, blind, ledger.Forbidden, "another origin")
}
