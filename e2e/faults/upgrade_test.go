package faults

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

func format1(t *testing.T) string { return testbed.Release(t, testbed.Format1) }

func format2(t *testing.T) string { return testbed.Release(t, testbed.Format2) }

// release is an earlier one, whose real binary is built from the history.
type release struct {
	format int64
	binary func(*testing.T) string
}

var earlierReleases = []release{{1, format1}, {2, format2}}

func (r release) String() string { return fmt.Sprint("format ", r.format) }

func fromEachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	for _, old := range earlierReleases {
		t.Run(old.String(), func(t *testing.T) { test(t, old) })
	}
}

// inheritance is what an earlier release was told, and what it answered.
type inheritance struct {
	from    release
	ops     []model.Op
	replies []model.Reply
}

// bequeath writes one of each thing that later operations draw on. Accounts are created
// first, since that waits for a commit and so would sync the journal.
func (i *instance) bequeath(from release) inheritance {
	i.create(model.Spec{ID: "acme", Opening: 1000, Caps: []model.Cap{{Period: "month", Amount: 500}}})
	i.create(model.Spec{ID: "acme~spring", Parent: "acme", Opening: 100})
	i.create(model.Spec{ID: "register", Kind: "suspense"})
	ops := []model.Op{
		debit("acme", "sale", 100),
		debit("acme~spring", "019b76da-a800-7000-8000-000000000001", 10),
		{Type: "refund", Account: "acme", Key: "part", Ref: "sale", Amount: 30},
		hold("acme", "open", 50),
		hold("acme", "closed", 5),
		{Type: "release", Account: "acme", Key: "free", Ref: "closed"},
		{Type: "credit", Account: "register", Key: "parked", Code: "item", Amount: 40},
	}
	if from.format >= 2 {
		i.create(model.Spec{
			ID:        "plan",
			Opening:   100,
			Allowance: &model.Allowance{Amount: 20, Every: "month", RolloverMax: 5, Priority: new(10)},
		})
		i.create(model.Spec{ID: "plan~seat", Parent: "plan", Kind: "unfunded"})
		ops = append(ops, grantOps()...)
	}
	// A void waits for its commit too.
	void := model.Op{Type: "void", Account: "acme", Key: "void", Ref: "voided"}
	left := inheritance{from: from, ops: append([]model.Op{void}, ops...)}
	for _, op := range left.ops {
		left.replies = append(left.replies, i.answer(op))
	}
	equal(i.t, "successes", tally(i.t, left.replies, ""), int64(len(left.ops)))
	return left
}

// grantOps use up the allowance of 20 and a gift of 4, and leave 44 of a pack of 50. A hold
// through a budget reserves 30 of that.
func grantOps() []model.Op {
	nextYear := time.Now().Add(year).UTC().Truncate(time.Second)
	return []model.Op{
		{Type: "credit", Account: "plan", Key: "gift", Amount: 4, Priority: 15},
		{Type: "credit", Account: "plan", Key: "pack", Amount: 50, Priority: 20, ExpiresAt: nextYear},
		{Type: "credit", Account: "plan", Key: "mistake", Amount: 9, Priority: 90},
		{Type: "revocation", Account: "plan", Key: "undo", Ref: "mistake"},
		debit("plan", "call", 30),
		hold("plan~seat", "job", 30),
	}
}

func (i *instance) inherits(left inheritance) {
	for n, op := range left.ops {
		i.replays(op, left.replies[n])
	}
	i.refuses(debit("acme", "sale", 99), "key_reused")
	i.refuses(debit("acme", "voided", 1), "key_voided")
	i.refuses(debit("acme", "over", 371), "cap_exceeded")
	i.refuses(model.Op{Type: "capture", Account: "acme", Key: "late", Ref: "closed"}, "hold_closed")
	i.refuses(model.Op{Type: "refund", Account: "acme", Key: "rest", Ref: "sale", Amount: 71}, "exceeds_remaining")
	i.applies(model.Op{Type: "refund", Account: "acme", Key: "rest", Ref: "sale"}, 990)
	captured := i.applies(model.Op{Type: "capture", Account: "acme", Key: "win", Ref: "open"}, 940)
	equal(i.t, "held", captured.Held, 0)
	i.applies(model.Op{Type: "debit", Account: "register", Key: "paid", Code: "item", Amount: 40}, 0)
	if left.from.format >= 2 {
		i.inheritsGrants()
	}
	i.hadIncidents()
}

