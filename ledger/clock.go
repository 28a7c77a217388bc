package ledger

import "time"

// MaxClockMove is the furthest that one request moves a test clock: about ten years.
const MaxClockMove = 3660 * 24 * time.Hour

// Clock is the time of a ledger that is served with --test-clock. It stands still until it is moved.
type Clock struct {
	Now time.Time `json:"now"`
}

// ClockMove is the request that moves a test clock forward. It has just one of its fields.
type ClockMove struct {
	// Advance is how far to move, such as "720h". Sending it again moves the clock again.
	Advance Duration `json:"advance,omitempty"`
	// To is the time to move to. It is safe to send again.
	To time.Time `json:"to,omitzero"`
}

// Check refuses a request that has both fields, or neither.
func (m *ClockMove) Check() *Problem {
	if (m.Advance == 0) == m.To.IsZero() {
		return Invalid(`give either advance, such as "720h", or to, which is a time`)
	}
	return nil
}

// Target is where the move takes a clock that shows now.
func (m *ClockMove) Target(now time.Time) (time.Time, *Problem) {
	target := m.To
	if target.IsZero() {
		target = now.Add(time.Duration(m.Advance))
	}
	target = target.UTC().Truncate(time.Millisecond)
	switch {
	case target.Before(now):
		return target, Invalid("the clock shows %s and only moves forward, so it cannot go to %s",
			now.Format(time.RFC3339Nano), target.Format(time.RFC3339Nano))
	case target.Sub(now) > MaxClockMove:
		return target, Invalid("the clock shows %s, and one request moves it by at most ten years",
			now.Format(time.RFC3339Nano))
	default:
		return target, CheckClockTime(target)
	}
}

// CheckClockTime refuses a time that a test clock cannot show.
func CheckClockTime(t time.Time) *Problem {
	const firstYear, lastYear = 2000, 2199
	if t.Year() < firstYear || t.Year() > lastYear {
		return Invalid("a test clock keeps to the years from %d to %d", firstYear, lastYear)
	}
	return nil
}
