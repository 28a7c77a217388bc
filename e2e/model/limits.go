package model

import (
	"math/bits"
	"time"
)

// Spent returns what counts against a cap of the period that holds a time.
func (a Account) Spent(name string, at time.Time) int64 {
	from, to := period(name, at.In(a.zone))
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

// pacedPart spreads an amount over the open minutes between two times, and returns the part of those that have begun.
func (a *Account) pacedPart(amount int64, from, to, now time.Time) int64 {
	var begun, all uint64
	for minute := from.In(a.zone); minute.Before(to); minute = minute.Add(time.Minute) {
		if !a.Schedule.open(minute) {
			continue
		}
		all++
		if !minute.After(now) {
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

// headroom is what the caps and a paced schedule leave.
func (a *Account) headroom(now time.Time) int64 {
	room := int64(Max)
	for _, c := range a.Caps {
		from, to := period(c.Period, now.In(a.zone))
		if c.Paced {
			c.Amount = a.pacedPart(c.Amount, from, to, now)
		}
		room = min(room, c.Amount-spent(a.counts, from, to))
	}
	if a.Schedule.paces() {
		from, midnight := period("day", now.In(a.zone))
		if a.planned.After(from) {
			from = a.planned.Truncate(time.Minute)
		}
		used := spent(a.paced, from, midnight)
		funds := a.Balance - a.Held + a.Overdraft + used
		room = min(room, a.pacedPart(funds, from, a.Schedule.EndsAt, now)-used)
	}
	return max(0, room)
}

// funds is what the account's money lets it spend. Registers and unfunded budgets have no funds check.
func (a *Account) funds() int64 {
	if a.Kind != "" {
		return Max
	}
	return max(0, a.Balance-a.Held+a.Overdraft)
}

// room returns the most that an account and its ancestors may newly spend, and why each of them refuses an amount.
func (l *Ledger) room(a *Account, amount int64) (most int64, refusals []string) {
	most = Max
	for _, level := range l.chain(a) {
		funds, headroom := level.funds(), level.headroom(l.now)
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
