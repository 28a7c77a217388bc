package ledger

import (
	"regexp"
	"strings"
	"time"
)

// Allowance gives a grant in each period.
type Allowance struct {
	Amount int64 `json:"amount" required:"true" is:"amount"`
	// Every is day, week, month or year in the account's zone, or a duration from 1s.
	Every string `json:"every" required:"true"`
	// Anchor is the start of some period. Left out, it is the time of first setting or of a restart. In another
	// change it stays if every does, and otherwise becomes the end of the running period.
	Anchor time.Time `json:"anchor,omitzero"`
	// Priority is that of its grants.
	Priority *int `json:"priority,omitempty" min:"0" max:"100" default:"50"`
	// RolloverMax is the most that is carried over at the end of a period.
	RolloverMax int64 `json:"rollover_max" is:"sum"`
	// Apply says when a change counts: from the next period, which is the default; now, in the running period;
	// or from a restart, which ends that period and needs settings_version. It is not stored.
	Apply Apply `json:"apply,omitempty" enum:"next_period,now,restart"`

	// RenewsAt is when the period that was last granted ends.
	RenewsAt time.Time `json:"renews_at,omitzero" readonly:"true"`
	// Running has the terms of the running period while a change waits for renews_at.
	Running *AllowanceTerms `json:"running,omitempty" readonly:"true"`
	// AtOnce is what the change adds to the balance, or if negative takes. Only a dry run has it.
	AtOnce *int64 `json:"at_once,omitempty" readonly:"true" is:"balance"`
	// Next is the grant that will be given at renews_at. Only a dry run has it.
	Next *NextGrant `json:"next,omitempty" readonly:"true"`
}

// Apply says when the change of an allowance counts.
type Apply string

const (
	// ApplyNextPeriod lets the running period end as it was sold.
	ApplyNextPeriod Apply = "next_period"
	// ApplyNow puts the running period on the new terms. It keeps its end.
	ApplyNow Apply = "now"
	// ApplyRestart ends the running period, and begins a new one.
	ApplyRestart Apply = "restart"
)

// AllowanceTerms are those on which a period was sold.
type AllowanceTerms struct {
	Amount      int64     `json:"amount" is:"amount"`
	Every       string    `json:"every"`
	Anchor      time.Time `json:"anchor"`
	Priority    int       `json:"priority"`
	RolloverMax int64     `json:"rollover_max" is:"sum"`
}

// NextGrant is what an allowance gives in its next period.
type NextGrant struct {
	// Amount is the allowance's, or its share if the period is short.
	Amount   int64     `json:"amount" is:"sum"`
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
}

// AllowanceGrantPattern matches the name of a grant that an allowance gives or rolls over.
const AllowanceGrantPattern = `^§(allowance|rollover)(/[0-9]{1,16}){1,2}-[0-9]{1,16}$`

var allowanceGrantName = regexp.MustCompile(AllowanceGrantPattern)

// CheckRef refuses a text that is neither a key nor the name of an allowance's grant.
func CheckRef(ref string) *Problem {
	switch {
	case !strings.HasPrefix(ref, "§"):
		return CheckKey("ref", ref)
	case !allowanceGrantName.MatchString(ref):
		return Invalid("ref %.80q is not the name of an allowance's grant; the account's list of grants has those", ref)
	default:
		return nil
	}
}

// hasPeriodsOf reports whether two allowances have the same every, however it is spelt.
func (a *Allowance) hasPeriodsOf(other *Allowance) bool {
	return a.Every == other.Every || a.Length() != 0 && a.Length() == other.Length()
}

// Length is that of a period which is a duration, and otherwise 0.
func (a *Allowance) Length() time.Duration {
	length, _ := time.ParseDuration(a.Every)
	return length
}

func (a *Allowance) check() *Problem {
	length := a.Length()
	switch {
	case a.Every == "day" || a.Every == "week" || a.Every == "month" || a.Every == "year":
		return nil
	case length < time.Second || length > MaxAllowancePeriod || length%time.Millisecond != 0:
		return Invalid("allowance: every %.40q is not day, week, month, year, "+
			"or a duration of whole milliseconds from 1s to %dh",
			a.Every, int(MaxAllowancePeriod.Hours()))
	default:
		return nil
	}
}
