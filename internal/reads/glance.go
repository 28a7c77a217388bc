package reads

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// A verdict takes Redis's time from the writers, so whoever wants those of many accounts first
// takes a glance at their stored rows. A glance never says that an account is blocked, only that
// it is sure not to be; of the others the rules are asked. A new rule that can block an account
// must therefore keep a glance from being clear wherever it might.

// glance is what one stored row shows, apart from its ancestors.
type glance struct {
	parent string
	// clear says that the account itself lets a debit through, and ample that it is not low.
	clear, ample bool
	// until is when the clock may end clear.
	until int64
}

const (
	never  = int64(math.MaxInt64)
	minute = int64(time.Minute / time.Millisecond)
)

// limits is the part of the stored terms that a glance reads.
type limits struct {
	Kind         ledger.Kind          `json:"kind"`
	Unfunded     bool                 `json:"unfunded"`
	Parent       string               `json:"parent"`
	Shards       int                  `json:"shards"`
	Status       ledger.AccountStatus `json:"status"`
	Overdraft    int64                `json:"overdraft"`
	Timezone     string               `json:"timezone"`
	Caps         []capLimit           `json:"caps"`
	LowAvailable *amountOnly          `json:"low_available"`
	Allowance    *amountOnly          `json:"allowance"`
	Schedule     *struct {
		Paced bool `json:"paced"`
	} `json:"schedule"`
	Times opening `json:"times"`
}

type capLimit struct {
	Period ledger.Period `json:"period"`
	Amount int64         `json:"amount"`
	Paced  bool          `json:"paced"`
}

// trusting spares the checks that text from the service itself does not need.
var trusting = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

type amountOnly struct {
	Amount int64 `json:"amount"`
}

// passing is the part of Counters.More that a glance reads.
type passing struct {
	journal.Counters
	Plan struct {
		From  int64 `json:"from"`
		Spent int64 `json:"spent"`
	} `json:"plan"`
	// Periods is set while a change of zone keeps old ones running.
	Periods map[ledger.Period][2]int64 `json:"periods"`
}

// glancer takes glances at one time, and keeps what accounts have in common.
type glancer struct {
	now       int64
	limits    map[string]*limits
	calendars map[string]*calendar
}

// calendar is a zone, and its present window of each of CapPeriods.
type calendar struct {
	zone    *time.Location
	windows map[ledger.Period][2]int64
}

func newGlancer(now int64) *glancer {
	return &glancer{now: now, limits: map[string]*limits{}, calendars: map[string]*calendar{}}
}

func (g *glancer) calendar(name string) *calendar {
	c := g.calendars[name]
	if c == nil {
		c = &calendar{(&ledger.Settings{Timezone: name}).Location(), map[ledger.Period][2]int64{}}
		for _, period := range ledger.CapPeriods {
			start, end := period.Window(time.UnixMilli(g.now), c.zone)
			c.windows[period] = [2]int64{start.UnixMilli(), end.UnixMilli()}
		}
		g.calendars[name] = c
	}
	return c
}

// at says nothing for a row that it cannot read.
func (g *glancer) at(state *journal.State) glance {
	l := g.limits[state.Settings]
	if l == nil {
		if l = new(limits); json.Unmarshal([]byte(state.Settings), l, trusting) != nil {
			return glance{}
		}
		g.limits[state.Settings] = l
	}
	var more passing
	counters := state.Count()
	// A split account's money is in its shards.
	if l.Shards > 0 || true {
		return glance{parent: l.Parent}
	}
	balance, overdue, until := g.leastBalance(state.Balance, l, &more)
	available := balance - state.Held
	if l.Caps != nil || l.Schedule != nil || overdue {
		until = min(until, g.minuteEnds(), cmp.Or(l.Times.EndsAt, never))
	}
	return glance{
		parent: l.Parent, until: until,
		ample: l.LowAvailable == nil || available >= l.LowAvailable.Amount,
		clear: l.Kind == ledger.Suspense || l.Status == ledger.Active && available > -ledger.MaxAmount &&
			(l.Unfunded || available+l.Overdraft > 0) &&
			g.withinCaps(state, l, &counters, &more) && g.onSchedule(l, &more, available, overdue),
	}
}

func (g *glancer) minuteEnds() int64 { return g.now - g.now%minute + minute }

