package service

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

const opsKey = "ops admin s-ops\n"

func writeKeys(t *testing.T, path, lines string) {
	t.Helper()
	testbed.Must(t, os.WriteFile(path, []byte(lines), 0o600))
}

// serveWithKeys starts an instance with these keys and that of ops, and returns their file too.
func serveWithKeys(t *testing.T, lines string, flags ...string) (caller, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "keys")
	writeKeys(t, path, opsKey+lines)
	return serve(t, append(flags, "--api-keys", path)...), path
}

func (c caller) bearing(secret string) caller { return c.with("Authorization", "Bearer "+secret) }

func (c caller) token(body string) string {
	c.t.Helper()
	return as[ledger.Token](c.send("POST /v1/tokens", body).is(http.StatusCreated)).Token
}

// glimpse is send for any route: of a stream it reads what comes at first.
func (c caller) glimpse(line, body string) (status int, text string) {
	c.t.Helper()
	response, err := c.with("Idempotency-Key", "walk").open(line, body)
	testbed.Must(c.t, err)
	defer response.Body.Close()
	if response.Header.Get("Content-Type") == "text/event-stream" {
		defer time.AfterFunc(300*time.Millisecond, func() { response.Body.Close() }).Stop()
	}
	read, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(read)
}

// trespasses has, for each route that writes and names no account in its path,
// a body about an account outside the scope.
var trespasses = map[string]string{
	"/v1/accounts":       `{"id":"theirs"}`,
	"/v1/batch/accounts": `{"accounts":[{"id":"theirs"}]}`,
	"/v1/batch":          `{"operations":[{"type":"debit","account":"theirs","key":"walk","amount":1}]}`,
	"/v1/tokens":         `{"accounts":["theirs"]}`,
	"/v1/events/resend":  `{"account":"theirs"}`,
	"/v1/clock":          `{"advance":"1h"}`,
	"/v1/lock":           `{"before":"2020-01-01T00:00:00Z"}`,
}

// A route that is added to the document is walked with no change here, unless it needs a trespass.
func TestNoRouteShowsOrChangesWhatIsOutsideAScope(t *testing.T) {
	t.Parallel()
	const theirFigure, label = "777123", "private-label"
	anonymous, _ := serveWithKeys(t, "tenant admin s-tenant accounts=mine\n", "--test-clock")
	ops, tenant := anonymous.bearing("s-ops"), anonymous.bearing("s-tenant")
	for id, amount := range map[string]string{"mine": "5", "theirs": theirFigure} {
		const account = `{"id":%q,"opening_balance":%s,"overdraft":9999999,"metadata":{"a":%q}}`
		ops.create(fmt.Sprintf(account, id, amount, label))
		ops.send("PATCH /v1/accounts/"+id, fmt.Sprintf(`{"metadata":{"b":%q}}`, label)).is(http.StatusOK)
		for _, op := range []struct{ path, key, fields string }{
			{"credits", "gift", `"priority":9,"amount":` + amount},
			{"debits", "debits", `"amount":` + amount},
			{"credits", "kept", `"priority":9,"amount":` + amount},
			{"holds", "lease", `"amount":1`},
			{"renewals", "again", `"ref":"lease"`},
			{"adjustments", "more", `"amount":1`},
			{"credits", "slip", `"amount":2`},
			{"revocations", "undo", `"ref":"slip"`},
		} {
			body := fmt.Sprintf(`{%s,"metadata":{"a":%q}}`, op.fields, label)
			ops.post(id+"/"+op.path, op.key, body).is(http.StatusCreated)
		}
	}
	before := get[ledger.Account](ops, "/v1/accounts/theirs")
	document, err := openapi3.NewLoader().LoadFromData([]byte(anonymous.send("GET /openapi.json", "").body))
	testbed.Must(t, err)

	page := anonymous.bearing(tenant.token(`{"accounts":["mine"]}`))
	for _, visitor := range []struct {
		caller
		unseen []string
	}{{tenant, []string{"theirs", theirFigure}}, {page, []string{"theirs", theirFigure, label, `"actor"`}}} {
		for path, item := range document.Paths.Map() {
			for method, operation := range item.Operations() {
				if operation.Security != nil {
					continue // It is open to anyone.
				}
				line := method + " " + path
				if strings.Contains(path, "{id}") {
					visitor.send(strings.Replace(line, "{id}", "theirs", 1), "{}").refuses(ledger.Forbidden, "")
					visitor.send(strings.Replace(line, "{id}", "nobody", 1), "{}").refuses(ledger.Forbidden, "")
				}
				if method == http.MethodGet {
					visitor.walkRead(strings.Replace(line, "{id}", "mine", 1), operation, visitor.unseen)
				} else if body, known := trespasses[path]; known || !strings.Contains(path, "{id}") {
					if _, text := visitor.glimpse(line, body); !known || !strings.Contains(text, `"code":"forbidden"`) {
						t.Errorf("%s with the trespass %q: %s", line, body, text)
					}
				}
			}
		}
	}
	ops.wantAccount("theirs", before.Balance, before.Version)

	for _, kind := range ledger.OperationTypes {
		page.post("mine/"+kind.Declaration().Path, "walk", "{}").refuses(ledger.Forbidden, "a token only reads")
	}
	// The walk would prove nothing about a report that is empty.
	for _, path := range []string{"accounts?", "entries?", "balances?", "usage?group_by=account&"} {
		all, own := ops.send("GET /v1/"+path+"prefix=", "").body, page.send("GET /v1/"+path+"prefix=", "").body
		if !strings.Contains(all, `"theirs"`) || !strings.Contains(own, `"mine"`) {
			t.Errorf("%s gives ops %s, and the token %s", path, all, own)
		}
	}
}

