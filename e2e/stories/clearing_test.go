package stories

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/routing"
	"github.com/hotledger/hotledger/ledger"
)

const postsDaily = `"posting":{"to":"bank","every":"24h"}`

// payersOf returns an id in each of four partitions.
func payersOf(prefix string) (ids [4]string) {
	for n, found := 0, 0; found < len(ids); n++ {
		id := fmt.Sprint(prefix, n)
		if partition := ledger.PartitionOf(id, len(ids)); ids[partition] == "" {
			ids[partition] = id
			found++
		}
	}
	return ids
}

// forgetSplits leaves the instance as one that has just started.
var forgetSplits = deed{"forget the split accounts", func(s *stage) (any, error) {
	s.Router = routing.New(s.Engine)
	return nil, nil
}}

// travelled counts the legs that have gone to another partition.
var travelled = deed{"what has travelled", func(s *stage) (any, error) {
	var count int
	err := s.db.Raw(s.ctx, `SELECT (SELECT count(*) FROM flights) +
		(SELECT count(*) FROM claims WHERE kind = 'flight')`).Row().Scan(&count)
	return map[string]int{"legs": count}, err
}}

func TestPayersOfEveryPartitionPayIntoASplitAccountThatPostsTheDaysTotal(t *testing.T) {
	const payers, perBatch = 400, 50
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("bank", 0), ok},
			{open("clearing", 1000, `"shards":4,"timezone":"Europe/Berlin"`, postsDaily), ok},
			{open("fees", 0, `"shards":4`), ok},
		})
		var accounts []ledger.NewAccount
		var payments []ledger.Operation
		var total int64
		for n := range int64(payers) {
			id := fmt.Sprint("payer-", n)
			accounts = append(accounts, ledger.NewAccount{ID: id, OpeningBalance: 1000})
			pay := payment("pay", fmt.Sprint("clearing=", 1+n), "fees=3")
			payments = append(payments, ledger.Operation(pay.on(id)))
			total += 1 + n
		}
		s.CreateAccounts(s.ctx, accounts)
		var batches sync.WaitGroup
		for first := 0; first < payers; first += perBatch {
			batches.Go(func() {
				for _, outcome := range s.Apply(s.ctx, payments[first:first+perBatch], ledger.AckDatabase) {
					if outcome.Problem != nil {
						s.t.Error(outcome.Problem)
					}
				}
			})
		}
		batches.Wait()

		s.play([]step{
			{travelled, shows("legs=0")},
			{read("fees"), balance(3 * payers)},
			{read("clearing"), balance(1000 + total)},
			// A payout makes the shards lend to each other, which must not change what they post together.
			{transfer("out", "payer-0", 50_000).on("clearing"), ok},
			{at("2030-01-15T22:59:59Z"), ok},
			{postingJob, ok},
			{read("bank"), balance(0)},
			{at("2030-01-15T23:00:00Z"), ok},
			{transfer("next day", "clearing", 7).on("payer-1"), ok},
			{postingJob, ok},
			{read("bank"), balance(total - 50_000)},
			{read("clearing"), balance(1007)},
			{latest("bank", 1), lists("type=posting counterparty=clearing")},
			{wait(24 * time.Hour), ok},
			{postingJob, ok},
			{read("bank"), balance(total - 50_000 + 7)},
			{read("clearing"), balance(1000)},
		})
		s.finish()
	}, embedded, servers)
}

func TestASplitAccountPaysAndIsPaid(t *testing.T) {
	p := payersOf("p")
	playAcross(t, 4, []step{
		{open("a", 0, `"shards":4`), ok},
		{open("two", 0, `"shards":2`), ok},
		{open(p[0], 100), ok},
		{open(p[1], 100), ok},
		{transfer("t1", "a", 60).on(p[0]), shows("to=a balance=40")},
		{debit("t2", 0).paying("a=50").on(p[1]), shows("legs.0.to=a")},
		{latest(p[0], 1), lists("type=transfer_out counterparty=a")},
		{atomically(transfer("t3", "a", 1).on(p[0]), debit("d", 1).on(p[0])), ok},
		{travelled, shows("legs=0")},
		{payment("out", p[0]+"=30", p[1]+"=40"), shows("account=a amount=70")},
		{latest(p[1], 1), lists("type=transfer_in counterparty=a balance=90")},
		{transfer("more", p[0], 42), refused("insufficient_funds", "account=a available=41")},
		{transfer("more", "two", 42).partial(), shows("amount=41 requested=42 to=two")},
		{read("two"), balance(41)},
		{refund("back", "out", rest), shows("account=a amount=70")},
		{read("a"), balance(70)},
		{read(p[1]), balance(50)},
		{wait(time.Second), ok},
		{summary(ledger.Day, ledger.HistoryQuery{Account: "a"}), lists("in=181 out=111 closing=70")},
		{readAt("a", "2030-01-15T12:00:00Z"), balance(70)},
		{usageOf("a", ""), lists("spent=111 refunded=70 credited=111")},
	})
}

