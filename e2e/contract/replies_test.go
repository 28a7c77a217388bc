package contract

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

const acme = "/v1/accounts/acme"

func TestEveryRouteAnswersAsDocumented(t *testing.T) {
	keys := testbed.TempFile(t, "keys", "ops admin admin-secret\nviewer read read-secret\n")
	c := newCaller(t, testbed.Serve(t, "--api-keys", keys, "--partitions", "2").URL, "admin-secret")

	createAccounts(c)
	moveMoney(c)
	readHistory(c)
	getRefusals(c)
	c.call("GET /v1/lock", "", 200)
	c.call("PUT /v1/lock", `{"before": "2020-01-02T00:00:00Z"}`, 200)
	c.refused("PUT /v1/lock", `{"before": "2020-01-01T00:00:00Z"}`, 409, "period_locked")
	c.refused("PUT /v1/lock", `{}`, 400, "invalid_request")
	c.call("GET /v1/lock", "", 200)
	c.call("POST /v1/tokens", `{"accounts": ["acme", "team-*"], "expires_in": "10m"}`, 201)
	for _, path := range []string{"/", "/healthz", "/readyz", "/metrics", "/v1/status"} {
		c.call("GET "+path, "", 200)
	}
	if served := c.call("GET /openapi.json", "", 200); served != string(testbed.MustGet(os.ReadFile(currentFile))) {
		t.Error("the service serves another document than api/openapi.json")
	}
	if err := c.mismatch("Account", c.call("GET /v1/stream?account=acme&account=shop", "", 200)); err != nil {
		t.Errorf("the stream's event: %v", err)
	}

	c.call("GET /v1/events?state=failed", "", 200)
	c.call("POST /v1/events/resend", `{"type": "incident"}`, 200)
	c.refused("GET /v1/clock", "", 404, "route_not_found")
	onTestClock := newCaller(t, testbed.Serve(t, "--test-clock").URL, "")
	onTestClock.answered = c.answered
	onTestClock.call("GET /v1/clock", "", 200)
	onTestClock.call("POST /v1/clock", `{"advance": "720h"}`, 200)
	onTestClock.call("GET /v1/status", "", 200)

	for path, item := range c.document.Paths.Map() {
		for method, operation := range item.Operations() {
			for status := range operation.Responses.Map() {
				if status[0] == '2' && !c.answered[operation.OperationID+" "+status] {
					t.Errorf("no call checks the %s of %s %s", status, method, path)
				}
			}
		}
	}
}

func createAccounts(c *caller) {
	c.call("POST /v1/accounts", `{"id": "shop"}`, 201)
	c.call("POST /v1/accounts", `{"id": "shop"}`, 200)
	c.call("POST /v1/accounts", `{
		"id": "acme", "opening_balance": 10000, "overdraft": 5, "timezone": "Asia/Kathmandu", "rate_limit": 1000,
		"low_available": {"amount": -1},
		"caps": [{"period": "month", "amount": 9000}],
		"posting": {"to": "shop", "every": "24h"},
		"metadata": {"a": "b"}}`, 201)
	c.call("POST /v1/batch/accounts", `{"accounts": [
		{"id": "acme~spring", "parent": "acme", "opening_balance": 50},
		{"id": "register", "kind": "suspense"},
		{"id": "split", "shards": 2, "opening_balance": 100},
		{"id": "euro", "currency": "EUR", "scale": 3},
		{"id": "shop"},
		{"id": "acme"}]}`, 200)
	c.call("PATCH "+acme, `{"overdraft": 0, "low_available": null}`, 200)
	c.call("PATCH /v1/batch/accounts", `{"accounts": [
		{"id": "euro", "rate_limit": null, "schedule": {"ends_at": "2100-01-01T00:00:00Z", "paced": true}},
		{"id": "nobody", "status": "frozen"}]}`, 200)
	c.call("GET /v1/accounts?attention=true&amount=5", "", 200)
	c.call("GET "+acme, "", 200)
	c.call("GET /v1/accounts?limit=2", "", 200)
	c.call("GET /v1/accounts?prefix=s", "", 200)
	c.call("GET /v1/accounts?prefix=nobody", "", 200)
}

