package model_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) {
	// Defaults: -rapid.seed=0 -rapid.checks=1000 on the command line explores further.
	for name, value := range map[string]string{
		"rapid.seed": "1", "rapid.checks": "40", "rapid.steps": "80", "rapid.nofailfile": "true", "rapid.shrinktime": "10s",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	testbed.Main(m)
}

// Redis forgets quickly here, so that many refs and replays must come from SQL.
var forgetful = []string{"--key-retention", "100ms", "--account-retention", "200ms"}

func TestEmbeddedStoresAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	compare(t, testbed.Serve(t, forgetful...), nil)
}

func TestRealStoresAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	redis := testbed.Redis(t)
	compare(t, testbed.Serve(t, append([]string{"--redis", redis.URL, "--postgres", testbed.Database(t)}, forgetful...)...), redis)
}

func compare(t *testing.T, server *testbed.Server, redis *testbed.RedisServer) {
	games, seen := 0, map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		games++
		g := &game{T: t, service: model.Caller{URL: server.URL}, redis: redis, root: fmt.Sprint("g", games), seen: seen}
		g.open()
		t.Repeat(map[string]func(*rapid.T){"step": func(*rapid.T) { g.step() }})
		for _, id := range g.ids {
			g.compareHistory(id)
		}
	})
	t.Log(seen)
	for _, outcome := range []string{
		"debit", "credit", "transfer", "hold", "capture", "release", "refund", "void", "replay", "atomic", "lapse",
		"insufficient_funds", "cap_exceeded", "account_not_found", "operation_not_found", "code_not_found", "code_in_use",
		"account_frozen", "account_closed", "account_not_empty", "hold_closed", "exceeds_remaining",
		"currency_mismatch", "balance_overflow", "key_voided", "key_reused", "already_applied",
	} {
		if seen[outcome] == 0 {
			t.Errorf("no game reached %s", outcome)
		}
	}
}

// game plays one sequence on accounts of its own.
type game struct {
	*rapid.T
	service model.Caller
	redis   *testbed.RedisServer
	model   model.Ledger
	root    string
	ids     []string
	// sent holds every operation drawn, and applied those that succeeded.
	sent, applied []model.Op
	atomics       [][]model.Op
	// seen counts outcomes over all games.
	seen map[string]int
}

func (g *game) open() {
	// A zone where it is about noon keeps the game inside one day's cap.
	zone := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	for _, spec := range []model.Spec{
		{ID: g.root, Opening: g.between(0, 400), Overdraft: g.between(0, 30)},
		{ID: g.root + "~budget", Parent: g.root, Opening: g.between(0, 200), Caps: g.caps()},
		{ID: g.root + "~capped", Opening: 300, Caps: g.caps()},
		{ID: g.root + "~register", Kind: "suspense"},
		{ID: g.root + "~empty"},
		{ID: g.root + "~euro", Currency: "EUR", Opening: model.Max - g.between(0, 60)},
	} {
		spec.Timezone = zone
		if reply := g.service.Create(spec); !reply.OK() {
			g.Fatalf("creating %+v: %v", spec, reply)
		}
		g.model.Create(spec)
		g.ids = append(g.ids, spec.ID)
	}
}

func (g *game) step() {
	switch roll := g.roll(200); {
	case roll < 150:
		g.single(g.operation())
	case roll < 160:
		g.batch()
	case roll < 175:
		g.atomic()
	case roll < 190:
		g.patch()
	case roll < 192:
		g.lapse()
	case roll < 195 && g.redis != nil:
		g.Log("FLUSHALL")
		g.redis.Do("FLUSHALL")
	default:
		g.compareAccount(pick(g, g.ids...))
	}
}

func (g *game) judge(op model.Op, want model.Verdict, got model.Reply) {
	g.Logf("%+v: %+v", op, want)
	if !want.Admits(got) || want.Replayed != got.Replayed {
		g.Fatalf("%+v\nmodel:   %+v\nservice: %v (replayed: %t)", op, want, got, got.Replayed)
	}
	switch {
	case !got.OK():
		g.seen[got.Code]++
	case got.Replayed:
		g.seen["replay"]++
	case op.Key != "":
		g.seen[op.Type]++
		g.applied = append(g.applied, op)
	}
}

func (g *game) single(op model.Op) bool {
	reply := g.service.Send(op)
	g.judge(op, g.model.Apply(op), reply)
	return reply.OK()
}

