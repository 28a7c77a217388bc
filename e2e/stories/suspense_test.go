package stories

import "testing"

func TestMoneyLeavesARegisterOnlyByItsCode(t *testing.T) {
	play(t, []step{
		{open("a", 5, register), refused("invalid_request")},
		{open("a", 0, register), ok},
		{credit("c1", 100).code("P1"), shows("code=P1 balance=100")},
		{credit("c2", 50).code("P1"), refused("code_in_use")},
		{credit("c2", 50).code("P2"), ok},
		{debit("d1", 1), refused("invalid_request")},
		{debit("d1", 1).code("P3"), refused("code_not_found")},
		{debit("d1", 101).code("P1"), refused("exceeds_remaining", "remaining=100")},
		{debit("d1", 101).code("P1").force(), refused("exceeds_remaining")},
		{debit("d1", 30).code("P1"), shows("code=P1 balance=120")},
		{debit("d1", 30).code("P2"), refused("key_reused")},
		{items("a"), lists("code=P1 amount=100 remaining=70", "code=P2 remaining=50")},
		{debit("d2", 500).code("P1").partial(), shows("amount=70 requested=500")},
		{debit("d3", 1).code("P1").partial(), refused("exceeds_remaining", "remaining=0")},
		{credit("c3", 5).code("P1"), refused("code_in_use")},
		{hold("h1", 1), refused("invalid_request")},
		{refund("r1", "d1", 1), refused("invalid_request")},
		{items("a"), lists("code=P2")},
		{change("a", closed), refused("account_not_empty")},
		{debit("d3", 50).code("P2"), balance(0)},
		{change("a", closed), ok},
	})
}

// payOutByTheCodeOf empties the item that a key opened, under the code that its reply gave.
func payOutByTheCodeOf(key string, payment op) deed {
	return deed{"pay out " + key, func(s *stage) (any, error) {
		parked, err := s.Reader.Operation(s.ctx, "a", key)
		if err != nil {
			return nil, err
		}
		return payment.code(parked.Code).do(s)
	}}
}

func TestARegisterMakesUpCodes(t *testing.T) {
	play(t, []step{
		{open("a", 0, register), ok},
		{batch(credit("c1", 10), credit("c2", 20)), ok},
		{payOutByTheCodeOf("c1", debit("d1", 11)), refused("exceeds_remaining", "remaining=10")},
		{payOutByTheCodeOf("c2", debit("d1", 20)), balance(10)},
		{items("a"), lists("remaining=10")},
	})
}

func TestTransfersThroughARegister(t *testing.T) {
	play(t, []step{
		{open("a", 100), ok},
		{open("b", 0), ok},
		{open("r", 0, register), ok},
		{credit("c1", 1).code("P1"), refused("invalid_request")},
		{debit("d1", 1).code("P1"), refused("invalid_request")},
		{transfer("t1", "b", 1).code("P1"), refused("invalid_request")},
		{transfer("t1", "r", 60).code("P1"), shows("code=P1 balance=40")},
		{transfer("t2", "r", 1).code("P1"), refused("code_in_use", "account=r")},
		{transfer("t2", "r", 15), ok},
		{transfer("t3", "b", 1).on("r"), refused("invalid_request")},
		{transfer("t3", "b", 61).on("r").code("P1"), refused("exceeds_remaining")},
		{transfer("t3", "b", 45).on("r").code("P1"), balance(30)},
		{payOutByTheCodeOf("t2", transfer("t4", "b", 15).on("r")), balance(15)},
		{items("r"), lists("code=P1 amount=60 remaining=15 counterparty=a")},
		{read("b"), balance(60)},
	})
}
