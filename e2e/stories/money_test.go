package stories

import (
	"strconv"
	"strings"
	"testing"

	"github.com/hotledger/hotledger/ledger"
)

const most = ledger.MaxAmount

func TestAKeyAppliesOnce(t *testing.T) {
	play(t, []step{
		{debit("d1", 1), refused("account_not_found", "account=a")},
		{open("a", 0), ok},
		{
			credit("c1", 50),
			shows(
				"account=a key=c1 type=credit amount=50 balance=50 held=0 available=50 version=2 at=2030-01-15T12:00:00Z",
			),
		},
		{debit("d1", 50), balance(0)},
		{debit("d1", 50), replayed},
		{debit("d1", 49), refused("key_reused")},
		{credit("d1", 50), refused("key_reused")},
		{debit("d1", 50).force(), refused("key_reused")},
		{debit("d1", 50).partial(), refused("key_reused")},
		{debit("d1", 50).noting("order", "7"), refused("key_reused")},
		{debit("d2", 1), refused("insufficient_funds", "account=a available=0")},
		{lookUp("a", "d2"), refused("operation_not_found")},
		{credit("c2", 5), balance(5)},
		{debit("d2", 2), balance(3)},
		{debit("D2", 2), balance(1)},
		{lookUp("a", "d1"), shows("type=debit balance=0 version=3 committed=true")},
		{lookUp("b", "d1"), refused("account_not_found")},
		{open("b", 9), ok},
		{debit("d1", 1).on("b"), balance(8)},
	})
}

func TestPartialAndForcedDebits(t *testing.T) {
	play(t, []step{
		{open("a", 100, `"overdraft":20`), ok},
		{debit("d1", 30).partial(), shows("amount=30 requested=30 balance=70")},
		{debit("d2", 91), refused("insufficient_funds", "available=70")},
		{debit("d2", 500).partial(), shows("amount=90 requested=500 balance=-20")},
		{debit("d3", 1).partial(), refused("insufficient_funds", "available=-20")},
		{debit("d3", 30).force(), shows("amount=30 requested= balance=-50")},
		{debit("d4", 1).partial(), refused("insufficient_funds", "available=-50")},
		{credit("c1", 1000), balance(950)},
		{debit("d2", 500).partial(), shows("replayed=true amount=90 balance=-20")},
		{refund("r1", "d2", 91), refused("exceeds_remaining", "remaining=90")},
	})
}

func TestLargeAmountsStayExact(t *testing.T) {
	play(t, []step{
		{open("a", 123456789012345), balance(123456789012345)},
		{debit("d1", 1), balance(123456789012344)},
		{credit("c1", most-123456789012344), balance(most)},
		{credit("c2", 1), refused("balance_overflow", "account=a")},
		{refund("r1", "d1", rest), refused("balance_overflow")},
		{hold("h1", most), shows("held=9007199254740991 available=0")},
		{capture("k1", "h1", 123456789012345).final(false), shows("balance=8883742465728646 held=8883742465728646")},
		{holds("a"), lists("amount=9007199254740991 remaining=8883742465728646")},
		{capture("k2", "h1", rest), shows("amount=8883742465728646 balance=0")},
		{refund("r2", "k2", 8883742465728647), refused("exceeds_remaining", "remaining=8883742465728646")},
		{debit("d2", most+1), refused("invalid_request")},
		{change("a", `"overdraft":9007199254740991`), shows("overdraft=9007199254740991")},
		{debit("d2", most), balance(-most)},
		{debit("d3", 1), refused("insufficient_funds", "available=-9007199254740991")},
		{debit("d3", 1).force(), refused("balance_overflow")},
		{credit("c2", most), balance(0)},
		{credit("c3", most), balance(most)},
		{open("b", -most), balance(-most)},
		{transfer("t1", "b", most), balance(0)},
		{read("b"), balance(0)},
		// The money in has passed 2^53 several times, and is odd.
		{summary(ledger.Day, between("", "")), lists("in=27021597764222974 out=27021597764222974 closing=0 count=11")},
	})
}

func TestAmountsOfEverySize(t *testing.T) {
	steps := []step{{open("a", 0), ok}}
	for amount := int64(3); amount < most; amount *= 2 {
		name := strconv.FormatInt(amount, 10)
		steps = append(
			steps,
			step{credit("c"+name, amount), balance(amount)},
			step{debit("d"+name, amount), balance(0)},
		)
	}
	play(t, steps)
}

