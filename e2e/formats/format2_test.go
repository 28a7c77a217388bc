package formats

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/admin/retire"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// These parts of the story store what came with format 2.

// uuid and ulid make keys of the present moment, which share a bucket.
func (a *author) uuid(n int) string {
	ms := a.clock.Load()
	return fmt.Sprintf("%08x-%04x-7000-8000-%012x", ms>>16, ms&0xffff, n)
}

func (a *author) ulid(n int) string {
	var text []byte
	for shift := 45; shift >= 0; shift -= 5 {
		text = append(text, "0123456789ABCDEFGHJKMNPQRSTVWXYZ"[a.clock.Load()>>shift&31])
	}
	return fmt.Sprintf("%s%016d", text, n)
}

// debits sends plain debits of 1, 2, 3 and so on together, and has the script expect their replay.
// more is further fields, in which each "#" stands for the amount.
func (a *author) debits(account, more string, keys ...string) {
	a.t.Helper()
	ops := make([]string, len(keys))
	for i, key := range keys {
		ops[i] = fmt.Sprintf(
			`{"type":"debit","account":%q,"key":%q,"amount":%d%s}`,
			account,
			key,
			i+1,
			strings.ReplaceAll(more, "#", fmt.Sprint(i+1)),
		)
	}
	body := `{"operations":[` + strings.Join(ops, ",") + `]}`
	a.send(http.StatusOK, "POST /v1/batch", body)
	again := a.send(http.StatusOK, "POST /v1/batch", body)
	if strings.Count(string(again.Reply), `"replayed":true`) != len(keys) {
		a.t.Fatalf("the debits of %s did not all apply: %s", account, again.Reply)
	}
	a.script = append(a.script, again)
}

func (a *author) in(d time.Duration) string {
	return time.UnixMilli(a.clock.Load()).Add(d).UTC().Format(time.RFC3339)
}

// retired leaves a month of which only the keys are kept. It needs Postgres.
func (a *author) retired() {
	a.send(http.StatusCreated, "POST /", `{"id":"retired","opening_balance":100}`)
	timed := a.uuid(1)
	for _, key := range []string{"plain", timed} {
		a.send(http.StatusCreated, "POST /retired/debits "+key, `{"amount":10}`)
		a.later("POST /retired/debits "+key, `{"amount":10}`, 409, `{"code":"already_applied"}`)
		a.later("POST /retired/debits "+key, `{"amount":11}`, 422, `{"code":"key_reused"}`)
	}
	a.clock.Store(past.UnixMilli())
	before, _ := ledger.Month.Window(past, time.UTC)
	retirement := retire.Retirement{DB: a.db, Redis: a.redis, Before: before, Dir: a.t.TempDir(),
		Now: a.engine.Engine.Now, RedisClock: a.engine.Engine.Now, Retired: func(time.Time, int64, string) {}}
	testbed.Must(a.t, retirement.Run(a.t.Context()))
	a.later("POST /", `{"id":"retired","opening_balance":5}`, 409, `{"code":"account_exists"}`)
	a.later("POST /retired/debits new", `{"amount":1}`, 201, `{"balance":79,"version":4}`)
}

// leaveScheduled leaves a grant for the job to lapse, and a reader of the feed in the middle of a run.
func (a *author) leaveScheduled() {
	a.open(`{"id":"trial","opening_balance":5}`)
	a.apply("/trial/credits gift", `{"amount":50,"expires_at":"`+a.in(time.Hour)+`"}`)
	a.debits("trial", "", a.uuid(1), a.uuid(2), a.uuid(3))
	var page ledger.FeedPage
	testbed.Must(a.t, json.Unmarshal(a.send(http.StatusOK, "GET /v1/entries?prefix=trial&limit=3", "").Reply, &page))
	a.later("GET /v1/entries?prefix=trial&limit=3&after="+page.Next, "", 200,
		`{"data":[{"version":4,"balance":52},{"version":5,"balance":49},{"version":6,"type":"lapse","balance":5}]}`)
}

func (a *author) followScheduled() {
	a.later("GET /trial", "", 200, `{"balance":5,"version":6}`)
}