func moveMoney(c *caller) {
	c.call("POST "+acme+"/debits d1", `{"amount": 100, "metadata": {"ad": "7"}}`, 201)
	c.call("POST "+acme+"/debits d1", `{"amount": 100, "metadata": {"ad": "7"}}`, 201)
	c.call("POST "+acme+"~spring/debits d2", `{"amount": 80, "partial": true}`, 201)
	c.call("POST /v1/accounts/split/debits d3", `{"amount": 1}`, 201)
	c.call("POST "+acme+"/credits c1", `{"amount": 1}`, 201)
	c.call("POST "+acme+"/transfers t1", `{"amount": 30, "to": "register", "code": "invoice-1"}`, 201)
	c.call("POST "+acme+"/holds h1", `{"amount": 50, "expires_in": "1h"}`, 201)
	c.call("POST "+acme+"/holds h2", `{"amount": 50}`, 201)
	c.call("POST "+acme+"/captures p1", `{"ref": "h1", "amount": 20, "final": false}`, 201)
	c.call("POST "+acme+"/releases r1", `{"ref": "h2"}`, 201)
	c.call("POST "+acme+"/refunds f1", `{"ref": "d1", "amount": 10}`, 201)
	c.call("POST "+acme+"/renewals n1", `{"ref": "h1", "used": 25}`, 201)
	c.call("POST "+acme+"/adjustments a1", `{"amount": -1}`, 201)
	c.call("POST /v1/accounts/shop/credits g1", `{"amount": 5, "priority": 1}`, 201)
	c.call("GET /v1/accounts/shop/grants", "", 200)
	c.call("POST /v1/accounts/shop/revocations k0", `{"ref": "g1", "amount": 1}`, 201)
	c.call("POST /v1/accounts/shop/revocations k2", `{"ref": "§allowance/1-2"}`, 404)
	c.call("PATCH /v1/accounts/shop?dry_run=true", `{"allowance": {"amount": 9, "every": "day", "apply": "now"}}`, 200)
	c.call("POST /v1/accounts/shop/revocations k1", `{"ref": "g1"}`, 201)
	c.call("POST "+acme+"/voids v1", `{"ref": "never"}`, 201)
	c.call("POST /v1/batch", `{"operations": [
		{"type": "credit", "account": "acme", "key": "c1", "amount": 1},
		{"type": "debit", "account": "acme", "key": "b1", "amount": 1},
		{"type": "debit", "account": "euro", "key": "b2", "amount": 1}]}`, 200)
	c.call("POST /v1/batch", `{"atomic": true, "operations": [
		{"type": "debit", "account": "acme", "key": "b3", "amount": 1}]}`, 200)
}

func readHistory(c *caller) {
	for _, path := range []string{
		acme + "/operations?key=h1", acme + "/operations/state?key=h1",
		acme + "/holds", acme + "/holds?charged=true", acme + "/items",
		acme + "/entries", acme + "/entries?order=desc&limit=1",
		acme + "/summary", acme + "/summary?period=minute", acme + "?at=" + time.Now().UTC().Format(time.RFC3339Nano),
		"/v1/accounts/register/items", "/v1/accounts/register/entries", "/v1/accounts/split/entries?shard=1",
		"/v1/entries", "/v1/balances", "/v1/usage?account=acme",
	} {
		c.call("GET "+path, "", 200)
	}
}

