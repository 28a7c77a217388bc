package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// ruleTerms is what the rules need of an account's settings, in the form that they use, with times in
// milliseconds. Every operation reads and writes this text, so it leaves out the metadata and all defaults.
type ruleTerms struct {
	Currency  string `json:"currency"`
	Scale     int    `json:"scale"`
	Zone      string `json:"zone"`
	Overdraft int64  `json:"overdraft,omitzero"`
	Parent    string `json:"parent,omitzero"`

	Closed   bool  `json:"closed,omitzero"`
	Frozen   bool  `json:"frozen,omitzero"`
	Split    bool  `json:"split,omitzero"`
	Register bool  `json:"register,omitzero"`
	Unfunded bool  `json:"unfunded,omitzero"`
	Ceiling  int64 `json:"ceiling,omitzero"`

	Caps         []ruleCap      `json:"caps,omitempty"`
	Schedule     *ruleSchedule  `json:"schedule,omitzero"`
	RateLimit    int64          `json:"rate_limit,omitzero"`
	Allowance    *ruleAllowance `json:"allowance,omitzero"`
	PostsTo      string         `json:"posts_to,omitzero"`
	LowAvailable *ruleLow       `json:"low_available,omitzero"`

	// PacedSchedule says that the schedule is paced, and PacedCaps that at least one cap is.
	PacedSchedule bool `json:"paced_schedule,omitzero"`
	PacedCaps     bool `json:"paced_caps,omitzero"`

	// Anchors has the periods of each cap that has an anchor.
	Anchors map[ledger.Period]ruleCycle `json:"anchors,omitempty"`
}

type ruleCap struct {
	// Counter is the place in the row of what has been spent in the cap's period.
	Counter int   `json:"counter"`
	Amount  int64 `json:"amount"`
	Paced   bool  `json:"paced,omitzero"`
}

// ruleSchedule is described in lua/schedule.lua.
type ruleSchedule struct {
	StartsAt int64      `json:"starts_at"`
	EndsAt   int64      `json:"ends_at"`
	Hours    *ruleHours `json:"hours,omitzero"`
}

type ruleHours struct {
	Edges      []int `json:"edges"`
	OpenBefore []int `json:"open_before"`
}

// ruleCycle has a Length if its periods do not follow the calendar, and otherwise Every.
type ruleCycle struct {
	Every  string `json:"every,omitzero"`
	Length int64  `json:"length,omitzero"`
	Anchor int64  `json:"anchor,omitzero"`
}

type ruleAllowance struct {
	Amount int64 `json:"amount"`
	ruleCycle
	Priority    int   `json:"priority"`
	RolloverMax int64 `json:"rollover_max,omitzero"`
}

type ruleLow struct {
	Amount   int64 `json:"amount"`
	Cooldown int64 `json:"cooldown"`
}

// TermsForRules turns the stored settings of an account into the text that the rules read.
func TermsForRules(settings string) (string, error) {
	stored, err := (&State{Settings: settings}).Terms()
	if err != nil {
		return "", err
	}
	terms := ruleTerms{
		Currency:  stored.Currency,
		Scale:     stored.Scale,
		Zone:      stored.Location().String(),
		Overdraft: stored.Overdraft,
		Parent:    stored.Parent,
		Closed:    stored.Status == ledger.Closed,
		Frozen:    stored.Status == ledger.Frozen,
		Split:     stored.Shards > 0,
		Register:  stored.Kind == ledger.Suspense,
		Unfunded:  stored.Kind == ledger.Unfunded,
		Caps:      capsForRules(stored.Caps),
		Anchors:   anchorsForRules(stored.Caps),
		Ceiling:   stored.Ceiling,
		RateLimit: stored.RateLimit,
	}
	if stored.Posting != nil {
		terms.PostsTo = stored.Posting.To
	}
	if low := stored.LowAvailable; low != nil {
		terms.LowAvailable = &ruleLow{Amount: low.Amount, Cooldown: time.Duration(low.Cooldown).Milliseconds()}
	}
	if stored.Schedule != nil {
		terms.Schedule = scheduleForRules(stored.Schedule)
		terms.PacedSchedule = stored.Schedule.Paced
	}
	terms.PacedCaps = slices.ContainsFunc(stored.Caps, func(c ledger.Cap) bool { return c.Paced })
	if stored.Allowance != nil {
		terms.Allowance = allowanceForRules(stored.Allowance)
	}
	text, err := json.Marshal(&terms, json.Deterministic(true))
	return string(text), err
}