// runsAndBuckets writes runs under each shape of key, with columns that are shared and that are not.
func (a *author) runsAndBuckets() {
	a.open(`{"id":"meter","opening_balance":1000}`)
	a.debits("meter", "", a.uuid(1), a.uuid(2), "order-"+a.uuid(3), a.ulid(4))
	a.debits("meter", `,"metadata":{"model":"small"}`, "plain-1", "plain-2", "019b76da-a800-7000-8000-000000000001")
	a.debits("meter", `,"metadata":{"n":"#"}`, a.uuid(5), `quoted"\`)
	a.apply("/meter/adjustments to", `{"balance":900}`)
	a.apply("/meter/debits incurred", `{"amount":7,"force":true,"occurred_at":"`+a.in(-time.Hour)+`"}`)
	a.apply("/meter/holds lease", `{"amount":40,"on_expiry":"capture"}`)
	a.apply("/meter/renewals renew", `{"ref":"lease","used":15,"amount":30}`)
	a.read("/meter/entries")
	a.read("/v1/usage?account=meter&group_by=metadata.model&from=" + a.in(-2*time.Hour) + "&to=" + a.in(time.Hour))

	a.later("POST /meter/debits "+a.uuid(2), `{"amount":3}`, 422, `{"code":"key_reused"}`)
	a.later("POST /meter/debits "+a.uuid(6), `{"amount":8}`, 201, `{"balance":870}`)
	a.later("POST /meter/refunds back", `{"ref":"`+a.ulid(4)+`"}`, 201, `{"amount":4,"balance":874}`)
	a.later(
		"POST /meter/renewals end",
		`{"ref":"lease","used":20,"amount":0}`,
		201,
		`{"amount":5,"balance":869,"held":0}`,
	)
}

// grants leaves an allowance and grants that are partly spent, held and revoked.
func (a *author) grants() {
	a.open(`{"id":"plan","opening_balance":100,"allowance":{"amount":20,"every":"month","rollover_max":5,"priority":10},
		"low_available":{"amount":1000,"cooldown":"1h"}}`)
	a.apply(
		"/plan/credits promo",
		`{"amount":50,"priority":20,"expires_at":"`+a.in(48*time.Hour)+`","metadata":{"why":"launch"}}`,
	)
	a.apply("/plan/credits mistake", `{"amount":9,"priority":90}`)
	a.apply("/plan/revocations undo", `{"ref":"mistake"}`)
	a.debits("plan", "", "a", "b", "c", "d", "e", "f")
	a.apply("/plan/holds job", `{"amount":30}`)
	for _, path := range []string{"/plan", "/plan/grants", "/plan/entries"} {
		a.read(path)
	}

	a.later("POST /plan/revocations twice", `{"ref":"mistake"}`, 409, `{}`)
	a.later("POST /plan/captures done", `{"ref":"job","amount":25}`, 201, `{"balance":124,"held":0}`)
	a.later("POST /plan/refunds back", `{"ref":"f"}`, 201, `{"amount":6,"balance":130}`)
	a.later(
		"GET /plan/grants",
		"",
		200,
		`{"data":[{"remaining":5},{"grant":"promo","remaining":25,"metadata":{"why":"launch"}}]}`,
	)
}

// treesAndSchedules leaves three levels, a paced schedule, a closed one, and a period that a change of zone keeps running.
func (a *author) treesAndSchedules() {
	a.open(`{"id":"org","opening_balance":10000,"caps":[{"period":"day","amount":500}]}`)
	a.open(`{"id":"org~team","parent":"org","kind":"unfunded"}`)
	a.open(
		`{"id":"org~ad","parent":"org~team","opening_balance":600,"schedule":{"ends_at":"` + a.in(
			10*time.Minute,
		) + `","paced":true}}`,
	)
	a.open(
		`{"id":"org~night","parent":"org~team","opening_balance":600,"schedule":{"hours":[{"days":["sat"],"from":"22:00","to":"02:00"}]}}`,
	)
	a.debits("org~ad", "", a.uuid(1), a.uuid(2), a.uuid(3), a.uuid(4))
	a.send(http.StatusOK, "PATCH /org", `{"timezone":"Pacific/Auckland"}`)
	for _, path := range []string{"?prefix=org", "/org/entries", "/org~team/entries", "/org~ad/entries"} {
		a.read(path)
	}

	a.later("POST /org~night/debits early", `{"amount":1}`, 409, `{"code":"outside_schedule"}`)
	a.later(
		"POST /org~ad/debits fast",
		`{"amount":51}`,
		402,
		`{"code":"cap_exceeded","period":"schedule","remaining":50}`,
	)
	a.later("POST /org~ad/debits fast", `{"amount":50}`, 201, `{"balance":540}`)
	a.later("POST /org~team/debits over", `{"amount":441}`, 402, `{"code":"cap_exceeded","remaining":440}`)
	a.later("GET /org~team", "", 200, `{"balance":-60}`)
}
