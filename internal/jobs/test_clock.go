package jobs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const (
	// exactStops is how many times one move stops just when something falls due. The rest of a
	// longer move takes at most as many stops again, evenly spaced, as if the jobs ran only that often.
	exactStops = 400
	// settleEvery is the pause before looking again at work that a background job has under way.
	settleEvery = 5 * time.Millisecond
)

// ClockMover moves a test clock. It stops at each time at which something falls due and does the
// jobs' work there, so the history is that of a ledger which ran through all of that time.
type ClockMover struct {
	ledger Ledger
	clock  *persist.TestClock
	// moving lets one move run at a time.
	moving *semaphore.Weighted
}

// NewClockMover returns the mover of the clock that the ledger goes by.
func NewClockMover(l Ledger, clock *persist.TestClock) *ClockMover {
	return &ClockMover{ledger: l, clock: clock, moving: semaphore.NewWeighted(1)}
}

// Now is the time that the clock shows.
func (m *ClockMover) Now() time.Time { return m.clock.Now() }

// Move returns the new time, once all that fell due is committed. If it fails, the clock stays at its last stop.
func (m *ClockMover) Move(ctx context.Context, move ledger.ClockMove) (time.Time, error) {
	if err := m.moving.Acquire(ctx, 1); err != nil {
		return time.Time{}, err
	}
	defer m.moving.Release(1)
	target, problem := move.Target(m.Now())
	if problem != nil {
		return time.Time{}, problem
	}

	var stride time.Duration
	for stops := 0; ; stops++ {
		next, err := m.settle(ctx, target)
		now := m.Now()
		if err != nil || now.Equal(target) {
			return now, err
		}
		if stops == exactStops {
			stride = target.Sub(now) / exactStops
		}
		if next.Sub(now) < stride {
			next = earliest(now.Add(stride), target)
		}
		if err := m.clock.Set(ctx, next); err != nil {
			return now, err
		}
	}
}

// settle writes all that is due now. It returns the next time at which something falls due, or
// the target if that comes first.
func (m *ClockMover) settle(ctx context.Context, target time.Time) (time.Time, error) {
	now := m.Now()
	for range int(pageTimeout / settleEvery) {
		// An expiry can free part of a grant that then lapses, and either can leave money to post.
		err := cmp.Or(
			NewClaims(m.ledger).Step(ctx),
			NewScheduledEntries(m.ledger).Step(ctx),
			NewPosting(m.ledger).Step(ctx),
		)
		if err != nil {
			return now, err
		}
		due, err := m.dueTimes(ctx)
		if err != nil {
			return now, err
		}
		if !slices.ContainsFunc(due, func(at time.Time) bool { return !at.After(now) }) {
			return earliest(append(due, target)...), nil
		}
		sleep(ctx, settleEvery)
	}
	return now, ledger.Refuse(ledger.Unavailable,
		"the clock has stopped at %s, since not all that fell due could be written", now.Format(time.RFC3339))
}

// dueTimes returns when the first claim, the first scheduled entry and each posting fall due.
func (m *ClockMover) dueTimes(ctx context.Context) ([]time.Time, error) {
	db := m.ledger.DB
	query := db.Raw(ctx, `SELECT at FROM (
			SELECT min(expires_at) AS at FROM claims WHERE state = 'open'
			UNION ALL SELECT min(due_at) FROM accounts WHERE due_at IS NOT NULL
		) WHERE at IS NOT NULL`)
	moments, err := persist.Collect(query, persist.ScanMoment)
	if err != nil {
		return nil, err
	}
	due, err := m.postingTimes(ctx)
	for _, at := range moments {
		due = append(due, time.UnixMilli(at))
	}
	return due, err
}

// postingTimes returns the next due time of each account that has money to post.
func (m *ClockMover) postingTimes(ctx context.Context) ([]time.Time, error) {
	var due []time.Time
	var afterTarget, afterID string
	for {
		states, err := unposted(ctx, m.ledger.DB, afterTarget, afterID)
		if len(states) == 0 {
			return due, err
		}
		for i := range states {
			terms, err := states[i].Terms()
			if err != nil {
				return nil, err
			}
			afterTarget, afterID = terms.Posting.To, states[i].ID
			table := timetable{every: terms.Posting.Every, zone: terms.Location()}
			due = append(due, table.nextDue(m.Now()))
		}
	}
}

// nextDue is the first due time after now. A day may have 25 hours, so one period on may be too soon.
func (t timetable) nextDue(now time.Time) time.Time {
	probe := t.lastDue(now).Add(time.Duration(t.every))
	for !t.lastDue(probe).After(now) {
		probe = probe.Add(time.Hour)
	}
	return t.lastDue(probe)
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
