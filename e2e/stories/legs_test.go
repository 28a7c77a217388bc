package stories

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// paying gives an operation legs, each written as "shop=97".
func (o op) paying(legs ...string) op {
	o.Legs = []ledger.Leg{}
	for _, text := range legs {
		to, digits, _ := strings.Cut(text, "=")
		amount, _ := strconv.ParseInt(digits, 10, 64)
		o.Legs = append(o.Legs, ledger.Leg{To: to, Amount: amount})
	}
	return o
}

func (o op) to(receiver string) op { o.To = receiver; return o }

func payment(key string, legs ...string) op { return transfer(key, "", 0).paying(legs...) }

func takeBack(key, ref string, legs ...string) op { return refund(key, ref, rest).paying(legs...) }

// inAnyLayout tells a story in one partition, and again in four. There "a" and "till" share one,
// and "b", "r" and "bank" are each in another.
func inAnyLayout(t *testing.T, steps []step) {
	t.Parallel()
	tell := func(s *stage) {
		s.play(steps)
		s.finish()
	}
	t.Run("together", func(t *testing.T) { onEach(t, 1, tell, embedded, servers) })
	t.Run("apart", func(t *testing.T) { onEach(t, 4, tell, flushed) })
}

func TestAPaymentHasLegs(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 150, capped("day:1000")), ok},
		{open("b", 0), ok},
		{open("till", 0), ok},
		{open("euros", 0, `"currency":"EUR"`), ok},
		{open("b~x", 0, `"parent":"b"`), ok},
		{
			payment("p1", "b=97", "till=3").noting("order", "7"),
			shows("type=transfer amount=100 balance=50 to= legs.#=2 legs.0.to=b legs.0.amount=97 legs.1.amount=3"),
		},
		{transfer("p1", "", 100).paying("b=97", "till=3").noting("order", "7"), replayed},
		{payment("p1", "b=96", "till=4").noting("order", "7"), refused("key_reused")},
		{entries("a"), shows("data.1.type=transfer_out data.1.delta=-100 data.1.counterparty= data.1.legs.1.to=till")},
		{latest("b", 1), lists("type=transfer_in key=p1 delta=97 amount=97 counterparty=a legs= metadata.order=7")},
		{latest("till", 1), lists("type=transfer_in key=p1 delta=3 amount=3 counterparty=a")},

		// The payer is checked for the sum, and a leg that cannot be paid refuses all.
		{payment("p2", "b=48", "till=3"), refused("insufficient_funds", "account=a available=50")},
		{payment("p2", "till=3", "bank=1"), refused("account_not_found", "account=bank")},
		{payment("p2", "till=3", "euros=1"), refused("currency_mismatch", "account=euros")},
		{payment("p2", "till=3", "b~x=1"), refused("invalid_request", "account=b~x")},
		{payment("p2", "till=3", "b=1").code("P1"), refused("invalid_request")},
		{
			batch(payment("p2", "b=48", "till=3"), payment("p3", "b=9", "till=1"), debit("d", 106).on("b")),
			lists("error=insufficient_funds", "balance=40", "balance=0"),
		},

		// One leg is the same request in either form, and only it can be partial.
		{transfer("p4", "b", 10), shows("to=b legs= balance=30")},
		{payment("p4", "b=10"), replayed},
		{payment("p5", "b=50").partial(), shows("amount=30 requested=50 to=b legs.0.amount=30 balance=0")},
		{read("a"), shows("caps.0.spent=150")},
		{read("b"), balance(40)},
		{read("till"), balance(4)},
	})
}

