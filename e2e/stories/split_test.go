package stories

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Of four shards, the key "d1" has its home on shard 3, "d2" on 0, and "c1" and "d3" on 1.

func TestASplitAccountTakesRefundsAndVoidsUnderKeysOfAnyShard(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100, `"shards":4`), ok},
		{debit("d1", 60), ok},
		{refund("d2", "d1", 70), refused("exceeds_remaining", "account=a remaining=60")},
		{refund("d2", "d1", 10), shows("amount=10 shard=3")},
		{refund("d2", "d1", 10), replayed},
		{lookUp("a", "d2"), shows("type=refund shard=3")},
		{debit("d2", 1), refused("key_reused")},
		{refund("d2", "c1", 10), refused("key_reused")},
		{void("v1", "d2"), refused("already_applied", "operation.type=refund operation.account=a")},
		{void("v1", "d1"), refused("already_applied", "operation.type=debit")},
		{void("v1", "d3"), ok},
		{debit("d3", 1), refused("key_voided")},
		{refund("d3", "d1", 1), refused("key_voided")},
		{lookUp("a", "d3"), refused("operation_not_found")},
		{credit("c1", 5), ok},
		{refund("c1", "d1", 1), refused("key_reused")},
		{refund("r9", "nothing", 1), refused("operation_not_found", "account=a")},
		{
			batch(
				debit("d4", 55),
				refund("r4", "d4", 5),
				debit("d5", 6),
				refund("r5", "d1", rest),
				debit("r5", 1),
				void("v6", "d6"),
				debit("d6", 1),
				debit("d7", 55),
			),
			lists(
				"amount=55",
				"amount=5",
				"error=insufficient_funds",
				"amount=50",
				"error=key_reused",
				"type=void",
				"error=key_voided",
				"amount=55",
			),
		},
		{read("a"), balance(0)},
	})
}

func TestARefundIsNotAcknowledgedUntilItsKeysHomeKnowsOfIt(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100, `"shards":4`), ok},
			{debit("d1", 10), ok},
			{pause(ledger.ShardID("a", 0)), ok},
			{refund("d2", "d1", 10), want{refusal: ledger.OutcomeUnknown, stores: true}},
			{wait(2 * time.Minute), ok},
			{refund("d2", "d1", 10), replayed},
			{debit("d2", 1), refused("key_reused")},
			{read("a"), balance(100)},
		})
	}, embedded, servers)
}

func TestAFreezeReachesEveryShard(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100, `"shards":4,"status":"frozen"`), shows("status=frozen")},
		{debit("d1", 1), refused("account_frozen", "account=a")},
		{change("a", `"status":"active"`), ok},
		{debit("d1", 60), ok},
		{
			change("a", frozen),
			shows("status=frozen balance=40 spendable=0 blocked_by.account=a blocked_by.code=account_frozen"),
		},
		{batch(debit("d2", 1), debit("d3", 39), credit("c1", 1), refund("r1", "d1", 1)),
			lists("error=account_frozen", "error=account_frozen", "amount=1", "amount=1")},
		{change("a", `"status":null`), shows("spendable=42 blocked_by=")},
		{
			batch(adjust("j1", 1), revoke("v1", "c1"), renew("n1", "h1", 1)),
			lists("error=invalid_request", "error=invalid_request", "error=invalid_request"),
		},
		{debit("d2", 42), ok},
	})
}

func TestASplitAccountsHistoryReadsAsOne(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100, `"shards":4`), ok},
			{debit("d1", 5), ok},
			{wait(time.Minute), ok},
			{credit("c1", 7), ok},
			{debit("d2", 3), ok},
			{
				entries("a"),
				lists(
					"version=1 type=opening delta=100 balance=100 shard=",
					"version=2 key=d1 shard=3 balance=95 account=a",
					"version=3 key=d2 balance=92",
					"version=4 key=c1 balance=99",
				),
			},
			{
				history(between("2030-01-15T12:01:00Z", "2030-01-16T00:00:00Z")),
				lists("version=3 balance=92", "version=4 balance=99"),
			},
			{wait(time.Minute), ok},
			{debit("d3", 90), ok},
			{
				summary(ledger.Minute, ledger.HistoryQuery{Account: "a"}),
				lists(
					"opening=0 in=100 out=5 count=2 closing=95",
					"in=7 out=3 count=2",
					"opening=99 in=0 out=90 closing=9",
				),
			},
		})
		account, err := s.Reader.Account(s.ctx, "a")
		s.must(err)
		var orders [2][]ledger.Entry
		for i := range orders {
			page, err := history(ledger.HistoryQuery{Account: "a", Descending: i == 1}).do(s)
			s.must(err)
			orders[i] = page.(ledger.Page[ledger.Entry]).Data
		}
		slices.Reverse(orders[1])
		if last := orders[0][len(orders[0])-1]; encode(orders[0]) != encode(orders[1]) ||
			fmt.Sprint(
				len(orders[0]),
				last.Version,
				last.Balance,
			) != fmt.Sprint(
				account.Version,
				account.Version,
				account.Balance,
			) {
			s.t.Errorf(
				"%s has the history\n%s\nand backwards\n%s",
				encode(account),
				encode(orders[0]),
				encode(orders[1]),
			)
		}
	}, embedded, servers)
}
