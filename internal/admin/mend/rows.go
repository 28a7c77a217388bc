package mend

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// These mend the times that SQL cannot reach, inside the counters and the columns of runs.

const page = 200

func (m *Mended) mendCounters(ctx context.Context, tx *persist.DB, state *journal.State) error {
	terms, err := state.Terms()
	if err != nil {
		return err
	}
	c, now := state.Count(), m.Now.UnixMilli()
	for i, period := range ledger.CapPeriods {
		// The jump ended the period, and forgot what had been spent in it.
		if start, end := period.Window(journal.Time(now), terms.Location()); state.At >= end.UnixMilli() {
			out, err := moneyOut(ctx, tx, state.ID, start.UnixMilli(), now)
			if err != nil {
				return err
			}
			c.Spent[i] = min(ledger.MaxAmount, c.Spent[i]+out)
		}
	}
	c.Rate, c.PostedAt, c.HoldsExpire = 0, min(c.PostedAt, now), min(c.HoldsExpire, now)
	var more struct {
		Allowance struct{ Starts int64 }
		Low       struct{ Sent, Owed int64 }
	}
	if c.More, err = mendMore(c.More, now); err == nil && c.More != "" {
		err = json.Unmarshal([]byte(c.More), &more)
	}
	if err != nil {
		return fmt.Errorf("the stored counters of %q are unreadable: %w", state.ID, err)
	}
	if more.Allowance.Starts > now && terms.Allowance != nil {
		m.Early = append(m.Early, state.ID)
	}
	if more.Low.Owed != 0 && terms.LowAvailable != nil {
		c.Due = min(c.Due, more.Low.Sent+time.Duration(terms.LowAvailable.Cooldown).Milliseconds())
	}
	return tx.SetCounters(ctx, state.ID, &c)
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
	// Four laps are more than any cap, whatever the balances.
	in := min(4, closing.Laps-opening.Laps)<<53 + closing.Inflow - opening.Inflow
	return in - (closing.Balance - opening.Balance), nil
}

// mendMore forgets the periods that a change of zone kept running, and brings back the times of pacing and of the last alert.
func mendMore(text string, now int64) (string, error) {
	if text == "" {
		return "", nil
	}
	var more map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &more); err != nil {
		return "", err
	}
	delete(more, "periods")
	const minute = 60_000
	for name, times := range map[string][]string{"plan": {"from", "minute"}, "low": {"sent"}} {
		var figures map[string]int64
		if more[name] == nil {
			continue
		} else if err := json.Unmarshal(more[name], &figures); err != nil {
			return "", err
		}
		for _, at := range times {
			if figures[at] > now {
				figures[at] = now - now%minute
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

func mendRuns(ctx context.Context, tx *persist.DB, account string, now int64) error {
	for after := (persist.Place{At: now, Version: math.MaxInt64}); ; {
		runs, err := tx.RunsAhead(ctx, account, after, page)
		for i := 0; i < len(runs) && err == nil; i++ {
			after, err = persist.PlaceOf(&runs[i].Entry), mendRun(ctx, tx, &runs[i], now)
		}
		if err != nil || len(runs) < page {
			return err
		}
	}
}

func mendRun(ctx context.Context, tx *persist.DB, run *journal.Run, now int64) error {
	entries, err := run.Entries(run.First(), run.Version)
	if err != nil {
		return err
	}
	mended := make([]*journal.Entry, len(entries))
	for i := range entries {
		e := &entries[i]
		// A grant's expiry is a date that its giver chose, and a hold's the end of a lifetime.
		if e.Type != ledger.Credit && e.Type != ledger.Allowed && e.ExpiresAt > e.At {
			e.ExpiresAt -= e.At - now
		}
		e.CoveredAt, e.OccurredAt, mended[i] = min(e.CoveredAt, now), min(e.OccurredAt, now), e
	}
	return tx.SetColumns(ctx, new(journal.NewRun(mended)))
}