func TestLegsThatMakeNoSenseAreRefused(t *testing.T) {
	var many []string
	for i := range ledger.MaxLegs + 1 {
		many = append(many, "r"+strconv.Itoa(i)+"=1")
	}
	largest := "=" + strconv.FormatInt(ledger.MaxAmount, 10)
	for detail, o := range map[string]op{
		"has 17 items":           payment("p", many...),
		"must not be empty":      takeBack("r", "p"),
		`names "b" twice`:        payment("p", "b=1", "c=1", "b=2"),
		"another account":        payment("p", "b=1", "a=1"),
		"amount is required":     takeBack("r", "p", "b=0"),
		"not -1":                 payment("p", "b=2", "c=-1"),
		"add up to 3":            debit("d", 4).paying("b=1", "c=2"),
		"the limit is":           payment("p", "b"+largest, "c"+largest),
		"either to or legs":      debit("d", 1).to("b").paying("b=1"),
		"only with one leg":      payment("p", "b=1", "c=1").partial(),
		"to is required":         transfer("p", "", 1),
		`take the field "legs"`:  hold("h", 1).paying("b=1"),
		`take the field "to"`:    refund("r", "p", 1).to("b"),
		"amount is required, as": debit("d", 0).to("b"),
	} {
		operation := ledger.Operation(o)
		if problem := operation.Check(); problem == nil || !strings.Contains(problem.Detail, detail) {
			t.Errorf("%s gives %v, want %q", encode(o), problem, detail)
		}
	}
}

func TestSpendingSaysWhereItsMoneyWent(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 100), ok},
		{grant("promo", 30, time.Hour), ok},
		{open("a~line", 80, `"parent":"a"`, capped("day:70")), ok},
		{open("b", 0), ok},
		{open("till", 0), ok},
		{debit("w0", 5).on("a~line").to("a"), refused("invalid_request", "account=a")},
		{
			debit("w1", 0).on("a~line").paying("b=36", "till=4"),
			shows("type=debit amount=40 balance=40 legs.#=2 grants.0.grant=promo grants.0.amount=30"),
		},
		{latest("a", 1), lists("type=debit delta=-40 counterparty=a~line legs=")},
		{latest("b", 1), lists("type=transfer_in delta=36 counterparty=a~line grants=")},
		{debit("w2", 0).on("a~line").paying("b=30", "till=1"), refused("cap_exceeded")},

		{hold("h1", 20).on("a~line"), ok},
		{capture("c1", "h1", rest).on("a~line").paying("b=9", "till=1").final(false), shows("amount=10 held=10")},
		{capture("c2", "h1", rest).on("a~line").to("bank"), refused("account_not_found")},
		{capture("c2", "h1", rest).on("a~line").to("b"), shows("amount=10 to=b legs.0.amount=10 held=0")},
		{latest("b", 1), lists("type=transfer_in key=c2 delta=10 ref=")},
		{accounts(""), lists("id=a balance=70", "id=a~line balance=20", "id=b balance=55", "id=till balance=5")},

		// A refund goes back to the money that paid, of which the grant was first.
		{takeBack("r1", "w1", "b=15").on("a~line"), shows("amount=15 balance=35 grants.0.amount=5")},
		{refund("r2", "w1", rest).on("a~line"), shows("amount=25 balance=60 legs.#=2 grants.0.amount=25")},
		{refund("r3", "c2", 4).on("a~line"), shows("amount=4 legs.0.to=b")},
		{grants("a"), lists("remaining=30")},
		{read("a~line"), shows("balance=64 caps.0.spent=16")},
		{accounts(""), lists("id=a balance=114", "id=a~line", "id=b balance=15", "id=till balance=1")},
		{usageOf("a", ""), lists("spent=60 refunded=44")},
		{usageOf("b", ""), lists("spent=0 credited=15")},
	})
}

