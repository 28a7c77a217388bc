package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Of four partitions, "a" and "till" are in the last, "b" is in the second, "r"
// in the third, and "bank", "euros" and "full" in the first. Of four shards, the
// key "d1" has its home on shard 3, "d2" on 0, and "c1" and "d3" on 1.

func TestATransferToAnotherPartition(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100), ok},
		{transfer("t1", "b", 30), refused("account_not_found", "account=b")},
		{open("b", 0), ok},
		{transfer("t1", "b", 101), refused("insufficient_funds")},
		{transfer("t1", "b", 30).noting("why", "rent"), shows("type=transfer to=b balance=70")},
		{lookUp("a", "t1"), shows("type=transfer committed=true")},
		{void("v1", "t1"), refused("already_applied", "operation.to=b")},
		{
			entries("a"),
			lists("type=opening", "type=transfer_out key=t1 delta=-30 counterparty=b", "type=delivery ref=t1 delta=0"),
		},
		{entries("b"), lists("type=opening", "type=transfer_in key=t1 delta=30 counterparty=a metadata.why=rent")},
		{open("euros", 0, `"currency":"EUR"`), ok},
		{transfer("t2", "euros", 1), refused("currency_mismatch")},
		{open("b~x", 0, `"parent":"b"`), ok},
		{transfer("t2", "b~x", 1), refused("invalid_request")},
		{batch(transfer("t2", "b", 70), debit("t1", 100).on("b")), lists("balance=0", "balance=0")},
		{change("a", closed), ok},
		{transfer("t3", "a", 1).on("b"), refused("account_closed", "account=a")},
	})
}

// rejected is a refusal by a receiver in another partition, which both sides record.
func rejected(code ledger.Code) want { return want{refusal: code, stores: true} }

func TestARejectedTransferComesBack(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100, capped("day:50")), ok},
		{open("full", most), ok},
		{transfer("t1", "full", 30), rejected("balance_overflow")},
		{read("a"), shows("balance=100 caps.0.spent=0")},
		{entries("a"), lists("type=opening", "type=transfer_out delta=-30", "type=return ref=t1 delta=30")},
		{entries("full"), lists("type=opening", "type=rejection key=t1 ref=balance_overflow delta=0")},
		// The verdict on that key is final.
		{debit("d1", 30).on("full"), ok},
		{transfer("t1", "full", 30), refused("balance_overflow")},
		{lookUp("a", "t1"), refused("balance_overflow")},
		{void("v1", "t1"), balance(100)},
		{transfer("t2", "full", 30), balance(70)},
	})
}

func TestRegistersInDifferentPartitions(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100), ok},
		{open("r", 0, register), ok},
		{open("full", most), ok},
		{transfer("t1", "r", 60).code("P1"), shows("code=P1")},
		{transfer("t2", "r", 10).code("P1"), rejected("code_in_use")},
		{transfer("t3", "r", 15), balance(25)},
		{payOutByTheCodeOf("t3", transfer("t4", "a", 15).on("r")), balance(60)},
		{transfer("t5", "full", 60).on("r").code("P1"), rejected("balance_overflow")},
		{items("r"), lists("code=P1 remaining=60 counterparty=a")},
		{transfer("t6", "a", 60).on("r").code("P1"), balance(0)},
		{change("r", closed), ok},
		{read("a"), balance(100)},
	})
}

// pause has the partition of an account refuse writes for a minute.
func pause(id string) deed {
	return deed{"pause " + id, func(s *stage) (any, error) {
		partition := ledger.PartitionOf(id, s.Engine.Partitions)
		cursor, err := s.db.Cursor(s.ctx, partition)
		s.must(err)
		keys := s.cache.Partition(partition, s.Engine.Partitions)
		keys.Clock = s.Engine.Now
		return nil, keys.Seal(s.ctx, &cursor, time.Minute)
	}}
}

