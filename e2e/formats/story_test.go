package formats

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/instance"
	"github.com/hotledger/hotledger/internal/jobs"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A set must not depend on the day on which it is opened. What the past leaves
// for the jobs is always due. And since time never goes back within a partition,
// the future's holds are always live and its caps always in their period.
var (
	past   = time.Date(2020, time.March, 10, 9, 0, 0, 0, time.UTC)
	future = time.Date(2150, time.March, 10, 9, 0, 0, 0, time.UTC)
)

// author makes a ledger, and the script that goes with it.
type author struct {
	t      *testing.T
	engine *instance.Instance
	db     *persist.DB
	redis  *cache.Cache
	url    string
	clock  atomic.Int64
	// era stands for each "$" in an id, so that the story can be told twice.
	era    string
	script []exchange
}

// request reads "METHOD path [key]", where a path that does not start with /v1 follows /v1/accounts.
func (a *author) request(line, body string) exchange {
	words := append(strings.Fields(strings.ReplaceAll(line, "$", a.era)), "")
	if !strings.HasPrefix(words[1], "/v1") {
		words[1] = "/v1/accounts" + words[1]
	}
	return exchange{Method: words[0], Path: strings.TrimSuffix(words[1], "/"), Key: words[2],
		Body: json.RawMessage(strings.ReplaceAll(body, "$", a.era))}
}

func (a *author) send(status int, line, body string) exchange {
	a.t.Helper()
	e := a.request(line, body).send(a.t, a.url)
	if e.Status != status {
		a.t.Fatalf("%s: got %d %s, want %d", line, e.Status, e.Reply, status)
	}
	return e
}

// open and apply do something now, and have the script expect its replay.
func (a *author) open(body string) {
	a.t.Helper()
	e := a.send(http.StatusCreated, "POST /", body)
	e.Status = http.StatusOK
	a.script = append(a.script, e)
}

func (a *author) apply(line, body string) {
	a.t.Helper()
	e := a.send(http.StatusCreated, "POST "+line, body)
	e.Replayed = true
	a.script = append(a.script, e)
}

// read has the script expect what a read gives now.
func (a *author) read(path string) {
	a.t.Helper()
	a.script = append(a.script, a.send(http.StatusOK, "GET "+path, ""))
}

// later adds a request that only the script sends.
func (a *author) later(line, body string, status int, reply string) {
	e := a.request(line, body)
	e.Status, e.Reply = status, json.RawMessage(reply)
	a.script = append(a.script, e)
}

func (a *author) wait(d time.Duration) { a.clock.Add(d.Milliseconds()) }

// everyKind writes every type of entry, with every field that a request can have.
func (a *author) everyKind(era string) {
	a.era = era
	if ledger.PartitionOf(era+"-shop", partitions) == ledger.PartitionOf(era+"-city", partitions) {
		a.t.Fatal("the shop and the city must be in different partitions")
	}
	a.open(
		`{"id":"$-shop","opening_balance":123456789012345,"overdraft":5,"timezone":"Asia/Kathmandu","rate_limit":1000,
		"low_available":{"amount":123456789012300},"metadata":{"name":"Café <\"☕\">\t"}}`,
	)
	a.open(`{"id":"$-shop~ads","parent":"$-shop","opening_balance":500}`)
	a.open(`{"id":"$-shop~register","kind":"suspense"}`)
	a.open(`{"id":"$-city","opening_balance":9007199254740000}`)
	a.open(`{"id":"$-city~bank"}`)
	a.open(`{"id":"$-city~till","posting":{"to":"$-city~bank","every":"1m"}}`)
	a.open(`{"id":"$-shop~till","posting":{"to":"$-city","every":"1m","mode":"each"}}`)
	a.open(`{"id":"$-split","currency":"JPY","scale":0,"opening_balance":90,"shards":3}`)

	a.apply("/$-shop/debits debit", `{"amount":100}`)
	a.apply("/$-shop/debits forced", `{"amount":1,"force":true,"metadata":{"b":"<é\n😀>","a":"1"}}`)
	a.apply("/$-shop/credits credit", `{"amount":7}`)
	a.apply("/$-shop/refunds refund", `{"ref":"debit","amount":30}`)
	a.apply("/$-shop/holds hold", `{"amount":50}`)
	a.apply("/$-shop/captures part", `{"ref":"hold","amount":20,"final":false}`)
	a.apply("/$-shop/releases release", `{"ref":"hold"}`)
	a.apply("/$-shop/holds brief", `{"amount":9,"expires_in":"90s","partial":true}`)
	a.apply("/$-shop/voids void", `{"ref":"voided"}`)
	a.apply("/$-shop~ads/debits partial", `{"amount":600,"partial":true}`)
	a.apply("/$-shop/transfers park", `{"to":"$-shop~register","amount":80,"code":"P1"}`)
	a.apply("/$-shop~register/debits pay", `{"amount":25,"code":"P1"}`)
	a.apply("/$-shop~register/credits unnamed", `{"amount":3}`)
	a.apply("/$-shop/transfers flown", `{"to":"$-city","amount":11}`)
	a.send(http.StatusConflict, "POST /$-shop/transfers rejected", `{"to":"$-city","amount":5000}`)
	a.apply("/$-split/debits drawn", `{"amount":70}`)
	a.apply("/$-split/credits credit", `{"amount":4}`)
	a.apply("/$-city~till/credits sale", `{"amount":40}`)
	a.apply("/$-shop~till/credits sale", `{"amount":6}`)
	a.send(http.StatusOK, "PATCH /$-shop~ads", `{"status":"frozen"}`)
	a.wait(2 * time.Minute)
	a.apply("/$-shop/captures late", `{"ref":"brief"}`)
	// The future finds the stuck posting that the past leaves.
	if err := jobs.NewPosting(a.engine.Jobs).Step(a.t.Context()); !errors.Is(err, ledger.BalanceOverflow) {
		testbed.Must(a.t, err)
	}
}

