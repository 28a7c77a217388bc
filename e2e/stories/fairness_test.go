package stories

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// deepTree is five accounts, each the parent of the next.
var deepTree = []string{"a", "a~b", "a~b~c", "a~b~c~d", "a~b~c~d~e"}

// smallGrants gives an account as many grants of 1 as it may have, under keys of some length.
func smallGrants(account string, keyLength int) step {
	ops := make([]op, ledger.MaxGrants)
	for i := range ops {
		ops[i] = credit(fmt.Sprintf("%0*d", keyLength, i), 1).priority(1).on(account)
	}
	return step{batch(ops...), shows(fmt.Sprintf("data.%d.balance=%d", len(ops)-1, len(ops)))}
}

// plantDeepTree gives each level of the tree all the grants that it may have.
func (s *stage) plantDeepTree(keyLength int) {
	for i, id := range deepTree {
		parent := ""
		if i > 0 {
			parent = fmt.Sprintf(`"parent":%q`, deepTree[i-1])
		}
		s.play([]step{{open(id, 0, parent), ok}, smallGrants(id, keyLength)})
	}
}

// holdsAndReleases makes pairs of operations, of which each touches every grant of an account and its ancestors.
func holdsAndReleases(account string, pairs int) []op {
	var ops []op
	for i := range pairs {
		key := fmt.Sprint("hold-", i)
		ops = append(ops, hold(key, ledger.MaxGrants).on(account), release("release-"+key, key).on(account))
	}
	return ops
}

func TestAHeavyBatchTakesTurnsWithOtherCallers(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.plantDeepTree(8)
		s.play([]step{{open("other", 1000), ok}})
		leaf, heavy := deepTree[4], holdsAndReleases(deepTree[4], 100)
		const versionBefore = 1 + ledger.MaxGrants
		liveVersion := func() int64 {
			account, err := s.Reader.Account(s.ctx, leaf)
			s.must(err)
			return account.Version
		}

		operations := make([]ledger.Operation, len(heavy))
		for i := range heavy {
			operations[i] = ledger.Operation(heavy[i])
		}
		outcomes := make(chan []ledger.Outcome)
		go func() { outcomes <- s.Apply(s.ctx, operations, ledger.AckDatabase) }()
		testbed.Eventually(s.t, "the heavy batch to begin", func() bool { return liveVersion() > versionBefore })
		s.play([]step{{debit("d1", 1).on("other"), balance(999)}})
		if liveVersion() == versionBefore+int64(len(heavy)) {
			s.t.Error("another caller's debit had to wait for the whole of the heavy batch")
		}

		// The turns keep the batch in its order.
		for i, outcome := range <-outcomes {
			if outcome.Problem != nil || outcome.Result.Version != versionBefore+int64(i)+1 {
				s.t.Fatalf("operation %d of the heavy batch gave %.300s", i, encode(outcome))
			}
		}
		s.audit()
	}, servers)
}

func TestAnAtomicBatchThatCannotFitIsRefusedWhole(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 0), ok},
			smallGrants("a", ledger.MaxKeyLength),
			{atomically(holdsAndReleases("a", ledger.MaxAtomicBatch/2)...), refused("too_large")},
			{atomically(holdsAndReleases("a", 5)...), shows("data.#=10 data.8.held=100 data.9.held=0")},
		})
		s.finish()
	})
}

func TestTheLargestAtomicBatchOfUsualOperationsFits(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		var debits []op
		for i, id := range deepTree {
			parent := ""
			if i > 0 {
				parent = fmt.Sprintf(`"parent":%q`, deepTree[i-1])
			}
			pack := credit("pack-"+strings.Repeat("x", 36), ledger.MaxAtomicBatch).priority(1).on(id)
			s.play([]step{{open(id, 0, parent), ok}, {pack, ok}})
		}
		for i := range ledger.MaxAtomicBatch {
			debits = append(debits, debit(fmt.Sprint("d", i), 1).on(deepTree[4]))
		}
		s.play([]step{{atomically(debits...), shows("data.999.balance=0")}, {read("a"), shows("balance=0")}})
		s.audit()
	}, servers)
}

func TestTheHeaviestSingleOperationApplies(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.plantDeepTree(ledger.MaxKeyLength)
		s.play([]step{
			{hold("h", ledger.MaxGrants).on(deepTree[4]), shows("held=100 grants.#=500")},
			{atomically(capture("c", "h", rest).on(deepTree[4])), shows("data.0.balance=0 data.0.grants.#=500")},
			{refund("r", "c", rest).on(deepTree[4]), shows("balance=100 grants.#=500")},
		})
		s.finish()
	}, servers)
}

func TestARefundCannotBringBackMoreGrantsThanTheLimit(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{credit("first", 5).priority(1), ok},
		{debit("d1", 5), balance(0)},
		smallGrants("a", 3),
		{refund("r1", "d1", 2), refused("too_many_grants", "account=a")},
		// The refusal leaves the key free, and the others of its batch alone.
		{batch(refund("r1", "d1", 2), debit("d2", 1), refund("r1", "d1", 2)), lists(
			"error=too_many_grants", "balance=99", "balance=101",
		)},
		// A refund to a grant that is live adds none.
		{refund("r2", "d1", rest), balance(104)},
		{grants("a"), shows("data.#=100 data.0.grant=first data.0.remaining=5")},
	})
}

func TestAnEntryDoesNotGrowWithTheGrantsThatItLeavesAlone(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 0), ok}})
		for i := range ledger.MaxGrants {
			s.play([]step{{credit(fmt.Sprintf("grant-%03d", i), 1).priority(1), ok}})
		}
		s.play([]step{{debit("d1", 1), ok}, {refund("r1", "d1", rest), ok}, {revoke("v1", "grant-050"), ok}})

		var largest int
		s.must(s.db.Raw(s.ctx, "SELECT max(length(columns)) FROM runs").Row().Scan(&largest))
		if largest > 400 {
			s.t.Errorf("an entry that is about one grant takes %d bytes", largest)
		}
		s.play([]step{{grantsAt("a", curtain.Format("2006-01-02T15:04:05Z")), shows(
			"data.#=99 data.0.grant=grant-000 data.49.grant=grant-049 data.50.grant=grant-051",
		)}})
	}, embedded, servers)
}

func TestOperationsOfOneBatchReferToEachOther(t *testing.T) {
	play(t, []step{
		{open("a", 10, `"overdraft":50`), ok},
		{batch(
			credit("g", 20).priority(1),
			hold("h", 15),
			capture("c", "h", 25),
			debit("d", 30),
			refund("r1", "c", 10),
			refund("r2", "d", rest),
			credit("plain", 7),
			revoke("v", "plain"),
			void("x", "d"),
			void("y", "never"),
			debit("never", 1),
		), lists(
			"balance=30", "held=15", "balance=5"+parts("g:20"), "balance=-25",
			// The capture's last 5 were plain money, and its first 20 the grant's, which then pays off debt.
			"balance=-15"+parts("g:5"), "balance=15",
			"balance=22", "balance=15", "error=already_applied", "balance=15", "error=key_voided",
		)},
		{grants("a"), lists("grant=g remaining=5")},
	})
}