func (i *instance) inheritsGrants() {
	i.shows("plan", 144)
	i.hasGrants("plan", "44 (30 held)")
	i.refuses(model.Op{Type: "revocation", Account: "plan", Key: "twice", Ref: "mistake"}, "exceeds_remaining")
	i.applies(model.Op{Type: "capture", Account: "plan~seat", Key: "done", Ref: "job", Amount: 25}, -25)
	i.hasGrants("plan", "19 (0 held)")
	// The refund finds the two grants that were used up, and the period gives no second allowance.
	i.applies(model.Op{Type: "refund", Account: "plan", Key: "back", Ref: "call"}, 149)
	i.hasGrants("plan", "20 (0 held)", "4 (0 held)", "25 (0 held)")
}

// hasGrants wants what is left of an account's live grants, in spending order.
func (i *instance) hasGrants(id string, want ...string) {
	i.t.Helper()
	var list struct {
		Data []struct{ Remaining, Held int64 }
	}
	i.decode("/v1/accounts/"+id+"/grants", &list)
	var got []string
	for _, grant := range list.Data {
		got = append(got, fmt.Sprintf("%d (%d held)", grant.Remaining, grant.Held))
	}
	equal(i.t, "the grants of "+id, fmt.Sprint(got), fmt.Sprint(want))
}

func TestUpgradeOpensADataDirectory(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, from release) {
		t.Parallel()
		i := prepare(t, patient...)
		i.Use(from.binary(t)).Start()
		left := i.bequeath(from)
		i.Kill()
		i.Use(testbed.Binary(t)).Start()
		i.inherits(left)
		i.Stop()
		if result := testbed.Run(t, "reconcile", "--data-dir", i.DataDir); result.Code != 0 {
			t.Fatalf("reconcile: %+v", result)
		}
		i.Use(from.binary(t)).Spawn()
		equal(t, "exit code of the earlier release", i.Wait(), 2)
	})
}

func TestUpgradeOpensPostgresAndItsJournal(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, from release) {
		for name, flags := range map[string][]string{"synced": nil, "unsynced": unsynced} {
			t.Run(name, func(t *testing.T) {
				r := newRig(t)
				old := r.serveBinary(from.binary(t), partitions(3), flags)
				left := old.bequeath(from)
				old.Kill()
				equal(t, "SQL has the holds", r.number("SELECT sum(held)::bigint FROM accounts") > 0, flags == nil)
				r.serve(partitions(3)).inherits(left)
				r.stores("acme", 940, 9)
				equal(t, "orphans", r.number("SELECT count(*) FROM orphans"), 0)
				testbed.Eventually(t, "the rows of closed holds to go", func() bool {
					return r.number("SELECT count(*) FROM claims WHERE kind = 'hold'") == 0
				})
			})
		}
	})
}

func TestUpgradeLandsATransferInTransit(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, from release) {
		r := newRig(t)
		old := r.serveBinary(from.binary(t), partitions(4))
		old.open("payer", 100)
		old.createAll(8, nil)
		// A transfer to another partition stops between its two sides.
		var transfer model.Op
		for n := 0; r.number("SELECT count(*) FROM claims WHERE kind = 'flight' AND state = 'open'") == 0; n++ {
			transfer = model.Op{
				Type:    "transfer",
				Account: "payer",
				Key:     fmt.Sprint("transfer-", n),
				To:      key(n),
				Amount:  10,
			}
			arrival := old.toRedis.delay(func(r request) bool { return script(r) && naming(`"transfer_in"`)(r) })
			reply := later(func() model.Reply { return old.Send(transfer) })
			testbed.Eventually(t, "the transfer to finish or stop", func() bool {
				return len(reply) > 0 || isClosed(arrival.sprung)
			})
		}
		old.Kill()
		equal(t, "money outside the transfer", r.number("SELECT sum(balance)::bigint FROM accounts"), 90)

		i := r.serve(partitions(4))
		testbed.Eventually(t, "the money to arrive", func() bool { return i.Read(transfer.To).Balance == 10 })
		equal(t, "the resend is a replay", i.answer(transfer).Replayed, true)
		i.drain()
		equal(t, "all the money", r.number("SELECT sum(balance)::bigint FROM accounts"), 100)
		r.reconciles()
	})
}

func TestKeyThatFormat1StoredWithItsEscapesStillCounts(t *testing.T) {
	t.Parallel()
	i := prepare(t, patient...)
	i.Use(format1(t)).Start()
	i.open("acme", 100)
	quoted := debit("acme", `"old\"key"`, 10)
	first := i.applies(quoted, 90)
	i.applies(model.Op{Type: "void", Account: "acme", Key: "void", Ref: `gone\"key`}, 90)
	i.Stop()
	i.Use(testbed.Binary(t)).Start()
	i.replays(quoted, first)
	i.refuses(debit("acme", `"gone\"key"`, 1), "key_voided")
}

