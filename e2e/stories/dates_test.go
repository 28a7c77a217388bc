package stories

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// usageOn is an account's usage on one day of January 2030.
func usageOn(account string, day int) deed {
	from := time.Date(2030, time.January, day, 0, 0, 0, 0, time.UTC)
	return usage(ledger.UsageQuery{Account: account, From: from, To: from.AddDate(0, 0, 1)})
}

func TestRefundsRevocationsAndRenewalsCountOnTheirDates(t *testing.T) {
	const evening = "2030-01-15T23:00:00Z"
	play(t, []step{
		{open("a", 1000), ok},
		{batch(debit("d", 100), credit("c", 50), hold("h", 30).lasting(48*time.Hour)), ok},
		{wait(24 * time.Hour), ok},
		{refund("r", "d", 40).occurred(evening), shows("occurred_at=" + evening)},
		{revoke("v", "c").occurred(evening), shows("occurred_at=" + evening)},
		{renew("n", "h", 7).occurred(evening), shows("occurred_at=" + evening)},
		{refund("r", "d", 40), refused("key_reused")},
		{refund("old", "d", 1).occurred("2029-12-01T00:00:00Z"), refused("invalid_request")},
		{usageOn("a", 15), lists("spent=107 refunded=40 credited=0")},
		{usageOn("a", 16), lists()},
	})
}

func TestWhatAnExpiryChargesIsDatedWhenItsHolderWasLastHeardFrom(t *testing.T) {
	const day = 24 * time.Hour
	play(t, []step{
		{open("a", 1000), ok},
		{open("a~line", 500, `"parent":"a"`), ok},
		{hold("renewed", 30).on("a~line").chargedOnExpiry().lasting(2 * day), ok},
		{hold("long", 5).chargedOnExpiry().lasting(40 * day), ok},
		{wait(day), ok},
		{renew("n", "renewed", 0).on("a~line"), ok},
		{wait(3 * day), ok},
		{claimsJob, ok},
		{latest("a", 1), lists("type=expiry delta=-30 occurred_at=2030-01-16T12:00:00Z")},
		{usageOn("a~line", 16), lists("spent=30")},
		{wait(40 * day), ok},
		{claimsJob, ok},
		{latest("a", 1), lists("type=expiry delta=-5 occurred_at=")},
	})
}

func TestTheFeedSaysWhatEachAmountIsIn(t *testing.T) {
	feed := deed{"the feed", func(s *stage) (any, error) {
		return s.Feed(s.ctx, ledger.FeedQuery{Paging: ledger.Paging{Limit: 10}})
	}}
	play(t, []step{
		{open("yen", 5, `"currency":"JPY"`), ok},
		{open("a", 5, `"currency":"USD","scale":6`), ok},
		{debit("d", 1), ok},
		{feed, lists("currency=JPY scale=0", "currency=USD scale=6", "type=debit currency=USD scale=6")},
	})
}
