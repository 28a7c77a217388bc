package stories

import (
	"strconv"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

// many makes operations under the keys n0, n1 and so on.
func many(count int, one func(key string, i int) op) []op {
	ops := make([]op, count)
	for i := range ops {
		ops[i] = one("n"+strconv.Itoa(i), i)
	}
	return ops
}

func TestEachItemOfABatchSeesThoseBeforeIt(t *testing.T) {
	play(t, []step{
		{open("a", 10), ok},
		{open("b", 0), ok},
		{
			batch(
				debit("d1", 11),
				credit("c1", 5),
				debit("d1", 11),
				debit("d1", 11),
				debit("d1", 12),
				refund("r1", "d1", 6),
				refund("r2", "d1", 6),
				hold("h1", 8),
				capture("k1", "h1", 3),
				release("x1", "h1"),
				transfer(
					"t1",
					"b",
					7,
				),
				debit("d1", 7).on("b"),
				void("v1", "d2"),
				debit("d2", 1),
				void("v2", "c1"),
				debit("d3", 1).on("nobody"),
			),
			lists(
				"error=insufficient_funds",
				"balance=15",
				"balance=4 replayed=",
				"balance=4 replayed=true",
				"error=key_reused",
				"balance=10",
				"error=exceeds_remaining",
				"held=8",
				"balance=7 held=0",
				"error=hold_closed",
				"balance=0",
				"account=b balance=0",
				"type=void",
				"error=key_voided",
				"error=already_applied",
				"error=account_not_found",
			),
		},
	})
}

func TestARefusedItemLeavesNothingForTheNext(t *testing.T) {
	play(t, []step{
		{open("a", 100, `"rate_limit":2,"caps":[{"period":"day","amount":20}]`), ok},
		{open("full", most), ok},
		// The transfer has passed every check of its sender when its receiver refuses it.
		{batch(debit("d1", 5), transfer("t1", "full", 15), debit("t1", 15), debit("d2", 1)),
			lists("version=2", "error=balance_overflow", "version=3 balance=80", "error=rate_limited")},
		{read("a"), shows("caps.0.spent=20")},
	})
}

func TestAnAtomicBatchAppliesWholeOrNotAtAll(t *testing.T) {
	whole := atomically(transfer("t1", "b", 60), debit("d1", 60).on("b"), hold("h2", 30), capture("k1", "h1", rest))
	play(t, []step{
		{open("a", 99), ok},
		{open("b", 0), ok},
		{hold("h1", 10), ok},
		{whole, refused("insufficient_funds", "index=2 account=a available=29")},
		{
			atomically(release("x1", "h1"), void("v1", "d9"), debit("d2", 1).on("nobody")),
			refused("account_not_found", "index=2"),
		},
		{credit("c1", 1), ok},
		{whole, lists("balance=40", "balance=0", "held=40", "balance=30 held=30")},
		{whole, lists("replayed=true balance=40", "replayed=true", "replayed=true", "replayed=true")},
		{atomically(credit("c1", 1), credit("c2", 1)), refused("key_reused", "index=1")},
		{atomically(credit("c2", 1), credit("c1", 1)), refused("key_reused", "index=1")},
		{atomically(credit("c2", 1), credit("c2", 1)), refused("key_reused", "index=1")},
		{atomically(credit("c2", 1), void("v2", "c2")), refused("invalid_request", "index=1")},
		{atomically(credit("d9", 1)), lists("balance=31")},
	})
}

func TestTheLargestAtomicBatch(t *testing.T) {
	note := strings.Repeat("x", 200)
	ops := many(ledger.MaxAtomicBatch, func(key string, i int) op {
		return transfer(key, "b"+strconv.Itoa(i%3), 1).noting("line", strconv.Itoa(i)).noting("note", note)
	})
	play(t, []step{
		{open("a", 999), ok},
		{open("b0", 0), ok},
		{open("b1", 0), ok},
		{open("b2", 0), ok},
		{atomically(ops...), refused("insufficient_funds", "index=999")},
		{credit("c1", 1), ok},
		{atomically(ops...), shows("data.#=1000 data.999.balance=0 data.999.metadata.line=999 data.999.replayed=")},
		{atomically(ops...), shows("data.#=1000 data.0.replayed=true data.999.replayed=true")},
		{accounts("b"), lists("balance=334", "balance=333", "balance=333")},
	})
}

func TestABatchKeepsItsOrderOverSeveralScriptCalls(t *testing.T) {
	// Each debit needs the credit before it.
	ops := many(2501, func(key string, i int) op {
		if i%2 == 0 {
			return credit(key, int64(i+2))
		}
		return debit(key, int64(i+1))
	})
	play(t, []step{
		{open("a", 0), ok},
		{batch(ops...), shows("data.2500.balance=2502 data.2500.version=2502")},
	})
}
