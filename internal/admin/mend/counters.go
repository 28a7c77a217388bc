package mend

import (
	"context"
	"encoding/json"
	"fmt"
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
	counters := state.Count()
	for i, period := range ledger.CapPeriods {
		start, end := period.Window(m.Now, terms.Location())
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
	counters.Rate = 0
	counters.PostedAt = min(counters.PostedAt, now)
	counters.HoldsExpire = min(counters.HoldsExpire, now)

	var more struct {
		Allowance struct{ Starts int64 }
		Low       struct{ Sent, Owed int64 }
	}
	counters.More, err = mendMore(counters.More, now)
	if err == nil && counters.More != "" {
		err = json.Unmarshal([]byte(counters.More), &more)
	}
	if err != nil {
		return fmt.Errorf("the stored counters of %q are unreadable: %w", state.ID, err)
	}
	if more.Allowance.Starts > now && terms.Allowance != nil {
		m.Early = append(m.Early, state.ID)
	}
	if more.Low.Owed != 0 && terms.LowAvailable != nil {
		cooldown := time.Duration(terms.LowAvailable.Cooldown)
		counters.Due = min(counters.Due, more.Low.Sent+cooldown.Milliseconds())
	}
	return setCounters(ctx, tx, state.ID, &counters)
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
	highWord := min(4, closing.Laps-opening.Laps)
	in := highWord<<53 + closing.Inflow - opening.Inflow
	return in - (closing.Balance - opening.Balance), nil
}

// timesInMore names the times of pacing and of the last alert in Counters.More.
var timesInMore = map[string][]string{"plan": {"from", "minute"}, "low": {"sent"}}

// mendMore brings back timesInMore, and forgets the periods that a change of zone kept running.
func mendMore(text string, now int64) (string, error) {
	if text == "" {
		return "", nil
	}
	var more map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &more); err != nil {
		return "", err
	}
	delete(more, "periods")
	thisMinute := now - now%time.Minute.Milliseconds()
	for name, times := range timesInMore {
		if more[name] == nil {
			continue
		}
		var figures map[string]int64
		if err := json.Unmarshal(more[name], &figures); err != nil {
			return "", err
		}
		for _, at := range times {
			if figures[at] > now {
				figures[at] = thisMinute
			}
		}
		// Numbers always encode.
		more[name], _ = json.Marshal(figures)
	}
	if len(more) == 0 {
		return "", nil
	}
	mended, err := json.Marshal(more)
	return string(mended), err
}