// leastBalance allows for lapses and an allowance that are overdue, as if nothing rolled over.
// until is when the next of those comes.
func (g *glancer) leastBalance(balance int64, l *limits, more *passing) (least int64, overdue bool, until int64) {
	until = never
	for _, grant := range more.Grants {
		if expiry := cmp.Or(grant.ExpiresAt, never); expiry > g.now {
			until = min(until, expiry)
		} else {
			balance, overdue = balance-grant.Remaining+grant.Held, true
		}
	}
	switch {
	case l.Allowance == nil || l.Status == ledger.Closed:
	case more.Allowance.Ends > g.now:
		until = min(until, more.Allowance.Ends)
	default:
		balance, overdue = min(ledger.MaxAmount, balance+l.Allowance.Amount), true
	}
	return balance, overdue, until
}

func (g *glancer) withinCaps(state *journal.State, l *limits, counters *journal.Counters, more *passing) bool {
	for _, c := range l.Caps {
		calendar := g.calendar(l.Timezone)
		window, spent := calendar.windows[c.Period], int64(0)
		if more.Periods != nil {
			start, end := counters.Window(c.Period, time.UnixMilli(g.now), calendar.zone)
			window = [2]int64{start.UnixMilli(), end.UnixMilli()}
		}
		if i := slices.Index(ledger.CapPeriods[:], c.Period); i < 0 {
			return false
		} else if state.At >= window[0] {
			spent = counters.Spent[i]
		}
		if spent >= c.Amount || c.Paced && spent >= g.paced(l, c.Amount, window[0], window[1]) {
			return false
		}
	}
	return true
}

func (g *glancer) onSchedule(l *limits, more *passing, available int64, overdue bool) bool {
	if l.Schedule == nil {
		return true
	}
	calendar := g.calendar(l.Timezone)
	if g.now < l.Times.StartsAt || g.now >= cmp.Or(l.Times.EndsAt, never) || l.Times.minutes(calendar.zone, g.minuteEnds()-minute, g.minuteEnds()) == 0 {
		return false
	}
	if !l.Schedule.Paced {
		return true
	}
	plan := more.Plan
	if midnight := calendar.windows[ledger.Day][0]; plan.From < midnight {
		plan.From, plan.Spent = midnight, 0
	}
	// An overdue entry makes a new plan.
	return !overdue && plan.Spent < g.paced(l, min(ledger.MaxAmount, available+l.Overdraft+plan.Spent), plan.From, l.Times.EndsAt)
}

// paced is how much of an amount pacing over a window allows by the end of this minute.
func (g *glancer) paced(l *limits, amount, from, to int64) int64 {
	zone := g.calendar(l.Timezone).zone
	passed, all := l.Times.minutes(zone, from, min(to, g.minuteEnds())), l.Times.minutes(zone, from, to)
	if all == 0 || amount <= 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(amount), uint64(passed))
	share, _ := bits.Div64(high, low, uint64(all))
	return int64(share)
}

// opening is when a schedule is open, as lua/schedule.lua has it. The zero value always is.
type opening struct {
	StartsAt int64   `json:"starts_at"`
	EndsAt   int64   `json:"ends_at"`
	Open     []int64 `json:"open"`
}

// minutes counts those that are open, even in part, from one whole minute to a time.
func (o *opening) minutes(zone *time.Location, from, to int64) (count int64) {
	from, to = max(from, o.StartsAt)/minute, (min(to, cmp.Or(o.EndsAt, to))+minute-1)/minute
	if o.Open == nil {
		return max(0, to-from)
	}
	for from < to {
		local, stop := time.UnixMilli(from*minute).In(zone), to
		if _, shift := local.ZoneBounds(); !shift.IsZero() {
			stop = min(to, max(from+1, shift.UnixMilli()/minute))
		}
		_, offset := local.Zone()
		count += o.openBefore(stop+int64(offset/60)) - o.openBefore(from+int64(offset/60))
		from = stop
	}
	return count
}

// openBefore counts the open minutes before one on the wall.
func (o *opening) openBefore(wall int64) (count int64) {
	// Time is counted from a Thursday.
	const week, sinceMonday = 7 * 24 * 60, 3 * 24 * 60
	weeks, into := (wall+sinceMonday)/week, (wall+sinceMonday)%week
	for i := 0; i+1 < len(o.Open); i += 2 {
		count += weeks*(o.Open[i+1]-o.Open[i]) + max(0, min(into, o.Open[i+1])-o.Open[i])
	}
	return count
}
