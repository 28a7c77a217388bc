package faults

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

// spend debits 1 from acme under each of n keys, from the given number on.
func (i *instance) spend(from, n int) []model.Reply {
	return together(n, func(k int) model.Reply { return i.Send(debit("acme", key(from+k), 1)) })
}

func TestUnsyncedDebitsReachSQL(t *testing.T) {
	for name, end := range map[string]func(*instance){
		"SIGTERM": func(i *instance) { equal(i.t, "exit code", i.Stop(), 0) },
		"SIGKILL and restart": func(i *instance) {
			i.Kill()
			i.Start()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			i := r.serve(unsynced)
			i.open("acme", 1000)
			equal(t, "successes", tally(t, i.spend(0, 100), ""), 100)
			equal(t, "balance in SQL before the end", r.number("SELECT balance FROM accounts"), 1000)
			r.reconciles()
			end(i)
			r.stores("acme", 900, 100)
		})
	}
}

func TestEveryEntryArrivesAfterPostgresDiesMidFlush(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	i := r.serve(impatient)
	i.open("acme", 1000)
	before := r.generations()
	flush := i.toSQL.delay(commit)
	defer flush.release()
	for n := range 50 {
		i.withAck("journal").applies(debit("acme", key(n), 1), int64(999-n))
	}
	flush.await(t, "a flush to begin")
	r.postgres.Kill()
	flush.release()
	for began := time.Now(); time.Since(began) < 6*time.Second; time.Sleep(100 * time.Millisecond) {
		equal(
			t,
			"status under the database ack",
			i.Send(debit("acme", "meanwhile", 1)).Status,
			http.StatusServiceUnavailable,
		)
		equal(t, "/readyz", i.Get("/readyz").Status, http.StatusOK)
	}
	i.shows("acme", 950)
	r.postgres.Start()
	r.stores("acme", 950, 50)
	equal(t, "generation", r.generations(), before)
}

func TestJournalWritesGoOnUpToMaxBacklog(t *testing.T) {
	r := newRig(t).withOwnPostgres()
	i := r.serve([]string{"--ack", "journal", "--max-backlog", "300", "--request-timeout", "10s"})
	i.open("acme", 10_000)
	i.drain()
	r.postgres.Kill()

	var successes int64
	for wave := range 30 {
		fresh := func(n int) model.Reply { return i.Send(debit("acme", timedKey(time.Now(), int64(20*wave+n)), 1)) }
		successes += tally(t, together(20, fresh), "unavailable")
	}
	// A group that starts below the limit may end above it.
	if successes < 300-20 || successes > 300+20 {
		t.Fatalf("%d debits succeeded under a limit of 300", successes)
	}
	equal(t, "backlog", i.status().Backlog, successes)
	r.postgres.Start()
	r.stores("acme", 10_000-successes, successes)
	i.applies(debit("acme", "after", 1), 9_999-successes)
}

func TestNULIsRefusedAndItsNeighboursArrive(t *testing.T) {
	r := newRig(t)
	i := r.serve([]string{"--ack", "journal"})
	i.open("acme", 100)
	reply := i.Batch(false, []any{
		debit("acme", "first", 1),
		debit("acme", "nul\x00key", 10),
		json.RawMessage(
			`{"type": "debit", "account": "acme", "key": "nul", "amount": 10, "metadata": {"note": "a\u0000b"}}`,
		),
		debit("acme", "last", 2),
	})
	equal(t, "results", len(reply.Results), 4)
	equal(t, "successes", tally(t, reply.Results, "invalid_request"), 2)
	r.stores("acme", 97, 2)
}

