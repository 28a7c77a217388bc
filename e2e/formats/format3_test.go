package formats

import (
	"net/http"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// These parts of the story store what came with format 3.

// payments leaves a payment with a leg in its payer's partition and one in another, which is partly refunded.
func (a *author) payments() {
	if ledger.PartitionOf("sender", partitions) == ledger.PartitionOf("recipient", partitions) {
		a.t.Fatal("the buyer and the seller must be in different partitions")
	}
	a.open(`{"id":"sender~buyer","opening_balance":500}`)
	a.open(`{"id":"sender~fees"}`)
	a.open(`{"id":"recipient~seller"}`)
	a.apply("/sender~buyer/transfers order",
		`{"legs":[{"to":"recipient~seller","amount":97},{"to":"sender~fees","amount":3}]}`)
	a.apply("/sender~buyer/refunds part", `{"ref":"order","legs":[{"to":"recipient~seller","amount":40}]}`)
	a.apply("/sender~buyer/debits tip", `{"amount":10,"to":"sender~fees"}`)
	a.read("/sender~buyer/entries")
	a.read("/recipient~seller/entries")

	a.later("POST /sender~buyer/refunds over", `{"ref":"order","legs":[{"to":"recipient~seller","amount":58}]}`,
		409, `{"code":"exceeds_remaining","remaining":57}`)
	a.later("POST /sender~buyer/refunds rest", `{"ref":"order"}`, 201, `{"amount":60,"balance":490}`)
	a.later("GET /recipient~seller", "", 200, `{"balance":0}`)
	a.later("GET /sender~fees", "", 200, `{"balance":10}`)
}

// restrictedGrants leaves a grant for one model, one that has not started, and a change of plan that waits.
func (a *author) restrictedGrants() {
	a.open(`{"id":"models","allowance":{"amount":20,"every":"month"}}`)
	a.apply("/models/credits large", `{"amount":50,"priority":10,"applies_to":{"model":["large","vision"]}}`)
	a.apply("/models/credits soon", `{"amount":70,"starts_at":"`+a.in(48*time.Hour)+`","expires_in":"240h"}`)
	a.apply("/models/debits call", `{"amount":15,"metadata":{"model":"large"}}`)
	a.send(http.StatusOK, "PATCH /models", `{"allowance":{"amount":900,"every":"month"}}`)
	a.read("/models")
	a.read("/models/grants")

	a.later("POST /models/debits small", `{"amount":21,"metadata":{"model":"small"}}`,
		402, `{"code":"insufficient_funds"}`)
	a.later("POST /models/debits vision", `{"amount":55,"metadata":{"model":"vision"}}`, 201, `{"balance":0}`)
}

// lock closes the past up to a time before any of the story's work falls due, since locking would do that work.
func (a *author) lock() {
	before := func(ago time.Duration) string { return `{"before":"` + past.Add(-ago).Format(time.RFC3339) + `"}` }
	a.send(http.StatusOK, "PUT /v1/lock", before(time.Hour))
	a.later("GET /v1/lock", "", 200, before(time.Hour))
	a.later("PUT /v1/lock", before(2*time.Hour), 409, `{"code":"period_locked"}`)
}
