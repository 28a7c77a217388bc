package persist

import (
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// endedTransfer is a transfer to another partition whose sender has been told the verdict.
// The table flights keeps these, for reads of what was in transit at a past time.
type endedTransfer struct {
	claim   journal.Claim
	endedAt int64
}

// SlowTransfer divides the table flights, so that a search of the many quick ones can stop early.
const SlowTransfer = 2 * time.Second

// mostUsualSkew is how far outside the payer's two times the verdict of a quick transfer may lie.
const mostUsualSkew = 500 * time.Millisecond

// slow is 1 if the transfer took long, or if its receiver's time was far from its payer's. Otherwise it is 0.
func (t *endedTransfer) slow() int64 {
	// The closed claim has the time of the verdict in place of its expiry.
	verdictAt := t.claim.ExpiresAt
	isSkewed := max(t.claim.At-verdictAt, verdictAt-t.endedAt) > mostUsualSkew.Milliseconds()
	if isSkewed || t.endedAt-t.claim.At >= SlowTransfer.Milliseconds() {
		return 1
	}
	return 0
}

// noteTransit keeps a transfer whose claim a record closes, and a commit therefore deletes.
func (b *batch) noteTransit(claim *journal.Claim, at int64) {
	if claim.Kind == journal.ClaimTransit && claim.Obsolete() {
		b.endedTransfers = append(b.endedTransfers, &endedTransfer{claim: *claim, endedAt: at})
	}
}

func addEndedTransfers(ended []*endedTransfer) write {
	return insert("flights", len(ended), []*column{
		values("account", ended, func(t *endedTransfer) string { return t.claim.Account }),
		values("name", ended, func(t *endedTransfer) string { return t.claim.Name }),
		values("receiver", ended, func(t *endedTransfer) string { return t.claim.Counterparty }),
		values("amount", ended, func(t *endedTransfer) int64 { return t.claim.Amount }),
		times("sent_at", ended, func(t *endedTransfer) int64 { return t.claim.At }),
		times("ended_at", ended, func(t *endedTransfer) int64 { return t.endedAt }),
		values("slow", ended, (*endedTransfer).slow),
	}, "")
}
