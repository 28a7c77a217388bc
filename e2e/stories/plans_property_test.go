package stories

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// A subscription is a customer who tries every way to get more than they pay for, and a seller's own books.
// The books know no anchor and no grant. They charge for the time that each period covers, at the plan's rate.
type subscription struct {
	*stage
	random *rand.Rand
	keys   int
	// debits and holds have the keys of those that have applied.
	debits, holds []string

	// plan is the one that was last agreed.
	plan offer
	// period is the running one: the plan that it was sold on, how long it is, and when it ends.
	period struct {
		offer
		length time.Duration
		endsAt time.Time
		// paidFor is the largest amount that the period has had.
		paidFor int64
	}
	sold float64
}

// An offer is a plan whose periods have a fixed length.
type offer struct {
	amount, rolloverMax int64
	every               time.Duration
}

func (o offer) priceOf(amount int64, length time.Duration) float64 {
	return float64(amount) * float64(length) / float64(o.every)
}

func TestNoSequenceOfPlanChangesGivesMoreThanWasSold(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			s := &subscription{stage: newStage(t, servers, 1), random: rand.New(rand.NewPCG(seed, 0))}
			s.plan = s.drawOffer()
			s.play([]step{{open("a", 0, s.plan.setting(), `"overdraft":200`), ok}})
			s.beginPeriod(curtain)
			for range 120 {
				s.move()
				s.checkAgainstSales()
			}
			s.checkUsageByGrant()
			s.audit()
		})
	}
}

func (s *subscription) drawOffer() offer {
	return offer{
		amount:      100 * (1 + s.random.Int64N(10)),
		rolloverMax: 150 * s.random.Int64N(4),
		every:       []time.Duration{6 * time.Hour, day, day, 10 * day}[s.random.IntN(4)],
	}
}

func (o offer) setting(terms ...string) string {
	return plan(o.amount, o.every.String(), o.rolloverMax, terms...)
}

func (s *subscription) account() *ledger.Account {
	account, err := s.Reader.Account(s.ctx, "a")
	s.must(err)
	return account
}

// beginPeriod sells all the time from a moment until the account's next renewal.
func (s *subscription) beginPeriod(from time.Time) {
	period := &s.period
	period.offer = s.plan
	period.paidFor = s.plan.amount
	period.endsAt = s.account().Allowance.RenewsAt
	period.length = min(s.plan.every, period.endsAt.Sub(from))
	s.sold += s.plan.priceOf(s.plan.amount, period.endsAt.Sub(from))
}

// attempt reports whether an action succeeds. Any refusal will do.
func (s *subscription) attempt(a action) bool {
	_, err := a.do(s.stage)
	return err == nil
}

func (s *subscription) move() {
	s.keys++
	key, amount := fmt.Sprint("k", s.keys), 1+s.random.Int64N(400)
	recent := func(keys []string) string { return keys[max(0, len(keys)-1-s.random.IntN(3))] }
	switch roll := s.random.IntN(20); {
	case roll < 6:
		s.changePlan()
	case roll < 9:
		s.idle()
	case roll < 12 && s.attempt(debit(key, amount).partial()):
		s.debits = append(s.debits, key)
	case roll < 14 && s.attempt(hold(key, amount).partial().lasting(300*day)):
		s.holds = append(s.holds, key)
	case roll < 16 && len(s.debits) > 0:
		s.attempt(refund(key, recent(s.debits), rest))
	case roll < 19 && len(s.holds) > 0:
		s.attempt(capture(key, recent(s.holds), 1+amount/8))
	case amount%3 == 0:
		s.attempt(grant(key, amount, time.UnixMilli(s.clock.Load()).Sub(curtain)+day))
	default:
		if live := s.liveGrants(); len(live) > 0 {
			s.attempt(revoke(key, live[0].Grant).taking(amount / 200 * 30))
		}
	}
}

func (s *subscription) liveGrants() []ledger.Grant {
	page, err := s.Reader.Grants(s.ctx, "a", time.Time{})
	s.must(err)
	return page.Data
}

