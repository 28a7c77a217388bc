package ledger

import (
	"cmp"
	"time"
)

// Paced is the period of a refusal by a paced schedule.
const Paced Period = "schedule"

// Schedule says when an account takes new spending. It is read in the account's zone.
type Schedule struct {
	StartsAt time.Time `json:"starts_at,omitzero"`
	// EndsAt is the first instant at which it is closed for good.
	EndsAt time.Time `json:"ends_at,omitzero"`
	// Hours are the times of the week at which it is open. With none, that is all of them.
	Hours []Hours `json:"hours,omitempty" max:"168"`
	// Paced spreads the funds evenly over the open minutes until EndsAt.
	Paced bool `json:"paced"`

	// Open says whether this schedule is open now. An ancestor's may still be closed.
	Open *bool `json:"open,omitempty" readonly:"true"`
	// Planned is what pacing would have spent by the end of the current minute. It counts from
	// midnight, or from the last change of funds or settings if that was later.
	Planned *int64 `json:"planned,omitempty" readonly:"true" is:"sum"`
	// Spent is what a paced account has spent or holds over the same time as Planned.
	Spent *int64 `json:"spent,omitempty" readonly:"true" is:"sum"`
}

// Hours is a stretch of some days of the week, by the clock on the wall.
type Hours struct {
	// Days are those on which it starts. With none, that is every day.
	Days []string `json:"days,omitempty" max:"7" enum:"mon,tue,wed,thu,fri,sat,sun"`
	From string   `json:"from,omitempty" pattern:"^([01][0-9]|2[0-3]):[0-5][0-9]$" default:"00:00"`
	// To is its end, which is on the next day if it is before From.
	To string `json:"to,omitempty" pattern:"^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$" default:"24:00"`
}

func (h *Hours) check() *Problem {
	if cmp.Or(h.From, "00:00") == h.To {
		return Invalid("schedule: hours: from and to are both %s; a whole day is from 00:00 to 24:00", h.To)
	}
	return nil
}

func (s *Schedule) check() *Problem {
	switch {
	case s.Paced && s.EndsAt.IsZero():
		return Invalid("schedule: paced needs ends_at")
	case !s.EndsAt.IsZero() && s.EndsAt.UnixMilli() <= s.StartsAt.UnixMilli():
		return Invalid("schedule: ends_at must be after starts_at")
	default:
		return nil
	}
}