func TestTheGrantsOfAnAncestorOutsideAScopeAreLeftOut(t *testing.T) {
	t.Parallel()
	anonymous, _ := serveWithKeys(t, "tenant admin s-tenant accounts=acme~io\n")
	ops, tenant := anonymous.bearing("s-ops"), anonymous.bearing("s-tenant")
	ops.create(`{"id":"acme"}`)
	ops.create(`{"id":"acme~io","parent":"acme"}`)
	ops.create(`{"id":"acme~io~x","parent":"acme~io","kind":"unfunded"}`)
	ops.post("acme/credits", "agency-deal", `{"amount":90,"priority":1}`).is(http.StatusCreated)
	ops.post("acme~io/credits", "own-deal", `{"amount":5,"priority":1}`).is(http.StatusCreated)
	ops.post("acme~io/credits", "plain", `{"amount":50}`).is(http.StatusCreated)
	tenant.move("acme~io~x/debits", "d1", 5)
	tenant.move("acme~io~x/debits", "d2", 5)

	for _, ask := range []func(caller) reply{
		func(c caller) reply { return c.post("acme~io~x/debits", "d1", `{"amount":5}`) },
		func(c caller) reply { return c.post("acme~io~x/voids", "v", `{"ref":"d1"}`) },
		func(c caller) reply {
			return c.send("POST /v1/batch", `{"operations":[
				{"type":"debit","account":"acme~io~x","key":"d1","amount":5},
				{"type":"debit","account":"acme~io~x","key":"d2","amount":5}]}`)
		},
		func(c caller) reply { return c.send("GET /v1/accounts/acme~io~x/operations?key=d1", "") },
		func(c caller) reply { return c.send("GET /v1/accounts/acme~io~x/entries", "") },
		func(c caller) reply { return c.send("GET /v1/entries?prefix=acme~", "") },
		func(c caller) reply { return c.send("GET /v1/usage?prefix=acme~&group_by=grant", "") },
	} {
		all, own := ask(ops), ask(tenant)
		as[any](own) // What is left must still be JSON.
		hidden := strings.Contains(all.body, "agency-deal") && !strings.Contains(own.body, "agency-deal")
		if !hidden || !strings.Contains(own.body, "own-deal") {
			t.Errorf("%s gives ops %s, and the tenant %s", own.line, all.body, own.body)
		}
	}
}

