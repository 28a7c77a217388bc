package faults

import (
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/hotledger/hotledger/e2e/model"
	"github.com/hotledger/hotledger/internal/testbed"
)

const largestBatch = 10_000

// finishes resends a batch until each of its items has succeeded.
func (i *instance) finishes(path string, body any) {
	i.t.Helper()
	testbed.Eventually(i.t, "the whole batch to succeed", func() bool {
		reply := i.Do(http.MethodPost, path, "", body)
		failed := func(result model.Reply) bool { return result.Error != nil }
		return reply.OK() && !slices.ContainsFunc(reply.Results, failed)
	})
}

func (i *instance) createAll(n int, posting *model.Posting) {
	i.t.Helper()
	specs := make([]model.Spec, n)
	for k := range specs {
		specs[k] = model.Spec{ID: key(k), Posting: posting}
	}
	i.finishes("/v1/batch/accounts", map[string]any{"accounts": specs})
}

var defaultTimeout = []string{"--request-timeout", "5s"}

func TestLargestBatchOfPostingAccountsFinishes(t *testing.T) {
	r := newRig(t)
	i := r.serve(partitions(4), defaultTimeout)
	i.open(clearing, 0)
	i.createAll(largestBatch, &model.Posting{To: clearing, Every: "1s", Mode: "summary"})
	equal(t, "accounts that post", r.number("SELECT count(posting_to) FROM accounts"), largestBatch)
}

func (r *rig) awaitNoSessions() {
	testbed.Eventually(r.T, "the instances' sessions to end", func() bool {
		return r.number(`SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend'`) == 1
	})
}

// accountsRead counts the rows that Postgres has fetched. A session reports them as it ends.
func (r *rig) accountsRead() int64 {
	r.awaitNoSessions()
	return r.number("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relname = 'accounts'")
}

func TestIdlePostingAccountsAreNotReadAgainAndAgain(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	const accounts = 1000
	i.open(clearing, 0)
	i.createAll(accounts, &model.Posting{To: clearing, Every: "1s", Mode: "summary"})
	i.Stop()
	before := r.accountsRead()
	i.Start()
	// Each posting shows that the job has been round once more.
	for n := range int64(4) {
		i.answer(credit(key(0), key(int(n)), 1))
		testbed.Eventually(t, "a posting", func() bool { return i.Read(clearing).Balance == n+1 })
	}
	i.Stop()
	if read := r.accountsRead() - before; read > 2*accounts {
		t.Fatalf("four postings of one account read %d rows", read)
	}
}

// countApplies counts the calls of the script that decides operations.
func (p *proxy) countApplies(key string) *atomic.Int64 {
	var calls atomic.Int64
	p.delay(func(r request) bool {
		if script(r) && naming(key)(r) {
			calls.Add(1)
		}
		return false
	})
	return &calls
}

func TestUnknownAccountCostsOneScriptCall(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	i.open("acme", 100)
	calls := i.toRedis.countApplies("sale-")
	for n := range 20 {
		reply := i.Batch(false, []model.Op{debit("acme", "sale-"+key(n), 1), debit("nobody", key(n), 1)})
		equal(t, "successes", tally(t, reply.Results, "account_not_found"), 1)
	}
	// The first may have to learn that the account is not in Redis.
	if calls.Load() > 21 {
		t.Fatalf("20 groups took %d calls", calls.Load())
	}
}

func TestDebitLargerThanASplitAccountMovesNothing(t *testing.T) {
	r := newRig(t)
	i := r.serve(partitions(4), defaultTimeout)
	i.create(model.Spec{ID: "split", Opening: 1000, Shards: 4})
	entries := r.number("SELECT count(*) FROM entries")
	replies := together(20, func(n int) model.Reply { return i.Send(debit("split", key(n), 1001)) })
	equal(t, "successes", tally(t, replies, "insufficient_funds"), 0)
	i.drain()
	equal(t, "entries", r.number("SELECT count(*) FROM entries"), entries)
}

func TestStuckReadsLeaveConnectionsForWrites(t *testing.T) {
	r := newRig(t)
	i := r.serve([]string{"--pool-size", "6"})
	i.open("acme", 100)
	stuck := i.toSQL.delay(naming("reader"))
	defer stuck.release()
	paths := []string{"", "/entries", "/summary", "/holds", "/operations?key=reader", "?at=2020-01-01T00:00:00Z"}
	var reads []<-chan model.Reply
	for n := range 60 {
		path := "/v1/accounts/reader" + strconv.Itoa(n) + paths[n%len(paths)]
		reads = append(reads, later(func() model.Reply { return i.Get(path) }))
	}
	stuck.await(t, "a read to get stuck")
	for n := range 20 {
		equal(t, "status of a debit", i.Send(debit("acme", key(n), 1)).Status, http.StatusCreated)
	}
	stuck.release()
	for _, read := range reads {
		<-read
	}
}

func TestLargestBatchOfTransfersBetweenPartitionsFinishes(t *testing.T) {
	r := newRig(t)
	i := r.serve(partitions(4), defaultTimeout)
	const receivers = 20
	i.open("payer", largestBatch)
	i.createAll(receivers, nil)
	ops := make([]model.Op, largestBatch)
	for n := range ops {
		ops[n] = model.Op{Type: "transfer", Account: "payer", Key: key(n), To: key(n % receivers), Amount: 1}
	}
	i.finishes("/v1/batch", map[string]any{"operations": ops})
	paid := r.number("SELECT count(*) FROM accounts WHERE balance = $1", largestBatch/receivers)
	equal(t, "receivers that were paid in full", paid, receivers)
	i.shows("payer", 0)
}

func TestCallerIsServedThroughAFloodOfExpiries(t *testing.T) {
	r := newRig(t)
	i := r.serve()
	const holds = 6000
	i.open("acme", 1_000_000)
	ops := make([]model.Op, holds)
	for n := range ops {
		ops[n] = hold("acme", key(n), 1)
		ops[n].ExpiresIn = "1ms"
	}
	// The job cannot look for them until all are due.
	search := i.toSQL.delay(naming("expires_at <"))
	search.await(t, "the job to look for holds")
	i.finishes("/v1/batch", map[string]any{"operations": ops})
	search.release()
	sent := holds
	testbed.Eventually(t, "the holds to expire", func() bool {
		sent++
		return i.answer(debit("acme", key(sent), 1)).Held == 0
	})
	longest := r.number(`SELECT max(gap) FROM (
		SELECT version - lag(version) OVER (ORDER BY version) AS gap FROM entries WHERE type <> 'expiry') t`)
	if longest > holds/2 {
		t.Fatalf("a debit waited for %d of %d expiries", longest, holds)
	}
}
