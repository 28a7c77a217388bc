package stories

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func TestSpendableIsTheLargestDebitThatPasses(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		seen := map[ledger.Code]int{}
		for seed := range uint64(8) {
			// Each tree lives through a change of the clocks in one of the zones that it may have.
			zone, err := ledger.Zone([]string{"Europe/Berlin", "Australia/Lord_Howe"}[seed%2])
			s.must(err)
			_, shift := s.Engine.Now().Add(day).In(zone).ZoneBounds()
			start := shift.Add(-12 * time.Hour)
			s.clock.Store(start.UnixMilli())
			g := &grove{Rand: rand.New(rand.NewPCG(14, seed))}
			s.play(g.plant(fmt.Sprint("t", seed), s.Engine.Now()))
			for round := range 16 {
				s.play([]step{{batch(g.operations(s.Engine.Now())...), ok}, {wait(g.pause()), ok}})
				seen[s.probe(g, oneOf(g, g.ids...), fmt.Sprint("probe", round))]++
			}
			s.compareUsage(ledger.UsageQuery{Account: g.ids[0], From: start.Add(-day)})
		}
		for _, code := range []ledger.Code{"", ledger.InsufficientFunds, ledger.CapExceeded, ledger.OutsideSchedule} {
			if seen[code] < 5 {
				s.t.Errorf("too few probes met %q: %v", code, seen)
			}
		}
		s.finish()
	}, embedded, servers)
}

// probe holds an account's spendable and blocked_by to the verdicts on debits, and returns the code that blocks it in the end.
func (s *stage) probe(g *grove, id, key string) ledger.Code {
	s.t.Helper()
	account, err := s.Reader.Account(s.ctx, id)
	s.must(err)
	most := *account.Spendable
	if account.Blocked() != (most == 0) {
		s.t.Fatalf("spendable and blocked_by disagree in %s", encode(account))
	}
	if most > 0 {
		_ = s.refusalOf(debit(key, most+1).on(id))
		if g.IntN(2) == 0 {
			// The batch is refused by its second debit, and so leaves the money for later rounds.
			if problem := s.refusalOf(debit(key, most).on(id), debit(key+"+", 1).on(id)); *problem.Index != 1 {
				s.t.Fatalf("a debit of %d got %s, from %s", most, encode(problem), encode(account))
			}
			return ""
		}
		s.play([]step{{debit(key, most).on(id), ok}, {read(id), shows("spendable=0")}})
		account, err = s.Reader.Account(s.ctx, id)
		s.must(err)
	}

	blocked, problem := *account.BlockedBy, s.refusalOf(debit(key+"+", 1).on(id))
	if got := (ledger.Blocked{Account: problem.Account, Code: problem.Code, RetryAt: problem.RetryAt}); encode(
		got,
	) != encode(
		blocked,
	) {
		s.t.Fatalf("a debit got %s, from %s", encode(problem), encode(account))
	}
	// Time alone must not end the refusal before retry_at.
	later := s.Engine.Now().Add(g.pause())
	if !blocked.RetryAt.IsZero() && blocked.RetryAt.Before(later.Add(time.Hour)) {
		later = blocked.RetryAt.Add(-time.Millisecond)
	}
	if later.After(s.Engine.Now()) {
		s.clock.Store(later.UnixMilli())
		if fault := s.take(step{claimsJob, ok}) + s.take(step{read(id), shows("spendable=0")}); fault != "" {
			s.t.Fatalf("at %s, after %s: %s", later, encode(blocked), fault)
		}
	}
	return blocked.Code
}

// refusalOf sends an atomic batch that must be refused.
func (s *stage) refusalOf(ops ...op) *ledger.Problem {
	s.t.Helper()
	outcomes, err := s.send(ops, true)
	problem, is := errors.AsType[*ledger.Problem](err)
	if !is || problem.Status != 402 && problem.Code != ledger.OutsideSchedule {
		s.t.Fatalf("%s gave %s, error %v", encode(ops), encode(outcomes), err)
	}
	return problem
}

// compareUsage wants a report to have the same totals however it is grouped.
func (s *stage) compareUsage(q ledger.UsageQuery) {
	s.t.Helper()
	totals := map[string]bool{}
	for _, q.GroupBy = range []string{"", "account", "type", "grant", "metadata.none", "type,grant.metadata.none"} {
		page, err := s.Usage(s.ctx, q)
		s.must(err)
		var all ledger.Usage
		for _, row := range page.Data {
			if min(row.Spent, row.Refunded, row.Lapsed) < 0 {
				s.t.Errorf("by %s, usage has the row %+v", q.GroupBy, row)
			}
			all = ledger.Usage{
				Count:    all.Count + row.Count,
				Spent:    all.Spent + row.Spent,
				Refunded: all.Refunded + row.Refunded,
				Credited: all.Credited + row.Credited,
				Lapsed:   all.Lapsed + row.Lapsed,
				Repaid:   all.Repaid + row.Repaid,
				Carried:  all.Carried + row.Carried,
			}
		}
		totals[encode(all)] = true
	}
	if len(totals) > 1 {
		s.t.Errorf("the totals of usage depend on its groups: %+v", totals)
	}
}
