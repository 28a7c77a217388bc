package journal

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/ledger"
)

// An account's row in Redis is a packed list of its figures, and then its terms for the rules. The list
// starts with the four figures of State. The rest of it is the counters, which SQL keeps as a JSON list of
// their own. After the last number may come the account's grants, and then its rare figures.

// figureNames has the name by which the scripts know each figure, in their stored order.
var figureNames = [...]string{
	"BALANCE", "HELD", "VERSION", "AT",
	"TOTAL_IN_LOW", "TOTAL_IN_HIGH", "DUE_AT", "CHANGES_AT",
	"SPENT_IN_HOUR", "SPENT_IN_DAY", "SPENT_IN_WEEK", "SPENT_IN_MONTH",
	"OPEN_CLAIMS", "HOLDS_EXPIRE_AT", "SETTINGS_VERSION",
	"ALLOWANCE_ANCHOR", "ALLOWANCE_STARTS_AT", "ALLOWANCE_ENDS_AT",
}

// stateFigures is how many of the figures are State's own.
const stateFigures = 4

// numbers lists the counters in the order of figureNames.
func (c *Counters) numbers() [len(figureNames) - stateFigures]*int64 {
	return [...]*int64{
		&c.TotalInLow, &c.TotalInHigh, &c.Due, &c.ChangesAt,
		&c.Spent[0], &c.Spent[1], &c.Spent[2], &c.Spent[3],
		&c.Claims, &c.HoldsExpire, &c.SettingsVersion,
		&c.Allowance.Anchor, &c.Allowance.Starts, &c.Allowance.Ends,
	}
}

// Counters are the figures that the rules keep beside an account's balance.
type Counters struct {
	// TotalInLow + TotalInHigh * 2^53 is the sum of all the money that has come in.
	TotalInLow, TotalInHigh int64
	// Due is when the job for scheduled entries will have one to write, or 0.
	Due int64
	// ChangesAt is no later than when time next changes the account. It is 0 if that must be worked out.
	ChangesAt int64
	// Spent is per period of CapPeriods, in the periods that hold State.At.
	Spent [4]int64
	// Claims counts the open claims.
	Claims int64
	// HoldsExpire is no later than the first expiry of a hold, while any is held.
	HoldsExpire int64
	// SettingsVersion is the last settings entry, or 0.
	SettingsVersion int64
	Allowance       AllowancePeriod
	// Grants are those that had not expired at the last entry, in spending order.
	Grants []Grant
	Rare
}

// AllowancePeriod is the period that an allowance last granted, and the anchor of its periods.
type AllowancePeriod struct {
	Anchor int64 `json:"anchor"`
	Starts int64 `json:"starts"`
	Ends   int64 `json:"ends"`
}

// Rare are the figures that few accounts have. They are stored as a JSON object.
type Rare struct {
	// Pinned is the money of expired grants that holds still reserve.
	Pinned int64 `json:"pinned,omitzero"`
	// Restricted counts the listed grants that have AppliesTo.
	Restricted int64 `json:"restricted,omitzero"`
	// Withdrawn is the part of the debt that spending did not make, and Debt what lua/debts.lua knows of the rest.
	Withdrawn int64          `json:"withdrawn,omitzero"`
	Debt      jsontext.Value `json:"debt,omitzero"`
	// Rate counts the spending operations in the second that starts at RateSecond.
	Rate       int64 `json:"rate,omitzero"`
	RateSecond int64 `json:"rate_second,omitzero"`
	// Lent is the net that a shard has sent to its siblings.
	Lent int64 `json:"lent,omitzero"`

	// PostedVersion and PostedAt are of the last entry that posting has covered.
	PostedVersion int64 `json:"posted_version,omitzero"`
	PostedAt      int64 `json:"posted_at,omitzero"`
	// PostingBase is the balance from before posting was set, which stays.
	PostingBase int64 `json:"posting_base,omitzero"`
	// PostingEntry is posting's own last entry, and MovedVersion the last other one that moved money.
	PostingEntry int64 `json:"posting_entry,omitzero"`
	MovedVersion int64 `json:"moved_version,omitzero"`

	// Plan and CapPlan are described in lua/pacing.lua, and Low in lua/alerts.lua.
	Plan    *Plan `json:"plan,omitzero"`
	CapPlan *Plan `json:"cap_plan,omitzero"`
	Low     *Low  `json:"low,omitzero"`
	// Rescheduled is the minute in which a change of settings last changed the account's open minutes.
	Rescheduled int64 `json:"rescheduled,omitzero"`
	// Periods has the start and end of each period that is not the zone's own; see lua/calendar.lua.
	Periods map[ledger.Period][2]int64 `json:"periods,omitzero"`

	// These four are described in lua/allowance.lua, and Cuts in lua/cuts.lua.
	Running  *ruleAllowance `json:"running,omitzero"`
	CarryMax *int64         `json:"carry_max,omitzero"`
	Short    jsontext.Value `json:"short,omitzero"`
	Restarts int64          `json:"restarts,omitzero"`
	Cuts     jsontext.Value `json:"cuts,omitzero"`
}

