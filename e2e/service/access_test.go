package service

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func keysFile(t *testing.T, text string) string {
	t.Helper()
	return testbed.TempFile(t, "keys.txt", text)
}

const debitAndCredit = `{"operations":[
	{"type":"debit","account":"acme","key":"d","amount":1},
	{"type":"credit","account":"acme","key":"c","amount":50}]}`

func TestAPageFromElsewhereCanNeitherReadNorMoveMoney(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.create(`{"id":"acme","opening_balance":100}`)
	for _, page := range []caller{
		c.with("Origin", "https://page.example"),
		c.with("Origin", "http://localhost:3000"),
		c.with("Sec-Fetch-Site", "cross-site"),
		c.with("Host", "page.example", "Origin", "http://page.example", "Sec-Fetch-Site", "same-origin"),
	} {
		for _, line := range []string{
			"GET /v1/accounts",
			"GET /v1/accounts/acme",
			"GET /v1/stream?account=acme",
			"GET /metrics",
			"OPTIONS /v1/batch",
		} {
			page.send(line, "").refuses(ledger.Forbidden, "no API keys")
		}
		page.send("POST /v1/batch", debitAndCredit).refuses(ledger.Forbidden, "no API keys")
		page.post("acme/debits", "k", `{"amount":1}`).refuses(ledger.Forbidden, "no API keys")
	}
	c.with("Origin", c.URL, "Sec-Fetch-Site", "same-origin").wantAccount("acme", 100, 1)
}

func TestNoAuthAnswersToAnyHostName(t *testing.T) {
	t.Parallel()
	serve(t, "--no-auth").with("Host", "ledger.example").create(`{"id":"acme"}`)
}

func TestEachRoleDoesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	nobody := serve(t, "--log-level", "debug", "--api-keys",
		keysFile(t, "\ufeff# saved in Notepad\r\nboard read hush-r\r\n\r\nbidder spend hush-s\r\nops admin hush-a"))
	holding := func(secret string) caller { return nobody.with("Authorization", "Bearer "+secret) }
	reader, spender, admin := holding("hush-r"), holding("hush-s"), holding("hush-a")

	for _, path := range []string{"/healthz", "/readyz", "/"} {
		nobody.send("GET "+path, "").is(http.StatusOK)
	}
	for _, path := range []string{"/v1/status", "/v1/accounts/nobody", "/metrics"} {
		nobody.send("GET "+path, "").refuses(ledger.Unauthorized, "Authorization")
		holding("hush-x").send("GET "+path, "").refuses(ledger.Unauthorized, "API key")
	}
	spender.send("POST /v1/accounts", `{"id":"acme"}`).refuses(ledger.Forbidden, "admin")
	admin.create(`{"id":"acme","opening_balance":100}`)
	spender.send("PATCH /v1/accounts/acme", `{"overdraft":9}`).refuses(ledger.Forbidden, "admin")
	reader.post("acme/debits", "k", `{"amount":1}`).refuses(ledger.Forbidden, "spend")
	spender.move("acme/debits", "k", 10)
	spender.post("acme/refunds", "r", `{"ref":"k"}`).refuses(ledger.Forbidden, "admin")

	batch := as[struct {
		Results []struct{ Error *ledger.Problem }
	}](spender.send("POST /v1/batch", debitAndCredit).is(http.StatusOK))
	const refusal = "forbidden: a credit needs the role admin, and this API key has spend"
	wantPrinted(t, "results", batch.Results, "[{<nil>} {"+refusal+"}]")
	reader.wantAccount("acme", 89, 3)
	wantPrinted(t, "role", get[ledger.Status](reader, "/v1/status").Role, "read")
	if strings.Contains(nobody.Log(), "hush") {
		t.Error("a secret is in the log")
	}
}