func TestTheJobLandsMoneyThatWasLeftInFlight(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100), ok},
			{open("b", 0), ok},
			{open("b~2", 0), ok},
			{pause("b"), ok},
			{credit("c1", 1).on("b"), refused("unavailable")},
			{
				batch(transfer("t1", "b", 30), transfer("t2", "b~2", 70)),
				lists("error=outcome_unknown", "error=outcome_unknown"),
			},
			{lookUp("a", "t1"), shows("committed=false")},
			{void("v1", "t1"), refused("outcome_unknown")},
			{change("a", closed), refused("account_not_empty")},
			{wait(time.Second), ok},
			{claimsJob, ok},
			{accounts(""), lists("balance=0", "balance=0", "balance=0")},
			{wait(time.Minute), ok},
			{change("b~2", closed), ok},
			{claimsJob, ok},
			{claimsJob, ok},
			{accounts(""), lists("balance=70", "balance=30 version=2", "balance=0")},
			{transfer("t1", "b", 30), replayed},
			{transfer("t2", "b~2", 70), refused("account_closed")},
		})
		s.finish()
	}, embedded, servers)
}

func TestAnAtomicBatchStaysInOnePartition(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100), ok},
		{open("a~fees", 0), ok},
		{open("b", 100), ok},
		{atomically(debit("d1", 1), debit("d1", 1).on("b")), refused("cross_partition", "index=1")},
		{atomically(debit("d1", 1), transfer("t1", "b", 1)), refused("cross_partition", "index=1")},
		{atomically(debit("d1", 1), transfer("t1", "a~fees", 1)), lists("balance=99", "balance=98")},
	})
}

func TestASplitAccountRefusesOnlyWhenTheSumIsShort(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 101, `"shards":4`), shows("balance=101 shards=4")},
		{open("a", 101, `"shards":4`), replayed},
		{open("a", 102, `"shards":4`), refused("account_exists")},
		{debit("d1", 102), refused("insufficient_funds", "account=a available=101")},
		{debit("d1", 5), shows("account=a shard=3 balance=20")},
		{debit("d2", 90), shows("shard=0 amount=90")},
		{debit("d2", 89), refused("key_reused", "account=a")},
		{lookUp("a", "d2"), shows("amount=90 shard=0")},
		{credit("c1", 10), shows("shard=1")},
		{accounts(""), lists("id=a balance=16 available=16")},
		{debit("d4", 17), refused("insufficient_funds", "available=16")},
		{debit("d4", 50).partial(), shows("amount=16 requested=50")},
		{debit("d5", 1).partial(), refused("insufficient_funds", "available=0")},
		{
			batch(debit("d5", 8), credit("c2", 20), debit("d5", 8), debit("d6", 13), debit("d7", 12), debit("d8", 1)),
			lists(
				"error=insufficient_funds",
				"amount=20",
				"amount=8",
				"error=insufficient_funds",
				"amount=12",
				"error=insufficient_funds",
			),
		},
		{read("a"), balance(0)},
	})
}

func TestASplitAccountTakesNoHoldForceOrLimit(t *testing.T) {
	shard := func(n int) deed { return history(ledger.HistoryQuery{Account: "a", Shard: &n}) }
	playAcross(t, 4, []step{
		{open("a", 100, `"shards":5`), refused("invalid_request")},
		{open("a", 100, `"shards":4,"overdraft":1`), refused("invalid_request")},
		{open("a", 100, `"shards":4`), ok},
		{debit("d1", 5), ok},
		{batch(debit("d2", 1).force(), hold("h1", 1)), lists("error=invalid_request", "error=invalid_request")},
		{atomically(debit("d2", 1)), refused("invalid_request")},
		{change("a", `"status":"closed"`), refused("invalid_request")},
		{open("a~x", 0, underA), refused("invalid_request")},
		{change("a", `"metadata":{"x":"1"}`), shows("balance=95 metadata.x=1")},
		{shard(4), refused("invalid_request")},
		{shard(3), lists("account=a type=opening delta=25", "key=d1 balance=20")},
		{wait(time.Second), ok},
		{debit("d2", 60), ok},
		{readAt("a", "2030-01-15T12:00:00Z"), balance(95)},
		{readAt("a", "2030-01-15T12:00:01Z"), balance(35)},
	})
}

func TestASplitAccountNeverOverflows(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", most, `"shards":4`), balance(most)},
		{credit("c2", 1), refused("balance_overflow", "account=a")},
		{debit("d1", most-1), shows("amount=9007199254740990")},
		{read("a"), balance(1)},
	})
}