func getRefusals(c *caller) {
	c.refused("POST "+acme+"/debits x", `{"amount": 0}`, 400, "invalid_request")
	c.refused("POST "+acme+"/debits x", `{"amount": 9007199254740992}`, 400, "invalid_request")
	c.refused("POST "+acme+"/debits x", `{"amount": 1, "ref": "d1"}`, 400, "invalid_request")
	c.refused("POST "+acme+"/debits", `{"amount": 1}`, 400, "invalid_request")
	c.refused("GET "+acme+"/entries?limit=1001", "", 400, "invalid_request")
	c.refused("POST "+acme+"/debits x", `{"amount": 99999}`, 402, "insufficient_funds")
	c.refused("POST "+acme+"/debits x", `{"amount": 9001}`, 402, "cap_exceeded")
	c.refused("POST /v1/batch", `{"atomic": true, "operations": [
		{"type": "debit", "account": "euro", "key": "x", "amount": 1}]}`, 402, "insufficient_funds")
	c.refused("GET /v1/accounts/nobody", "", 404, "account_not_found")
	c.refused("GET /v1/stream?account=nobody", "", 404, "account_not_found")
	c.refused("GET "+acme+"/operations?key=x", "", 404, "operation_not_found")
	c.refused("POST /v1/accounts/register/debits x", `{"amount": 1, "code": "none"}`, 404, "code_not_found")
	c.refused("POST /v1/accounts", `{"id": "acme"}`, 409, "account_exists")
	c.refused("PATCH "+acme, `{"status": "closed"}`, 409, "account_not_empty")
	c.refused("POST "+acme+"/voids x", `{"ref": "d1"}`, 409, "already_applied")
	c.refused("POST "+acme+"/refunds x", `{"ref": "d1", "amount": 91}`, 409, "exceeds_remaining")
	c.refused("POST "+acme+"/debits x", `{"`+strings.Repeat("x", 70_000)+`": 1}`, 413, "too_large")
	c.refused("POST "+acme+"/debits d1", `{"amount": 2}`, 422, "key_reused")

	defer func(secret string) { c.secret = secret }(c.secret)
	c.secret = "read-secret"
	c.refused("POST "+acme+"/credits x", `{"amount": 1}`, 403, "forbidden")
	c.secret = "wrong"
	c.refused("GET /v1/status", "", 401, "unauthorized")
}

func TestEventsAndIncidentsAreAsDocumented(t *testing.T) {
	events := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		events <- string(body)
	}))
	t.Cleanup(receiver.Close)
	redis := testbed.Redis(t)
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte("twenty-four bytes or more"))
	server := testbed.Serve(t,
		"--redis", redis.URL,
		"--postgres", testbed.Database(t),
		"--webhook-url", receiver.URL,
		"--webhook-secret", secret,
	)
	c := newCaller(t, server.URL, "")
	await := func(kind string) {
		t.Helper()
		for {
			select {
			case event := <-events:
				if err := c.mismatch("Event", event); err != nil {
					t.Errorf("%s: %v", event, err)
				}
				if strings.Contains(event, fmt.Sprintf(`"type":%q`, kind)) {
					return
				}
			case <-time.After(testbed.Patience):
				t.Fatalf("no %s event came", kind)
			}
		}
	}

	c.call("POST /v1/accounts", `{"id": "acme", "opening_balance": 100, "low_available": {"amount": 50}}`, 201)
	c.call("POST "+acme+"/debits d1", `{"amount": 60}`, 201)
	await("available.low")
	redis.Do("FLUSHALL")
	await("incident")
	testbed.Eventually(t, "the incident in the status", func() bool {
		return strings.Contains(c.call("GET /v1/status", "", 200), "redis_empty")
	})

	redis.Kill()
	testbed.Eventually(t, "the outage in the status", func() bool {
		return strings.Contains(c.call("GET /v1/status", "", 200), `"ok":false`)
	})
	c.refused("POST "+acme+"/debits d2", `{"amount": 1}`, 503, "unavailable")
}

func TestStrictDocumentRefusesWhatIsNotDocumented(t *testing.T) {
	c := newCaller(t, "", "")
	for text, valid := range map[string]bool{
		`{"kind": "redis", "ok": true}`:             true,
		`{"kind": "redis", "ok": true, "extra": 1}`: false,
		`{"kind": "memcached", "ok": true}`:         false,
		`{"kind": "redis"}`:                         false,
	} {
		if err := c.mismatch("Store", text); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}