func (g *game) operations() (ops []model.Op) {
	for range 1 + g.roll(4) {
		op := g.operation()
		if !slices.ContainsFunc(ops, func(o model.Op) bool { return o.Key == op.Key }) {
			ops = append(ops, op)
		}
	}
	return ops
}

func (g *game) batch() {
	ops := g.operations()
	reply := g.service.Batch(false, ops)
	if len(reply.Results) != len(ops) {
		g.Fatalf("batch %+v: %v", ops, reply)
	}
	for i, op := range ops {
		g.judge(op, g.model.Apply(op), reply.Results[i])
	}
}

func (g *game) atomic() {
	ops := g.operations()
	if len(g.atomics) > 0 && g.roll(4) == 0 {
		ops = pick(g, g.atomics...)
	}
	g.atomics = append(g.atomics, ops)
	g.Logf("atomic %+v", ops)
	reply, want := g.service.Batch(true, ops), g.model.Atomic(ops)
	if !reply.OK() {
		g.judge(model.Op{Type: "atomic"}, want[0], reply)
		return
	}
	if len(reply.Results) != len(want) {
		g.Fatalf("atomic %+v\nmodel:   %+v\nservice: %v", ops, want, reply)
	}
	g.seen["atomic"]++
	for i, op := range ops {
		g.judge(op, want[i], reply.Results[i])
	}
}

// patch always changes something: the contract does not say whether an empty
// change writes an entry.
func (g *game) patch() {
	id := pick(g, g.ids...)
	before, _ := g.model.Account(id)
	after := before
	var value any
	setting := pick(g, "status", "status", "status", "overdraft", "caps")
	switch setting {
	case "status":
		after.Status = pick(g, "active", "active", "frozen", "closed")
		value = after.Status
	case "overdraft":
		after.Overdraft = g.between(0, 50)
		value = after.Overdraft
	case "caps":
		after.Caps = g.caps()
		value = after.Caps
	}
	if after.Status == before.Status && after.Overdraft == before.Overdraft && slices.Equal(after.Caps, before.Caps) {
		return
	}
	want := g.model.Change(id, func(a *model.Account) { *a = after })
	g.judge(model.Op{Type: fmt.Sprint("patch ", setting, " ", value), Account: id}, want, g.service.Patch(id, setting, value))
}

// lapse takes a hold that expires at once. Its expiry entry is the same whether
// the job or the next operation on the hold writes it.
func (g *game) lapse() {
	hold := model.Op{Type: "hold", Account: pick(g, g.ids[:3]...), Key: g.newKey(), Amount: g.amount(), ExpiresIn: "1ms"}
	g.sent = append(g.sent, hold)
	if !g.single(hold) {
		return
	}
	time.Sleep(2 * time.Millisecond) // the hold's lifetime
	g.model.Lapse(hold.Account, hold.Key)
	g.seen["lapse"]++
	if g.roll(4) > 0 {
		g.single(g.fill(model.Op{Type: pick(g, "capture", "release"), Account: hold.Account, Key: g.newKey(), Ref: hold.Key}))
	}
	want, _ := g.model.Account(hold.Account)
	for deadline := time.Now().Add(testbed.Patience); g.service.Read(hold.Account).Version < want.Version; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			g.Fatalf("%+v never expired", hold)
		}
	}
}

func (g *game) compareAccount(id string) {
	want, _ := g.model.Account(id)
	got := g.service.Read(id)
	if got.Figures != (model.Figures{Balance: want.Balance, Held: want.Held, Version: want.Version}) {
		g.Fatalf("%s\nmodel:   %+v\nservice: %v", id, want, got)
	}
}

func (g *game) compareHistory(id string) {
	g.compareAccount(id)
	account, _ := g.model.Account(id)
	var page struct{ Data []model.Entry }
	// An expiry that a read has shown may not be committed yet.
	for deadline := time.Now().Add(testbed.Patience); int64(len(page.Data)) < account.Version && time.Now().Before(deadline); {
		if err := json.Unmarshal([]byte(g.service.Get("/v1/accounts/"+id+"/entries?limit=1000").Body), &page); err != nil {
			g.Fatal(err)
		}
	}
	if want := account.Entries(); !slices.Equal(page.Data, want) {
		g.Fatalf("history of %s\nmodel:   %+v\nservice: %+v", id, want, page.Data)
	}
}