func TestARefundTakesLegsBack(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 300, capped("day:1000")), ok},
		{open("b", 0), ok},
		{open("till", 0), ok},
		{payment("p1", "b=97", "till=3"), ok},
		{refund("r1", "p1", 10), refused("invalid_request")},
		{takeBack("r1", "p1", "bank=1"), refused("invalid_request")},
		{takeBack("r1", "p1", "b=10", "till=4"), refused("exceeds_remaining", "remaining=3")},
		{takeBack("r1", "p1", "b=40").noting("why", "late"), shows("type=refund amount=40 balance=240 legs.#=1 to=")},
		{latest("b", 1), lists("type=reversal key=r1 ref=p1 delta=-40 counterparty=a metadata.why=late")},
		{lookUp("a", "r1"), shows("amount=40 balance=240 committed=true")},

		// A receiver that has spent the money refuses, unless the refund is forced. A freeze does not stop it.
		{debit("d", 50).on("b"), balance(7)},
		{change("b", `"status":"frozen"`), ok},
		{refund("r2", "p1", rest), refused("insufficient_funds", "account=b available=7")},
		{takeBack("r3", "p1", "b=7"), balance(247)},
		{refund("r2", "p1", rest).force(), shows("amount=53 balance=300 legs.0.amount=50 legs.1.amount=3")},
		{refund("r4", "p1", rest).force(), refused("exceeds_remaining", "remaining=0")},
		{accounts(""), lists("balance=300 caps.0.spent=0", "balance=-50", "balance=0")},

		// A plain transfer is the case with one leg, also within one batch.
		{
			batch(transfer("t", "b", 80), refund("r5", "t", 20), refund("r6", "t", 11), debit("all", 240)),
			lists("balance=220", "balance=240", "error=insufficient_funds", "balance=0"),
		},
		{refund("r6", "t", 61).force(), refused("exceeds_remaining", "remaining=60")},
		{takeBack("r6", "all", "b=1"), refused("invalid_request")},
		{refund("r6", "r5", rest), refused("operation_not_found")},
		{refund("r6", "t", rest).on("b"), refused("operation_not_found")},
	})
}

func TestARefundTakesNoGrantFromAReceiverAndLeavesNoDebtForOne(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 0, `"overdraft":200`), ok},
		{open("b", 0), ok},
		{transfer("t", "b", 100), ok},
		{debit("da", 50), balance(-150)},
		{debit("db", 100).on("b"), ok},
		{grant("g", 500, time.Hour).on("b"), ok},
		{refund("r", "t", rest), refused("insufficient_funds", "account=b available=0")},
		{refund("r", "t", rest).force(), balance(-50)},
		{grants("b"), lists("remaining=500")},
		// What is left of the payer's debt is spending's, which a grant pays.
		{grant("g", 80, time.Hour), ok},
		{grants("a"), lists("remaining=30")},
	})
}

func TestALegOfASuspenseRegisterIsReversedByItsCode(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 100), ok},
		{open("r", 0, register), ok},
		{open("b", 0), ok},
		{open("till", 0), ok},
		{payment("p", "r=60", "till=2").code("P1"), shows("code=P1")},
		{items("r"), lists("code=P1 remaining=60 counterparty=a")},
		{refund("r1", "p", rest), refused("invalid_request", "account=r")},
		{takeBack("r1", "p", "till=2"), balance(40)},
		{payment("out", "b=58", "till=3").on("r").code("P1"), refused("exceeds_remaining")},
		{debit("out", 0).paying("b=58", "till=2").on("r").code("P1"), balance(0)},
		{refund("r2", "out", rest).on("r"), refused("invalid_request")},
		{hold("h", 5), ok},
		{capture("c", "h", rest).to("r"), ok},
		{items("r"), lists("remaining=5 counterparty=a")},
	})
}

func TestAUsedCodeRefusesTheWholePayment(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 100), ok},
		{open("r", 0, register), ok},
		{open("till", 0), ok},
		{payment("p1", "r=10", "till=2").code("P1"), balance(88)},
		{payment("p2", "r=10", "till=2").code("P1"), refused("code_in_use", "account=r")},
		{payment("p2", "r=10", "till=2").code("P2"), balance(76)},
	})
}

func TestUsageCountsARefundOnceWhereverItsLegsGo(t *testing.T) {
	inAnyLayout(t, []step{
		{open("a", 100), ok},
		{open("b", 0), ok},
		{open("r", 0), ok},
		{open("till", 0), ok},
		{payment("p", "b=30", "r=20", "till=10"), ok},
		{takeBack("r1", "p", "b=3", "r=2", "till=1"), ok},
		{takeBack("r2", "p", "b=4"), ok},
		{usageOf("a", "type"), lists("group=refund count=2 refunded=10", "group=transfer_out count=1 spent=60")},
	})
}

