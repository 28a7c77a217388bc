package faults

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

func format1(t *testing.T) string { return testbed.Release(t, testbed.Format1) }

// legacy is what the earlier release was told, and what it answered.
type legacy struct {
	ops     []model.Op
	replies []model.Reply
}

// leaveLegacy writes one of each thing that later operations draw on.
func (i *instance) leaveLegacy() (l legacy) {
	i.create(model.Spec{ID: "acme", Opening: 1000, Caps: []model.Cap{{Period: "month", Amount: 500}}})
	i.create(model.Spec{ID: "acme~spring", Parent: "acme", Opening: 100})
	i.create(model.Spec{ID: "register", Kind: "suspense"})
	l.ops = []model.Op{
		{Type: "void", Account: "acme", Key: "void", Ref: "voided"},
		debit("acme", "sale", 100), debit("acme~spring", "019b76da-a800-7000-8000-000000000001", 10),
		{Type: "refund", Account: "acme", Key: "part", Ref: "sale", Amount: 30},
		hold("acme", "open", 50), hold("acme", "closed", 5), {Type: "release", Account: "acme", Key: "free", Ref: "closed"},
		{Type: "credit", Account: "register", Key: "parked", Code: "item", Amount: 40},
	}
	for _, op := range l.ops {
		l.replies = append(l.replies, i.answer(op))
	}
	equal(i.t, "successes", tally(i.t, l.replies, ""), int64(len(l.ops)))
	return l
}

func (i *instance) inherits(l legacy) {
	for n, op := range l.ops {
		i.replays(op, l.replies[n])
	}
	i.refuses(debit("acme", "sale", 99), "key_reused")
	i.refuses(debit("acme", "voided", 1), "key_voided")
	i.refuses(debit("acme", "over", 371), "cap_exceeded")
	i.refuses(model.Op{Type: "capture", Account: "acme", Key: "late", Ref: "closed"}, "hold_closed")
	i.refuses(model.Op{Type: "refund", Account: "acme", Key: "rest", Ref: "sale", Amount: 71}, "exceeds_remaining")
	i.applies(model.Op{Type: "refund", Account: "acme", Key: "rest", Ref: "sale"}, 990)
	equal(i.t, "held", i.applies(model.Op{Type: "capture", Account: "acme", Key: "win", Ref: "open"}, 940).Held, 0)
	i.applies(model.Op{Type: "debit", Account: "register", Key: "paid", Code: "item", Amount: 40}, 0)
	i.hadIncidents()
}

func TestUpgradeOpensADataDirectory(t *testing.T) {
	t.Parallel()
	i := prepare(t, patient...)
	i.Use(format1(t)).Start()
	l := i.leaveLegacy()
	i.Kill()
	i.Use(testbed.Binary(t)).Start()
	i.inherits(l)
	i.Stop()
	if result := testbed.Run(t, "reconcile", "--data-dir", i.DataDir); result.Code != 0 {
		t.Fatalf("reconcile: %+v", result)
	}
	i.Use(format1(t)).Spawn()
	equal(t, "exit code of the earlier release", i.Wait(), 2)
}

func TestUpgradeOpensPostgresAndItsJournal(t *testing.T) {
	for name, flags := range map[string][]string{"synced": nil, "unsynced": unsynced} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			old := r.serveBinary(format1(t), partitions(3), flags)
			l := old.leaveLegacy()
			equal(t, "SQL has the hold", r.number("SELECT held FROM accounts WHERE id = 'acme'") == 50, flags == nil)
			old.Kill()
			r.serve(partitions(3)).inherits(l)
			r.stores("acme", 940, 9)
			equal(t, "orphans", r.number("SELECT count(*) FROM orphans"), 0)
			testbed.Eventually(t, "the rows of closed holds to go", func() bool { return r.number("SELECT count(*) FROM claims WHERE kind = 'hold'") == 0 })
		})
	}
}

