package faults

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// The release of format 1 took each instance's clock for the ledger's time.
func TestMendTimeThawsALedgerThatTheEarlierReleaseFroze(t *testing.T) {
	r := newRig(t)
	old := r.serveBinary(format1(t), partitions(2))
	old.create(model.Spec{ID: "acme", Opening: 1000, Caps: []model.Cap{{Period: "month", Amount: 100}}})
	old.open("acme~limited", 100)
	equal(t, "status of the change", old.Patch("acme~limited", "rate_limit", 1).Status, 200)
	before := old.applies(debit("acme", "before", 30), 970)
	old.Stop()

	fast := r.serveBinary(testbed.WithClock(t, format1(t), year), partitions(2), unsynced)
	fast.withAck("database").applies(debit("acme", "jump", 20), 950)
	brief, long := hold("acme", "brief", 5), hold("acme", "long", 7)
	brief.ExpiresIn, long.ExpiresIn = "1s", "1h"
	fast.applies(brief, 950)
	fast.applies(long, 950)
	fast.Kill()

	i := r.serve(partitions(2))
	mentions(t, i.Log(), "hotledger mend-time")
	i.applies(debit("acme~limited", "first", 1), 99)
	i.refuses(debit("acme~limited", "second", 1), "rate_limited")
	i.applies(debit("acme", "frozen", 10), 940)
	mentions(t, r.finds("warning time"), "mend-time")
	mentions(t, i.Get("/metrics").Body, "hotledger_time_ahead_seconds 3.15")
	var feed struct{ Next string }
	testbed.Must(t, json.Unmarshal([]byte(i.Get("/v1/entries").Body), &feed))
	mentions(t, r.run("mend-time").Stderr, "stop every instance")
	i.Stop()

	mendedAt := time.Now()
	mentions(t, r.run("mend-time").Stdout, "5 entries have been given")
	r.finds()
	i.Start()
	i.hadIncidents("time_mended")
	i.replays(debit("acme", "before", 30), before)
	for _, op := range []model.Op{debit("acme", "jump", 20), debit("acme", "frozen", 10), long} {
		reply := i.answer(op)
		equal(t, "a resend is a replay", reply.Replayed, true)
		isRecent(t, reply, mendedAt)
	}
	var held struct {
		At        time.Time
		ExpiresAt time.Time `json:"expires_at"`
	}
	testbed.Must(t, json.Unmarshal([]byte(i.answer(long).Body), &held))
	equal(t, "lifetime of the hold", held.ExpiresAt.Sub(held.At), time.Hour)
	testbed.Eventually(
		t,
		"the rate limit to open",
		func() bool { return i.Send(debit("acme~limited", "second", 1)).OK() },
	)
	testbed.Eventually(t, "the brief hold alone to expire", func() bool { return i.Read("acme").Held == 7 })
	// The cap counts what was spent on both sides of the jump.
	i.refuses(debit("acme", "over", 34), "cap_exceeded")
	i.applies(debit("acme", "rest", 20), 920)
	mentions(t, i.Get("/v1/entries?after="+feed.Next).Body, "read the feed again")
	equal(t, "entries in the feed", strings.Count(i.Get("/v1/entries").Body, `"account":"acme",`), 8)
	r.stores("acme", 920, 7)
}

func TestMendTimeTrustsNoClockThatTheStoresContradict(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	i.Stop()
	slow := testbed.NewServer(t, "mend-time").Use(testbed.WithClock(t, testbed.Binary(t), -year))
	slow.Args = []string{"mend-time", "--redis", r.redisURL, "--postgres", r.databaseURL}
	slow.Spawn()
	equal(t, "exit code", slow.Wait(), 2)
	mentions(t, slow.Log(), "set the clocks right first")
	equal(t, "entries that were moved", r.number("SELECT count(*) FROM entries WHERE at < now() - interval '1 day'"), 0)
}

// The embedded stores have one clock, so they believe its jump.
func TestGrantThatEndedInAJumpStaysEnded(t *testing.T) {
	t.Parallel()
	nextMonth := time.Now().AddDate(0, 1, 0).UTC().Truncate(time.Second)
	i := start(t, patient...)
	grants := map[string]model.Op{
		"lapsed":  {Type: "credit", Account: "lapsed", Key: "gift", Amount: 50, ExpiresAt: nextMonth},
		"revoked": {Type: "credit", Account: "revoked", Key: "gift", Amount: 50, Priority: 10},
		"idle":    {Type: "credit", Account: "idle", Key: "gift", Amount: 50, ExpiresAt: nextMonth.AddDate(5, 0, 0)},
	}
	for id, grant := range grants {
		i.open(id, 100)
		i.applies(grant, 150)
	}
	i.create(model.Spec{ID: "plan", Opening: 100, Allowance: &model.Allowance{Amount: 50, Every: "month"}})
	for _, id := range []string{"lapsed", "revoked", "idle", "plan"} {
		i.applies(debit(id, "sale", 20), 130)
	}
	i.Stop()

	i.Use(testbed.WithClock(t, testbed.Binary(t), year)).Start()
	i.applies(model.Op{Type: "revocation", Account: "revoked", Key: "undo", Ref: "gift"}, 100)
	i.applies(credit("lapsed", "touch", 1), 101)
	i.applies(credit("idle", "touch", 1), 131)
	i.applies(credit("plan", "touch", 1), 151)
	i.Stop()
	mentions(t, testbed.Run(t, "mend-time", "--data-dir", i.DataDir).Stdout, "entries have been given")

	i.Use(testbed.Binary(t)).Start()
	for id, balance := range map[string]int64{"lapsed": 101, "revoked": 100, "idle": 151, "plan": 151} {
		reply := i.answer(model.Op{Type: "refund", Account: id, Key: "back", Ref: "sale"})
		equal(t, "code of the refund on "+id, reply.Code, "")
		i.shows(id, balance)
	}
	i.hasGrants("lapsed")
	i.hasGrants("revoked")
	i.hasGrants("idle", "50 (0 held)")
	i.hasGrants("plan", "50 (0 held)")
	i.applies(debit("plan", "all", 151), 0)
	i.Stop()

	// The grant of next year's period has stood for this month's, and the next month brings its own.
	i.Use(testbed.WithClock(t, testbed.Binary(t), 32*24*time.Hour)).Start()
	i.applies(credit("plan", "next month", 1), 51)
	i.Stop()
	if result := testbed.Run(t, "reconcile", "--repair", "--data-dir", i.DataDir); result.Code != 0 {
		t.Fatalf("reconcile: %+v", result)
	}
}