func TestAnAtomicBatchTakesLegsAndTheirRefunds(t *testing.T) {
	playAcross(t, 4, []step{
		{open("a", 100), ok},
		{open("a~shop", 0), ok},
		{open("till", 0), ok},
		{open("b", 0), ok},
		{atomically(payment("p", "a~shop=9", "till=1"), takeBack("r", "p", "till=2")), refused("exceeds_remaining")},
		{
			atomically(payment("p", "a~shop=9", "till=1"), takeBack("r", "p", "till=1")),
			lists("balance=90", "balance=91"),
		},
		{atomically(payment("far", "till=1", "b=1")), refused("cross_partition")},
		{payment("far", "till=1", "b=1"), ok},
		{atomically(debit("d", 1), refund("r2", "far", rest)), refused("cross_partition", "index=1")},
		{atomically(debit("d", 1), takeBack("r2", "far", "till=1")), lists("balance=88", "balance=89")},
	})
}

// playWithPauses tells a story on four partitions, and on the stores where a pause outlasts a step.
func playWithPauses(t *testing.T, steps []step) {
	onEach(t, 4, func(s *stage) {
		s.play(steps)
		s.finish()
	}, embedded, servers)
}

// inDoubt is a reply that has not waited for a leg to end.
var inDoubt = want{refusal: ledger.OutcomeUnknown, stores: true}

func TestALegComesBackIfItsReceiverClosesInBetween(t *testing.T) {
	win := debit("w", 0).on("a~line").paying("b=25", "till=5", "bank=10")
	const ended = "amount=15 balance=65 legs.#=2 rejected.#=1 rejected.0.to=b rejected.0.code=account_closed"
	playWithPauses(t, []step{
		{open("a", 100), ok},
		{grant("promo", 30, time.Hour), ok},
		{open("a~line", 80, `"parent":"a"`, capped("day:70")), ok},
		{open("b", 0), ok},
		{open("bank", 0), ok},
		{open("till", 0), ok},
		{pause("b"), ok},
		{win, inDoubt},
		{payment("p", "b=7", "till=1"), inDoubt},
		{lookUp("a~line", "w"), shows("committed=false")},
		{refund("r", "w", rest).on("a~line"), refused("unavailable")},
		{wait(2 * time.Minute), ok},
		{change("b", closed), ok},
		{wait(time.Minute), ok},

		// The refund settles the leg first, which then has nothing left.
		{refund("r1", "p", rest), shows("amount=1 legs.#=1 legs.0.to=till")},
		{takeBack("r2", "p", "b=1"), refused("exceeds_remaining", "remaining=0")},
		{claimsJob, ok},
		{win, shows(ended + " grants.0.amount=15")},
		{lookUp("a~line", "w"), shows(ended + " committed=true")},
		{void("v", "w").on("a~line"), refused("already_applied", "operation.amount=15")},
		{read("a~line"), shows("balance=65 caps.0.spent=15")},
		{grants("a"), lists("remaining=15")},
		{
			closeOf("2030-01-15T12:01:00Z", "2030-01-15T12:03:00Z"),
			shows("in_flight.0.opening=32 in_flight.0.closing=32"),
		},
		{refund("r3", "w", rest).on("a~line"), shows("amount=15 balance=80")},
		{grants("a"), lists("remaining=30")},
		{accounts(""), lists("balance=130", "balance=80", "balance=0", "balance=0", "balance=0")},
	})
}

