package model

import (
	"math/bits"
	"slices"
	"time"
)

var capPeriods = [...]string{"hour", "day", "week", "month"}

// A span is the time from one moment until another.
type span struct{ from, to time.Time }

// capAnchor is the anchor of the cap that has some period, or zero.
func (a *Account) capAnchor(name string) time.Time {
	if i := slices.IndexFunc(a.Caps, func(c Cap) bool { return c.Period == name }); i >= 0 {
		return a.Caps[i].Anchor
	}
	return time.Time{}
}

// capPeriod returns the ends of the period of some name in which the account counts a time.
func (a *Account) capPeriod(name string, at time.Time) (from, to time.Time) {
	if kept := a.kept[slices.Index(capPeriods[:], name)]; at.Before(kept.to) {
		return kept.from, kept.to
	}
	if anchor := a.capAnchor(name); !anchor.IsZero() {
		return around(anchor.In(a.zone), name, at)
	}
	return period(name, at.In(a.zone))
}

// followCaps has each period whose anchor has changed run on until the next start by the new one.
func (a *Account) followCaps(was *Account, now time.Time) {
	for i, name := range capPeriods {
		if a.capAnchor(name).Equal(was.capAnchor(name)) {
			continue
		}
		if was.pacesACap() {
			a.reanchored = now
		}
		a.kept[i] = span{}
		from, _ := was.capPeriod(name, now)
		_, to := a.capPeriod(name, now)
		a.kept[i] = span{from, to}
	}
}

// Spent returns what counts against a cap of the period that holds a time.
func (a Account) Spent(name string, at time.Time) int64 {
	from, to := a.capPeriod(name, at)
	return spent(a.counts, from, to)
}

// spent adds up the counts, oldest first, since the sum stops at Max.
func spent(counts *link[count], from, to time.Time) int64 {
	if counts == nil {
		return 0
	}
	sum := spent(counts.next, from, to)
	if c := counts.value; !c.at.Before(from) && c.at.Before(to) {
		return min(max(0, sum+c.amount), Max)
	}
	return sum
}

// pacedPart spreads an amount over the minutes between two times in which an account and all its ancestors
// are open, and returns the part of those that have begun.
func (l *Ledger) pacedPart(a *Account, amount int64, from, to time.Time) int64 {
	chain := l.chain(a)
	var begun, all uint64
	for minute := from.Truncate(time.Minute); minute.Before(to); minute = minute.Add(time.Minute) {
		isClosed := func(level *Account) bool { return !level.Schedule.open(minute.In(level.zone)) }
		if slices.ContainsFunc(chain, isClosed) {
			continue
		}
		all++
		if !minute.After(l.now) {
			begun++
		}
	}
	if all == 0 || amount <= 0 {
		return 0
	}
	high, low := bits.Mul64(uint64(amount), begun)
	part, _ := bits.Div64(high, low, all)
	return int64(part)
}

// rescheduled is the last minute in which an account or one of its ancestors changed its open minutes.
func (l *Ledger) rescheduled(a *Account) (latest time.Time) {
	for _, level := range l.chain(a) {
		if level.rescheduled.After(latest) {
			latest = level.rescheduled
		}
	}
	return latest.Truncate(time.Minute)
}

func (a *Account) pacesACap() bool {
	return slices.ContainsFunc(a.Caps, func(c Cap) bool { return c.Paced })
}

// pacedCap is what a paced cap allows in all. If the open minutes or an anchor have changed within its period,
// what was left of it then is spread over the rest.
func (l *Ledger) pacedCap(a *Account, amount int64, period span) int64 {
	changed := l.rescheduled(a)
	if a.reanchored.After(changed) {
		changed = a.reanchored.Truncate(time.Minute)
	}
	if !changed.After(period.from) {
		return l.pacedPart(a, amount, period.from, period.to)
	}
	earlier := spent(a.counts, period.from, period.to) - spent(a.pacedByCaps, changed, period.to)
	earlier = min(max(0, earlier), amount)
	return earlier + l.pacedPart(a, amount-earlier, changed, period.to)
}

// Limit is a cap or a paced schedule as it stands.
type Limit struct{ Allowed, Spent int64 }

// Left is what the limit lets through.
func (l Limit) Left() int64 { return max(0, l.Allowed-l.Spent) }

// limits lists an account's caps, and then its schedule if that is paced.
func (l *Ledger) limits(a *Account) (limits []Limit) {
	now := l.now.In(a.zone)
	for _, c := range a.Caps {
		from, to := a.capPeriod(c.Period, now)
		if c.Paced {
			c.Amount = l.pacedCap(a, c.Amount, span{from, to})
		}
		limits = append(limits, Limit{c.Amount, spent(a.counts, from, to)})
	}
	if a.Schedule.paces() {
		from, midnight := period("day", now)
		if a.planned.After(from) {
			from = a.planned.Truncate(time.Minute)
		}
		if changed := l.rescheduled(a); changed.After(from) {
			from = changed
		}
		used := spent(a.paced, from, midnight)
		funds := a.Balance - a.Held + a.Overdraft + used
		limits = append(limits, Limit{l.pacedPart(a, funds, from, a.Schedule.EndsAt), used})
	}
	return limits
}

// Limits is limits by an account's id. It adds whether the account's own schedule is open.
func (l *Ledger) Limits(id string) (limits []Limit, open bool) {
	a := l.find(id)
	return l.limits(a), a.Schedule.open(l.now.In(a.zone))
}

// headroom is what the caps and a paced schedule leave.
func (l *Ledger) headroom(a *Account) int64 {
	room := int64(Max)
	for _, limit := range l.limits(a) {
		room = min(room, limit.Left())
	}
	return room
}

// funds is what the account's money lets it spend. Registers and unfunded budgets have no funds check.
func (a *Account) funds(labels Labels) int64 {
	if a.Kind != "" {
		return Max
	}
	return max(0, a.Balance-a.Held-a.withheld(labels)+a.Overdraft)
}

// room returns the most that an account and its ancestors may newly spend, and why each of them refuses an amount.
func (l *Ledger) room(a *Account, amount int64) (most int64, refusals []string) {
	most = Max
	for _, level := range l.chain(a) {
		funds, headroom := level.funds(l.labels), l.headroom(level)
		most = min(most, funds, headroom)
		switch {
		case level.Status != "active":
			most = 0
			refusals = append(refusals, "account_"+level.Status)
		case !level.Schedule.open(l.now.In(level.zone)):
			most = 0
			refusals = append(refusals, "outside_schedule")
		case funds < amount:
			refusals = append(refusals, "insufficient_funds")
		case headroom < amount:
			refusals = append(refusals, "cap_exceeded")
		}
	}
	return most, refusals
}

// Spendable returns the largest debit that would pass, and if that is 0 the codes that a debit may get.
func (l *Ledger) Spendable(id string) (int64, []string) { return l.room(l.find(id), 1) }
