package journal

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// times has the times of an account's settings in milliseconds, since Lua reads no dates.
type times struct {
	StartsAt int64 `json:"starts_at,omitempty"`
	EndsAt   int64 `json:"ends_at,omitempty"`
	// Open is described in lua/schedule.lua.
	Open     []int `json:"open,omitempty"`
	Anchor   int64 `json:"anchor,omitempty"`
	Every    int64 `json:"every,omitempty"`
	Cooldown int64 `json:"cooldown,omitempty"`
}

// encodedTerms is the JSON of State.Settings.
type encodedTerms struct {
	StoredTerms
	// Unfunded is how the kind unfunded is stored, beside the kind standard.
	Unfunded bool   `json:"unfunded,omitempty"`
	Times    *times `json:"times,omitempty"`
}

// Encode writes terms that have their defaults as State.Settings.
func (t StoredTerms) Encode() string {
	var derived times
	if s := t.Schedule; s != nil {
		derived.StartsAt, derived.EndsAt, derived.Open = millis(s.StartsAt), millis(s.EndsAt), openMinutes(s.Hours)
	}
	if a := t.Allowance; a != nil {
		derived.Anchor, derived.Every = millis(a.Anchor), a.Length().Milliseconds()
	}
	if low := t.LowAvailable; low != nil {
		derived.Cooldown = time.Duration(low.Cooldown).Milliseconds()
	}
	stored := encodedTerms{StoredTerms: t}
	if t.Kind == ledger.Unfunded {
		stored.Kind, stored.Unfunded = ledger.Standard, true
	}
	if t.Schedule != nil || t.Allowance != nil || t.LowAvailable != nil {
		stored.Times = &derived
	}
	// Checked terms have nothing that JSON refuses.
	text, _ := json.Marshal(stored)
	return string(text)
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// openMinutes returns the minutes of the week at which hours open and close in turn.
func openMinutes(hours []ledger.Hours) (edges []int) {
	const day, week = 24 * 60, 7 * 24 * 60
	if len(hours) == 0 {
		return nil
	}
	var open [week + 1]bool
	for _, h := range hours {
		from, to := minuteOf(h.From), minuteOf(h.To)
		if to < from {
			to += day
		}
		for i, name := range []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"} {
			if len(h.Days) == 0 || slices.Contains(h.Days, name) {
				for minute := from; minute < to; minute++ {
					open[(i*day+minute)%week] = true
				}
			}
		}
	}
	for minute, is := range open {
		if is != (len(edges)%2 == 1) {
			edges = append(edges, minute)
		}
	}
	return edges
}

// minuteOf reads "09:30".
func minuteOf(clock string) int {
	digit := func(i int) int { return int(clock[i] - '0') }
	return (digit(0)*10+digit(1))*60 + digit(3)*10 + digit(4)
}

// Changes lists the settings that differ, as the column of a settings entry.
func Changes(from, to ledger.Settings) string {
	before, after := membersOf(from), membersOf(to)
	changes := map[string]ledger.SettingChange{}
	for _, name := range ledger.AllSettingNames {
		if string(before[name]) != string(after[name]) {
			changes[name] = ledger.SettingChange{From: before[name], To: after[name]}
		}
	}
	if len(changes) == 0 {
		return ""
	}
	text, _ := json.Marshal(changes)
	return string(text)
}

func membersOf(settings ledger.Settings) (members map[string]json.RawMessage) {
	text, _ := json.Marshal(settings)
	_ = json.Unmarshal(text, &members)
	return members
}