// walkRead tries a read with each parameter that could select accounts or show metadata.
func (c caller) walkRead(line string, operation *openapi3.Operation, unseen []string) {
	c.t.Helper()
	understood := false
	for _, query := range []string{
		"", "key=debits", "parent=theirs", "contains=e", "attention=true",
		"account=mine", "account=theirs", "account=mine&account=theirs",
		"prefix=", "prefix=m", "prefix=t", "prefix=theirs",
		"prefix=&group_by=grant", "prefix=&group_by=account",
		"prefix=m&group_by=metadata.a", "prefix=t&group_by=account",
	} {
		name, _, _ := strings.Cut(query, "=")
		if name != "" && operation.Parameters.GetByInAndName("query", name) == nil {
			continue
		}
		status, text := c.glimpse(line+"?"+query, "")
		understood = understood || status == http.StatusOK || status == http.StatusForbidden
		isShown := func(word string) bool { return strings.Contains(text, word) }
		if status != http.StatusForbidden && slices.ContainsFunc(unseen, isShown) {
			c.t.Errorf("%s?%s shows one of %q: %s", line, query, unseen, text)
		}
	}
	if !understood {
		c.t.Errorf("%s took none of the walk's queries", line)
	}
}

func TestAScopeHoldsForEveryAccountThatARequestNames(t *testing.T) {
	t.Parallel()
	anonymous, _ := serveWithKeys(t, `
		tenant admin s-tenant accounts=acme~io,team-*
		shop   spend s-shop   allow=refund`)
	ops, tenant, shop := anonymous.bearing("s-ops"), anonymous.bearing("s-tenant"), anonymous.bearing("s-shop")
	for _, account := range []string{
		`"acme","opening_balance":4321`,
		`"acme~io","parent":"acme","opening_balance":9000`,
		`"acme~io2"`,
		`"other"`,
		`"team"`,
	} {
		ops.create(`{"id":` + account + `}`)
	}
	for _, id := range []string{"team-a", "team-b", "team-c", "acme~io~x"} {
		tenant.create(`{"id":"` + id + `","opening_balance":5}`)
	}

	tenant.post("team-a/transfers", "t1", `{"to":"team-b","amount":1}`).is(http.StatusCreated)
	tenant.post("team-a/transfers", "t2", `{"to":"other","amount":1}`).refuses(ledger.Forbidden, `"other" is outside`)
	tenant.send("POST /v1/accounts", `{"id":"acme~io~y","parent":"acme"}`).
		refuses(ledger.Forbidden, `"acme" is outside`)
	tenant.send("POST /v1/accounts", `{"id":"team-d","posting":{"to":"other","every":"1h"}}`).
		refuses(ledger.Forbidden, `"other" is outside`)
	tenant.send("PATCH /v1/accounts/team-a", `{"posting":{"to":"nobody","every":"1h"}}`).
		refuses(ledger.Forbidden, `"nobody" is outside`)
	tenant.send("GET /metrics", "").refuses(ledger.Forbidden, "no accounts=")

	const tooMuch = `{"type":"debit","account":"acme~io","key":"d","amount":5000}`
	for _, refusal := range []reply{
		tenant.post("acme~io/debits", "d", `{"amount":5000}`),
		tenant.send("POST /v1/batch", `{"operations":[`+tooMuch+`]}`),
		tenant.send("POST /v1/batch", `{"atomic":true,"operations":[`+tooMuch+`]}`),
	} {
		if !strings.Contains(refusal.body, `"insufficient_funds"`) || strings.Contains(refusal.body, "4321") {
			t.Errorf("the ancestor's refusal is %s", refusal.body)
		}
	}
	told := as[ledger.Problem](ops.post("acme~io/debits", "d", `{"amount":5000}`))
	wantPrinted(t, "what ops is told", *told.Available, "4321")

	for limit := 1; limit <= 6; limit++ {
		listed := tenant.listIDs(fmt.Sprint("limit=", limit))
		wantPrinted(t, "the list", listed, "[acme~io acme~io~x team-a team-b team-c]")
	}
	wantPrinted(t, "a prefix above the scope", tenant.listIDs("prefix=acme&limit=1"), "[acme~io acme~io~x]")
	wantPrinted(t, "a prefix within it", tenant.listIDs("prefix=team-b"), "[team-b]")

	shop.post("acme/debits", "s1", `{"amount":2}`).is(http.StatusCreated)
	shop.post("acme/refunds", "s2", `{"ref":"s1"}`).is(http.StatusCreated)
	shop.post("acme/credits", "s3", `{"amount":2}`).refuses(ledger.Forbidden, "needs the role admin")
	shop.post("acme/debits", "s4", `{"amount":2,"force":true}`).refuses(ledger.Forbidden, "force")
	const forced = `{"type":"debit","account":"acme","key":"s5","amount":1,"force":true}`
	shop.send("POST /v1/batch", `{"atomic":true,"operations":[`+forced+`]}`).refuses(ledger.Forbidden, "force")
}

