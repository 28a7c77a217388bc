package mend

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// mendCounters brings back the times among an account's counters.
func (m *Mended) mendCounters(ctx context.Context, tx *persist.DB, state *journal.State) error {
	terms, err := state.Terms()
	if err != nil {
		return err
	}
	now := m.Now.UnixMilli()
	counters, err := journal.ParseCounters(state.Counters)
	if err != nil {
		return fmt.Errorf("account %q: %w", state.ID, err)
	}
	for i, period := range ledger.CapPeriods {
		start, end := journal.NaturalWindow(&terms.Settings, period, m.Now)
		if state.At < end.UnixMilli() {
			continue
		}
		// The jump ended the period, and forgot what had been spent in it.
		out, err := moneyOut(ctx, tx, state.ID, start.UnixMilli(), now)
		if err != nil {
			return err
		}
		counters.Spent[i] = min(ledger.MaxAmount, counters.Spent[i]+out)
	}
	bringTimesBack(&counters, now)
	if low := counters.Low; low != nil && low.Owed != 0 && terms.LowAvailable != nil {
		cooldown := time.Duration(terms.LowAvailable.Cooldown)
		counters.Due = min(counters.Due, low.Sent+cooldown.Milliseconds())
	}
	if counters.Allowance.Starts > now {
		bringPeriodBack(&counters, &terms.Settings, now)
		m.Early = append(m.Early, state.ID)
	}
	return setCounters(ctx, tx, state.ID, &counters)
}

// bringPeriodBack has the grants of a period that is still to come stand for the present one. They end with
// it, and the allowance goes on from there. Nothing more is given now, since the jump has given it.
func bringPeriodBack(counters *journal.Counters, settings *ledger.Settings, now int64) {
	period := &counters.Allowance
	every, anchor := "", journal.Time(period.Anchor)
	if running := counters.RunningTerms(); running != nil {
		every, anchor = running.Every, running.Anchor
	} else if settings.Allowance != nil {
		every = settings.Allowance.Every
	}
	// An earlier release kept no terms of an allowance that was removed. Its period ends now.
	period.Starts, period.Ends = now, now
	if every != "" {
		period.Starts, period.Ends = journal.Cycle{Every: every, Anchor: anchor.In(settings.Location())}.Window(now)
	}
	// When the later period does come, its grants must have other names than these.
	counters.Restarts++
	for i := range counters.Grants {
		if grant := &counters.Grants[i]; grant.OfAllowance() {
			grant.ExpiresAt = period.Ends
		}
	}
	slices.SortFunc(counters.Grants, journal.InListedOrder)
	if counters.Due != 0 {
		counters.Due = min(counters.Due, period.Ends)
	}
}

// moneyOut is all that left an account from one time to another. It is found from the running
// totals, which know no refunds, so it errs on the side of the cap.
func moneyOut(ctx context.Context, tx *persist.DB, account string, from, to int64) (int64, error) {
	first, err := tx.Entries(ctx, account, persist.Place{At: from}, persist.Place{At: to + 1}, false, 1)
	if len(first) == 0 {
		return 0, err
	}
	opening := first[0].Before()
	closing, err := tx.LastFigures(ctx, account, to+1)
	if err != nil {
		return 0, err
	}
	// The total in has a high word, which counts in 2^53. Four of those are more than any cap,
	// whatever the balances, so the difference is cut there before it can overflow.
	highWord := min(4, closing.TotalInHigh-opening.TotalInHigh)
	in := highWord<<53 + closing.TotalInLow - opening.TotalInLow
	return in - (closing.Balance - opening.Balance), nil
}

// bringTimesBack changes the times that are ahead. It also forgets the periods that are not
// the zone's own, and has the next operation ask the calendar afresh.
func bringTimesBack(counters *journal.Counters, now int64) {
	counters.Rate = 0
	counters.PostedAt = min(counters.PostedAt, now)
	counters.HoldsExpire = min(counters.HoldsExpire, now)
	counters.Periods = nil
	counters.ChangesAt = 0
	counters.Rescheduled = atMostNow(counters.Rescheduled, now)
	for _, plan := range []*journal.Plan{counters.Plan, counters.CapPlan} {
		if plan == nil {
			continue
		}
		plan.From = atMostNow(plan.From, now)
		plan.Minute = atMostNow(plan.Minute, now)
	}
	if low := counters.Low; low != nil {
		low.Sent = atMostNow(low.Sent, now)
	}
}

// atMostNow gives the start of the present minute in place of a time that is ahead.
func atMostNow(at, now int64) int64 {
	if at <= now {
		return at
	}
	return now - now%time.Minute.Milliseconds()
}
