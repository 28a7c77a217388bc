package stories

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// plan is the setting of an allowance. Its other terms are members of its JSON.
func plan(amount int64, every string, rolloverMax int64, terms ...string) string {
	given := fmt.Sprintf(`"amount":%d,"every":%q,"rollover_max":%d`, amount, every, rolloverMax)
	return `"allowance":{` + strings.Join(append([]string{given}, terms...), ",") + "}"
}

const (
	applyNow     = `"apply":"now"`
	applyRestart = `"apply":"restart"`

	// The first monthly periods of a story end at these times.
	february = "2030-02-15T12:00:00Z"
	march    = "2030-03-15T12:00:00Z"
)

func ifVersion(version int, members string) string {
	return fmt.Sprintf(`"settings_version":%d,%s`, version, members)
}

// try is the dry run of a change of the allowance of the account "a".
func try(members string) deed {
	return deed{"try " + members, func(s *stage) (any, error) {
		change := ledger.AccountChange{DryRun: true}
		s.decode(members, &change)
		before := s.snapshot()
		account, err := s.Change(s.ctx, "a", []string{"allowance"}, change)
		if after := s.snapshot(); after != before {
			s.t.Fatalf("a dry run changed the ledger from\n%s\nto\n%s", before, after)
		}
		return account, err
	}}
}

// periodGrant names the grant of a kind, allowance or rollover, for a period.
func periodGrant(kind, from, to string) string {
	return fmt.Sprintf("§%s/%d-%d", kind, moment(from).UnixMilli(), moment(to).UnixMilli())
}

var januaryGrant = periodGrant("allowance", curtain.Format(time.RFC3339), february)

func (o op) taking(amount int64) op { o.Amount = amount; return o }

func TestAnUpgradeNowKeepsItsRollover(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(1000, "month", 500)), ok},
		{
			try(plan(3000, "month", 1500, applyNow)),
			shows("balance=3000 allowance.at_once=2000 allowance.next.amount=3000 allowance.next.ends_at=" + march),
		},
		{change("a", plan(3000, "month", 1500, applyNow)), shows("balance=3000 allowance.running= allowance.apply=")},
		{change("a", plan(3000, "month", 1500, applyNow)), shows("balance=3000")},
		{debit("d1", 1000), ok},
		{at(february), ok},
		{read("a"), shows("balance=4500")},
	})
}

func TestAYearlyPlanBeginsWhenTheMonthEnds(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(1000, "month", 0)), ok},
		{change("a", plan(12000, "year", 0, applyNow)), refused("invalid_request")},
		{
			try(plan(12000, "year", 0)),
			shows("allowance.at_once=0 allowance.next.amount=12000 allowance.next.ends_at=2031-02-15T12:00:00Z"),
		},
		{
			change("a", plan(12000, "year", 0)),
			shows(
				"balance=1000 allowance.running.amount=1000 allowance.running.every=month allowance.anchor=" + february,
			),
		},
		{change("a", plan(12000, "year", 0, applyNow)), refused("invalid_request")},
		{at(february), ok},
		{read("a"), shows("balance=12000 allowance.running= allowance.renews_at=2031-02-15T12:00:00Z")},
	})
}

func TestARestartGivesOnce(t *testing.T) {
	monthly := plan(1000, "month", 0, applyRestart)
	play(t, []step{
		{open("a", 0, plan(12000, "year", 0, `"anchor":"2030-01-01T00:00:00Z"`)), ok},
		{debit("d1", 12000), ok},
		{wait(day), ok},
		{change("a", monthly), refused("invalid_request")},
		{change("a", ifVersion(99, monthly)), refused("invalid_request")},
		{change("a", ifVersion(1, monthly)), shows("balance=1000 allowance.renews_at=2030-02-16T12:00:00Z")},
		{change("a", ifVersion(1, monthly)), refused("settings_changed")},
	})
}

func TestARestartAsAMonthBeginsLapsesInThatMonth(t *testing.T) {
	february := time.Date(2030, time.February, 1, 0, 0, 0, 0, time.UTC)
	inFebruary := ledger.UsageQuery{Account: "a", From: february, To: february.AddDate(0, 1, 0)}
	play(t, []step{
		{at("2030-02-01T00:00:00Z"), ok},
		{open("a", 0, plan(900, "month", 400)), ok},
		{change("a", ifVersion(1, plan(600, "month", 0, applyRestart))), shows("balance=1000")},
		{usage(inFebruary), lists("credited=1500 lapsed=500")},
	})
}