func (s *subscription) idle() {
	s.clock.Add(s.random.Int64N([]time.Duration{time.Hour, day, 4 * day}[s.random.IntN(3)].Milliseconds()))
	if s.clock.Load() >= s.period.endsAt.UnixMilli() {
		s.beginPeriod(s.period.endsAt)
	}
}

// changePlan sends a change twice, as a caller whose first reply was lost does.
func (s *subscription) changePlan() {
	next, apply := s.drawOffer(), []string{"next_period", "now", "now", "restart"}[s.random.IntN(4)]
	terms := []string{fmt.Sprintf(`"apply":%q`, apply)}
	if apply == "now" && s.random.IntN(5) > 0 {
		next.every = s.period.every
	}
	if apply == "next_period" && s.random.IntN(2) == 0 {
		terms = append(terms, fmt.Sprintf(`"anchor":"2030-01-01T%02d:00:00Z"`, s.random.IntN(24)))
	}
	if s.random.IntN(6) == 0 {
		s.play([]step{{change("a", `"allowance":null`), ok}, {change("a", s.plan.setting()), ok}})
	}
	members := next.setting(terms...)
	if apply == "restart" {
		members = ifVersion(int(s.account().SettingsVersion), members)
	}
	if !s.attempt(change("a", members)) {
		return
	}

	s.plan = next
	if period := &s.period; apply == "now" && next.amount > period.paidFor {
		s.sold += period.priceOf(next.amount-period.paidFor, period.length)
		period.paidFor = next.amount
	}
	if apply == "restart" {
		s.beginPeriod(time.UnixMilli(s.clock.Load()))
	}
	before := s.account()
	s.attempt(change("a", members))
	if after := s.account(); after.Balance != before.Balance || after.Allowance.RenewsAt != before.Allowance.RenewsAt {
		s.t.Fatalf("sent again, %s changed the account from %s to %s", members, encode(before), encode(after))
	}
}

// checkAgainstSales wants all that the allowance has given and not taken back to be paid for.
func (s *subscription) checkAgainstSales() {
	s.play([]step{{void(fmt.Sprint("catch up ", s.keys), "never sent"), ok}})
	page, err := s.Reader.Entries(
		s.ctx,
		ledger.HistoryQuery{Account: "a", Paging: ledger.Paging{Limit: ledger.MaxPage}},
	)
	s.must(err)
	var given int64
	for _, entry := range page.Data {
		// A caller's revocation does not make room for more.
		isCut := entry.Type == ledger.Revocation && strings.HasPrefix(entry.Key, "§revocation/§")
		if entry.Type == ledger.Allowed || isCut {
			given += entry.Delta
		}
	}
	if given == 0 || float64(given) > s.sold+0.001 {
		s.t.Fatalf("%d was given, and %.3f sold, in %s", given, s.sold, encode(page.Data))
	}
}

// checkUsageByGrant wants the sum for each grant in a usage report to come to what is left of it.
func (s *subscription) checkUsageByGrant() {
	// An ended grant keeps what holds reserve of it, and no list shows that.
	for _, key := range s.holds {
		s.attempt(release("release "+key, key))
	}
	s.clock.Add(1)
	left := map[string]int64{}
	s.play([]step{{void("catch up", "never sent"), ok}})
	for _, live := range s.liveGrants() {
		left[live.Grant] = live.Remaining
	}
	query := ledger.UsageQuery{Account: "a", From: curtain.Add(-day), GroupBy: "grant"}
	query.To = time.UnixMilli(s.clock.Load() + 1)
	report, err := s.Usage(s.ctx, query)
	s.must(err)
	for _, row := range report.Data {
		sum := row.Credited + row.Carried + row.Refunded - row.Spent - row.Repaid - row.Lapsed
		if row.Group != "" && sum != left[row.Group] {
			s.t.Errorf("%d is left of the grant, but its row comes to %d: %s", left[row.Group], sum, encode(row))
		}
		delete(left, row.Group)
	}
	if len(left) > 0 || len(report.Data) < 10 {
		s.t.Errorf("the report has %d rows, and none for the live grants %v", len(report.Data), left)
	}
}