func TestUpgradeLandsATransferInFlight(t *testing.T) {
	r := newRig(t)
	old := r.serveBinary(format1(t), partitions(4))
	old.open("payer", 100)
	old.createAll(8, nil)
	// A transfer to another partition stops between its two sides.
	var transfer model.Op
	for n := 0; r.number("SELECT count(*) FROM claims WHERE kind = 'flight' AND state = 'open'") == 0; n++ {
		transfer = model.Op{Type: "transfer", Account: "payer", Key: fmt.Sprint("transfer-", n), To: key(n), Amount: 10}
		arrival := old.toRedis.delay(func(r request) bool { return script(r) && naming(`"transfer_in"`)(r) })
		reply := later(func() model.Reply { return old.Send(transfer) })
		testbed.Eventually(t, "the transfer to finish or stop", func() bool { return len(reply) > 0 || isClosed(arrival.sprung) })
	}
	old.Kill()

	i := r.serve(partitions(4))
	testbed.Eventually(t, "the money to arrive", func() bool { return i.Read(transfer.To).Balance == 10 })
	equal(t, "the resend is a replay", i.answer(transfer).Replayed, true)
	i.drain()
	equal(t, "all the money", r.number("SELECT sum(balance)::bigint FROM accounts"), 100)
	r.reconciles()
}

// The earlier release may answer 503 or 504, but what it acknowledges is kept.
func TestEarlierReleaseDoesNoHarmBesideTheUpgrade(t *testing.T) {
	for _, ack := range []string{"database", "journal"} {
		t.Run(ack, func(t *testing.T) {
			r := newRig(t)
			flags := []string{"--ack", ack, "--request-timeout", "1s", "--partitions", "2", "--key-retention", "200ms"}
			old := r.serveBinary(format1(t), flags)
			const accounts, opening = 4, 1_000_000
			for n := range accounts {
				old.open(key(n), opening)
			}
			before := r.generations()

			var answers sync.Map
			var keys, acked, unanswered atomic.Int64
			var stopping atomic.Bool
			var clients sync.WaitGroup
			stop := func() {
				stopping.Store(true)
				clients.Wait()
			}
			defer stop()
			for n := range accounts {
				clients.Go(func() {
					for first := true; !stopping.Load(); first = false {
						op := debit(key(n), fmt.Sprint("old-", keys.Add(1)), 1)
						reply := old.Send(op)
						answers.Store(op, reply)
						if reply.OK() {
							acked.Add(1)
						} else if unanswered.Add(1); reply.Answered() || reply.Status == 0 {
							t.Errorf("the earlier release said %v", reply)
						}
						// A key that only SQL remembers must not apply again.
						again := old.Send(debit(key(n), "first", 1))
						if read := old.Read(key(n)); read.Status == http.StatusNotFound || again.OK() && !again.Replayed && !first {
							t.Errorf("the earlier release said %v and %v", again, read)
						}
					}
				})
			}
			testbed.Eventually(t, "traffic", func() bool { return acked.Load() > 100 })
			i := r.serve(flags, patient)
			for n := range 40 {
				equal(t, "code of a new debit", i.answer(debit(key(n%accounts), key(n), 1)).Code, "")
			}
			goal := unanswered.Load() + 2*accounts
			testbed.Eventually(t, "the earlier release to give up", func() bool { return unanswered.Load() >= goal })
			stop()
			equal(t, "status of the earlier release's /readyz, as the manual warns", old.Get("/readyz").Status, http.StatusOK)
			old.Stop()
			old.Spawn()
			equal(t, "exit code of the earlier release, started again", old.Wait(), 2)

			var resends []model.Op
			answers.Range(func(op, _ any) bool {
				resends = append(resends, op.(model.Op))
				return true
			})
			for n, reply := range together(len(resends), func(n int) model.Reply { return i.Send(resends[n]) }) {
				was, _ := answers.Load(resends[n])
				if first := was.(model.Reply); !reply.OK() || first.OK() && (!reply.Replayed || reply.Body != first.Body) {
					t.Fatalf("%v became %v", first, reply)
				}
			}
			i.drain()
			equal(t, "spent", accounts*opening-r.number("SELECT sum(balance)::bigint FROM accounts"), keys.Load()+accounts+40)
			equal(t, "generations", r.generations(), before)
			r.reconciles()
		})
	}
}

func TestInstanceThatMeetsALaterSchemaIsNotReady(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	r.exec("INSERT INTO hotledger_migrations (version_id, is_applied) VALUES (1000, true)")
	testbed.Eventually(t, "/readyz to fail", func() bool { return i.Get("/readyz").Status == http.StatusServiceUnavailable })
	refusesToStart(t, r.prepare().Server, "later release")
}
