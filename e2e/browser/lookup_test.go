package browser

import (
	"net/http"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestTheLookUpSaysWhatBecameOfAnOperationAndRefundsIt(t *testing.T) {
	t.Parallel()
	keys := "ops admin " + adminSecret + "\nsupport spend support-secret allow=refund,transfer\n"
	s := serve(t, "--partitions", "2", "--api-keys", testbed.TempFile(t, "keys", keys))
	ctx := t.Context()
	s.create(t,
		acme(),
		ledger.NewAccount{ID: "shop", Currency: "EUR"},
		ledger.NewAccount{ID: "fees", Currency: "EUR"},
		ledger.NewAccount{ID: "acme~ads", Parent: "acme", OpeningBalance: 10_000},
		ledger.NewAccount{ID: "split", Currency: "EUR", OpeningBalance: 100_000, Shards: 2},
	)
	testbed.MustGet(s.Hold(ctx, "acme~ads", 400, client.Key("lease")))
	testbed.MustGet(s.Apply(ctx, ledger.Operation{
		Type: ledger.Renewal, Account: "acme~ads", Key: "report", Ref: "lease",
		Used: new(int64(610)), Amount: 7_500, ExpiresIn: ledger.Duration(time.Hour),
	}))
	testbed.MustGet(s.Debit(ctx, "split", 100, client.Key("fee")))
	g := newFlakyGateway(t, s)
	b := open(t, g.url+acmePage+"?tab=holds")
	b.fill("#key", "support-secret\r")
	b.reads("#holds td:is(.key, .name, :last-child)", "lease|acme~ads|75.00")

	// The wallet has a copy of its budget's entry, whose key is the budget's.
	b.activate("#tab [value=entries]")
	b.activate("#entries tbody tr:first-child td.key a")
	b.reads("#operation h3", "Renewal of 6.10 EUR")

	b.activate("#refund")
	b.fill("#amount", "7\r")
	b.reads("#amount-error", "Only 6.10 is left to refund.")
	b.fill("#amount", "2\r")
	g.plan(mishap{status: http.StatusGatewayTimeout, delivered: true})
	b.confirm("+2.00 EUR")
	b.shows("#dialog-error", "Not confirmed")
	b.confirm("A refund of 2.00 EUR was sent")
	b.reads("#refund-outcome", "Refunded 2.00 EUR.")
	b.shows("#operation", "Refunded\n2.00\nLeft to refund\n4.10")
	b.reads("dialog", "")
	b.activate("#refund")
	b.fill("#note", "goodwill\r")
	b.confirm("+4.10 EUR")
	b.shows("#operation", "Refunded\n6.10\nLeft to refund\n0.00")
	b.reads("#refund", "")
	s.hasBalance(t, 100_000)

	b.fill("#operation-key", "lease\r")
	b.reads("#operation .badge", "Open|Committed")
	b.shows("#operation", "Still held\n75.00\nCaptured\n6.10\nRefunded\n6.10")

	b.visit("split?tab=look-up&key=fee")
	b.shows("#operation", "Balance after it\n999.00")

	legs := []ledger.Leg{{To: "shop", Amount: 9_700}, {To: "fees", Amount: 300}}
	testbed.MustGet(s.Apply(ctx, ledger.Operation{Type: ledger.Transfer, Account: "acme", Key: "order", Legs: legs}))
	b.visit("acme?tab=look-up&key=order")
	b.reads("#operation td", "shop|97.00|0.00|97.00|fees|3.00|0.00|3.00")
	b.activate("#refund")
	b.fill("#leg-1", "0")
	b.fill("#leg-0", "40\r")
	b.confirm("From shop\n40.00")
	b.reads("#operation td", "shop|97.00|40.00|57.00|fees|3.00|0.00|3.00")
	s.hasBalance(t, 94_000)

	// The receiver's entry leads to the refund, which is the payer's operation.
	b.visit("shop")
	b.activate("#entries tbody tr:first-child td.key a")
	b.reads("#operation h3", "Refund of 40.00 EUR")
}