func capsForRules(caps []ledger.Cap) []ruleCap {
	firstCounter := 1 + slices.Index(figureNames[:], "SPENT_IN_HOUR")
	all := make([]ruleCap, len(caps))
	for i, c := range caps {
		counter := firstCounter + slices.Index(ledger.CapPeriods[:], c.Period)
		all[i] = ruleCap{Counter: counter, Amount: c.Amount, Paced: c.Paced}
	}
	return all
}

func anchorsForRules(caps []ledger.Cap) map[ledger.Period]ruleCycle {
	var anchors map[ledger.Period]ruleCycle
	for _, c := range caps {
		if c.Anchor.IsZero() {
			continue
		}
		if anchors == nil {
			anchors = map[ledger.Period]ruleCycle{}
		}
		anchors[c.Period] = ruleCycle{Every: string(c.Period), Anchor: Milliseconds(c.Anchor)}
	}
	return anchors
}

func allowanceForRules(a *ledger.Allowance) *ruleAllowance {
	allowance := &ruleAllowance{
		Amount:      a.Amount,
		ruleCycle:   ruleCycle{Length: a.Length().Milliseconds(), Anchor: Milliseconds(a.Anchor)},
		Priority:    *cmp.Or(a.Priority, new(defaultPriority)),
		RolloverMax: a.RolloverMax,
	}
	if allowance.Length == 0 {
		allowance.Every = a.Every
	}
	return allowance
}

func scheduleForRules(s *ledger.Schedule) *ruleSchedule {
	schedule := &ruleSchedule{
		StartsAt: Milliseconds(s.StartsAt),
		EndsAt:   cmp.Or(Milliseconds(s.EndsAt), ledger.MaxAmount),
	}
	if len(s.Hours) == 0 {
		return schedule
	}
	hours := &ruleHours{}
	openSoFar := 0
	for minute, isOpen := range openMinutes(s.Hours) {
		wasOpen := len(hours.Edges)%2 == 1
		if isOpen != wasOpen {
			hours.Edges = append(hours.Edges, minute)
			hours.OpenBefore = append(hours.OpenBefore, openSoFar)
		}
		if isOpen {
			openSoFar++
		}
	}
	schedule.Hours = hours
	return schedule
}

const (
	minutesInDay  = 24 * 60
	minutesInWeek = 7 * minutesInDay
)

// openMinutes says of each minute of the week whether it is open. It ends with one more, which is closed.
func openMinutes(hours []ledger.Hours) *[minutesInWeek + 1]bool {
	var open [minutesInWeek + 1]bool
	for _, stretch := range hours {
		from, to := minuteOfDay(stretch.From), minuteOfDay(stretch.To)
		if to < from {
			to += minutesInDay
		}
		for day, name := range []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"} {
			if len(stretch.Days) > 0 && !slices.Contains(stretch.Days, name) {
				continue
			}
			for minute := from; minute < to; minute++ {
				open[(day*minutesInDay+minute)%minutesInWeek] = true
			}
		}
	}
	return &open
}

// minuteOfDay reads a time such as "09:30".
func minuteOfDay(clock string) int {
	if len(clock) != len("09:30") {
		return 0
	}
	digit := func(i int) int { return int(clock[i] - '0') }
	return (digit(0)*10+digit(1))*60 + digit(3)*10 + digit(4)
}