func TestARestartEndsThePeriodWithItsOwnRollover(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(100, "month", 30)), ok},
		{hold("h1", 90).lasting(day), ok},
		// The new period has the same times as the old one, and must still be told from it.
		{change("a", ifVersion(1, plan(200, "month", 80, applyRestart))), shows("balance=300 held=90")},
		{release("r1", "h1"), shows("lapsed=70 balance=230")},
		{grants("a"), lists("amount=30", "amount=200 held=0")},
		// An anchor from the caller's clock is a moment old. One that is a week old leaves 24 of 31 days.
		{wait(time.Hour), ok},
		{
			try(ifVersion(4, plan(310, "month", 0, applyRestart, `"anchor":"2030-01-15T12:59:58Z"`))),
			shows("balance=390"),
		},
		{
			try(ifVersion(4, plan(310, "month", 0, applyRestart, `"anchor":"2030-01-08T13:00:00Z"`))),
			shows("balance=320"),
		},
	})
}

func TestADowngradeLetsThePeriodEndAsItWasSold(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(3000, "month", 1500)), ok},
		{change("a", plan(1000, "month", 500)), shows("balance=3000 allowance.running.rollover_max=1500")},
		{at(february), ok},
		{read("a"), shows("balance=2500")},
		{at(march), ok},
		{read("a"), shows("balance=1500")},
	})
}

func TestAChangeThatWaitsCanBeCalledOff(t *testing.T) {
	play(t, []step{
		{at("2030-01-31T00:00:00Z"), ok},
		{open("a", 0, plan(10, "month", 0)), ok},
		{change("a", plan(120, "year", 0)), shows("allowance.anchor=2030-02-28T00:00:00Z")},
		{change("a", plan(10, "month", 0)), shows("allowance.anchor=2030-01-31T00:00:00Z allowance.running=")},
	})
}

func TestAShortPeriodGetsItsShare(t *testing.T) {
	const firstOfMonth = `"anchor":"2030-01-01T12:00:00Z"`
	play(t, []step{
		{open("a", 0, plan(1000, "month", 0)), ok},
		{open("idle", 0, plan(1, "month", 0)), ok},
		{open("large", 0, plan(1, "month", 0)), ok},
		{change("a", plan(1001, "month", 0, firstOfMonth, applyNow)), refused("invalid_request")},
		// From 15 February to 1 March are 14 of 28 days.
		{try(plan(1001, "month", 0, firstOfMonth)), shows("allowance.next.amount=500")},
		{change("a", plan(1001, "month", 0, firstOfMonth)), ok},
		{change("idle", plan(100, "month", 1000, firstOfMonth)), ok},
		{change("large", plan(ledger.MaxAmount, "month", 0, `"anchor":"2030-01-01T11:59:59.999Z"`)), ok},
		{at(february), ok},
		{read("large"), shows("balance=4503599623647281")},
		{change("a", plan(3000, "month", 0, applyNow)), shows("balance=1500")},
		{at("2030-04-02T00:00:00Z"), ok},
		{read("a"), shows("balance=3000")},
		{read("idle"), shows("balance=250")},
	})
}

func TestWhatComesBackAboveALoweredPlanIsRevoked(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(3000, "month", 3000)), ok},
		{batch(debit("d1", 800), hold("h1", 700).lasting(40*day)), ok},
		{change("a", plan(1000, "month", 3000, applyNow)), shows("balance=700 available=0")},
		{latest("a", 1), lists("type=revocation delta=-1500 ref=" + januaryGrant)},
		{refund("r1", "d1", 300), shows("lapsed=300 available=0")},
		// Changing back and forth gives nothing extra.
		{change("a", plan(3000, "month", 3000, applyNow)), shows("available=1800")},
		{change("a", plan(1000, "month", 3000, applyNow)), shows("available=0")},
		{grantsAt("a", "2030-01-15T12:00:00Z"), lists("amount=1200 remaining=700 held=700")},
		// The 200 too many are revoked after the turn as well, and only the rest rolls over.
		{at(february), ok},
		{release("f1", "h1"), shows("lapsed=200 balance=1500")},
		{latest("a", 1), lists("type=revocation delta=-200")},
	})
}