func TestTextComesBackAsItWasSent(t *testing.T) {
	const key, value = `k"\/%d'--{}[]§`, "\t\n\r\"\\</script>%s\u2028\x01é😀"
	plain, long := strings.TrimSuffix(key, "§"), strings.Repeat("k", ledger.MaxKeyLength)
	noted := deed{"read the metadata", func(s *stage) (any, error) {
		result, err := s.Reader.Operation(s.ctx, "a", plain)
		if err != nil {
			return nil, err
		}
		return map[string]bool{"intact": len(result.Metadata) == 2 && result.Metadata[value] == value}, nil
	}}
	play(t, []step{
		{open("a", 100, `"metadata":{"name":"<é😀\u0001>","tab":"\t"}`), shows("metadata.name=<é😀\x01>")},
		{debit(key, 1), refused("invalid_request")},
		{debit(plain, 10).noting(value, value).noting("", ""), shows("key=" + plain)},
		{noted, shows("intact=true")},
		{refund(long, plain, 4), shows("balance=94 ref=" + plain)},
		{hold("a b", 5), ok},
		{release("NULL", "a b"), shows("amount=5")},
		{change("a", `"overdraft":1`), shows("metadata.name=<é😀\x01>")},
	})
}

func TestRefunds(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{debit("d1", 60), ok},
		{refund("r1", "d1", 61), refused("exceeds_remaining", "remaining=60")},
		{refund("r1", "d1", 25), shows("type=refund ref=d1 amount=25 balance=65")},
		{refund("r2", "d1", 36), refused("exceeds_remaining", "remaining=35")},
		{refund("r2", "d1", rest), shows("amount=35 balance=100")},
		{refund("r3", "d1", rest), refused("exceeds_remaining", "remaining=0")},
		{refund("r3", "d1", 1), refused("exceeds_remaining", "remaining=0")},
		{hold("h1", 50), ok},
		{capture("k1", "h1", 20), balance(80)},
		{refund("r3", "k1", rest), shows("amount=20 balance=100")},
	})
}

func TestOnlyWhatTookMoneyIsRefunded(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("b", 100), ok},
		{
			batch(
				credit("c1", 1),
				hold("h1", 1),
				debit("d1", 5),
				refund("r1", "d1", 1),
				void("v1", "never"),
			),
			ok,
		},
		{refund("r2", "unknown", 1), refused("operation_not_found")},
		{refund("r2", "c1", 1), refused("operation_not_found")},
		{refund("r2", "h1", 1), refused("operation_not_found")},
		{refund("r2", "r1", 1), refused("operation_not_found")},
		{refund("r2", "never", 1), refused("operation_not_found")},
		{refund("r2", "d1", 1).on("b"), refused("operation_not_found")},
	})
}

func TestVoids(t *testing.T) {
	play(t, []step{
		{void("v1", "d1"), refused("account_not_found")},
		{open("a", 100), ok},
		{void("v1", "d1"), shows("type=void ref=d1 amount=0 balance=100 version=2")},
		{debit("d1", 10), refused("key_voided")},
		{credit("d1", 10), refused("key_voided")},
		{lookUp("a", "d1"), refused("operation_not_found")},
		{void("v1", "d1"), replayed},
		{void("v1", "d2"), refused("key_reused")},
		{void("v2", "d1"), balance(100)},
		{debit("d1", 10), refused("key_voided")},
		{debit("d2", 100), balance(0)},
		{
			void("v3", "d2"),
			refused(
				"already_applied",
				"operation.key=d2 operation.type=debit operation.amount=100 operation.version=4",
			),
		},
		{void("v3", "v1"), refused("already_applied", "operation.type=void")},
		{change("a", closed), ok},
		{void("v3", "d3"), balance(0)},
		{debit("d3", 1), refused("key_voided")},
	})
}

func TestTransfers(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("b", 0), ok},
		{transfer("t1", "b", 30).noting("why", "rent"), shows("type=transfer to=b amount=30 balance=70")},
		{transfer("t2", "b", 71), refused("insufficient_funds", "account=a available=70")},
		{transfer("t2", "nobody", 1), refused("account_not_found", "account=nobody")},
		{transfer("t2", "a", 1), refused("invalid_request")},
		// The key is the sender's alone.
		{lookUp("b", "t1"), refused("operation_not_found")},
		{transfer("t1", "a", 5).on("b"), balance(25)},
		{
			entries("a"),
			lists(
				"type=opening",
				"type=transfer_out key=t1 delta=-30 counterparty=b",
				"type=transfer_in key=t1 delta=5 balance=75",
			),
		},
		{
			entries("b"),
			lists(
				"type=opening",
				"type=transfer_in key=t1 delta=30 counterparty=a metadata.why=rent",
				"type=transfer_out delta=-5",
			),
		},
	})
}

func TestATransferNeedsAReceiverThatCanTakeIt(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("euros", 0, `"currency":"EUR"`), ok},
		{transfer("t1", "euros", 1), refused("currency_mismatch", "account=euros")},
		{open("mills", 0, `"scale":3`), ok},
		{transfer("t1", "mills", 1), refused("currency_mismatch")},
		{open("full", most), ok},
		{transfer("t1", "full", 1), refused("balance_overflow", "account=full")},
		{open("b", 0), ok},
		{change("b", closed), ok},
		{transfer("t1", "b", 1), refused("account_closed", "account=b")},
		{open("cold", 0, frozen), ok},
		{transfer("t1", "cold", 1), balance(99)},
		{transfer("t1", "a", 1).on("cold"), refused("account_frozen", "account=cold")},
	})
}
