package service

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestBadInputIsNamedAndWritesNothing(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		c := serve(t, stores...)
		c.create(`{"id":"acme","opening_balance":100}`)
		for body, cause := range map[string]string{
			`{"amount":"5"}`:                         `not "5"`,
			`{"amount":2.5}`:                         "not 2.5",
			`{"amount":1e30}`:                        "not 1e30",
			`{"amount":0}`:                           "not 0",
			`{"amount":9007199254740992}`:            "9007199254740991",
			`{"amount":1,"amount":2}`:                "given twice",
			`{"amount":1,"AMOUNT":-5}`:               "AMOUNT",
			`{"amount":1,"ref":"other"}`:             `does not take the field "ref"`,
			`{"amount":1,"code":"c"}`:                "code",
			`{"amount":1,"metadata":{"a":"\u0000"}}`: "NUL",
			`{"amount":1,"metadata":{"a":"\ud800"}}`: "surrogate",
			`{"amount":1} {"amount":1}`:              "more data",
			`amount=1`:                               "not valid JSON",
			``:                                       "empty",
			`{"amount":1,"metadata":{"a":"` + strings.Repeat("x", 2048) + `"}}`: "the limit is 2048",
		} {
			c.post("acme/debits", "k", body).refuses(ledger.InvalidRequest, cause)
		}
		c.send("POST /v1/accounts/acme/debits", `{"amount":1}`).refuses(ledger.InvalidRequest, "Idempotency-Key")
		c.post("nobody/debits", "k", `{"amount":1}`).refuses(ledger.AccountNotFound, "nobody")
		c.post("acme/debits", "k", strings.Repeat(" ", ledger.MaxBodyBytes)+`{"amount":1}`).
			refuses(ledger.TooLarge, "65536")
		const item = `{"type":"debit","account":"acme","key":"k","amount":1}`
		c.send("POST /v1/batch", `{"operations":[`+strings.Repeat(item+",", ledger.MaxBatch)+item+`]}`).
			refuses(ledger.TooLarge, "10000")
		c.send("POST /v1/batch", `{"operations":[`+item+`]}`+strings.Repeat(" ", ledger.MaxBatchBytes)).
			refuses(ledger.TooLarge, "8388608")
		c.send("POST /v1/batch", `{"atomic":true,"operations":[`+item+`,{"type":"steal"}]}`).
			refuses(ledger.InvalidRequest, "steal")

		for settings, cause := range map[string]string{
			`"timezone":"Mars/Olympus"`:                          "Mars/Olympus",
			`"caps":[{"period":"year","amount":1}]`:              "year",
			`"posting":{"to":"bank","every":"1m","mode":"bulk"}`: "bulk",
			`"overdraft":-1`:                                     "overdraft",
			`"status":"paused"`:                                  "paused",
			`"metadata":{"a":"\u0000"}`:                          "NUL",
		} {
			c.send("POST /v1/accounts", `{"id":"new",`+settings+`}`).refuses(ledger.InvalidRequest, cause)
			c.send("PATCH /v1/accounts/acme", `{`+settings+`}`).refuses(ledger.InvalidRequest, cause)
		}

		c.wantAccount("acme", 100, 1)
		c.send("GET /v1/accounts/new", "").refuses(ledger.AccountNotFound, "new")
		c.send("GET /v1/accounts/acme/operations?key=k", "").refuses(ledger.OperationNotFound, "k")
		// No refusal has used the key up.
		wantPrinted(t, "balance", c.move("acme/debits", "k", 7).Balance, "93")
	})
}

// begin sends a debit's headers and the start of its body.
func (c caller) begin(key string, length int, start string) (net.Conn, *bufio.Reader) {
	c.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	testbed.Must(c.t, err)
	c.t.Cleanup(func() { conn.Close() })
	testbed.Must(c.t, conn.SetDeadline(time.Now().Add(testbed.Patience)))
	_, err = fmt.Fprintf(conn, "POST /v1/accounts/acme/debits HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"+
		"Idempotency-Key: %s\r\nContent-Length: %d\r\n\r\n%s", key, length, start)
	testbed.Must(c.t, err)
	return conn, bufio.NewReader(conn)
}

func (c caller) receive(from *bufio.Reader) reply {
	c.t.Helper()
	response, err := http.ReadResponse(from, nil)
	testbed.Must(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testbed.Must(c.t, err)
	return reply{c.t, "a debit sent in parts", string(body), response.StatusCode, response.Header}
}

func TestABodyThatIsSlowOrAnnouncedTooLargeIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	c := serve(t, "--request-timeout", "500ms")
	_, replies := c.begin("large", 1<<30, "")
	c.receive(replies).refuses(ledger.TooLarge, "1073741824")

	_, replies = c.begin("slow", 12, `{"amount"`)
	c.receive(replies).is(http.StatusContinue)
	problem := as[ledger.Problem](c.receive(replies).is(http.StatusRequestTimeout))
	wantPrinted(t, "problem", &problem, "invalid_request: the body did not arrive within 500ms")
}

func TestAReplayIsTheSameBytes(t *testing.T) {
	onBothStores(t, func(t *testing.T, stores []string) {
		const key, metadata = `a "b" \c %41 +&`, `{"z":"<script>'); --","é":"😀\n\u2028"}`
		c := serve(t, stores...)
		c.create(`{"id":"me@home:1","opening_balance":9007199254740991}`)
		c.send("POST /v1/accounts", `{"opening_balance":9007199254740991,"id":"me@home:1","scale":2}`).is(http.StatusOK)
		c.send("POST /v1/accounts", `{"id":"me@home:1"}`).refuses(ledger.AccountExists, "me@home:1")

		first := c.post("me%40home%3A1/debits", key, `{"amount":1,"metadata":`+metadata+`}`).is(http.StatusCreated)
		c.move("me@home:1/debits", "later", 5)
		again := c.post("me@home:1/debits", `"`+key+`"`, `{"metadata":`+metadata+`, "amount":1, "force":false}`).
			is(http.StatusCreated)
		wantPrinted(t, "replay", again.body, first.body)
		wantPrinted(t, "the first reply's Idempotent-Replayed", first.header.Get("Idempotent-Replayed"), "")
		wantPrinted(t, "the replay's Idempotent-Replayed", again.header.Get("Idempotent-Replayed"), "true")
		wantPrinted(t, "the replay's ack", again.header.Get("Hotledger-Ack"), "database")
		c.post("me@home:1/debits", key, `{"amount":1}`).refuses(ledger.KeyReused, "")

		found := get[ledger.Result](c, "/v1/accounts/me@home:1/operations?key="+url.QueryEscape(key))
		committed := found.Committed != nil && *found.Committed
		wantPrinted(t, "look-up", []any{found.Key, found.Balance, committed, found.Metadata},
			"["+key+" 9007199254740990 true map[z:<script>'); -- é:😀\n\u2028]]")
	})
}