// Every 1,000th entry lists the grants. It must still count the money that the next entry revokes.
func TestTheListOfGrantsComesBeforeARevocation(t *testing.T) {
	padding := make([]op, 994)
	for i := range padding {
		padding[i] = credit(fmt.Sprint("c", i), 1)
	}
	play(t, []step{
		{open("a", 0, plan(100, "month", 0)), ok},
		{debit("d1", 80), ok},
		{change("a", plan(50, "month", 0, applyNow)), ok},
		{batch(padding...), ok},
		{refund("r1", "d1", 70), shows("version=1000 lapsed=30")},
		{wait(time.Second), ok},
		{debit("d2", 1), ok},
		{grantsAt("a", "2030-01-15T12:00:00Z"), lists("amount=50 remaining=40")},
	})
}

func TestARenewalCannotReserveWhatIsRevoked(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(100, "month", 0)), ok},
		{hold("h1", 100), ok},
		{change("a", plan(40, "month", 0, applyNow)), ok},
		{renew("n1", "h1", 10).reserving(90).partial(), shows("reserved=30 lapsed=60 balance=30")},
	})
}

func TestRevokingAnAllowanceCancelsItsPeriod(t *testing.T) {
	play(t, []step{
		{open("a", 0, plan(1000, "month", 500)), ok},
		{revoke("v1", januaryGrant).taking(100), shows("amount=100 balance=900")},
		{debit("d1", 400), ok},
		{revoke("v2", januaryGrant).taking(501), refused("exceeds_remaining", "remaining=500")},
		{revoke("v2", januaryGrant), shows("amount=500 balance=0")},
		{revoke("v3", januaryGrant), refused("exceeds_remaining")},
		{refund("r1", "d1", 100), shows("lapsed=100 balance=0")},
		{change("a", plan(1000, "month", 500, applyNow)), shows("balance=0")},
		{change("a", plan(1200, "month", 500, applyNow)), shows("balance=200")},
		{at(february), ok},
		{revoke("v3", januaryGrant), refused("operation_not_found")},
		{change("a", `"allowance":null`), ok},
		{revoke("v3", periodGrant("rollover", february, march)), shows("amount=200")},
		{revoke("v4", periodGrant("allowance", february, march)), shows("amount=1200 balance=0")},
		{change("a", closed), ok},
	})
}

func TestARevocationTakesPartOfACredit(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{batch(credit("plain", 50), grant("pack", 100, day), debit("d1", 30), hold("h1", 20)), ok},
		{revoke("v1", "pack").taking(51), refused("exceeds_remaining", "remaining=50")},
		{revoke("v1", "pack").taking(50), shows("amount=50 balance=70" + parts("pack:50"))},
		{batch(release("f1", "h1"), refund("r1", "d1", 10)), ok},
		{grants("a"), lists("grant=pack amount=100 remaining=30")},
		{revoke("v2", "pack"), shows("amount=30 balance=50")},
		{refund("r2", "d1", rest), shows("lapsed=20 balance=50")},
		{latest("a", 1), lists("type=revocation ref=pack delta=-20")},
		{revoke("v3", "plain").taking(20), balance(30)},
		{revoke("v4", "plain").taking(31).force(), refused("exceeds_remaining", "remaining=30")},
		{revoke("v4", "plain"), shows("amount=30 balance=0")},
		{revoke("v5", "plain").force(), refused("exceeds_remaining")},
	})
}

func TestACapFollowsItsAnchor(t *testing.T) {
	anchored := func(anchor string) string {
		return `"caps":[{"period":"month","amount":100,"anchor":"` + anchor + `"}]`
	}
	play(t, []step{
		{open("a", 1000, anchored("2029-12-31T09:30:15Z")), shows("caps.0.resets_at=2030-01-31T09:30:15Z")},
		{debit("d1", 100), ok},
		{debit("d2", 1), refused("cap_exceeded", "retry_at=2030-01-31T09:30:15Z")},
		{at("2030-01-31T09:30:15Z"), ok},
		{read("a"), shows("caps.0.spent=0 caps.0.resets_at=2030-02-28T09:30:15Z")},
		{debit("d2", 70), ok},
		// Neither a refund from the period before nor the calendar's new month frees anything.
		{refund("r1", "d1", rest), ok},
		{at("2030-02-02T00:00:00Z"), ok},
		{read("a"), shows("spendable=30 caps.0.spent=70")},
		// What has been counted stays until the new anchor's next start.
		{change("a", anchored("2030-01-10T00:00:00Z")), shows("spendable=30 caps.0.resets_at=2030-02-10T00:00:00Z")},
		{at("2030-02-10T00:00:00Z"), ok},
		{debit("d3", 100), ok},
		{read("a"), shows("blocked_by.retry_at=2030-03-10T00:00:00Z")},
	})
}
