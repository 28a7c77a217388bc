package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// stateOf reads what became of an operation of the account "a", in replies so small that most searches take several.
func stateOf(key string) deed {
	return deed{"what became of " + key, func(s *stage) (any, error) {
		query := ledger.OperationQuery{Account: "a", Key: key, Paging: ledger.Paging{Limit: 2}}
		entries := []ledger.Entry{}
		for {
			state, err := s.Reader.OperationState(s.ctx, query)
			if err != nil {
				return nil, err
			}
			entries = append(entries, state.Entries...)
			if state.Next == nil {
				state.Entries = entries
				return state, nil
			}
			query.After = *state.Next
		}
	}}
}

func TestAHoldsStateHasItsPresentTermsAndTheRefundsOfItsCaptures(t *testing.T) {
	play(t, []step{
		{open("a", 1000), ok},
		{open("a~b", 1000, `"parent":"a"`), ok},
		{hold("h", 40).lasting(time.Minute), ok},
		{stateOf("h"), shows("state=open remaining=40 captured=0 refunded=0 refundable= entries.#=0")},
		{renew("n1", "h", 35).reserving(50).lasting(time.Hour), ok},
		{capture("k1", "h", 26).final(false), ok},
		// A budget's own keys have the same names, and the wallet has copies of its entries.
		{batch(hold("h", 9).on("a~b"), capture("k1", "h", 9).on("a~b"), refund("r1", "k1", 9).on("a~b")), ok},
		{batch(debit("d", 7), refund("r0", "d", 7), refund("r1", "k1", 6), refund("r2", "n1", 5)), ok},
		{stateOf("h"), shows("state=open remaining=24 expires_at=2030-01-15T13:00:00Z operation.amount=40")},
		{stateOf("h"), shows("captured=61 refunded=11 entries.#=4 entries.0.key=n1 entries.3.key=r2")},
		{stateOf("k1"), shows("refunded=6 refundable=20 captured= state= entries.#=1")},
		{stateOf("d"), shows("refunded=7 refundable=0")},
		{wait(time.Hour), ok},
		{stateOf("h"), shows("state=expired remaining=0 captured=61")},
		{capture("k2", "h", 4), ok},
		{stateOf("h"), shows("state=closed expires_at= captured=65 entries.4.type=expiry entries.#=6")},
		{stateOf("nothing"), refused("operation_not_found")},
	})
}

func TestACreditsStateHasWhatWasRevokedOrLapsed(t *testing.T) {
	revoke := func(key, ref string) op { return newOp(ledger.Revocation, key, ref, 0) }
	play(t, []step{
		{open("a", 0), ok},
		{batch(grant("short", 30, time.Minute), grant("long", 50, day), credit("plain", 20), debit("d", 12)), ok},
		{stateOf("short"), shows("remaining=18 expires_at=2030-01-15T12:01:00Z revoked=0 lapsed=0")},
		{stateOf("plain"), shows("remaining= revoked=0 entries.#=0")},
		{wait(time.Minute), ok},
		{batch(debit("d2", 5), revoke("v1", "long"), revoke("v2", "plain"), refund("r", "d", 2)), ok},
		{stateOf("short"), shows("remaining= revoked=0 lapsed=20 entries.#=2")},
		{stateOf("long"), shows("revoked=45 lapsed=0")},
		{stateOf("plain"), shows("revoked=20")},
		{batch(credit("later", 70).starting("2030-01-16T00:00:00Z"), newOp(ledger.Revocation, "v3", "later", 30)), ok},
		{stateOf("later"), shows("remaining=40 revoked=30 entries.#=1")},
		{wait(day), ok},
		{debit("d3", 1), ok},
		{stateOf("later"), shows("remaining=39 revoked=30 entries.1.type=activation")},
	})
}

func TestAPaymentsStateHasEachLeg(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 1000), ok},
		{open("b", 0), ok},
		{open("till", 0), ok},
		{open("r", 0, `"kind":"suspense"`), ok},
		{payment("p", "b=97", "till=3"), ok},
		{stateOf("p"), shows("refunded=0 refundable=100 legs.#=2 legs.0.to=b legs.0.refundable=97 entries.#=0")},
		{takeBack("r1", "p", "b=40", "till=1"), ok},
		{stateOf("p"), shows("refunded=41 refundable=59 entries.0.key=r1")},
		{stateOf("p"), shows("legs.0.refunded=40 legs.0.refundable=57 legs.1.refunded=1 legs.1.refundable=2")},
		{transfer("t", "b", 10), ok},
		{refund("r2", "t", rest), ok},
		{stateOf("t"), shows("refunded=10 refundable=0 legs.#=1 legs.0.to=b legs.0.amount=10")},
		{debit("d", 0).paying("b=5", "r=7").code("W1"), ok},
		{stateOf("d"), shows("refundable=5 legs.1.to=r legs.1.amount=7 legs.1.refundable=0")},
	})
}

func TestAnOperationOfASplitAccountHasTheWholeAccountsFigures(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 1000, `"shards":4`), ok},
		{wait(time.Second), ok},
		{debit("d1", 30), ok},
		{wait(time.Second), ok},
		{debit("d2", 20), ok},
		{refund("r", "d2", 5), ok},
		{stateOf("d1"), shows("operation.balance=970 operation.version=2 operation.shard= refundable=30")},
		{stateOf("d2"), shows("refunded=5 refundable=15 entries.#=1")},
	})
}

func TestAWalletListsTheHoldsOfItsBudgets(t *testing.T) {
	withBudgets := deed{"holds with budgets", func(s *stage) (any, error) {
		return everyPage(func(p ledger.Paging) (ledger.Page[ledger.OpenHold], error) {
			return s.Reader.Holds(s.ctx, ledger.HoldQuery{Account: "a", Budgets: true, Paging: p})
		})
	}}
	play(t, []step{
		{open("a", 100), ok},
		{open("a~b", 100, `"parent":"a"`), ok},
		{open("a~c", 100, `"parent":"a~b"`), ok},
		{open("a~other", 100), ok},
		{batch(hold("h", 1), hold("h", 2).on("a~b"), hold("h", 3).on("a~c"), hold("h", 4).on("a~other")), ok},
		{withBudgets, lists("account=a amount=1", "account=a~b amount=2", "account=a~c amount=3")},
		{holds("a"), lists("amount=1")},
	})
}