func TestARefundTakesFromAllTheShardsOfItsReceiver(t *testing.T) {
	p := payersOf("p")
	playAcross(t, 4, []step{
		{open("bank", 0), ok},
		{open("a", 0, `"shards":4`, postsDaily), ok},
		{open(p[0], 100), ok},
		{open(p[1], 100), ok},
		{transfer("t", "a", 60).on(p[0]), ok},
		{refund("r1", "t", 10).on(p[0]), balance(50)},
		{wait(24 * time.Hour), ok},
		{postingJob, ok},
		{read("bank"), balance(50)},
		{refund("r2", "t", rest).on(p[0]), refused("insufficient_funds", "account=a available=0")},
		{refund("r2", "t", rest).on(p[0]).force(), refused("insufficient_funds", "account=a available=0")},
		{transfer("t", "a", 80).on(p[1]), ok},
		{atomically(refund("r2", "t", rest).on(p[0])), refused("insufficient_funds", "account=a")},
		{forgetSplits, ok},
		{batch(refund("r2", "t", rest).on(p[0]), debit("all", 100).on(p[0])), lists("amount=50", "balance=0")},
		{read("a"), balance(30)},
		{wait(24 * time.Hour), ok},
		{postingJob, ok},
		{read("bank"), balance(80)},
		{read("a"), balance(0)},
	})
}

func TestAPostingWaitsUntilItsSplitAccountCanPayIt(t *testing.T) {
	playAcross(t, 4, []step{
		{open("bank", 0), ok},
		{open("a", 0, `"shards":4`), ok},
		{change("a", `"posting":{"to":"bank","every":"24h","mode":"each"}`), refused("invalid_request")},
		{change("bank", `"posting":{"to":"a","every":"24h"}`), refused("invalid_request")},
		{change("a", postsDaily), shows("posting.to=bank posting.posted_version=")},
		{credit("c1", 100), ok},
		{wait(24 * time.Hour), ok},
		{debit("d1", 30), ok},
		{postingJob, ok},
		{read("a"), balance(70)},
		{credit("d2", 45), ok},
		{postingJob, ok},
		{read("bank"), balance(100)},
		{read("a"), balance(15)},
		{change("a", `"posting":null`), ok},
		{wait(24 * time.Hour), ok},
		{postingJob, ok},
		{read("a"), balance(15)},
	})
}

func TestABatchKeepsItsOrderWhenItMeetsASplitAccountThatIsNewToTheInstance(t *testing.T) {
	p := payersOf("p")
	playAcross(t, 4, []step{
		{open("a", 0, `"shards":4`), ok},
		{open(p[0], 100), ok},
		{open(p[1], 100), ok},
		{forgetSplits, ok},
		{
			batch(
				transfer("t", "a", 100).on(p[0]),
				debit("d", 1).on(p[0]),
				transfer("out", p[1], 100),
				debit("d", 200).on(p[1]),
				hold("h", 1),
			),
			lists("amount=100", "error=insufficient_funds", "amount=100", "balance=0", "error=invalid_request"),
		},
		{credit("c", 5).on(p[0]), ok},
		{credit("c", 5).on(p[1]), ok},
		{forgetSplits, ok},
		{atomically(transfer("t2", "a", 5).on(p[0])), ok},
		{forgetSplits, ok},
		{atomically(transfer("t2", "a", 5).on(p[1])), ok},
		{read("a"), balance(10)},
	})
}
