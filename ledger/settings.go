package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
)

// Settings is the part of an account that PATCH can change.
type Settings struct {
	// Status is frozen to refuse new spending. Closed is final, and needs a zero
	// balance and no open hold, item or budget.
	Status AccountStatus `json:"status,omitempty" enum:"active,frozen,closed" default:"active"`
	// Overdraft is how far below zero spending may take the available funds.
	Overdraft int64 `json:"overdraft" is:"balance" min:"0"`
	// Timezone is the IANA zone of caps, the schedule, the allowance, posting and summaries.
	// A new budget that names none takes its parent's.
	Timezone string `json:"timezone,omitempty" is:"zone" default:"UTC"`
	// Caps has at most one for each period.
	Caps []Cap `json:"caps,omitempty" max:"4"`
	// RateLimit bounds spending operations per clock second, over all instances; zero means no limit.
	RateLimit int64    `json:"rate_limit,omitempty" min:"0" max:"9007199254740991"`
	Posting   *Posting `json:"posting,omitempty"`
	Metadata  Metadata `json:"metadata,omitempty"`

	Schedule     *Schedule     `json:"schedule,omitempty"`
	Allowance    *Allowance    `json:"allowance,omitempty"`
	LowAvailable *LowAvailable `json:"low_available,omitempty"`
}

// AccountChange is the body of a PATCH, in which each named setting is replaced whole; null clears it.
type AccountChange struct {
	Settings
	// SettingsVersion has the change refused if the account's is newer.
	SettingsVersion int64 `json:"settings_version,omitempty" min:"1"`
	// DryRun has the change tried, and not stored. It is sent in the query.
	DryRun bool `json:"-"`
}

// Apply says when a change of the named settings has the allowance count. It is empty for the next period.
func (c *AccountChange) Apply(names []string) (Apply, *Problem) {
	if c.Allowance == nil || !slices.Contains(names, "allowance") {
		return "", nil
	}
	switch apply := c.Allowance.Apply; {
	case apply == "" || apply == ApplyNextPeriod:
		return "", nil
	case apply != ApplyNow && apply != ApplyRestart:
		return "", Invalid("allowance: apply %.40q is not next_period, now or restart", apply)
	case apply == ApplyRestart && c.SettingsVersion == 0:
		return "", Invalid("allowance: apply restart needs settings_version, so that a resend cannot give twice; " +
			"send the one that a read of the account gives")
	default:
		return apply, nil
	}
}

var settingsFields = declared.Of[Settings]()

// AllSettingNames lists the JSON names of Settings, and grows with them.
var AllSettingNames = settingsFields.Names()

// CheckSettingName refuses a name that is not one of AllSettingNames.
func CheckSettingName(name string) *Problem {
	if slices.Contains(AllSettingNames, name) {
		return nil
	}
	if problem := RemovedSetting(name); problem != nil {
		return problem
	}
	return Invalid("%.60q is not a setting that can be changed; those are %s",
		name, strings.Join(AllSettingNames, ", "))
}

// RemovedSetting refuses the name of a setting that no longer exists, and says what replaces it.
// It returns nil for any other name.
func RemovedSetting(name string) *Problem {
	if name != "low_balance" {
		return nil
	}
	return Invalid("low_balance has been removed; set low_available, which sends available.low")
}

// Cap bounds spending in each period.
type Cap struct {
	// Period is in the account's zone. Weeks start on Monday.
	Period Period `json:"period" required:"true" enum:"hour,day,week,month"`
	Amount int64  `json:"amount" required:"true" is:"amount"`
	// Paced allows only the share of the period that has passed by the end of
	// the current minute.
	Paced bool `json:"paced"`
	// Anchor is the start of some period, such as a customer's anniversary. Without it, periods are the calendar's.
	Anchor time.Time `json:"anchor,omitzero"`

	// Spent is what the current period has used.
	Spent *int64 `json:"spent,omitempty" readonly:"true" is:"sum"`
	// Remaining is what the cap lets through now. It is absent where spendable is unknown.
	Remaining *int64 `json:"remaining,omitempty" readonly:"true" is:"sum"`
	// Planned is what a paced cap allows in all by the end of the current minute.
	Planned *int64 `json:"planned,omitempty" readonly:"true" is:"sum"`
	// ResetsAt is when the next period starts.
	ResetsAt time.Time `json:"resets_at,omitzero" readonly:"true"`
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
	To string `json:"to" required:"true" is:"id"`
	// Every is counted from midnight in the account's time zone.
	Every Duration `json:"every" required:"true" min:"1s" max:"24h"`
	// Mode gives the target one entry per period, or one per entry.
	Mode PostingMode `json:"mode,omitempty" enum:"summary,each" default:"summary"`

	// PostedVersion is the last entry that has been posted.
	PostedVersion int64 `json:"posted_version,omitempty" readonly:"true"`
}

// WithDefaults returns a copy with defaults filled in and the fields that only
// reads give left out.
func (s Settings) WithDefaults() Settings {
	settingsFields.FillDefaults(&s)
	if s.Schedule != nil {
		s.Schedule.StartsAt = stored(s.Schedule.StartsAt)
		s.Schedule.EndsAt = stored(s.Schedule.EndsAt)
	}
	if s.Allowance != nil {
		s.Allowance.Anchor = stored(s.Allowance.Anchor)
		s.Allowance.Apply = ""
	}
	for i := range s.Caps {
		s.Caps[i].Anchor = stored(s.Caps[i].Anchor)
	}
	return s
}

// stored gives a time as the ledger keeps it.
func stored(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// Replace returns a copy in which the named settings are those of other.
func (s Settings) Replace(names []string, other Settings) Settings {
	was := s
	for _, name := range names {
		settingsFields.Copy(&s, &other, name)
	}
	// An earlier release may have stored a zone that a request can no longer name. It gets its
	// present name, so that it does not fail a change of something else.
	if s.Timezone == was.Timezone {
		s.Timezone = s.Location().String()
	}
	goesOn := was.Allowance != nil && s.Allowance != nil &&
		s.Allowance.hasPeriodsOf(was.Allowance) && s.Allowance.Apply != ApplyRestart
	s = s.WithDefaults()
	// An allowance whose periods go on keeps its anchor, unless it names another.
	if goesOn && s.Allowance.Anchor.IsZero() {
		s.Allowance.Anchor = was.Allowance.Anchor
	}
	return s
}

// LowAvailable raises the event available.low.
type LowAvailable struct {
	// Amount is the figure that available must be below.
	Amount int64 `json:"amount" is:"balance"`
	// Cooldown is the least time between two events.
	Cooldown Duration `json:"cooldown,omitempty" min:"1s" max:"8784h" default:"10m"`
}