func TestSyncerWaitsForALockedRow(t *testing.T) {
	r := newRig(t)
	i := r.serve([]string{"--ack", "journal"})
	i.open("acme", 1000)
	locker := r.connect()
	defer locker.Close(context.Background())
	_, err := locker.Exec(t.Context(), "BEGIN; SELECT FROM accounts WHERE id = 'acme' FOR UPDATE")
	testbed.Must(t, err)

	equal(t, "successes", tally(t, i.spend(0, 50), ""), 50)
	testbed.Eventually(t, "the syncer to meet the lock", func() bool {
		return r.number(
			"SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
		) > 0
	})
	equal(t, "successes behind the lock", tally(t, i.spend(50, 50), ""), 50)
	_, err = locker.Exec(t.Context(), "COMMIT")
	testbed.Must(t, err)
	r.stores("acme", 900, 100)
}

func TestSettingsAndCreationNeverWriteABalance(t *testing.T) {
	r := newRig(t)
	spender, meddler := r.serve([]string{"--ack", "journal"}), r.serve()
	spender.open("acme", 1000)
	var spent atomic.Bool
	var patches int64
	meddled := later(func() model.Reply {
		for {
			patches++
			for _, reply := range []model.Reply{meddler.Patch("acme", "overdraft", patches), meddler.Create(model.Spec{ID: "acme", Opening: 1000})} {
				if reply.Status != http.StatusOK {
					return reply
				}
			}
			if spent.Load() {
				return meddler.Create(model.Spec{ID: "acme", Opening: 5000})
			}
		}
	})
	var replies []model.Reply
	for wave := range 100 {
		replies = append(replies, spender.spend(5*wave, 5)...)
	}
	spent.Store(true)
	equal(t, "the meddler's last reply", (<-meddled).Code, "account_exists")
	equal(t, "successes", tally(t, replies, ""), 500)
	meddler.shows("acme", 500)
	r.stores("acme", 500, 500+patches)
}

func (i *instance) goroutines() int {
	i.t.Helper()
	found := regexp.MustCompile(`(?m)^go_goroutines (\d+)$`).FindStringSubmatch(i.Get("/metrics").Body)
	if found == nil {
		i.t.Fatal("/metrics has no go_goroutines")
	}
	n, err := strconv.Atoi(found[1])
	testbed.Must(i.t, err)
	return n
}

// The store stays frozen until every answer is in, so a wait with no limit
// could only end at the caller's own time-out, with no status.
func TestFrozenStoreGetsTimelyAnswersAndLeaksNothing(t *testing.T) {
	for _, store := range []string{"Redis", "Postgres"} {
		t.Run(store, func(t *testing.T) {
			r := newRig(t).withOwnPostgres()
			pause, resume := r.redis.Pause, r.redis.Resume
			if store == "Postgres" {
				pause, resume = r.postgres.Pause, r.postgres.Resume
			}
			i := r.serve(impatient)
			i.open("acme", 1000)
			idle := i.goroutines()

			const sent = 600
			load := make(chan []model.Reply)
			go func() { load <- i.spend(0, 200) }()
			i.answer(debit("acme", key(0), 1))
			pause()
			began := time.Now()
			stalled := i.spend(200, sent-200)
			for _, reply := range stalled {
				if reply.Code != "unavailable" && reply.Code != "outcome_unknown" {
					t.Fatalf("a write to a frozen store got %v", reply)
				}
			}
			paths := []string{
				"/v1/accounts/acme",
				"/v1/accounts",
				"/v1/accounts/acme/entries",
				"/v1/status",
				"/metrics",
				"/readyz",
			}
			for n, reply := range together(len(paths), func(n int) model.Reply { return i.Get(paths[n]) }) {
				if !reply.OK() && reply.Code != "unavailable" {
					t.Fatalf("%s got %v", paths[n], reply)
				}
			}
			if took := time.Since(began); took > 20*time.Second {
				t.Fatalf("three rounds of requests with a time-out of 1s took %s", took)
			}
			<-load
			resume()

			for n := range sent {
				if reply := i.answer(debit("acme", key(n), 1)); !reply.OK() {
					t.Fatal(reply)
				}
			}
			r.stores("acme", 1000-sent, sent)
			testbed.Eventually(t, "the goroutines to end", func() bool {
				model.CloseConnections()
				return i.goroutines() <= idle+5
			})
		})
	}
}