// Plan is how far a paced schedule has come, or an account's paced caps.
type Plan struct {
	From   int64 `json:"from"`
	Spent  int64 `json:"spent"`
	Minute int64 `json:"minute,omitzero"`
	Recent int64 `json:"recent"`
}

// Low is how the event available.low stands.
type Low struct {
	// Episode is the id of the events of the episode that is under way, if one is.
	Episode string `json:"episode,omitzero"`
	// Sent is when the cooldown began. Owed is 1 if it has held an event back.
	Sent int64 `json:"sent"`
	Owed int64 `json:"owed,omitzero"`
}

// Text is the counters as State holds them.
func (c *Counters) Text() string {
	var items []any
	for _, number := range c.numbers() {
		items = append(items, *number)
	}
	// Numbers and stored texts always encode.
	rare, _ := json.Marshal(&c.Rare, json.Deterministic(true))
	hasRare := string(rare) != "{}"
	if len(c.Grants) > 0 {
		rows := make([]any, len(c.Grants))
		for i := range c.Grants {
			rows[i] = c.Grants[i].fields()
		}
		items = append(items, rows)
	} else if hasRare {
		items = append(items, false)
	}
	if hasRare {
		items = append(items, jsontext.Value(rare))
	}
	text, _ := json.Marshal(items)
	return string(text)
}

// ParseCounters undoes Text.
func ParseCounters(text string) (Counters, error) {
	var c Counters
	list, err := c.parseNumbers(text)
	if err == nil && list != "" {
		err = c.parseGrantsAndRare(list)
	}
	if err != nil {
		return Counters{}, fmt.Errorf("the stored counters of an account are unreadable: %w", err)
	}
	return c, nil
}

// parseNumbers reads the numbers, and returns the items that follow them.
func (c *Counters) parseNumbers(text string) (rest string, err error) {
	if !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return "", fmt.Errorf("%.40q is not a list", text)
	}
	list := cells{rest: text[1 : len(text)-1]}
	for _, number := range c.numbers() {
		*number = list.parse(list.until(','))
	}
	if list.bad {
		return "", fmt.Errorf("%.40q lacks a number", text)
	}
	return list.rest, nil
}

func (c *Counters) parseGrantsAndRare(items string) error {
	size := valueSize(items)
	if grants := items[:size]; grants != "false" {
		var err error
		if c.Grants, err = parseGrantRows(grants); err != nil {
			return err
		}
	}
	if size == len(items) {
		return nil
	}
	return json.Unmarshal([]byte(items[size+1:]), &c.Rare)
}

// Count decodes the counters, and gives zeros if they are unreadable.
func (s *State) Count() Counters {
	counters, _ := ParseCounters(s.Counters)
	return counters
}

// Due is Counters.Due, without the cost of decoding the others.
func (s *State) Due() int64 {
	list := cells{rest: s.Counters}
	list.until(',')
	list.until(',')
	due, _ := strconv.ParseInt(list.until(','), 10, 64)
	return due
}

// HasUnposted reports whether money has moved since the last entry that posting has covered.
func (s *State) HasUnposted() bool {
	if !strings.HasSuffix(s.Counters, "}]") || !strings.Contains(s.Counters, `"moved_version"`) {
		return false
	}
	counters := s.Count()
	return counters.MovedVersion > counters.PostedVersion
}

// RunningTerms returns those of the allowance's running period, or nil if they are the setting's.
func (c *Counters) RunningTerms() *ledger.AllowanceTerms {
	running := c.Running
	if running == nil {
		return nil
	}
	// A duration always has a text.
	length, _ := ledger.Duration(time.Duration(running.Length) * time.Millisecond).MarshalText()
	return &ledger.AllowanceTerms{
		Amount:      running.Amount,
		Every:       cmp.Or(running.Every, string(length)),
		Anchor:      Time(running.Anchor),
		Priority:    running.Priority,
		RolloverMax: running.RolloverMax,
	}
}

// NaturalWindow returns the period that holds a time under some settings: by its cap's anchor, or else by the zone.
func NaturalWindow(settings *ledger.Settings, period ledger.Period, at time.Time) (start, end time.Time) {
	for _, limit := range settings.Caps {
		if limit.Period == period && !limit.Anchor.IsZero() {
			cycle := Cycle{Every: string(period), Anchor: limit.Anchor.In(settings.Location())}
			from, to := cycle.Window(at.UnixMilli())
			return Time(from), Time(to)
		}
	}
	return period.Window(at, settings.Location())
}

// Window returns the period that holds a time, as the account counts it. That is the natural one, unless
// a change of the settings has kept another running. Reads need this also while Redis is away.
func (c *Counters) Window(settings *ledger.Settings, period ledger.Period, at time.Time) (start, end time.Time) {
	start, end = NaturalWindow(settings, period, at)
	kept := c.Periods[period]
	switch {
	case at.UnixMilli() < kept[1]:
		return Time(kept[0]), Time(kept[1])
	case start.UnixMilli() < kept[1]:
		return Time(kept[1]), end
	default:
		return start, end
	}
}
