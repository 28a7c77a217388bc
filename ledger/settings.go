package ledger

import (
	"cmp"
	"slices"
	"time"
)

// Settings is the part of an account that PATCH can change.
type Settings struct {
	Status AccountStatus `json:"status,omitempty"`
	// Overdraft is how far below zero spending may take the available funds.
	Overdraft int64 `json:"overdraft"`
	// Timezone is the IANA zone of caps, posting and summaries.
	Timezone string `json:"timezone,omitempty"`
	Caps     []Cap  `json:"caps,omitempty"`
	// RateLimit bounds spending operations per second; zero means no limit.
	RateLimit int64 `json:"rate_limit,omitempty"`
	// LowBalance raises the event balance.low when the balance falls below it.
	LowBalance *int64   `json:"low_balance,omitempty"`
	Posting    *Posting `json:"posting,omitempty"`
	Metadata   Metadata `json:"metadata,omitempty"`
}

// SettingNames lists the JSON names of Settings.
var SettingNames = []string{"status", "overdraft", "timezone", "caps", "rate_limit", "low_balance", "posting", "metadata"}

// Cap bounds spending in each period.
type Cap struct {
	Period Period `json:"period"`
	Amount int64  `json:"amount"`
	// Paced allows only the share of the period that has passed by the end of
	// the current minute.
	Paced bool `json:"paced"`

	// Spent and ResetsAt are given by reads, and ignored in requests.
	Spent    *int64    `json:"spent,omitempty"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
}

// PostingMode says how many entries a posting gives its target.
type PostingMode string

const (
	// PostSummary gives the target one entry per period.
	PostSummary PostingMode = "summary"
	// PostEach gives the target one entry for each that moved money.
	PostEach PostingMode = "each"
)

// Posting moves the net of an account's new entries to another account.
type Posting struct {
	To string `json:"to"`
	// Every is counted from midnight in the account's time zone.
	Every Duration    `json:"every"`
	Mode  PostingMode `json:"mode,omitempty"`

	// PostedVersion is given by reads, and ignored in requests.
	PostedVersion int64 `json:"posted_version,omitempty"`
}

// WithDefaults returns a copy with defaults filled in and the fields that only
// reads give left out.
func (s Settings) WithDefaults() Settings {
	s.Status = cmp.Or(s.Status, Active)
	s.Timezone = cmp.Or(s.Timezone, "UTC")
	s.Caps = slices.Clone(s.Caps)
	for i, c := range s.Caps {
		s.Caps[i] = Cap{Period: c.Period, Amount: c.Amount, Paced: c.Paced}
	}
	if p := s.Posting; p != nil {
		s.Posting = &Posting{To: p.To, Every: p.Every, Mode: cmp.Or(p.Mode, PostSummary)}
	}
	return s
}

// Replace returns a copy in which the named settings are those of other.
func (s Settings) Replace(names []string, other Settings) Settings {
	was := s.Timezone
	for _, name := range names {
		switch name {
		case "status":
			s.Status = other.Status
		case "overdraft":
			s.Overdraft = other.Overdraft
		case "timezone":
			s.Timezone = other.Timezone
		case "caps":
			s.Caps = other.Caps
		case "rate_limit":
			s.RateLimit = other.RateLimit
		case "low_balance":
			s.LowBalance = other.LowBalance
		case "posting":
			s.Posting = other.Posting
		case "metadata":
			s.Metadata = other.Metadata
		}
	}
	// A stored zone that is not accepted in a request must not fail the change.
	if s.Timezone == was {
		s.Timezone = s.Location().String()
	}
	return s.WithDefaults()
}

func (s *Settings) check() *Problem {
	if s.Status != Active && s.Status != Frozen && s.Status != Closed {
		return Invalid("status %.40q is not active, frozen or closed", s.Status)
	}
	if _, err := Zone(s.Timezone); err != nil {
		return Invalid("timezone %.60q is not an IANA zone such as Europe/Berlin", s.Timezone)
	}
	if s.LowBalance != nil {
		if problem := CheckRange("low_balance", *s.LowBalance, -MaxAmount); problem != nil {
			return problem
		}
	}
	return cmp.Or(CheckRange("overdraft", s.Overdraft, 0), CheckRange("rate_limit", s.RateLimit, 0),
		checkCaps(s.Caps), s.Posting.check(), s.Metadata.Check())
}

func checkCaps(caps []Cap) *Problem {
	for i, c := range caps {
		if !slices.Contains(CapPeriods[:], c.Period) {
			return Invalid("caps: period %.40q is not one of %v", c.Period, CapPeriods)
		}
		if slices.ContainsFunc(caps[:i], func(earlier Cap) bool { return earlier.Period == c.Period }) {
			return Invalid("caps: period %q is given twice", c.Period)
		}
		if problem := CheckRange("caps: amount", c.Amount, 1); problem != nil {
			return problem
		}
	}
	return nil
}

func (p *Posting) check() *Problem {
	if p == nil {
		return nil
	}
	if p.Mode != PostSummary && p.Mode != PostEach {
		return Invalid("posting: mode %.40q is not summary or each", p.Mode)
	}
	if every := time.Duration(p.Every); every < time.Second || every > 24*time.Hour {
		return Invalid("posting: every must be from 1s to 24h")
	}
	return CheckID("posting: to", p.To)
}