func TestNothingMigratesWhileAnEarlierReleaseRuns(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, from release) {
		r := newRig(t)
		// By its clock, its reports are long past.
		old := r.serveBinary(testbed.WithClock(t, from.binary(t), -20*time.Second))
		old.open("acme", 100)
		eager := r.prepare()
		eager.Spawn()
		equal(t, "exit code of the new release", eager.Wait(), 2)
		mentions(t, eager.Log(), "runs an earlier release")
		for _, command := range []string{"migrate", "reconcile"} {
			mentions(t, r.run(command).Stderr, "runs an earlier release")
		}
		equal(t, "schema", r.schema(), from.format)
		old.applies(debit("acme", "sale", 10), 90)
		old.Stop()
		r.serve().shows("acme", 90)
	})
}

// oldCallers send debits of 1 to an instance of an earlier release, and keep its answers.
type oldCallers struct {
	answers           sync.Map
	sent              atomic.Int64
	acked, unanswered atomic.Int64
	stop              func()
}

func callOld(t *testing.T, old *instance, accounts int) *oldCallers {
	var stopping atomic.Bool
	var running sync.WaitGroup
	c := &oldCallers{stop: func() {
		stopping.Store(true)
		running.Wait()
	}}
	t.Cleanup(c.stop)
	for n := range accounts {
		running.Go(func() {
			for !stopping.Load() {
				op := debit(key(n), fmt.Sprint("old-", c.sent.Add(1)), 1)
				reply := old.Send(op)
				c.answers.Store(op, reply)
				switch {
				case reply.OK():
					c.acked.Add(1)
				case reply.Answered():
					t.Errorf("the earlier release said %v", reply)
				default:
					c.unanswered.Add(1)
				}
			}
		})
	}
	return c
}

// resendAll wants each debit to succeed, and each that was acknowledged to be a replay.
func (c *oldCallers) resendAll(t *testing.T, i *instance) {
	var ops []model.Op
	c.answers.Range(func(op, _ any) bool {
		ops = append(ops, op.(model.Op))
		return true
	})
	for n, reply := range together(len(ops), func(n int) model.Reply { return i.Send(ops[n]) }) {
		answer, _ := c.answers.Load(ops[n])
		first := answer.(model.Reply)
		if !reply.OK() || first.OK() && (!reply.Replayed || reply.Body != first.Body) {
			t.Fatalf("%v became %v", first, reply)
		}
	}
}

// It is frozen in the middle of its work, so the upgrade takes it for dead. Once it wakes it
// may answer 503 or 504, but all that it ever acknowledged is kept.
func TestFrozenInstanceOfAnEarlierReleaseDoesNoHarm(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, from release) {
		for _, ack := range []string{"database", "journal"} {
			t.Run(ack, func(t *testing.T) { wakeAfterTheUpgrade(t, from, ack) })
		}
	})
}

func wakeAfterTheUpgrade(t *testing.T, from release, ack string) {
	const accounts, opening, newDebits = 4, 1_000_000, 40
	r := newRig(t)
	flags := []string{"--ack", ack, "--request-timeout", "1s", "--partitions", "2", "--key-retention", "200ms"}
	old := r.serveBinary(from.binary(t), flags)
	for n := range accounts {
		old.open(key(n), opening)
	}
	first := debit(key(0), "first", 1)
	old.applies(first, opening-1)
	callers := callOld(t, old, accounts)
	testbed.Eventually(t, "traffic", func() bool { return callers.acked.Load() > 100 })
	old.Pause()
	defer old.Resume()
	// The upgrade must not wait for a lock that the frozen instance holds.
	r.exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND xact_start IS NOT NULL AND pid <> pg_backend_pid()`)

	i := r.serve(flags, patient)
	for n := range newDebits {
		if n == newDebits/2 {
			old.Resume()
		}
		equal(t, "code of a new debit", i.answer(debit(key(n%accounts), key(n), 1)).Code, "")
	}
	goal := callers.unanswered.Load() + 10*accounts
	testbed.Eventually(t, "the earlier release to give up", func() bool { return callers.unanswered.Load() >= goal })
	if again := old.Send(first); again.OK() && !again.Replayed {
		t.Errorf("the earlier release applied an old key again: %v", again)
	}
	callers.stop()
	old.Stop()
	old.Spawn()
	equal(t, "exit code of the earlier release, started again", old.Wait(), 2)

	callers.resendAll(t, i)
	i.drain()
	spent := accounts*opening - r.number("SELECT sum(balance)::bigint FROM accounts")
	equal(t, "spent", spent, callers.sent.Load()+1+newDebits)
	i.hadIncidents()
	r.reconciles()
}

func TestInstanceThatMeetsALaterSchemaIsNotReady(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	r.exec("INSERT INTO hotledger_migrations (version_id, is_applied) VALUES (1000, true)")
	testbed.Eventually(t, "/readyz to fail", func() bool {
		return i.Get("/readyz").Status == http.StatusServiceUnavailable
	})
	refusesToStart(t, r.prepare().Server, "later release")
}