func (c caller) listIDs(query string) (ids []string) {
	c.t.Helper()
	for after := new(""); after != nil; {
		page := get[ledger.Page[ledger.Account]](c, "/v1/accounts?"+query+"&after="+*after)
		for _, account := range page.Data {
			ids = append(ids, account.ID)
		}
		after = page.Next
	}
	return ids
}

// watchUntilEnd opens a stream, and returns a context that ends with it.
func (c caller) watchUntilEnd(query string) context.Context {
	c.t.Helper()
	response, err := c.open("GET /v1/stream?"+query, "")
	testbed.Must(c.t, err)
	c.t.Cleanup(func() { response.Body.Close() })
	wantPrinted(c.t, "the stream's status", response.StatusCode, "200")
	ctx, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		_, _ = io.Copy(io.Discard, response.Body)
	}()
	return ctx
}

func TestKeysReloadAndTheirStreamsAndTokensEndWithThem(t *testing.T) {
	t.Parallel()
	anonymous, path := serveWithKeys(t, "board read s-board accounts=a\n")
	ops, board := anonymous.bearing("s-ops"), anonymous.bearing("s-board")
	ops.create(`{"id":"a"}`)
	token := board.token(`{"accounts":["a"]}`)
	kept := ops.watchUntilEnd("account=a")
	byKey := board.watchUntilEnd("account=a")
	byToken := anonymous.watchUntilEnd("account=a&access_token=" + token)
	reload := func(lines, logged string) {
		writeKeys(t, path, lines)
		anonymous.Signal(syscall.SIGHUP)
		testbed.Eventually(t, logged, func() bool { return strings.Contains(anonymous.Log(), logged) })
	}

	reload(opsKey+"board reed s-board\n", "the old ones stay in force")
	anonymous.bearing(token).send("GET /v1/accounts/a", "").is(http.StatusOK)
	wantPrinted(t, "the streams after a bad file", []error{byKey.Err(), byToken.Err()}, "[<nil> <nil>]")

	reload(opsKey+"board read s-next\n", "reloaded the API keys")
	anonymous.bearing("s-next").send("GET /v1/accounts/a", "").is(http.StatusOK)
	board.send("GET /v1/accounts/a", "").refuses(ledger.Unauthorized, "not one that this service knows")
	anonymous.bearing(token).send("GET /v1/accounts/a", "").
		refuses(ledger.Unauthorized, "not one that this service knows")
	testbed.Eventually(t, "the removed key's streams to end", func() bool {
		return byKey.Err() != nil && byToken.Err() != nil
	})
	wantPrinted(t, "the stream of an unchanged key", kept.Err(), "<nil>")
}

func TestHangUpLeavesAServiceWithNoKeysRunning(t *testing.T) {
	t.Parallel()
	c := serve(t)
	c.Signal(syscall.SIGHUP)
	testbed.Eventually(t, "the warning", func() bool { return strings.Contains(c.Log(), "there is no --api-keys") })
	c.send("POST /v1/tokens", `{"accounts":["a"]}`).refuses(ledger.Forbidden, "without --api-keys")
}