// followEveryKind checks what everyKind left, and works on from there.
func (a *author) followEveryKind(era string) {
	a.era = era
	a.read("?prefix=$-")
	for _, list := range []string{"/$-shop/entries", "/$-city/entries", "/$-city~bank/entries", "/$-shop~register/items"} {
		a.read(list)
	}
	a.later("GET /$-city~bank", "", 200, `{"balance":40}`)
	a.later("POST /$-shop/debits debit", `{"amount":101}`, 422, `{"code":"key_reused"}`)
	a.later("POST /$-shop/debits voided", `{"amount":1}`, 409, `{"code":"key_voided"}`)
	a.later("POST /$-shop/transfers rejected", `{"to":"$-city","amount":5000}`, 409, `{"code":"balance_overflow"}`)
	a.later("POST /$-shop/releases again", `{"ref":"hold"}`, 409, `{"code":"hold_closed"}`)
	a.later("POST /$-shop/refunds rest", `{"ref":"debit"}`, 201, `{"amount":70,"balance":123456789011731,"held":0}`)
	a.later("POST /$-shop~ads/debits cold", `{"amount":1}`, 409, `{"code":"account_frozen"}`)
	a.later(
		"POST /$-shop~register/debits over",
		`{"amount":56,"code":"P1"}`,
		409,
		`{"code":"exceeds_remaining","remaining":55}`,
	)
	a.later("POST /$-shop~register/debits rest", `{"amount":55,"code":"P1"}`, 201, `{"balance":3}`)
	a.later("POST /$-split/debits rest", `{"amount":100,"partial":true}`, 201, `{"amount":24}`)
	a.later("PATCH /$-shop", `{"overdraft":6}`, 200, `{"overdraft":6,"rate_limit":1000}`)
}

// past ends with work for each job: a hold, money in flight, and a posting whose target is full.
func (a *author) past() {
	a.clock.Store(past.UnixMilli())
	a.lock()
	a.everyKind("old")
	a.open(`{"id":"sender","opening_balance":100}`)
	a.open(`{"id":"recipient"}`)
	a.open(`{"id":"full","opening_balance":9007199254740991}`)
	a.open(`{"id":"full~till","opening_balance":2,"posting":{"to":"full","every":"1m"}}`)
	a.apply("/full~till/credits sale", `{"amount":8}`)
	a.apply("/sender/holds lapsed", `{"amount":10}`)
	a.leaveScheduled()

	partition := ledger.PartitionOf("recipient", partitions)
	cursor, err := a.db.Cursor(a.t.Context(), partition)
	testbed.Must(a.t, err)
	keys := a.redis.Partition(partition, partitions)
	keys.Clock = a.engine.Engine.Now
	err = keys.Seal(a.t.Context(), &cursor, time.Second)
	testbed.Must(a.t, err)
	a.send(http.StatusGatewayTimeout, "POST /sender/transfers aloft", `{"to":"recipient","amount":30}`)
}

func (a *author) future() {
	a.clock.Store(future.UnixMilli())
	a.everyKind("new")
	// This ends the old shop's need of money, of which a job would otherwise send a reminder.
	a.send(http.StatusOK, "PATCH /old-shop", `{"low_available":null}`)
	a.apply("/old-city~bank/holds live", `{"amount":15}`)
	a.open(
		`{"id":"capped","opening_balance":1000,"caps":[{"period":"day","amount":100},{"period":"month","amount":9000,"paced":true}]}`,
	)
	a.apply("/capped/holds live", `{"amount":60,"expires_in":"24h"}`)
	a.apply("/capped/captures part", `{"ref":"live","amount":25,"final":false}`)
	a.runsAndBuckets()
	a.grants()
	a.treesAndSchedules()
	a.payments()
	a.restrictedGrants()
	a.followScheduled()
	a.read("/capped")
	a.read("/capped/holds")
	a.followEveryKind("old")
	a.followEveryKind("new")

	a.later("POST /old-city~bank/releases release", `{"ref":"live"}`, 201, `{"amount":15,"held":0}`)
	a.later("POST /capped/debits over", `{"amount":41}`, 402, `{"code":"cap_exceeded","remaining":40}`)
	a.later("POST /capped/captures rest", `{"ref":"live","amount":30}`, 201, `{"balance":945,"held":0}`)
	a.later("POST /capped/debits over", `{"amount":46}`, 402, `{"code":"cap_exceeded","remaining":45}`)
	a.later("GET /recipient", "", 200, `{"balance":30,"version":2}`)
	a.later("GET /sender", "", 200, `{"balance":70,"held":0,"version":5}`)
	a.later("POST /sender/captures late", `{"ref":"lapsed"}`, 201, `{"amount":10,"balance":60}`)
	a.later("POST /full/debits room", `{"amount":91}`, 201, `{"balance":9007199254740900}`)
	a.later("GET /full", "", 200, `{"balance":9007199254740908}`)
	a.later("GET /full~till", "", 200, `{"balance":2,"posting":{"posted_version":2}}`)
}