func TestThePayerGetsARefundOnlyOnceItsReceiverHasLostIt(t *testing.T) {
	playWithPauses(t, []step{
		{open("a", 100), ok},
		{open("b", 0), ok},
		{open("till", 0), ok},
		{payment("p", "b=90", "till=10"), ok},
		{pause("b"), ok},
		{takeBack("r1", "p", "b=30", "till=10"), inDoubt},
		{takeBack("r2", "p", "b=20"), inDoubt},
		{takeBack("r3", "p", "b=41"), refused("exceeds_remaining", "remaining=40")},
		{accounts(""), lists("balance=10", "balance=90", "balance=0")},
		{wait(2 * time.Minute), ok},
		{closeOf("", "2030-01-15T12:01:00Z"), shows("in_flight=")},

		// The receiver has spent most of the money by the time that it is asked.
		{debit("d", 65).on("b"), ok},
		{takeBack("r1", "p", "b=30", "till=10"), shows("amount=10 legs.#=1 rejected.0.code=insufficient_funds")},
		{pause("a"), ok},
		{claimsJob, ok},
		{accounts(""), lists("balance=10", "balance=5", "balance=0")},
		{lookUp("a", "r2"), shows("committed=false")},
		{wait(2 * time.Minute), ok},
		{closeOf("", "2030-01-15T12:03:00Z"), shows("in_flight.0.closing=20")},
		{claimsJob, ok},
		{takeBack("r2", "p", "b=20"), shows("amount=20 balance=30")},
		{latest("a", 1), lists("type=refund key=r2 ref=p delta=20 counterparty=b")},
		{
			closeOf("2030-01-15T12:01:00Z", "2030-01-15T12:03:00Z"),
			shows("in_flight.0.opening=0 in_flight.0.closing=20"),
		},

		// What was rejected can be asked for again.
		{refund("r4", "p", rest).force(), shows("amount=70 balance=100")},
		{read("b"), balance(-65)},
	})
}

func TestTheViewOfEntriesAndTheFeedListLegs(t *testing.T) {
	feed := deed{"the feed", func(s *stage) (any, error) {
		return s.Feed(s.ctx, ledger.FeedQuery{Paging: ledger.Paging{Limit: 100}})
	}}
	paidToTill := deed{"the view", func(s *stage) (any, error) {
		query := s.db.From(s.ctx, "entries", "t.legs -> 1 ->> 'amount'").Where("t.legs IS NOT NULL").Order("t.version")
		amounts, err := persist.Collect(query, func(row persist.Row, amount *int64) error { return row.Scan(amount) })
		return map[string]any{"amounts": amounts}, err
	}}
	onEach(t, 1, func(s *stage) {
		s.play([]step{
			{open("a", 100), ok},
			{open("b", 0), ok},
			{open("till", 0), ok},
			{payment("p1", "b=9", "till=1"), ok},
			{feed, shows("data.3.key=p1 data.3.account=a data.3.legs.0.to=b data.3.legs.1.amount=1")},
			{batch(payment("p2", "b=8", "till=2"), debit("d", 1), payment("p3", "b=7", "till=3")), ok},
			{paidToTill, shows("amounts.#=3 amounts.0=1 amounts.1=2 amounts.2=3")},
		})
	}, embedded, servers)
}

func TestARetiredPaymentIsNothingToRefund(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100), ok},
			{open("b", 0), ok},
			{open("till", 0), ok},
			{batch(payment("p", "b=9", "till=1"), transfer("t", "till", 5), debit("d", 2).to("b")), ok},
			{takeBack("r", "p", "b=4"), ok},
			{at("2030-04-15T12:00:00Z"), ok},
			{retireBefore("2030-02"), ok},
			{refund("r2", "p", rest), refused("operation_not_found")},
			{refund("r2", "t", rest), refused("operation_not_found")},
			{refund("r2", "d", rest), refused("operation_not_found")},
			{payment("p", "b=9", "till=1"), refused("already_applied")},
			{takeBack("r", "p", "b=4"), refused("already_applied")},
		})
		s.audit()
	}, flushed)
}

func TestMoneyIsInTransitUntilTheTimeOfItsReceiver(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100), ok},
			{open("b", 0), ok},
			// A partition's time never goes back, so that of the receiver stays half a minute ahead.
			{wait(40 * time.Second), ok},
			{credit("c", 1).on("b"), ok},
			{wait(-30 * time.Second), ok},
			{transfer("t", "b", 20), ok},
			{refund("r", "t", 5), ok},
			{wait(time.Minute), ok},
			{closeOf("", "2030-01-15T12:00:25Z"), shows("data.0.closing=85 data.1.closing=0 in_flight.0.closing=15")},
			{closeOf("", "2030-01-15T12:00:45Z"), shows("data.0.closing=85 data.1.closing=16 in_flight=")},
		})
	}, embedded, servers)
}
